// Command rollback plays pong between two processes over QUIC, with no server.
//
//	go run ./examples/rollback                      # prints the flags for the other player
//	go run ./examples/rollback -join ADDR -secret S
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/quic-go/quic-go"

	"github.com/hindsight/hindsight/pkg/netcode/rollback"
)

const frameRate = 60

type options struct {
	listen, join, secret string
	frames, delay, cheat int
}

func main() {
	var o options
	flag.StringVar(&o.listen, "listen", "127.0.0.1:0", "the UDP `address` to host on")
	flag.StringVar(&o.join, "join", "", "the host's `address`; without it this process hosts")
	flag.StringVar(&o.secret, "secret", "", "the `text` that the host printed")
	flag.IntVar(&o.frames, "frames", 10*frameRate, "how long to play; give both players the same")
	flag.IntVar(&o.delay, "delay", 2, "input delay, in frames")
	flag.IntVar(&o.cheat, "cheat", 0, "give this player a point at this `frame`, to see the desync reported")
	flag.Parse()
	if flag.NArg() > 0 || o.frames < 1 || (o.join == "") != (o.secret == "") {
		fmt.Fprintln(os.Stderr, "rollback: -join and -secret go together, -frames is positive, and there are no other arguments")
		os.Exit(2)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := o.run(ctx, os.Stdout)
	interrupted := ctx.Err() != nil
	if stop(); err != nil && !interrupted {
		fmt.Fprintln(os.Stderr, "rollback:", err)
		os.Exit(1)
	}
}

func (o *options) run(ctx context.Context, out io.Writer) error {
	player, game := 0, pong
	if o.join != "" {
		player = 1
	}
	game.Step = func(c *court, sticks []int) {
		if pong.Step(c, sticks); c.Frame == o.cheat {
			c.Score[player]++
		}
	}
	session, err := rollback.New(game, court{}, rollback.Config{Player: player, InputDelay: o.delay})
	if err != nil {
		return err
	}

	var conn *quic.Conn
	if player == 0 {
		conn, err = host(ctx, o.listen, out)
	} else {
		conn, err = join(ctx, o.join, o.secret)
	}
	if err != nil {
		return err
	}
	hangUp := func() { _ = conn.CloseWithError(0, "") }
	defer hangUp()
	defer context.AfterFunc(ctx, hangUp)()

	if err := o.play(session, player, conn, out); err != nil {
		return err
	}
	frame, final := session.Confirmed()
	stats := session.Stats()
	fmt.Fprintf(out, "%d rollbacks, the deepest of %d frames; waited for %d frames\n", stats.Rollbacks, stats.Deepest, stats.Stalls+stats.Yields)
	fmt.Fprintf(out, "agreed on frame %d: score %d to %d, digest %016x\n", frame, final.Score[0], final.Score[1], final.digest())
	return nil
}

func (o *options) play(session *rollback.Session[court, int], player int, conn *quic.Conn, out io.Writer) error {
	packets, ticker := inbox(conn), time.NewTicker(time.Second/frameRate)
	defer ticker.Stop()
	outgoing := outbox(conn)
	defer close(outgoing)
	over := func() bool { return session.Err() != nil || session.Stats().Agreed >= o.frames }

	// The last packets may be lost, so both sides go on sending for a second after the end.
	for linger := frameRate; linger > 0; {
		select {
		case packet, open := <-packets:
			if !open && !over() {
				return fmt.Errorf("the other player left after frame %d", max(session.Stats().Agreed, 0))
			} else if !open {
				return session.Err()
			}
			if err := session.Receive(1-player, packet); err != nil {
				return fmt.Errorf("the other player sent a bad packet: %w", err)
			}
		case <-ticker.C:
			if frame, seen := session.State(); over() {
				linger--
			} else if frame < o.frames {
				played, _ := session.Advance(seen.chase(player)) // over reads the error
				if frame, seen = session.State(); played && frame%(frameRate/4) == 0 {
					fmt.Fprintf(out, "%6d  %v\n", frame, seen)
				}
			}
			select {
			case outgoing <- bytes.Clone(session.Packet(1 - player)):
			default: // the link is stalled, and the next packet will repeat this one
			}
		}
	}
	return session.Err()
}
