package scaffold

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
)

const module = "github.com/hindsight/hindsight"

// Library is the Hindsight that a game is built against: a released version, or a checkout.
type Library struct {
	version, checkout string
	sums              []byte // the start of the game's go.sum
}

// Checkout returns the library in a folder.
func Checkout(dir string) (Library, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return Library{}, err
	}
	declaration, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
	if words := strings.Fields(string(declaration)); len(words) < 2 || !slices.Equal(words[:2], []string{"module", module}) {
		return Library{}, fmt.Errorf("%s is not a checkout of Hindsight: it has no go.mod for %s", dir, module)
	}
	sums, err := os.ReadFile(filepath.Join(dir, "go.sum"))
	return Library{version: "v0.0.0", checkout: dir, sums: sums}, err
}

// Own returns the library that this program was built from, which is the one that its template fits.
func Own() (Library, error) {
	info, known := debug.ReadBuildInfo()
	if known && info.Main.Sum != "" {
		return Library{version: info.Main.Version}, nil
	}
	// It was built in a checkout, whose commit may be published nowhere.
	_, source, _, _ := runtime.Caller(0)
	if library, err := Checkout(filepath.Join(source, "..", "..", "..")); err == nil {
		return library, nil
	}
	if known && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return Library{version: info.Main.Version}, nil
	}
	return Library{}, errors.New("this program has no version for the game to require; give --replace with a checkout of Hindsight")
}

func (l Library) String() string {
	if l.checkout != "" {
		return "the checkout at " + l.checkout
	}
	return "Hindsight " + l.version
}

func (l Library) directives() string {
	text := fmt.Sprintf("require %s %s\n", module, l.version)
	if l.checkout != "" {
		text += fmt.Sprintf("\nreplace %s => %q\n", module, l.checkout)
	}
	return text
}

// Resolve has the go command complete a new game's go.mod and go.sum. What it says goes to progress.
func Resolve(ctx context.Context, dir string, progress io.Writer) error {
	run := func(out io.Writer, args ...string) error {
		command := exec.CommandContext(ctx, "go", args...)
		command.Dir, command.Stderr, command.Env = dir, out, append(os.Environ(), "GOWORK=off")
		return command.Run()
	}
	// Tidying also wants what the libraries' own tests import. The game can do without that, as when offline.
	if err := run(progress, "mod", "tidy", "-e"); err != nil {
		return err
	}
	var said bytes.Buffer
	if err := run(&said, "list", "-deps", "-test", "./..."); err != nil {
		first, _, _ := strings.Cut(said.String(), "\n")
		return fmt.Errorf("%w: %s", err, first)
	}
	return nil
}
