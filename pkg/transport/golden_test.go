//go:build !js

package transport

import (
	"fmt"
	"testing"
)

// These are the released protocol, and must never change.
func TestTheFramingGoodbyesAndCloseCodesAreTheGoldenOnes(t *testing.T) {
	equal(t, "close codes", fmt.Sprint(closeCodes[:11]), "[quit shutdown rejected violation stalled timeout reset failed replaced crashed kicked]")
	equal(t, "a frame", string(framed(make([]byte, 200))[:2]), "\xc8\x01")

	const full = "\xd9\x1crejected room_full come back"
	equal(t, "a goodbye", string(encodeGoodbye(Rejected, (&rejection{RoomFull, "come back"}).told())), full)
	equal(t, "read back", *decodeGoodbye([]byte(full)), DisconnectError{Cause: Rejected, Rejection: RoomFull, Detail: "come back"})
	equal(t, "a later peer's", *decodeGoodbye([]byte("\xd9\x0amoved east")), DisconnectError{Cause: Failed, Detail: "moved east"})
}
