package host

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"

	"github.com/hindsight/hindsight/pkg/host/internal/compile"
	"github.com/hindsight/hindsight/pkg/host/internal/engine"
	"github.com/hindsight/hindsight/pkg/host/internal/site"
)

// Build returns the command that builds a game's client for other languages; see docs/browser.md and docs/engines.md.
func Build() Command {
	return NewCommand("build", "In a game's folder: build its client for browsers or engines.", &buildCommand{})
}

// buildSite makes the program's own site, from the source that its Game came from.
func (p *Program[S, I]) buildSite(ctx context.Context) (fs.FS, error) {
	game := runtime.FuncForPC(reflect.ValueOf(p.Game).Pointer())
	source, _ := game.FileLine(game.Entry())
	client, err := compile.Find(ctx, p.Wasm, source, os.Stderr)
	if err != nil {
		return nil, err
	}
	return site.Build(ctx, client, p.Page, "")
}

type buildCommand struct {
	Web   buildWebCommand   `cmd:"" help:"Write the game's page and its client as a static site."`
	C     buildCCommand     `cmd:"" name:"c" help:"Write the game's client as a shared library, with a C header and a C# binding."`
	Types buildTypesCommand `cmd:"" help:"Write only the game's TypeScript types."`
}

type clientSource struct {
	Client string `default:"./client" placeholder:"PACKAGE" help:"The main package that calls bind.Program's Main (${default})."`
}

func (s clientSource) client() compile.Client {
	return compile.Client{Package: s.Client, Dir: ".", Progress: os.Stderr}
}

func (s clientSource) types(ctx context.Context) ([]byte, error) {
	description, err := s.client().Describe(ctx)
	if err != nil {
		return nil, Usage(err)
	}
	return site.TypeScript(description), nil
}

type buildWebCommand struct {
	Out    string       `required:"" placeholder:"DIR" help:"Where to write the site. Files of the same names are replaced."`
	Source clientSource `embed:""`
	Page   string       `default:"page" placeholder:"DIR" help:"The page's files, with an index.html (${default})."`
	NoPage bool         `help:"Write only the folder hindsight-client, for a page that a bundler builds."`
	Server string       `placeholder:"URL" help:"The game server's --web address, if another host will serve the site."`
}

func (c *buildWebCommand) Run(ctx context.Context) error {
	if server, err := url.Parse(c.Server); c.Server != "" && (err != nil || server.Host == "" || server.Scheme != "http" && server.Scheme != "https") {
		return Usage(errors.New("--server must be a URL that starts with http:// or https://"))
	}
	page, err := c.page()
	if err != nil {
		return Usage(err)
	}
	built, err := site.Build(ctx, c.Source.client(), page, c.Server)
	if err != nil {
		return Usage(err)
	}
	types, err := c.Source.types(ctx)
	if err != nil {
		return err
	}
	built.AddTypes(types)
	if err := built.Write(c.Out); err != nil {
		return Usage(err)
	}
	fmt.Printf("Wrote the site to %s. A player downloads %.2f MB of WebAssembly.\n", Printable(c.Out), float64(built.Download())/1e6)
	return nil
}

func (c *buildWebCommand) page() (fs.FS, error) {
	if c.NoPage {
		return nil, nil
	}
	if _, err := os.Stat(filepath.Join(c.Page, "index.html")); err != nil {
		return nil, fmt.Errorf("%w; run this in the game's folder, or give --page or --no-page", err)
	}
	page, _ := filepath.Abs(c.Page)
	out, _ := filepath.Abs(c.Out)
	if within, err := filepath.Rel(page, out); err == nil && filepath.IsLocal(within) {
		return nil, errors.New("--out must be outside the page's folder, or each build would take in the last")
	}
	return os.DirFS(c.Page), nil
}

type buildTypesCommand struct {
	Out    string       `required:"" placeholder:"FILE" help:"Where to write them, such as game.d.ts."`
	Source clientSource `embed:""`
}

func (c *buildTypesCommand) Run(ctx context.Context) error {
	types, err := c.Source.types(ctx)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(c.Out), 0o777); err != nil {
		return Usage(err)
	}
	return Usage(os.WriteFile(c.Out, types, 0o666))
}

type buildCCommand struct {
	Out    string       `required:"" placeholder:"DIR" help:"Where to write them. Files of the same names are replaced."`
	Source clientSource `embed:""`
	Target string       `placeholder:"OS/ARCH" help:"The system to build for, such as windows/amd64. The default is this one."`
	CC     string       `name:"cc" placeholder:"COMMAND" help:"The C compiler for that system. The default is Go's, or from elsewhere mingw's for Windows."`
}

func (c *buildCCommand) Run(ctx context.Context) error {
	client := c.Source.client()
	target, err := client.Target(ctx, c.Target, c.CC)
	if err != nil {
		return Usage(err)
	}
	description, err := client.Describe(ctx)
	if err != nil {
		return Usage(err)
	}
	files, err := engine.Files(description, target.OS)
	if err != nil {
		return Usage(err)
	}
	if err := os.MkdirAll(c.Out, 0o777); err != nil {
		return Usage(err)
	}
	library, err := client.Library(ctx, target)
	if err != nil {
		return Usage(err)
	}
	files[target.File] = library
	if err := files.Write(c.Out); err != nil {
		return Usage(err)
	}
	fmt.Printf("Wrote to %s: %s\n", Printable(c.Out), strings.Join(files.Names(), " "))
	return nil
}
