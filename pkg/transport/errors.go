package transport

import (
	"crypto/x509"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/quic-go/quic-go"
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
	Crashed   Cause = "crashed"   // the game's code panicked, and the room has ended
	Kicked    Cause = "kicked"    // by the game
)

// closeCodes has each cause at its QUIC error code.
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
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.ErrorCode < quic.ApplicationErrorCode(len(closeCodes)) {
		return fromPeer(closeCodes[closed.ErrorCode], closed.ErrorMessage)
	}
	if errors.As(err, new(*quic.IdleTimeoutError)) {
		return &DisconnectError{Cause: Timeout, Detail: fmt.Sprintf("nothing was heard for %v", idleTimeout)}
	}
	if errors.As(err, new(*quic.StatelessResetError)) {
		return &DisconnectError{Cause: Reset, Detail: "the server has restarted, or has given this connection up"}
	}
	return &DisconnectError{Cause: Failed, Detail: printable(err.Error())}
}

const maxDetail = 400

func clip(text string, bytes int) string {
	return strings.ToValidUTF8(text[:min(len(text), bytes)], "")
}

// printable makes a peer's text safe for a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, clip(text, maxDetail))
}

var (
	errNoAnswer = errors.New("no answer; check that the server runs there and that the port is open for UDP")
	// QUIC cannot carry a reason this early, and a server refuses this early for only one.
	errBusy = &DisconnectError{
		Cause: Rejected, Rejection: TooManyHandshakes,
		Detail: "the server has too many handshakes under way, in all or from this address; try again shortly",
	}
)

// advise adds the cure to a failed handshake's error.
func advise(err error) error {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	refused, isRefused := errors.AsType[*quic.TransportError](err)
	switch {
	case isRefused && refused.ErrorCode == quic.ConnectionRefused:
		return errBusy
	case isInvalid && invalid.Reason == x509.Expired:
		return fmt.Errorf("%w; renew the server's certificate, or check this machine's clock", err)
	case errors.As(err, new(x509.UnknownAuthorityError)), errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("%w; pin the fingerprint that the server printed, or give the CA that signed its certificate for this name", err)
	case errors.As(err, new(*quic.IdleTimeoutError)), errors.As(err, new(*quic.HandshakeTimeoutError)):
		return errNoAnswer
	}
	return err
}
