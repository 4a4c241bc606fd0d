// Package engine writes what C and C# need beside a game's shared library, from the game's description.
package engine

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/flat"
)

// exports is what Microsoft's tools make an import library from.
const exports = "LIBRARY hindsight_client.dll\nEXPORTS\n  hindsight_call\n  hindsight_error\n"

// Build is some files, by name.
type Build map[string][]byte

// Files returns the sources for a system. It fails if the game has names that a language cannot tell apart.
func Files(d *flat.Description, system string) (Build, error) {
	g, err := newGame(d)
	if err != nil {
		return nil, err
	}
	b := Build{}
	if b["hindsight.h"], err = header(g); err != nil {
		return nil, err
	}
	if b["Hindsight.cs"], err = csharp(g); err != nil {
		return nil, err
	}
	if system == "windows" {
		b["hindsight_client.def"] = []byte(exports)
	}
	return b, nil
}

// Names returns the files' names, in order.
func (b Build) Names() []string { return slices.Sorted(maps.Keys(b)) }

// Write renames each file into place, since writing over a library would crash an editor that has it loaded.
func (b Build) Write(dir string) error {
	// The library comes first, so that the rest still fit it if Windows has it locked.
	names := b.Names()
	slices.SortFunc(names, func(x, y string) int { return len(b[y]) - len(b[x]) })
	for _, name := range names {
		next := filepath.Join(dir, fmt.Sprintf(".%s.%d", name, os.Getpid()))
		err := os.WriteFile(next, b[name], 0o666)
		if err == nil {
			err = os.Rename(next, filepath.Join(dir, name))
		}
		if err != nil {
			_ = os.Remove(next)
			return fmt.Errorf("writing %s: %w", filepath.Join(dir, name), errors.Unwrap(err))
		}
	}
	return nil
}
