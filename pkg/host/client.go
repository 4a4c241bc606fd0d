package host

import (
	"context"
	"errors"
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

// verdictWait is how long a client whose time is up waits for its last verdicts.
const verdictWait = 5 * time.Second

var errTimeUp = errors.New("the time is up")

// Session says where and for how long to play.
type Session struct {
	Config   transport.ClientConfig
	Log      *zap.Logger   // nil logs nothing
	Duration time.Duration // 0 plays until the context ends

	// In a demo, SetLink changes everyone's link from the profile named Link. Otherwise it is nil.
	Link    string
	SetLink func(netsim.Profile)

	_ [0]func() // so that fields can be added: no unkeyed literals
}

// Client is a [transport.Client] that writes the client's records of docs/log.md, and knows when to stop.
// It belongs to one goroutine at a time.
type Client[S, I any] struct {
	*transport.Client[S, I]
	Session Session

	stopped func() error
	joined  time.Time
}

// Join connects, calls play, and leaves. The error is play's, unless that is the [Client.Update] error for
// an orderly end: the context is over, the time is up or the server has stopped.
func Join[S, I any](ctx context.Context, game netcode.Game[S, I], session Session, play func(context.Context, *Client[S, I]) error) error {
	connection, err := transport.Dial(ctx, game, session.Config)
	if err != nil {
		return err
	}
	defer connection.Close()
	c := &Client[S, I]{Client: connection, Session: session, stopped: ctx.Err, joined: time.Now()}
	c.Info("connected", eventlog.Millis("rtt_ms", c.Stats().RTT))
	defer c.logSummary()

	err = play(ctx, c)
	if gone, ok := errors.AsType[*transport.DisconnectError](err); ok && gone.Cause == transport.Shutdown {
		c.Info("disconnected", zap.String("reason", string(gone.Cause)))
		return nil
	}
	if errors.Is(err, errTimeUp) || errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

// Update is [transport.Client.Update], and logs the frame's verdicts, notices and abnormal corrections.
// It also fails once the context has ended, or the time is up and every shot has its verdict. Return its error.
func (c *Client[S, I]) Update(input I) (*netcode.Frame[S], error) {
	frame, err := c.Client.Update(input)
	c.logFrame(frame)
	switch {
	case err != nil:
		return frame, err
	case c.TimeUp() && c.Stats().OpenShots == 0:
		return frame, errTimeUp
	case c.TimeUp() && time.Since(c.joined) > c.Session.Duration+verdictWait:
		return frame, errors.New("the server left shots unanswered")
	}
	return frame, c.stopped()
}

// TimeUp reports whether the session's duration has passed. Fire no more then, so that it can end.
func (c *Client[S, I]) TimeUp() bool {
	return c.Session.Duration > 0 && time.Since(c.joined) > c.Session.Duration
}

// Fired logs a shot from a frame, by the number that Shoot returned. The target is what it was meant for, or 0.
func (c *Client[S, I]) Fired(frame *netcode.Frame[S], shot uint32, target wire.ID) {
	fields := []zap.Field{zap.Uint32("shot", shot), eventlog.Millis("view_ms", frame.Time), eventlog.Vec3("origin", frame.Muzzle)}
	for i := range frame.Entities {
		if e := &frame.Entities[i]; e.ID == target {
			fields = append(fields, zap.Uint64("target", uint64(target)), eventlog.Vec3("drawn_pos", e.Position))
		}
	}
	c.Info("fired", fields...)
}

// Info logs a record under the name that the server knows the player by.
func (c *Client[S, I]) Info(msg string, fields ...zap.Field) {
	if log := c.Session.Log; log != nil {
		log.Info(msg, append([]zap.Field{zap.String("shooter", c.Welcome().Tag)}, fields...)...)
	}
}

func (c *Client[S, I]) logFrame(frame *netcode.Frame[S]) {
	for _, v := range frame.Verdicts {
		c.Info("verdict", eventlog.Verdict(v))
	}
	for _, v := range frame.Impacts {
		c.Info("impact_verdict", eventlog.Verdict(v))
	}
	for _, notice := range frame.Notices {
		c.Info("notice", zap.String("notice", string(notice)))
	}
	for _, fix := range frame.Corrections {
		if fix.Abnormal {
			c.Info("correction", zap.Int64("tick", int64(fix.Tick)), zap.String("field", fix.Field),
				zap.Float64("by", rounded(fix.By)), zap.Float64("distance_m", rounded(fix.Distance)))
		}
	}
}

func (c *Client[S, I]) logSummary() {
	s := c.Stats()
	c.Info("summary", zap.Int("frames", s.Frames), zap.Int("coasted_frames", s.CoastedFrames), zap.Int("capped_frames", s.CappedFrames),
		zap.Int("corrections", s.Corrections), zap.Int("restarts", s.Restarts), eventlog.Millis("rtt_ms", s.RTT),
		eventlog.Millis("jitter_ms", s.Jitter), zap.Float64("loss", rounded(s.Loss)), eventlog.Millis("render_delay_ms", s.RenderDelay),
		eventlog.Millis("input_margin_ms", s.InputMargin), zap.Int("snapshots", s.Snapshots), zap.Int("received_bytes", s.BytesIn),
		zap.Int("sent_bytes", s.BytesOut), zap.Int("bad_packets", s.BadPackets), zap.Int("open_shots", s.OpenShots))
}

func rounded(v float64) float64 { return math.Round(v*1e4) / 1e4 }
