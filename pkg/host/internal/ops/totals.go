package ops

import (
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/zap"

	"github.com/hindsight/hindsight/pkg/replay"
	"github.com/hindsight/hindsight/pkg/transport"
)

// Totals are all that a server counts.
type Totals struct {
	transport.Stats
	Recordings replay.FolderStats
}

// figure is one number of [Totals], under the name that the metrics and the summary share.
type figure struct {
	name, help string
	value      int
}

func gauges(s *Totals) []figure {
	return []figure{
		{"players", "Players in all rooms, with those whose place is being kept.", s.Players},
		{"entities", "Entities in all rooms.", s.Entities},
		{"rooms", "Open rooms.", s.Rooms},
		{"connections", "Open connections, handshakes included.", s.Connections},
	}
}

func counters(s *Totals) []figure {
	return []figure{
		{"ticks", "Ticks run, in all rooms.", s.Ticks},
		{"late_ticks", "Ticks that started more than half a tick late.", s.LateTicks},
		{"skipped_ticks", "Ticks never run, after a stall.", s.SkippedTicks},
		{"hits", "Shots that hit.", s.Hits},
		{"misses", "Shots that missed.", s.Misses},
		{"refused", "Shots that were refused.", s.Refusals},
		{"launches", "Shots that spawned a projectile.", s.Launches},
		{"impacts", "Records of what projectiles did. They are not shots.", s.Impacts},
		{"snapshots", "Snapshots made.", s.Snapshots},
		{"snapshot_bytes", "Bytes of snapshots.", s.SnapshotBytes},
		{"full_snapshots", "Snapshots sent with no baseline.", s.FullSnapshots},
		{"withheld_snapshots", "Snapshots not sent, for want of budget or acknowledgements.", s.WithheldSnapshots},
		{"deferred_entities", "Entity updates that the budget put off.", s.DeferredEntities},
		{"dropped_effects", "Effects that a player was never sent, since no snapshot had room in time.", s.DroppedEffects},
		{"missed_inputs", "Ticks that a player ran on a repeated input.", s.MissedInputs},
		{"late_inputs", "Inputs that arrived after their tick.", s.LateInputs},
		{"dropped_presses", "Inputs whose presses came over a second late.", s.DroppedPresses},
		{"rebuilt_muzzles", "Shots for which the client's prediction had to be run again.", s.RebuiltMuzzles},
		{"stale_packets", "Packets that were overtaken or duplicated.", s.StalePackets},
		{"bad_packets", "Packets that were malformed, oversized or out of place.", s.BadPackets},
		{"clamped_values", "State fields that the game left outside their range.", s.ClampedValues},
		{"received_bytes", "UDP payload from players.", s.BytesIn},
		{"sent_bytes", "UDP payload to players.", s.BytesOut},
		{"dropped_packets", "Datagrams that overflowed a queue in either direction, or that the link had no room for.", s.DroppedPackets},
		{"throttled_packets", "Datagrams dropped, and messages held back, for coming too fast.", s.ThrottledPackets},
		{"backoffs", "Times that sending to a player was slowed, since a queue was forming on the way.", s.Backoffs},
		{"address_validations", "Times that a newcomer was asked to prove its address.", s.Validations},
		{"reconnects", "Players taken back after a lost connection.", s.Reconnects},
		{"room_panics", "Rooms ended by a panic.", s.Panics},
		{"room_hangs", "Rooms ended because the game did not return.", s.Hangs},
		{"recordings", "Files of recordings that were begun.", s.Recordings.Files},
		{"recorded_bytes", "Bytes written to them.", int(s.Recordings.Bytes)},
		{"recording_errors", "Times that a recording could not be written.", s.Recordings.Errors},
		{"unrecorded_ticks", "Ticks lost to a disk that failed or was too slow.", s.Recordings.LostTicks},
	}
}

// LogSummary writes the server's totals as its last record.
func LogSummary(log *zap.Logger, s Totals) {
	var fields []zap.Field
	for _, f := range counters(&s) {
		fields = append(fields, zap.Int(f.name, f.value))
	}
	if s.ClampedField != "" {
		fields = append(fields, zap.String("clamped_field", s.ClampedField))
	}
	if s.RoundedField != "" {
		fields = append(fields, zap.String("rounded_field", s.RoundedField))
	}
	log.Info("summary", append(fields, zap.Reflect("rejections", s.Rejections), zap.Reflect("disconnects", s.Disconnects))...)
}

// totals reads the server's own counts at each scrape, so that nothing is counted twice.
type totals func() Totals

var (
	rejections  = describe("rejections_total", "Newcomers turned away.", "reason")
	disconnects = describe("disconnects_total", "Players' connections that have ended.", "reason")
)

// Describe does not ask the server, which may not exist yet.
func (totals) Describe(out chan<- *prometheus.Desc) {
	prometheus.DescribeByCollect(totals(func() (none Totals) { return none }), out)
	out <- rejections
	out <- disconnects
}

func (t totals) Collect(out chan<- prometheus.Metric) {
	s := t()
	for _, f := range gauges(&s) {
		out <- prometheus.MustNewConstMetric(describe(f.name, f.help), prometheus.GaugeValue, float64(f.value))
	}
	for _, f := range counters(&s) {
		out <- prometheus.MustNewConstMetric(describe(f.name+"_total", f.help), prometheus.CounterValue, float64(f.value))
	}
	byReason(out, rejections, s.Rejections)
	byReason(out, disconnects, s.Disconnects)
}

func byReason[R ~string](out chan<- prometheus.Metric, desc *prometheus.Desc, counts map[R]int) {
	for reason, count := range counts {
		out <- prometheus.MustNewConstMetric(desc, prometheus.CounterValue, float64(count), string(reason))
	}
}

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc(prefix+name, help, labels, nil)
}
