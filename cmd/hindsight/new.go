package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/hindsight/hindsight/internal/scaffold"
	"github.com/hindsight/hindsight/pkg/host"
)

type newCmd struct {
	Dir     string `arg:"" help:"The game's folder, which also names it. No file is overwritten."`
	Replace string `placeholder:"CHECKOUT" help:"Build against this checkout of Hindsight, instead of this program's own version."`
}

func (c *newCmd) Run(ctx context.Context) error {
	library, err := scaffold.Own()
	if c.Replace != "" {
		library, err = scaffold.Checkout(c.Replace)
	}
	if err != nil {
		return host.Usage(err)
	}
	files, err := scaffold.Write(c.Dir, library)
	if err != nil {
		return host.Usage(err)
	}
	dir := host.Printable(c.Dir)
	fmt.Printf("Wrote a game to %s, built against %s:\n  %s\n", dir, host.Printable(library.String()), strings.Join(files, " "))
	if err := scaffold.Resolve(ctx, c.Dir, os.Stderr); err != nil {
		return fmt.Errorf("its modules could not be fetched (%w); once that is mended, run `go mod tidy` in %s", err, c.Dir)
	}
	fmt.Printf("\nIn that folder:\n  go test ./...\n  go run . demo\n  go run . demo --play\n\nREADME.md says what is where.\n")
	return nil
}
