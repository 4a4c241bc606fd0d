package main

import (
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/wire"
)

// A script counts time in whole milliseconds.
const (
	frameTime = 10
	tickTime  = 50
	oneWay    = 110 // for a packet that the script does not list
	lost      = -1
)

func duration(ms int) time.Duration { return time.Duration(ms) * time.Millisecond }

func millis(d time.Duration) int { return int(d.Round(time.Millisecond).Milliseconds()) }

// script is one run of one client: how it draws, when its packets arrive and when it fires.
type script struct {
	length    int
	coast     time.Duration
	switches  wire.Switches
	snapshots []int       // when those stamped 50, 100, 150 and so on arrive; later ones never do
	shots     map[int]int // when a shot is fired, and when it arrives
}

// sighting is the runner as one frame drew it.
type sighting struct {
	now, drawing int
	x            float64
}

// shot is what became of a shot at the drawn runner.
type shot struct {
	aim sighting

	// The server's world when the shot arrived, and what the shot would have done to it.
	serverTime     int
	present        state
	presentOutcome lagcomp.Outcome

	record      netcode.ShotRecord
	byTimestamp state // where the runner truly was at the drawn instant
}

// playback is a server and a client with a scripted link between them.
type playback struct {
	script
	server   *netcode.Server[state, input]
	client   *netcode.Client[state, input]
	player   wire.PlayerID
	runner   *netcode.Entity[state]
	up, down map[int][]parcel // by the frame that reads them

	sightings []sighting
	fired     []*shot
}

type parcel struct {
	data []byte
	shot *shot
}

func post(queue map[int][]parcel, due int, data []byte, s *shot) {
	frame := (due + frameTime - 1) / frameTime * frameTime
	queue[frame] = append(queue[frame], parcel{append([]byte(nil), data...), s})
}

func (s script) play() (*playback, error) {
	p := &playback{script: s, up: map[int][]parcel{}, down: map[int][]parcel{}}
	if err := p.connect(); err != nil {
		return nil, err
	}
	for now := frameTime; now <= s.length; now += frameTime {
		if err := p.serve(now); err != nil {
			return nil, fmt.Errorf("server at %dms: %w", now, err)
		}
		if err := p.draw(now); err != nil {
			return nil, fmt.Errorf("client at %dms: %w", now, err)
		}
	}
	return p, nil
}

// connect passes the hello and the welcome at time 0.
func (p *playback) connect() (err error) {
	if p.server, err = netcode.NewServer(game, netcode.ServerConfig{Coast: p.coast}); err != nil {
		return err
	}
	for e := range p.server.World().All() {
		p.runner = e
	}
	config := netcode.ClientConfig{NoSlew: true, NoEasing: true, Switches: p.switches}
	if p.client, err = netcode.NewClient(0, game, config); err != nil {
		return err
	}
	var hello wire.Hello
	err = new(wire.Decoder).Hello(p.client.Packets()[0].Data, &hello)
	if err != nil {
		return err
	}
	if p.player, err = p.server.Join(0, hello, netcode.Player{}); err != nil {
		return err
	}
	return p.client.Receive(0, p.server.Packets()[0].Data)
}

func (p *playback) serve(now int) error {
	for _, parcel := range p.up[now] {
		if s := parcel.shot; s != nil {
			s.serverTime, s.present = millis(p.server.World().Time()), p.runner.State
		}
		if err := p.server.Receive(duration(now), p.player, parcel.data); err != nil {
			return err
		}
	}
	p.server.Advance(duration(now))
	for _, record := range p.server.Shots() {
		p.note(record)
	}
	for _, packet := range p.server.Packets() {
		switch n := now/tickTime - 1; {
		case wire.KindOf(packet.Data) != wire.KindSnapshot:
			post(p.down, now+oneWay, packet.Data, nil)
		case n < len(p.snapshots) && p.snapshots[n] != lost:
			post(p.down, p.snapshots[n], packet.Data, nil)
		}
	}
	return nil
}

func (p *playback) note(record netcode.ShotRecord) {
	s := p.fired[record.Number-1]
	s.record, s.presentOutcome = record, lagcomp.Miss
	s.byTimestamp, _ = p.server.World().Past(p.runner.ID(), record.View)
	body := s.present.body()
	if _, hit := body.Intersect(lagcomp.Ray{Origin: record.Origin, Dir: record.Dir, Range: 1000}); hit {
		s.presentOutcome = lagcomp.Hit
	}
}

func (p *playback) draw(now int) error {
	for _, parcel := range p.down[now] {
		// The tutorial reads its packets before it advances its clock, so they count as a frame old.
		if err := p.client.Receive(duration(now-frameTime), parcel.data); err != nil {
			return err
		}
	}
	frame := p.client.Update(duration(now), input{})
	p.send(now+oneWay, nil)
	for _, e := range frame.Entities {
		if !e.State.Runner {
			continue
		}
		seen := sighting{now, millis(frame.Time), e.Position.X}
		p.sightings = append(p.sightings, seen)
		if due, fire := p.shots[now]; fire {
			if _, err := frame.Shoot(e.Position.Sub(frame.Muzzle)); err != nil {
				return err
			}
			s := &shot{aim: seen}
			p.fired = append(p.fired, s)
			p.send(due, s)
		}
	}
	return nil
}

func (p *playback) send(due int, s *shot) {
	for _, packet := range p.client.Packets() {
		post(p.up, due, packet.Data, s)
	}
}
