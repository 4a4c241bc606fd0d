package transport

import (
	"context"
	"errors"
	"fmt"

	"github.com/hindsight/hindsight/pkg/transport/internal/session"
	"github.com/hindsight/hindsight/pkg/transport/internal/websession"
)

// queuedMessages may wait for a frame, which a hidden page does not draw. Then the streams are not read
// until there is room.
const queuedMessages = 8192

// connect opens a session that speaks the given version of the protocol, or an earlier one.
func connect(ctx context.Context, config *ClientConfig, protocol int) (session.Session, error) {
	if config.Fingerprint+config.CAFile != "" || config.Insecure || config.Conn != nil {
		return nil, &ConfigError{errors.New("a browser takes no Fingerprint, CAFile, Insecure or Conn")}
	}
	s, err := websession.Dial(ctx, config.Server, config.Transport, protocol)
	if refused, ok := errors.AsType[websession.OriginError](err); ok {
		err = &DisconnectError{Cause: Rejected, Rejection: WrongOrigin, Detail: printable(refused.Error())}
	}
	if err != nil {
		return nil, fmt.Errorf("connecting to %s: %w", config.Server, err)
	}
	return s, nil
}
