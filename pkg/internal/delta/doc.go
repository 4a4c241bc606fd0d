// Package delta keeps entities as tables of integers, and codes each table against one that the client
// has acknowledged. It makes and reads the two bit blocks of docs/protocol.md.
//
//  1. [NewLayout] joins the state's and the input's columns into the shape of a [Row].
//  2. Each tick the server calls [Encoder.Begin], and then [Encoder.Entities] for each client.
//  3. The client gathers the [Baseline] from its [Ring], and [Decoder.Entities] gives it the same table.
//
// Nothing here is safe for concurrent use, but a Layout.
package delta
