package agones

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
)

const (
	beat = time.Second
	// The sidecar puts annotationPrefix before every key that it is given.
	annotationPrefix = "agones.dev/sdk-"
	fingerprintKey   = "fingerprint"
	shutdownTries    = 3
)

// Game is what the life cycle needs to know of a running server.
type Game struct {
	Fingerprint string
	Healthy     func() bool
	Players     func() int
	// Stop is called once, when the server has been allocated and empty for IdleLimit.
	Stop      func()
	IdleLimit time.Duration
}

// Attend makes the game ready and reports its health, in the background. Failed calls are retried,
// since the sidecar may start late or restart. Call leave when the players have gone: it asks for
// the pod to be deleted.
func (s *Sidecar) Attend(game Game, log *zap.Logger) (leave func()) {
	ctx, stop := context.WithCancel(context.Background())
	var loops sync.WaitGroup
	// Health has a loop of its own, so that a slow call elsewhere cannot make the pod look dead.
	loops.Go(func() {
		repeat(ctx, log, func() error {
			if !game.Healthy() {
				return nil
			}
			return s.post(ctx, "/health")
		})
	})
	session := session{sidecar: s, game: game, log: log}
	loops.Go(func() { repeat(ctx, log, func() error { return session.step(ctx) }) })
	return func() {
		stop()
		loops.Wait()
		if err := s.shutdown(); err != nil {
			logFailure(log, err)
		}
	}
}

func logFailure(log *zap.Logger, err error) {
	log.Warn("agones_failed", zap.String("detail", err.Error()))
}

// repeat calls step at every beat, and logs the first failure of each run of them.
func repeat(ctx context.Context, log *zap.Logger, step func() error) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for failing := false; ; {
		err := step()
		if err != nil && !failing && ctx.Err() == nil {
			logFailure(log, err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
	}
}

type session struct {
	sidecar *Sidecar
	game    Game
	log     *zap.Logger

	state           string
	saidReady, over bool
	emptySince      time.Time
}

func (s *session) step(ctx context.Context) error {
	server, err := s.sidecar.gameServer(ctx)
	if err != nil {
		return err
	}
	if server.Status.State != s.state {
		s.state = server.Status.State
		s.log.Info("agones", zap.String("state", s.state), zap.String("name", server.Meta.Name))
	}
	empty := s.game.Players() == 0
	if s.state != "Allocated" || !empty || s.emptySince.IsZero() {
		s.emptySince = time.Now()
	}
	switch {
	case server.Meta.Annotations[annotationPrefix+fingerprintKey] != s.game.Fingerprint:
		// Annotations are applied in the background, and an allocation without the pin is of no use.
		return s.sidecar.annotate(ctx, fingerprintKey, s.game.Fingerprint)
	case s.state == "Allocated":
		// Never ready again, which would hand the server to a second match.
		if !s.over && time.Since(s.emptySince) >= s.game.IdleLimit {
			s.over = true
			s.log.Info("agones_idle", zap.Duration("for", s.game.IdleLimit))
			s.game.Stop()
		}
	case s.state == "Ready" && !empty:
		// Someone came without an allocation. Only an allocated server is safe from scaling down.
		return s.sidecar.post(ctx, "/allocate")
	case !s.saidReady && s.game.Healthy():
		err = s.sidecar.post(ctx, "/ready")
		s.saidReady = err == nil
	}
	return err
}

func (s *Sidecar) shutdown() error {
	defer s.client.CloseIdleConnections()
	for try := 1; ; try++ {
		if err := s.post(context.Background(), "/shutdown"); err == nil || try == shutdownTries {
			return err
		}
		time.Sleep(beat / 4)
	}
}
