//go:build js

// Command page is package webprobe's client. It walks, and shoots at the drones as it draws them.
package main

import (
	"context"
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/toygame"
	"github.com/hindsight/hindsight/internal/testkit/webprobe"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

type probe struct {
	client *transport.Client[toygame.State, toygame.Input]
	state  webprobe.State
	fired  time.Time
}

func main() {
	var p probe
	export := func(name string, call func(args []js.Value) string) {
		js.Global().Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return call(args) }))
	}
	export("frame", func([]js.Value) string { p.frame(); return "" })
	export("quit", func([]js.Value) string { go p.client.Close(); return "" })
	export("state", func([]js.Value) string {
		text, _ := json.Marshal(p.state)
		return string(text)
	})
	export("probe", func(args []js.Value) string {
		go p.dial(args[0].String())
		return ""
	})
	select {}
}

func (p *probe) dial(text string) {
	var order webprobe.Order
	err, began := json.Unmarshal([]byte(text), &order), time.Now()
	if err == nil {
		p.client, err = transport.Dial(context.Background(), toygame.New(0), transport.ClientConfig{
			Server: order.Server, Transport: order.Transport, Reconnect: true,
			Play: netcode.ClientConfig{Resume: order.Resume, LastShot: order.LastShot},
		})
	}
	if p.state.DialMillis = time.Since(began).Milliseconds(); err != nil {
		p.state.Error = err.Error()
	}
}

func (p *probe) frame() {
	c, s := p.client, &p.state
	if c == nil {
		return
	}
	frame, err := c.Update(toygame.Input{X: float64(time.Now().Unix()%2*2 - 1)})
	if err != nil {
		s.Error = err.Error()
	}
	p.take(frame)
	for _, e := range frame.Entities {
		if e.State.Kind == toygame.Drone && time.Since(p.fired) > 150*time.Millisecond {
			if _, err := frame.Shoot(e.Position.Sub(frame.Muzzle)); err == nil {
				p.fired = time.Now()
			}
		}
	}
	s.Transport, s.Player, s.Resume, s.LastShot, s.Stats = c.Transport(), int(c.Welcome().Player), c.Welcome().Resume, c.LastShot(), c.Stats()
}

func (p *probe) take(frame *netcode.Frame[toygame.State]) {
	s := &p.state
	s.Notices = append(s.Notices, frame.Notices...)
	for _, verdict := range frame.Verdicts {
		switch verdict.Outcome {
		case lagcomp.Hit:
			s.Hits++
		case lagcomp.Miss:
			s.Misses++
		default:
			s.Refusals++
		}
	}
	for _, message := range frame.Messages {
		if line, ok := toygame.Chat.Open(message); ok && line.Number == s.Lines {
			s.Lines++
		}
	}
}
