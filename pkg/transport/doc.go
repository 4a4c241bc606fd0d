// Package transport runs a game's server and clients over QUIC.
//
// A server calls [Listen], then [Server.Run] until its context ends. It holds many matches, called
// rooms, each on a goroutine of its own; a client names the one it wants.
//
// A client calls [Dial], then [Client.Update] once a frame, and [Client.Close] at the end. It
// verifies the server's certificate unless told otherwise.
//
// [ServerConfig.Admit] decides who may join, and [Limits] how much each may take. With
// [ClientConfig.Reconnect] a client that loses its link takes its player back. docs/rooms.md and
// docs/operations.md have the details.
//
// Snapshots and inputs travel as datagrams. The handshake, verdicts and ordered messages share one
// stream, and each other reliable message has its own.
package transport
