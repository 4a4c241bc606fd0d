package bench

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/vmihailenco/msgpack/v5"

	"github.com/hindsight/hindsight/internal/arena/trace"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	positionStep = 0.01
	aimSteps     = 4096
	// ackLag is how many ticks old the baseline of each snapshot is.
	ackLag = 4
)

// WireResult is the size of a trace's snapshots. Sizes per entity are per living player per snapshot.
type WireResult struct {
	Snapshots int `json:"snapshots"`
	Entities  int `json:"entity_snapshots"`
	// BytesPerEntity is everything but the fixed header: ids, flags, spawns and despawns too.
	BytesPerEntity float64 `json:"bytes_per_entity"`
	MeanHeader     float64 `json:"mean_header_bytes"`
	LargestHeader  int     `json:"largest_header_bytes"`
	MsgpackNamed   float64 `json:"msgpack_named_bytes_per_entity"`
	MsgpackArray   float64 `json:"msgpack_array_bytes_per_entity"`
}

type mover struct {
	pos        geom.Vec3
	yaw, pitch float64
	life       int
}

func (m *mover) fields(f *wire.Fields) {
	f.Position("pos", &m.pos, 1000, positionStep)
	f.Angle("yaw", &m.yaw, aimSteps)
	f.Angle("pitch", &m.pitch, aimSteps)
	f.Int("life", &m.life, 0, 1<<20)
}

func moverOf(s trace.Sample) mover {
	return mover{geom.Vec3{X: s.X, Y: s.Y, Z: s.Z}, s.Yaw * math.Pi / 180, s.Pitch * math.Pi / 180, s.Life}
}

// plainMover is the baseline: the same fields as an ordinary msgpack struct.
type plainMover struct {
	ID    int     `msgpack:"id"`
	X     float32 `msgpack:"x"`
	Y     float32 `msgpack:"y"`
	Z     float32 `msgpack:"z"`
	Yaw   float32 `msgpack:"yaw"`
	Pitch float32 `msgpack:"pitch"`
	Life  int     `msgpack:"life"`
}

type counter int

func (c *counter) Write(p []byte) (int, error) {
	*c += counter(len(p))
	return len(p), nil
}

// wireRun is a real server and client, with the trace as their game.
type wireRun struct {
	server   *netcode.Server[mover, struct{}]
	client   *netcode.Client[mover, struct{}]
	entities map[int]*netcode.Entity[mover]
	player   wire.PlayerID
	uplink   [ackLag][][]byte // the client's packets, by the tick that they reach the server
	decoder  wire.Decoder
}

// Wire sends a trace through a server and a client, checks what the client decoded against the
// trace, and counts the bytes.
func Wire(t *trace.Trace) (result WireResult, err error) {
	r, err := newWireRun()
	if err != nil {
		return result, err
	}
	var block, header int
	var named, array counter
	asMap, asArray := msgpack.NewEncoder(&named), msgpack.NewEncoder(&array)
	asArray.UseArrayEncodedStructs(true)
	for n, samples := range t.Ticks {
		snapshot, size, err := r.tick(n+1, samples)
		if err != nil {
			return result, fmt.Errorf("tick %d of the trace: %w", n, err)
		}
		block, header = block+len(snapshot.Block), header+size-len(snapshot.Block)
		result.LargestHeader = max(result.LargestHeader, size-len(snapshot.Block))
		result.Snapshots, result.Entities = result.Snapshots+1, result.Entities+len(samples)
		for _, s := range samples {
			plain := plainMover{s.Player, float32(s.X), float32(s.Y), float32(s.Z), float32(s.Yaw), float32(s.Pitch), s.Life}
			if err := errors.Join(asMap.Encode(&plain), asArray.Encode(&plain)); err != nil {
				return result, err
			}
		}
	}
	entities := float64(result.Entities)
	result.BytesPerEntity, result.MeanHeader = float64(block)/entities, float64(header)/float64(result.Snapshots)
	result.MsgpackNamed, result.MsgpackArray = float64(named)/entities, float64(array)/entities
	return result, nil
}

func newWireRun() (r *wireRun, err error) {
	game := netcode.Game[mover, struct{}]{State: (*mover).fields}
	r = &wireRun{entities: map[int]*netcode.Entity[mover]{}}
	if r.server, err = netcode.NewServer(game, netcode.ServerConfig{}); err != nil {
		return nil, err
	}
	if r.client, err = netcode.NewClient(0, game, netcode.ClientConfig{}); err != nil {
		return nil, err
	}
	var hello wire.Hello
	if err := r.decoder.Hello(r.client.Packets()[0].Data, &hello); err != nil {
		return nil, err
	}
	if r.player, err = r.server.Join(0, hello, netcode.Player{}); err != nil {
		return nil, err
	}
	return r, r.client.Receive(0, r.server.Packets()[0].Data)
}

// tick returns the header and the size of one tick's snapshot.
func (r *wireRun) tick(tick int, samples []trace.Sample) (snapshot wire.Snapshot, size int, err error) {
	now, slot := time.Duration(tick)*trace.Period, &r.uplink[tick%ackLag]
	for _, packet := range *slot {
		err = errors.Join(err, r.server.Receive(now, r.player, packet))
	}
	r.place(samples)
	r.server.Advance(now)
	packet := r.server.Packets()[0].Data
	if err = errors.Join(err, r.decoder.Snapshot(packet, &snapshot), r.client.Receive(now, packet)); err != nil {
		return snapshot, 0, err
	}
	if lag := snapshot.Tick - snapshot.Baseline; lag < ackLag && snapshot.Baseline != 0 {
		return snapshot, 0, fmt.Errorf("the baseline was only %d ticks old", lag)
	}
	r.client.Update(now, struct{}{})
	*slot = nil
	for _, sent := range r.client.Packets() {
		*slot = append(*slot, slices.Clone(sent.Data))
	}
	return snapshot, len(packet), r.compare(samples)
}

func (r *wireRun) place(samples []trace.Sample) {
	world := r.server.World()
	for player, e := range r.entities {
		if !slices.ContainsFunc(samples, func(s trace.Sample) bool { return s.Player == player }) {
			world.Remove(e)
			delete(r.entities, player)
		}
	}
	for _, s := range samples {
		e := r.entities[s.Player]
		if e == nil {
			e = world.Spawn(mover{})
			r.entities[s.Player] = e
		}
		if e.State.life != s.Life {
			world.Teleport(e)
		}
		e.State = moverOf(s)
	}
}

func (r *wireRun) compare(samples []trace.Sample) error {
	decoded := map[wire.ID]mover{}
	for e := range r.client.Newest() {
		decoded[e.ID] = e.State
	}
	if len(decoded) != len(samples) {
		return fmt.Errorf("the client has %d of %d players; the trace is too crowded for one datagram", len(decoded), len(samples))
	}
	const slack = 1.001
	for _, s := range samples {
		want, got := moverOf(s), decoded[r.entities[s.Player].ID()]
		off := want.pos.Sub(got.pos)
		turned := max(math.Abs(math.Remainder(want.yaw-got.yaw, 2*math.Pi)), math.Abs(math.Remainder(want.pitch-got.pitch, 2*math.Pi)))
		if max(math.Abs(off.X), math.Abs(off.Y), math.Abs(off.Z)) > slack*positionStep/2 || turned > slack*math.Pi/aimSteps || want.life != got.life {
			return fmt.Errorf("player %d was decoded as %+v, not %+v", s.Player, got, want)
		}
	}
	return nil
}
