package site

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hindsight/hindsight/pkg/host/internal/compile"
)

const galleryClient = "github.com/hindsight/hindsight/internal/testkit/gallery/client"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTypesFollowTheDeclarations(t *testing.T) {
	description, err := compile.Client{Package: galleryClient}.Describe(t.Context())
	must(t, err)
	want, err := os.ReadFile("testdata/gallery.d.ts")
	must(t, err)
	if got := TypeScript(description); !bytes.Equal(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestASiteIsWrittenWithoutHiddenFiles(t *testing.T) {
	s := &Site{built: fstest.MapFS{}, page: fstest.MapFS{
		"index.html": {}, "art/a.png": {}, ".env": {}, ".git/config": {}, folder + "/game.d.ts": {Data: []byte("old")},
	}}
	s.AddTypes([]byte("new"))
	dir := t.TempDir()
	must(t, s.Write(dir))
	for _, files := range []fs.FS{s, os.DirFS(dir)} {
		if types, _ := fs.ReadFile(files, folder+"/game.d.ts"); string(types) != "new" {
			t.Errorf("the types are %q", types)
		}
	}
	top, _ := fs.Glob(os.DirFS(dir), "*")
	if _, err := os.Stat(filepath.Join(dir, "art", "a.png")); err != nil || strings.Join(top, " ") != "art "+folder+" index.html" {
		t.Errorf("the folder has %v: %v", top, err)
	}
}
