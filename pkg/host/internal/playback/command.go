// Package playback is `hindsight replay`: any game's recording as a summary, as frames, or on a page.
// docs/replays.md describes it.
package playback

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/host/internal/web"
)

const maxConnections = 64

// Command is `hindsight replay`.
type Command struct {
	File     string  `arg:"" help:"A recording; or with --view, a folder of them."`
	JSON     bool    `help:"Print the summary as JSON."`
	Frames   *string `placeholder:"SHOOTER" help:"Print a JSON line for each frame that this player reported or fired from."`
	View     bool    `env:"-" help:"Serve a page that plays it."`
	ViewAddr string  `default:"${view_addr}" placeholder:"ADDR" help:"Where to serve that page (${default}). Anyone who can reach it sees the recordings."`
}

// Run does what the flags ask for.
func (c *Command) Run(ctx context.Context) error {
	if c.View && (c.JSON || c.Frames != nil) {
		return cli.Usage(errors.New("--view does not go with --json or --frames"))
	} else if c.View {
		return c.serve(ctx)
	}
	err := cli.UnlessStopped(ctx, func() error { return c.print(os.Stdout, os.Stderr) })
	if errors.Is(err, syscall.EPIPE) {
		return nil // as after `| head`
	}
	return err
}

func (c *Command) print(out, notes io.Writer) error {
	m, err := openMatch(c.File)
	if err != nil {
		return cli.Usage(err)
	}
	defer m.file.Close()
	if c.Frames == nil && !c.JSON {
		return m.summary.writeText(out)
	}
	// A script that picks out one figure would never see the damage.
	m.summary.writeDamage(notes)
	if c.Frames == nil {
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		return encoder.Encode(m.summary)
	}
	player, err := m.summary.find(*c.Frames)
	if err != nil {
		return cli.Usage(fmt.Errorf("--frames: %w", err))
	}
	return writeFrames(out, m.recording, player)
}

func (c *Command) serve(ctx context.Context) error {
	var recordings *shelf
	if err := cli.UnlessStopped(ctx, func() (err error) { recordings, err = openShelf(c.File); return err }); err != nil {
		return cli.Usage(err)
	}
	listener, err := net.Listen("tcp", c.ViewAddr)
	if errors.As(err, new(*net.AddrError)) || errors.As(err, new(*net.DNSError)) {
		return cli.Usage(fmt.Errorf("--view-addr: %w", err))
	} else if err != nil {
		return fmt.Errorf("%w; --view-addr picks another address", err)
	}
	addr := listener.Addr().(*net.TCPAddr)
	defer web.Serve(listener, newHandler(recordings, addr.IP.IsLoopback()), web.Config{Connections: maxConnections, PerAddress: maxConnections})()
	host := addr.String()
	if addr.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", addr.Port)
	}
	fmt.Printf("Watch at http://%s/\nCtrl+C stops.\n", host)
	<-ctx.Done()
	return nil
}
