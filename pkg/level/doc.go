// Package level is a game's geometry as triangles: loaded from what an artist exported, and quick to
// send rays and capsules through.
//
// [Load] reads glTF 2.0 or OBJ, and [New] takes triangles made in code. Ask the [Mesh] what a ray meets
// with [Mesh.Cast], how far a body gets with [Mesh.Sweep], and what it is in with [Mesh.Overlap].
// [Mesh.Encode] and [Decode] carry a mesh to another machine, and [Mesh.Hash] tells whether two are the same.
//
// A Mesh never changes and is safe for concurrent use. Its queries allocate nothing, and give the same
// bits on every processor. Distances are metres and z is up. Both sides of a triangle are solid.
package level
