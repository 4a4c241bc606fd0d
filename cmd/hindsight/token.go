package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/hindsight/hindsight/pkg/host"
	"github.com/hindsight/hindsight/pkg/token"
)

type tokenCmd struct {
	TokenKey      string        `required:"" placeholder:"FILE" help:"The key file that the server has."`
	NewKey        bool          `env:"-" help:"Create that file with a random key, instead of making a token."`
	Player        string        `placeholder:"NAME" help:"Who the token lets in."`
	Room          string        `default:"main" placeholder:"NAME" help:"The room that it lets them into (${default})."`
	Data          string        `placeholder:"TEXT" help:"What to tell the game about them, such as a team. The player can read it."`
	TTL           time.Duration `default:"10m" placeholder:"D" help:"How long it can be used to join (${default})."`
	TokenAudience string        `placeholder:"NAME" help:"The server's --token-audience, if it has one."`
}

func (c *tokenCmd) Run() error {
	switch {
	case c.NewKey && c.Player != "":
		return host.Usage(errors.New("--new-key makes no token; run it first, without --player"))
	case c.NewKey:
		return host.Usage(createKey(c.TokenKey))
	case c.Player == "":
		return host.Usage(errors.New("give --player to make a token, or --new-key to make a key"))
	case c.TTL < time.Second:
		return host.Usage(errors.New("--ttl must be at least 1s"))
	}
	keys, err := token.LoadKeys(c.TokenKey)
	if err != nil {
		return host.Usage(fmt.Errorf("--token-key: %w", err))
	}
	signed, err := keys.Sign(token.Claims{Player: c.Player, Room: c.Room, Data: c.Data, Audience: c.TokenAudience, Expires: time.Now().Add(c.TTL)})
	if err != nil {
		return host.Usage(err)
	}
	_, err = fmt.Println(signed)
	return err
}

// createKey never replaces a file, since that would lock out everyone who has a token.
func createKey(path string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_, err = file.WriteString(token.NewKey())
		err = errors.Join(err, file.Close())
	}
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("--token-key: the key file cannot be created: %w", failure.Err)
	}
	return err
}
