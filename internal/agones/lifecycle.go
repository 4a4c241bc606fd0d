package agones

import (
	"context"
	"errors"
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
	// IdleLimit is how long an allocated server may be empty before its session is over.
	IdleLimit time.Duration
}

// Attend makes the game ready and reports its health, until the context ends. It calls over, once,
// when the session has finished. Failed calls are retried, since the sidecar may start late or restart.
func (s *Sidecar) Attend(ctx context.Context, game Game, log *zap.Logger, over func()) {
	// Health has a loop of its own, so that a slow call elsewhere cannot make the pod look dead.
	var loops sync.WaitGroup
	defer loops.Wait()
	loops.Go(func() {
		repeat(ctx, log, func() error {
			if !game.Healthy() {
				return nil
			}
			return s.post(ctx, "/health")
		})
	})
	session := session{sidecar: s, game: game, log: log, over: sync.OnceFunc(over)}
	repeat(ctx, log, func() error { return session.step(ctx) })
}

// repeat calls step at every beat, and logs the first failure of each run of them.
func repeat(ctx context.Context, log *zap.Logger, step func() error) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for failing := false; ; {
		err := step()
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("agones_failed", zap.String("detail", err.Error()))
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
	over    func()

	state      string
	saidReady  bool
	emptySince time.Time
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
		if time.Since(s.emptySince) >= s.game.IdleLimit {
			s.over()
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

// Shutdown asks for the pod to be deleted. Call it when the players have gone.
func (s *Sidecar) Shutdown(ctx context.Context) (err error) {
	defer s.client.CloseIdleConnections()
	for range shutdownTries {
		if err = s.post(ctx, "/shutdown"); err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		case <-time.After(beat / 4):
		}
	}
	return err
}
