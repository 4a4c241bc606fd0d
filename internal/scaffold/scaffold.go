// Package scaffold writes a new game, for `hindsight new`.
//
// The template in mygame is an ordinary package of this module, so it is built, tested and linted with the
// rest. It has no go.mod, since a module's zip would leave out a folder with one.
package scaffold

import (
	"cmp"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	// templateName is the template's folder, and the word in its files that stands for the game's name.
	templateName = "mygame"
	// templatePath stands for the game's module.
	templatePath = module + "/internal/scaffold/" + templateName
	// maxName leaves room for what Kubernetes adds to a fleet's name.
	maxName   = 40
	goVersion = "1.26.0"
)

//go:embed all:mygame
var template embed.FS

var notInNames = regexp.MustCompile(`[^a-z0-9]+`)

// nameOf makes of a folder's name one that suits a module, an image and a fleet.
func nameOf(dir string) string {
	name := notInNames.ReplaceAllString(strings.ToLower(filepath.Base(dir)), "-")
	return cmp.Or(strings.Trim(name[:min(len(name), maxName)], "-"), templateName)
}

// Write puts a game in a folder, and returns the names of its files. If any of them exists, it writes none.
func Write(dir string, library Library) ([]string, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	files, err := render(nameOf(absolute), library)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); err == nil {
			return nil, fmt.Errorf("%s exists, so nothing was written; name a new folder", path)
		}
	}
	for i, name := range names {
		if err := create(filepath.Join(dir, name), files[name]); err != nil {
			// Half a game would stand in the way of the next try.
			for _, written := range names[:i] {
				_ = os.Remove(filepath.Join(dir, written))
			}
			return nil, err
		}
	}
	return names, nil
}

func render(name string, library Library) (map[string][]byte, error) {
	files := map[string][]byte{
		"go.mod": fmt.Appendf(nil, "module example.com/%s\n\ngo %s\n\n%s", name, goVersion, library.directives()),
		"go.sum": library.sums,
	}
	rename := strings.NewReplacer(templatePath, "example.com/"+name, templateName, name)
	return files, fs.WalkDir(template, templateName, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := template.ReadFile(path)
		files[strings.TrimPrefix(path, templateName+"/")] = []byte(rename.Replace(string(text)))
		return err
	})
}

func create(path string, text []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}
