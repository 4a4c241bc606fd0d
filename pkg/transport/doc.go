// Package transport runs a game's server and clients over QUIC, and for browsers over WebTransport and WebSocket.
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
// With [ServerConfig.Web] and [Server.WebHandler], browsers join the same rooms. Under GOOS=js the package has
// only the client, which links no QUIC, HTTP or TLS. See docs/web-server.md.
//
// Each end sends only as much as the link carries without a queue. Snapshots, inputs and verdicts come
// first, and game messages get the rest; see docs/rates.md.
package transport
