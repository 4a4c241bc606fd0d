package bot

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/clientlog"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/transport"
)

// verdictWait is how long a bot that has stopped firing waits for its last verdicts.
const verdictWait = 5 * time.Second

// Squad is some bots of one kind, each on a connection of its own.
type Squad struct {
	Kind      Kind
	Count     int
	Client    transport.ClientConfig
	Log       *zap.Logger
	Duration  time.Duration // 0 plays until the context ends
	FrameRate int           // 0 is 60
}

// Run plays until the duration is over or the context ends. If one bot fails, all stop.
func (s Squad) Run(ctx context.Context) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	s.Client.Play.Name = cmp.Or(s.Client.Play.Name, string(s.Kind))
	var bots sync.WaitGroup
	// A few handshakes at a time, so that a large squad does not overrun the server's accept queue.
	dialling := make(chan struct{}, 8)
	for range s.Count {
		bots.Go(func() {
			dialling <- struct{}{}
			client, err := transport.Dial(ctx, arena.Options{}.Game(), s.Client)
			<-dialling
			if err == nil {
				err = s.play(ctx, client)
				client.Close()
			}
			if err != nil {
				stop(err)
			}
		})
	}
	bots.Wait()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func (s Squad) play(ctx context.Context, client *transport.Client[arena.State, arena.Input]) error {
	log := clientlog.New(s.Log, client)
	defer log.Summary()
	mind, started := New(s.Kind, rand.Uint64()), time.Now()
	frames := time.NewTicker(time.Second / time.Duration(cmp.Or(s.FrameRate, 60)))
	defer frames.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-frames.C:
		}
		frame, err := client.Update(mind.Input)
		log.Frame(frame)
		if slices.Contains(frame.Notices, transport.JoinedAfresh) {
			// Its plans are in the time of a match that may be gone.
			mind = New(s.Kind, rand.Uint64())
		}
		if over := time.Since(started) - s.Duration; s.Duration > 0 && over > 0 {
			if mind.Every = 0; client.Stats().OpenShots == 0 {
				return nil
			} else if over > verdictWait {
				return errors.New("the server left shots unanswered")
			}
		}
		if gone, ok := errors.AsType[*transport.DisconnectError](err); ok && gone.Cause == transport.Shutdown {
			log.Info("disconnected", zap.String("reason", string(gone.Cause)))
			return nil
		} else if err != nil {
			return err
		}
		if client.Reconnecting() {
			continue
		}
		if shot, fired := mind.Play(frame); fired {
			log.Fired(shot.Number, frame.Time, frame.Muzzle, zap.Uint64("target", uint64(shot.Target)), eventlog.Vec3("drawn_pos", shot.Drawn))
		}
	}
}
