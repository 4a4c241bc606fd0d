package transport

// Rejection is why a server turned a newcomer away. A later server may give others.
type Rejection string

// The rejections.
const (
	TooManyHandshakes Rejection = "too_many_handshakes" // too many are under way, or they come too fast; counted by packet
	HandshakeFailed   Rejection = "handshake_failed"    // as when the client does not trust the certificate
	WrongOrigin       Rejection = "wrong_origin"        // the page is not one of [WebConfig.Origins]
	NoHello           Rejection = "no_hello"            // it did not come in time
	BadHello          Rejection = "bad_hello"           // it is malformed, or a name in it will not do
	OtherVersion      Rejection = "other_version"       // of the protocol
	OtherGame         Rejection = "other_game"          // another game, or another version of it
	NotAdmitted       Rejection = "not_admitted"        // by [ServerConfig.Admit]
	ServerFull        Rejection = "server_full"
	AddressFull       Rejection = "address_full"
	TooManyRooms      Rejection = "too_many_rooms"
	RoomFull          Rejection = "room_full"
	MatchBegun        Rejection = "match_begun" // and takes no latecomers
	RoomFailed        Rejection = "room_failed" // its game has panicked or hung
	Draining          Rejection = "draining"    // the server is stopping
)
