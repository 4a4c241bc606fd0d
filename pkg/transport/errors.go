package transport

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
)

// Cause is why a connection ended. A later peer's cause that is unknown here reads as Failed.
type Cause string

// The causes.
const (
	Quit      Cause = "quit"      // the client closed it
	Shutdown  Cause = "shutdown"  // the server is stopping
	Rejected  Cause = "rejected"  // the server would not let the client in
	Violation Cause = "violation" // the peer broke the protocol or a limit
	Stalled   Cause = "stalled"   // the peer stopped reading or acknowledging
	Timeout   Cause = "timeout"   // nothing was heard from the peer
	Reset     Cause = "reset"     // the server has restarted, or has given the connection up
	Failed    Cause = "failed"    // anything else
	Replaced  Cause = "replaced"  // another connection has taken the player
	Crashed   Cause = "crashed"   // the game's code panicked or hung, and the room has ended
	Kicked    Cause = "kicked"    // by the game
)

// closeCodes has each cause at the code that a session is closed with.
var closeCodes = []Cause{Quit, Shutdown, Rejected, Violation, Stalled, Timeout, Reset, Failed, Replaced, Crashed, Kicked}

// DisconnectError is the end of a connection, with its reason.
type DisconnectError struct {
	Cause     Cause
	Rejection Rejection // for the cause Rejected
	Detail    string    // in words, which may come from the peer
}

// fromPeer reads the cause and the detail of a goodbye or a close.
func fromPeer(cause Cause, detail string) *DisconnectError {
	why := &DisconnectError{Cause: cause, Detail: printable(detail)}
	if cause == Rejected {
		reason, prose, _ := strings.Cut(why.Detail, " ")
		why.Rejection, why.Detail = Rejection(reason), prose
	}
	return why
}

func (e *DisconnectError) Error() string {
	if e.Detail == "" {
		return "disconnected: " + string(e.Cause)
	}
	return fmt.Sprintf("disconnected: %s: %s", e.Cause, e.Detail)
}

// ConfigError is a fault in a config, or in a file that it names.
type ConfigError struct{ Err error }

func (e *ConfigError) Error() string { return e.Err.Error() }
func (e *ConfigError) Unwrap() error { return e.Err }

func disconnect(err error) *DisconnectError {
	if why, ok := errors.AsType[*DisconnectError](err); ok {
		return why
	}
	if closed, ok := errors.AsType[*session.ClosedError](err); ok && closed.Code < len(closeCodes) {
		return fromPeer(closeCodes[closed.Code], closed.Reason)
	}
	cause := Failed
	switch {
	case errors.Is(err, session.ErrIdle):
		cause = Timeout
	case errors.Is(err, session.ErrReset):
		cause = Reset
	case errors.Is(err, session.ErrViolation):
		cause = Violation
	}
	return &DisconnectError{Cause: cause, Detail: printable(err.Error())}
}
