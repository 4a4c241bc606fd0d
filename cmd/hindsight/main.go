// Command hindsight holds the tools for any game, and the arena's demo and benchmarks.
package main

import (
	"github.com/hindsight/hindsight/internal/arena/program"
	"github.com/hindsight/hindsight/pkg/host"
)

func main() {
	host.Main("hindsight", "Tools for Hindsight, server-authoritative game netcode.",
		host.NewCommand("new", "Write a small, whole game as a module of its own.", &newCmd{}),
		host.Build(),
		program.Demo(),
		host.Report(),
		host.Replay(),
		host.NewCommand("relay", "Forward UDP to a server through an impaired link, for hosts without netem.", &relayCmd{}),
		host.NewCommand("level", "Describe a level file, and cast rays through it.", &levelCmd{}),
		host.NewCommand("rig", "List a character's clips, and where its joints are in a pose.", &rigCmd{}),
		host.NewCommand("token", "Make a join token, or the key that signs them.", &tokenCmd{}),
		host.NewCommand("bench", "Measure accuracy, bytes and CPU.", &benchCmd{}),
	)
}
