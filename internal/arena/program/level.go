package program

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// loadLevel reads nothing outside the file's own folder, whatever the file names.
func loadLevel(path string) (*arena.Level, error) {
	// The file itself may be a link: whoever gave the flag chose that.
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	folder, err := os.OpenRoot(filepath.Dir(target))
	if err != nil {
		return nil, err
	}
	defer folder.Close()
	name := filepath.Base(target)
	mesh, err := level.Load(folder.FS(), name)
	if err != nil {
		return nil, err
	}
	l, err := arena.NewLevel(strings.ToValidUTF8(name[:min(len(name), wire.MaxName)], ""), mesh)
	if err != nil {
		return nil, fmt.Errorf("level %q: %w", name, err)
	}
	return l, nil
}
