// Command hindsight holds the tools around the game: the demo, the relay, reports and benchmarks.
package main

import (
	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/internal/cli"
)

type commands struct {
	Bench   benchCmd         `cmd:"" help:"Measure accuracy, bytes and CPU."`
	Demo    demoCmd          `cmd:"" help:"Run a server and bots over an impaired link, and compare three ways of judging their shots."`
	Version kong.VersionFlag `help:"Print the version and exit." env:"-"`

	Relay  relayCmd  `cmd:"" help:"Forward UDP to a server through an impaired link, for hosts without netem."`
	Report reportCmd `cmd:"" help:"Summarise shot logs as text, JSON or a page, or follow them as they grow."`
	Token  tokenCmd  `cmd:"" help:"Make a join token, or the key that signs them."`
}

func main() {
	cli.Main("hindsight", "Tools for Hindsight, server-authoritative game netcode.", &commands{})
}
