package wire

// PlayerID numbers the players of one match from 1. Zero is the server.
type PlayerID int32

// ID names an entity, the same on every client. An id is never used twice, so a late packet cannot
// touch a newcomer. Zero is no entity.
type ID uint64

// LaunchedID is the id of what a player's shot launches. Both sides know it when the shot is fired,
// which is how a predicted spawn meets the server's. It is above every id that the server counts out.
func LaunchedID(player PlayerID, shot uint32) ID { return 1<<40 + ID(player)<<32 | ID(shot) }
