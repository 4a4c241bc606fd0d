// Package token makes and checks join tokens: signed, expiring passes that name a player and a room.
//
// Whatever knows who the players are calls [Keys.Sign], and the game server makes [Keys.Admit]
// its admission hook. A token is a JWT signed with HS256, so any language can make one; see
// docs/operations.md. No error from this package quotes a key or a token.
package token

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Leeway is how far the signer's clock may be from the server's.
const Leeway = 5 * time.Second

// Reasons why [Keys.Verify] refuses a token. They are worded for the player.
var (
	ErrMissing     = errors.New("this server needs a join token")
	ErrMalformed   = errors.New("the join token is damaged or incomplete")
	ErrSignature   = errors.New("the join token was not signed with this server's key")
	ErrExpired     = errors.New("the join token has expired; get a new one")
	ErrEarly       = errors.New("the join token is not valid yet")
	ErrOtherServer = errors.New("the join token was not made for this server")
)

// Claims is what a token says.
type Claims struct {
	Player, Room string
	// Data is for the game, as a netcode.Player's. It is signed, but the player can read it.
	Data string
	// Audience ties the token to one of several servers that share a key. It may be empty.
	Audience string
	Expires  time.Time // rounded down to a second
}

type payload struct {
	jwt.RegisteredClaims
	Room string `json:"room"`
	Data string `json:"data,omitempty"`
}

func (c Claims) validate() error {
	for _, name := range [...]struct{ of, text string }{{"player", c.Player}, {"room", c.Room}} {
		if transport.CheckName(name.text) != nil {
			return fmt.Errorf("the %s's name must be from 1 to %d bytes of printable text, and not blank", name.of, wire.MaxName)
		}
	}
	if c.Expires.IsZero() {
		return errors.New("a token must have an expiry")
	}
	return nil
}

// Sign returns a token signed with the first key.
func (k Keys) Sign(c Claims) (string, error) {
	if k.secrets == nil {
		return "", errNoKey
	}
	if err := c.validate(); err != nil {
		return "", err
	}
	p := payload{jwt.RegisteredClaims{Subject: c.Player, ExpiresAt: jwt.NewNumericDate(c.Expires)}, c.Room, c.Data}
	if c.Audience != "" {
		p.Audience = jwt.ClaimStrings{c.Audience}
	}
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, p).SignedString(k.secrets().Keys[0])
	if len(token) > wire.MaxToken {
		return "", fmt.Errorf("the data and the audience make the token longer than %d bytes", wire.MaxToken)
	}
	return token, err
}

// Verify returns the claims of a token that any of the keys signed and that holds at the given
// time. A server with an audience takes only tokens that name it, and one without takes only
// tokens that name none.
func (k Keys) Verify(token, audience string, now time.Time) (Claims, error) {
	switch token = strings.TrimSpace(token); {
	case k.secrets == nil:
		return Claims{}, errNoKey
	case token == "":
		return Claims{}, ErrMissing
	case len(token) > wire.MaxToken:
		return Claims{}, ErrMalformed
	}
	var p payload
	_, err := jwt.ParseWithClaims(token, &p, func(*jwt.Token) (any, error) { return k.secrets(), nil },
		jwt.WithValidMethods([]string{jwt.SigningMethodHS256.Alg()}), jwt.WithStrictDecoding(),
		jwt.WithExpirationRequired(), jwt.WithLeeway(Leeway), jwt.WithTimeFunc(func() time.Time { return now }))
	// The library's errors can quote parts of the token, so none is passed on.
	switch {
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return Claims{}, ErrSignature
	case errors.Is(err, jwt.ErrTokenExpired):
		return Claims{}, ErrExpired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return Claims{}, ErrEarly
	case errors.Is(err, jwt.ErrTokenRequiredClaimMissing):
		return Claims{}, fmt.Errorf("%w: it has no expiry", ErrMalformed)
	case err != nil:
		return Claims{}, ErrMalformed
	case (audience != "" || len(p.Audience) > 0) && !slices.Contains(p.Audience, audience):
		return Claims{}, ErrOtherServer
	}
	claims := Claims{Player: p.Subject, Room: p.Room, Data: p.Data, Audience: audience, Expires: p.ExpiresAt.Time}
	if err := claims.validate(); err != nil {
		return Claims{}, fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return claims, nil
}
