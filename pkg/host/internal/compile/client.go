// Package compile has the go command build a game's client: as WebAssembly, or as a shared library.
package compile

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/hindsight/hindsight/pkg/internal/flat"
)

const library = "github.com/hindsight/hindsight"

var forBrowser = []string{"GOOS=js", "GOARCH=wasm", "CGO_ENABLED=0"}

// Client is the source of a game's client: a main package that calls bind.Program.Main.
type Client struct {
	Package  string // as the go command takes it
	Dir      string // a folder of the module that has or requires it
	Progress io.Writer
}

// Find returns the client of the running program. It looks where the program was built, which is where it has
// a source file; in the module that it was installed from; and in the working folder.
func Find(ctx context.Context, pkg, sourceFile string, progress io.Writer) (Client, error) {
	c := Client{Package: pkg, Progress: progress}
	if _, err := exec.LookPath("go"); err != nil {
		return c, errors.New("building the browser's client needs Go; install it, or give --web-dir a site from `hindsight build web`")
	}
	places := []func() string{
		func() string { return filepath.Dir(sourceFile) },
		func() string { return c.installedFrom(ctx) },
		func() string { return "." },
	}
	for _, place := range places {
		// A program that was built with -trimpath names its files by no path on this machine.
		if c.Dir = place(); c.Dir == "." || filepath.IsAbs(c.Dir) {
			if _, err := c.run(ctx, forBrowser, nil, "list", pkg); err == nil {
				return c, nil
			}
		}
	}
	return c, fmt.Errorf("the source of %s is not here; run this in the game's folder, or give --web-dir a site from `hindsight build web`", pkg)
}

// installedFrom returns the folder of the published module that this program was built from, if any.
func (c Client) installedFrom(ctx context.Context) string {
	info, known := debug.ReadBuildInfo()
	if !known || info.Main.Sum == "" {
		return ""
	}
	c.Dir = os.TempDir()
	answer, _ := c.run(ctx, nil, nil, "mod", "download", "-json", info.Main.Path+"@"+info.Main.Version)
	var module struct{ Dir string }
	_ = json.Unmarshal(answer, &module) // the next place is tried
	return module.Dir
}

// Wasm returns the client's WebAssembly, and the script from Go's own files that runs it.
func (c Client) Wasm(ctx context.Context) (code, runtime []byte, err error) {
	packages, err := c.check(ctx)
	if err != nil {
		return nil, nil, err
	}
	root, err := c.run(ctx, nil, nil, "env", "GOROOT")
	if err != nil {
		return nil, nil, err
	}
	if runtime, err = os.ReadFile(filepath.Join(strings.TrimSpace(string(root)), "lib", "wasm", "wasm_exec.js")); err != nil {
		return nil, nil, err
	}
	work, err := os.MkdirTemp("", "hindsight-web-")
	if err != nil {
		return nil, nil, err
	}
	defer os.RemoveAll(work)

	// The go command leaves an output alone that is up to date, so it is the judge of the cache.
	out, cache := filepath.Join(work, "game.wasm"), cacheOf(packages[len(packages)-1])
	cached := cache.load()
	if cached != nil {
		_ = os.WriteFile(out, cached, 0o600)
	}
	meter := &meter{to: c.Progress, what: "browsers", total: len(packages)}
	_, err = c.run(ctx, forBrowser, meter, "build", "-v", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", out, c.Package)
	if err != nil {
		return nil, nil, err
	}
	if code, err = os.ReadFile(out); err == nil && !bytes.Equal(code, cached) {
		cache.store(code)
	}
	return code, runtime, err
}

// check finds the mistakes that would build, and returns the packages to compile, with the client last.
func (c Client) check(ctx context.Context) ([]string, error) {
	listed, err := c.run(ctx, forBrowser, nil, "list", "-deps", "-f", "{{.ImportPath}}:{{.Name}}", c.Package)
	packages := strings.Fields(string(listed))
	switch {
	case err != nil:
		return nil, err
	case slices.Contains(packages, library+"/pkg/host:host"):
		return nil, fmt.Errorf("%s imports package host, which would bring the server to the browser; move the game's rules to a package that does not", c.Package)
	case !slices.Contains(packages, library+"/pkg/bind:bind") || !strings.HasSuffix(packages[len(packages)-1], ":main"):
		return nil, fmt.Errorf("%s is not a game's client: that is a main package which calls bind.Program's Main", c.Package)
	}
	return packages, nil
}

// Describe runs the client on this machine, where all it does is describe itself.
func (c Client) Describe(ctx context.Context) (*flat.Description, error) {
	if _, err := c.check(ctx); err != nil {
		return nil, err
	}
	printed, err := c.run(ctx, []string{"GOOS=", "GOARCH="}, nil, "run", c.Package)
	if err != nil {
		return nil, err
	}
	d := new(flat.Description)
	if err := json.Unmarshal(printed, d); err != nil || d.Version != flat.Version {
		return nil, fmt.Errorf("%s did not describe itself as this version of Hindsight expects; it must print nothing of its own", c.Package)
	}
	return d, nil
}

// run returns what the go command prints. The meter, if any, is shown the packages that it compiles.
func (c Client) run(ctx context.Context, env []string, meter *meter, args ...string) ([]byte, error) {
	var said bytes.Buffer
	command := exec.CommandContext(ctx, "go", args...)
	command.Dir, command.Env, command.Stderr = c.Dir, append(os.Environ(), env...), &said
	if meter != nil {
		meter.rest, command.Stderr = &said, meter
	}
	printed, err := command.Output()
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case err != nil && said.Len() > 0:
		return nil, fmt.Errorf("go %s: %s", args[0], strings.TrimSpace(said.String()))
	}
	return printed, err
}

// cache is the file that keeps a client's last build. It is only a saving, so its faults are not errors.
type cache string

func cacheOf(pkg string) cache {
	root, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return cache(filepath.Join(root, "hindsight", "web", fmt.Sprintf("%.8x.wasm", sha256.Sum256([]byte(pkg)))))
}

func (c cache) load() []byte {
	code, _ := os.ReadFile(string(c))
	return code
}

// store renames the file into place, so that a server which starts at the same time never reads half of it.
func (c cache) store(code []byte) {
	dir := filepath.Dir(string(c))
	if c == "" || os.MkdirAll(dir, 0o777) != nil {
		return
	}
	next := fmt.Sprintf("%s.%d", c, os.Getpid())
	if os.WriteFile(next, code, 0o666) != nil || os.Rename(next, string(c)) != nil {
		_ = os.Remove(next)
	}
}
