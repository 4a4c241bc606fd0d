// Package replay records matches, and plays them back exactly as each player saw them.
//
// To record, give a match's config a recorder: [Folder.Match] on a server, or [NewWriter] where waiting does no
// harm. To play back, [Open] the file and make a [Player]. It gives the frames that a live client gives, so the
// game draws both with the same code. [NewViewer] is a player that needs none of the game's code.
package replay
