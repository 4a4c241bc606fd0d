// Package netcode is Hindsight's front door. A [Game] holds the rules; a [Server] and a [Client] run
// them as pure state machines. Time and packets go in as arguments, and packets and events come out.
//
// Most games describe a Game and hand it to package transport, which runs both machines over QUIC,
// or to package netsim, which runs them in virtual time. A client's frame loop is then:
//
//	frame := client.Update(now, input) // predicts, and draws everyone else a beat in the past
//	draw(frame.Entities)
//	frame.Shoot(aim) // judged against exactly this frame
//
// To carry the packets yourself:
//
//  1. Send [Client.Packets] to the server. The first is a [wire.Hello]: decode it for [Server.Join].
//  2. Give every later packet to [Server.Receive], and call [Server.Advance] by [Server.Next].
//  3. Deliver [Server.Packets] to [Client.Receive], each as its [Delivery] asks, and log [Server.Shots].
//  4. Call [Server.Leave] when a connection ends, and for each of [Server.Kicks]. If you are the one
//     to end it, call [Server.Dismiss] and deliver the packets first, so that every shot has its verdict.
//
// A Server or a Client belongs to one goroutine at a time.
package netcode
