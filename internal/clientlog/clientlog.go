// Package clientlog writes a client's records, for a bot and a person alike.
package clientlog

import (
	"math"
	"time"

	"go.uber.org/zap"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Log is one client's log.
type Log struct {
	log    *zap.Logger
	client *transport.Client[arena.State, arena.Input]
}

// New logs that the client has joined.
func New(log *zap.Logger, client *transport.Client[arena.State, arena.Input]) Log {
	l := Log{log, client}
	l.Info("connected", eventlog.Millis("rtt_ms", client.Stats().RTT))
	return l
}

// Info writes a record under the name that the server knows the player by.
func (l Log) Info(msg string, fields ...zap.Field) {
	if entry := l.log.Check(zap.InfoLevel, msg); entry != nil {
		entry.Write(append([]zap.Field{zap.String("shooter", l.client.Welcome().Tag)}, fields...)...)
	}
}

// Fired logs a shot from a frame with the given time and muzzle.
func (l Log) Fired(shot uint32, view time.Duration, origin geom.Vec3, more ...zap.Field) {
	l.Info("fired", append([]zap.Field{zap.Uint32("shot", shot), eventlog.Millis("view_ms", view), eventlog.Vec3("origin", origin)}, more...)...)
}

// Frame logs a frame's verdicts, notices and abnormal corrections.
func (l Log) Frame(frame *netcode.Frame[arena.State]) {
	for _, v := range frame.Verdicts {
		l.Info("verdict", zap.Uint32("shot", v.Shot), zap.String("verdict", string(v.Outcome)), zap.String("reason", string(v.Reason)))
	}
	for _, notice := range frame.Notices {
		l.Info("notice", zap.String("notice", string(notice)))
	}
	for _, c := range frame.Corrections {
		if c.Abnormal {
			l.Info("correction", zap.Int64("tick", int64(c.Tick)), zap.String("field", c.Field),
				zap.Float64("by", rounded(c.By)), zap.Float64("distance_m", rounded(c.Distance)))
		}
	}
}

// Summary logs the client's totals.
func (l Log) Summary() {
	s := l.client.Stats()
	l.Info("summary", zap.Int("frames", s.Frames), zap.Int("coasted_frames", s.CoastedFrames), zap.Int("capped_frames", s.CappedFrames),
		zap.Int("corrections", s.Corrections), zap.Int("restarts", s.Restarts), eventlog.Millis("rtt_ms", s.RTT),
		eventlog.Millis("jitter_ms", s.Jitter), zap.Float64("loss", rounded(s.Loss)), eventlog.Millis("render_delay_ms", s.RenderDelay),
		eventlog.Millis("input_margin_ms", s.InputMargin), zap.Int("snapshots", s.Snapshots), zap.Int("received_bytes", s.BytesIn),
		zap.Int("sent_bytes", s.BytesOut), zap.Int("bad_packets", s.BadPackets), zap.Int("open_shots", s.OpenShots))
}

func rounded(v float64) float64 { return math.Round(v*1e4) / 1e4 }
