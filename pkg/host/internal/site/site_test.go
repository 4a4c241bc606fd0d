package site

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

const galleryClient = library + "/internal/testkit/gallery/client"

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTypesFollowTheDeclarations(t *testing.T) {
	description, err := Client{Package: galleryClient}.Describe(t.Context())
	must(t, err)
	want, err := os.ReadFile("testdata/gallery.d.ts")
	must(t, err)
	if got := TypeScript(description); !bytes.Equal(got, want) {
		t.Errorf("got:\n%s", got)
	}
}

func TestWhatIsNoClientIsRefusedWithTheReason(t *testing.T) {
	for pkg, want := range map[string]string{
		library + "/internal/scaffold/mygame":      "imports package host",
		library + "/internal/scaffold/mygame/game": "is not a game's client",
		"./nowhere": "nowhere: directory not found",
	} {
		if _, err := Build(t.Context(), Client{Package: pkg}, nil, ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", pkg, err)
		}
	}
}

func TestTheSourceIsFoundWhereTheProgramWasBuiltOrRun(t *testing.T) {
	here, _ := filepath.Abs(".")
	const trimmed = library + "/pkg/host/program.go"
	if c, err := Find(t.Context(), galleryClient, trimmed, nil); err != nil || c.Dir != "." {
		t.Errorf("in the module: %q, %v", c.Dir, err)
	}
	t.Chdir(t.TempDir())
	if c, err := Find(t.Context(), galleryClient, filepath.Join(here, "site.go"), nil); err != nil || c.Dir != here {
		t.Errorf("from elsewhere: %q, %v", c.Dir, err)
	}
	if _, err := Find(t.Context(), galleryClient, trimmed, nil); err == nil || !strings.Contains(err.Error(), "is not here") {
		t.Errorf("with no source: %v", err)
	}
	t.Setenv("PATH", "")
	if _, err := Find(t.Context(), galleryClient, trimmed, nil); err == nil || !strings.Contains(err.Error(), "needs Go") {
		t.Errorf("with no Go: %v", err)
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

func TestProgressIsKeptApartFromErrors(t *testing.T) {
	var shown, rest strings.Builder
	m := &meter{to: &shown, rest: &rest, total: 9}
	for _, said := range []string{"runtime\nexample.", "com/game\n# example.com/game\ngame.go:3:1: undefined", ": x\n"} {
		_, _ = m.Write([]byte(said))
	}
	if m.done != 2 || !strings.HasPrefix(shown.String(), "Building") || rest.String() != "# example.com/game\ngame.go:3:1: undefined: x\n" {
		t.Errorf("%d done; shown %q and kept %q", m.done, &shown, &rest)
	}
}
