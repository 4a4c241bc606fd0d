// Command compat is a game that uses only what the first release had. .ci/compat builds it against that
// release and against the present library, and has each one's client play on the other's server.
//
//	compat serve                       prints its address and fingerprint, and serves until SIGTERM
//	compat play ADDRESS FINGERPRINT    plays until the server stops, and fails if anything was amiss
//
// Each prints a line for every shot, with the target's position as it was drawn or judged.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/transport"
)

func main() {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	err := errors.New("usage: compat serve | compat play ADDRESS FINGERPRINT")
	if args := os.Args[1:]; len(args) == 1 && args[0] == "serve" {
		err = serve(ctx)
	} else if len(args) == 3 && args[0] == "play" {
		err = play(ctx, args[1], args[2])
	}
	if cancel(); err != nil {
		fmt.Fprintln(os.Stderr, "compat:", err)
		os.Exit(1)
	}
}

func printShot(number uint32, outcome lagcomp.Outcome, target geom.Vec3) {
	fmt.Printf("shot %d %v at %x %x %x\n", number, outcome, target.X, target.Y, target.Z)
}

func serve(ctx context.Context) error {
	server, err := transport.Listen(newGame, transport.ServerConfig{
		Listen: "127.0.0.1:0",
		// A machine that is busy with other checks must not make shots too old.
		Match:    netcode.ServerConfig{MaxRewind: time.Second},
		Observer: transport.Observer{Shot: func(_ string, r *netcode.ShotRecord) { printShot(r.Number, r.Outcome, r.TargetPos) }},
	})
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, syscall.SIGTERM)
	defer stop()
	fmt.Println(server.Addr(), server.Fingerprint())
	if err := server.Run(ctx); err != nil {
		return err
	}
	if bad := server.Stats().BadPackets; bad > 0 {
		return fmt.Errorf("the server had %d bad packets", bad)
	}
	return nil
}
