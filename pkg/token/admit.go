package token

import (
	"context"
	"fmt"
	"time"

	"github.com/hindsight/hindsight/pkg/transport"
)

// Admit returns a hook for [transport.ServerConfig] that lets in only those with a good token, under
// its name, into its room and with its data. See [Keys.Verify] for the audience.
func (k Keys) Admit(audience string) func(context.Context, *transport.Request) error {
	return func(_ context.Context, request *transport.Request) error {
		claims, err := k.Verify(request.Token, audience, time.Now())
		if err != nil {
			return err
		}
		if request.Room != "" && request.Room != claims.Room {
			return fmt.Errorf("the join token is for the room %q", claims.Room)
		}
		request.Name, request.Room, request.Data = claims.Player, claims.Room, claims.Data
		return nil
	}
}
