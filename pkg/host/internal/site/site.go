// Package site makes a game's web site: its page, and beside that a folder with the JavaScript package and
// the game's client as WebAssembly.
package site

import (
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing/fstest"

	"github.com/hindsight/hindsight/clients"
	"github.com/hindsight/hindsight/pkg/host/internal/compile"
)

// folder is where a site has all that is not the page's own.
const folder = "hindsight-client"

// Site is a page and a built client. As a file system it opens files, and lists only the page's.
type Site struct {
	page  fs.FS
	built fstest.MapFS
}

// manifest is game.json, which the JavaScript package reads first.
type manifest struct {
	Hash   string `json:"hash"`
	Bytes  int    `json:"bytes"`
	Server string `json:"server"`
}

// Build compiles a client, unless the cache has it. The page may be nil. The server is the URL that the page
// is to dial, or empty for the one that it came from.
func Build(ctx context.Context, client compile.Client, page fs.FS, server string) (*Site, error) {
	code, runtime, err := client.Wasm(ctx)
	if err != nil {
		return nil, err
	}
	var packed bytes.Buffer
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestCompression)
	_, _ = packer.Write(code) // nothing here can fail
	_ = packer.Close()
	hash := sha256.Sum256(code)
	about, err := json.Marshal(manifest{hex.EncodeToString(hash[:8]), packed.Len(), server})
	if err != nil {
		return nil, err
	}

	s := &Site{page: page, built: fstest.MapFS{}}
	if page == nil {
		s.page = fstest.MapFS{}
	}
	s.add("game.wasm", code)
	s.add("game.wasm.gz", packed.Bytes())
	s.add("game.json", about)
	s.add("wasm_exec.js", runtime)
	return s, eachFile(clients.JavaScript, func(name string, data []byte) error {
		s.add(path.Base(name), data)
		return nil
	})
}

func (s *Site) add(name string, data []byte) { s.built[folder+"/"+name] = &fstest.MapFile{Data: data} }

// AddTypes gives the site the game's TypeScript types.
func (s *Site) AddTypes(types []byte) { s.add("game.d.ts", types) }

// Download returns how many bytes of WebAssembly a player fetches.
func (s *Site) Download() int { return len(s.built[folder+"/game.wasm.gz"].Data) }

// Open implements [fs.FS].
func (s *Site) Open(name string) (fs.File, error) {
	if first, _, _ := strings.Cut(name, "/"); first == folder {
		return s.built.Open(name)
	}
	return s.page.Open(name)
}

// Write copies the site into a folder, over any files of the same names.
func (s *Site) Write(dir string) error {
	write := func(name string, data []byte) error {
		to := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		return os.WriteFile(to, data, 0o666)
	}
	if err := eachFile(s.page, write); err != nil {
		return err
	}
	return eachFile(s.built, write)
}

// eachFile leaves out hidden files, as go:embed does, so that a .git or a .env is not published.
func eachFile(files fs.FS, visit func(name string, data []byte) error) error {
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && strings.HasPrefix(path.Base(name), ".")
		switch {
		case err != nil:
			return err
		case hidden && entry.IsDir():
			return fs.SkipDir
		case hidden, entry.IsDir():
			return nil
		}
		data, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		return visit(name, data)
	})
}
