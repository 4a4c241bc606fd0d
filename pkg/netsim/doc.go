// Package netsim puts a game on a bad network, repeatably.
//
// A [Profile] describes one direction of a network path, and a [Link] is that path in virtual time.
// A [Match] runs a real server and real clients over such links, thousands of times faster than life:
//
//	match, err := netsim.NewMatch(game, netcode.ServerConfig{}, seed)
//	player, err := match.Join(profile, netcode.ClientConfig{})
//	player.OnFrame = func(frame *netcode.Frame[State]) { ... }
//	match.Run(time.Minute)
//
// A [Relay] applies the same profiles to real UDP, for hosts without netem.
package netsim
