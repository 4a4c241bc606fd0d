// Command stress checks that a server is safe to leave running. It starts its own arena server on
// loopback, with 512 MB of memory, and sends to nothing else. It needs Linux. See docs/operations.md.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hindsight/hindsight/pkg/host"
)

type commands struct {
	Misbehave misbehaveCommand `cmd:"" help:"Honest bots play while other clients break each of the limits."`
	Soak      soakCommand      `cmd:"" help:"Bots join, leave, lose their link and are killed, on the awful link."`
	Serve     serveCommand     `cmd:"" hidden:""`
}

func main() {
	host.NewCommand("", "Checks that a Hindsight server is safe to leave running.", &commands{}).Main("stress")
}

// checks prints each finding, and remembers those that fail.
type checks struct{ failed []string }

func (c *checks) that(ok bool, name, format string, values ...any) {
	mark := "ok"
	if !ok {
		mark, c.failed = "FAIL", append(c.failed, name)
	}
	fmt.Printf("%-4s  %-21s  %s\n", mark, name, fmt.Sprintf(format, values...))
}

func (c *checks) err() error {
	if len(c.failed) > 0 {
		return errors.New("failed: " + strings.Join(c.failed, ", "))
	}
	return nil
}
