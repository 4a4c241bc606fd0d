package transport

import (
	"crypto/x509"
	"errors"
	"fmt"

	"github.com/quic-go/quic-go"
)

// Cause is why a connection ended, from a closed list.
type Cause string

// The causes. Their place in closeCodes is their QUIC error code.
const (
	Quit      Cause = "quit"      // the client closed it
	Shutdown  Cause = "shutdown"  // the server is stopping
	Rejected  Cause = "rejected"  // the server would not let the client in
	Violation Cause = "violation" // the peer broke the protocol or a limit
	Stalled   Cause = "stalled"   // the peer stopped reading or acknowledging
	Timeout   Cause = "timeout"   // nothing was heard from the peer
	Reset     Cause = "reset"     // the server has restarted
	Failed    Cause = "failed"    // anything else
)

var closeCodes = []Cause{Quit, Shutdown, Rejected, Violation, Stalled, Timeout, Reset, Failed}

// DisconnectError is the end of a connection, with its reason.
type DisconnectError struct {
	Cause  Cause
	Detail string // may come from the peer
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
	if closed, ok := errors.AsType[*quic.ApplicationError](err); ok && closed.ErrorCode < quic.ApplicationErrorCode(len(closeCodes)) {
		return &DisconnectError{closeCodes[closed.ErrorCode], closed.ErrorMessage}
	}
	if errors.As(err, new(*quic.IdleTimeoutError)) {
		return &DisconnectError{Timeout, fmt.Sprintf("nothing was heard for %v", idleTimeout)}
	}
	if errors.As(err, new(*quic.StatelessResetError)) {
		return &DisconnectError{Reset, "the server has restarted"}
	}
	return &DisconnectError{Failed, err.Error()}
}

// advise adds the cure to a failed handshake's error.
func advise(err error) error {
	invalid, isInvalid := errors.AsType[x509.CertificateInvalidError](err)
	switch {
	case isInvalid && invalid.Reason == x509.Expired:
		return fmt.Errorf("%w; renew the server's certificate, or check this machine's clock", err)
	case errors.As(err, new(x509.UnknownAuthorityError)), errors.As(err, new(x509.HostnameError)):
		return fmt.Errorf("%w; pin the fingerprint that the server printed, or give the CA that signed its certificate for this name", err)
	case errors.As(err, new(*quic.IdleTimeoutError)), errors.As(err, new(*quic.HandshakeTimeoutError)):
		return errors.New("no answer; check that the server runs there and that the port is open for UDP")
	}
	return err
}
