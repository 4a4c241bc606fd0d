// Command lasertag is a whole networked game for the terminal. docs/tutorial.md builds it.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

type state struct {
	Pos   geom.Vec3
	Score int
}

const width, height, speed = 38, 20, 8 // metres, and metres a second
var wall = lagcomp.Box("wall", geom.Vec3{X: 16, Y: 7}, geom.Vec3{X: 22, Y: 13})

func solid(p geom.Vec3) bool { return min(p.X, p.Y, width-p.X, height-p.Y, wall.Distance(p)) < 0.6 }
func spawn(n int) geom.Vec3  { return geom.Vec3{X: float64(2 + n*11%35), Y: float64(2 + n%2*16)} }

func newGame(_ string) netcode.Game[state, geom.Vec3] {
	return netcode.Game[state, geom.Vec3]{
		State: func(s *state, f *wire.Fields) {
			f.Position("pos", &s.Pos, width, 0.01)
			f.Int("score", &s.Score, 0, 9999)
		},
		Input: func(run *geom.Vec3, f *wire.Fields) { f.Vec3("run", run, 1, 1) },
		Join:  func(_ *netcode.World[state], p netcode.Player) state { return state{Pos: spawn(int(p.ID))} },
		Step: func(w *netcode.World[state], e *netcode.Entity[state], run geom.Vec3) {
			run.Z = 0 // a client can send anything in range
			if next := e.State.Pos.Add(run.Unit().Scale(speed * w.Dt())); !solid(next) {
				e.State.Pos = next
			}
		},
		Walls:   func(string) []lagcomp.Shape { return []lagcomp.Shape{wall} },
		Weapons: []netcode.Weapon[state]{{Name: "laser", Cooldown: 300 * time.Millisecond}},
		Hitboxes: func(s *state, shapes []lagcomp.Shape) []lagcomp.Shape {
			return append(shapes, lagcomp.Sphere("body", s.Pos, 0.8))
		},
		Shot: func(w *netcode.World[state], shot *netcode.Shot[state]) {
			if shot.Target != nil && shot.Shooter != nil {
				shot.Shooter.State.Score++
				shot.Target.State.Pos = spawn(int(w.Tick()))
				w.Teleport(shot.Target)
			}
		},
	}
}

func main() {
	addr := flag.String("addr", "localhost:4433", "the server's UDP address")
	join := flag.String("join", "", "play on the server with this `fingerprint`, instead of serving")
	bot := flag.Bool("bot", false, "with -join, play as a bot with no screen")
	if flag.Parse(); *join == "" {
		server, err := transport.Listen(newGame, transport.ServerConfig{Listen: *addr})
		if err != nil {
			log.Fatal(err)
		}
		log.Printf("to play, run this program with -addr %s -join %s", server.Addr(), server.Fingerprint())
		log.Fatal(server.Run(context.Background()))
	} else if err := play(transport.ClientConfig{Server: *addr, Fingerprint: *join}, *bot); err != nil {
		log.Fatal(err)
	}
}

var runs = map[byte]geom.Vec3{'w': {Y: -1}, 'a': {X: -1}, 's': {Y: 1}, 'd': {X: 1}, ' ': {}}
var aims = map[byte]geom.Vec3{'i': {Y: -1}, 'j': {X: -1}, 'k': {Y: 1}, 'l': {X: 1}}

func play(config transport.ClientConfig, bot bool) error {
	client, err := transport.Dial(context.Background(), newGame(""), config)
	if err != nil {
		return err
	}
	defer client.Close()
	keys := make(chan byte, 16)
	if !bot {
		saved, err := term.MakeRaw(int(os.Stdin.Fd()))
		if err != nil {
			return fmt.Errorf("playing needs a terminal, or -bot: %w", err)
		}
		defer term.Restore(int(os.Stdin.Fd()), saved) //nolint:errcheck // the game is over
		go func() {
			for key := []byte{0}; ; keys <- key[0] {
				if _, err := os.Stdin.Read(key); err != nil {
					key[0] = 'q'
				}
			}
		}()
	}
	var run geom.Vec3
	for key := byte(0); key != 'q' && key != '\x03'; time.Sleep(time.Second / 30) { // \x03 is Ctrl-C
		frame, err := client.Update(run)
		if err != nil {
			return err
		}
		if key = 0; bot {
			key = botKey(frame, rand.Int())
		} else if len(keys) > 0 {
			key = <-keys
		}
		if way, ok := runs[key]; ok {
			run = way
		}
		if _, err := frame.Shoot(aims[key]); !bot { // with no aim, or too soon, nothing is fired
			draw(frame, aims[key], err == nil)
		} else if len(frame.Verdicts) > 0 {
			log.Printf("%+v", frame.Verdicts)
		}
	}
	return nil
}

func draw(frame *netcode.Frame[state], aim geom.Vec3, fired bool) {
	screen := []byte("\x1b[H\x1b[JYou are @. wasd runs, space stops, ijkl fires, q quits.")
	put := func(p geom.Vec3, s string) { screen = fmt.Appendf(screen, "\x1b[%.0f;%.0fH%s", p.Y+2, 2*p.X+1, s) }
	beam := lagcomp.Capsule("", frame.Muzzle, frame.Muzzle.Add(aim.Scale(frame.Trace(aim).Distance)), 0.5)
	for i := range (width + 1) * (height + 1) {
		if cell := (geom.Vec3{X: float64(i % (width + 1)), Y: float64(i / (width + 1))}); solid(cell) {
			put(cell, "##")
		} else if fired && beam.Distance(cell) == 0 {
			put(cell, "**")
		}
	}
	for _, e := range frame.Entities {
		put(e.Position, fmt.Sprint(map[bool]string{true: "@", false: "x"}[e.Predicted], e.State.Score))
	}
	fmt.Printf("%s\x1b[%dH", screen, height+3)
}

// botKey looks one way at random and fires at anyone there. Now and then it turns.
func botKey(frame *netcode.Frame[state], dice int) byte {
	if key := "ijkl"[dice%4]; frame.Trace(aims[key]).Outcome == lagcomp.Hit {
		return key
	}
	return map[int]byte{0: 'w', 1: 'a', 2: 's', 3: 'd'}[dice%50]
}
