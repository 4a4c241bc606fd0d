package scaffold

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var released = Library{version: "v1.2.3"}

func read(t *testing.T, path ...string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestAGameTakesItsFoldersNameAndTheLibrarysVersion(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "games", "Space Duel!")
	files, err := Write(dir, released)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"game/game_test.go", "client/main.go", "page/index.html", "Dockerfile", ".dockerignore", "docker-compose.yml", "fleet.yaml", "README.md"} {
		if !slices.Contains(files, want) {
			t.Errorf("no %s among %v", want, files)
		}
	}
	for _, name := range files {
		if strings.Contains(read(t, dir, name), templateName) {
			t.Errorf("%s has the template's name", name)
		}
	}
	goLine := strings.Split(read(t, "../../go.mod"), "\n")[2]
	if got := read(t, dir, "go.mod"); got != "module example.com/space-duel\n\n"+goLine+"\n\nrequire "+module+" v1.2.3\n" {
		t.Errorf("go.mod is:\n%s", got)
	}
}

func TestAnyFolderGivesAUsableName(t *testing.T) {
	for dir, want := range map[string]string{
		"/a/b/pong2": "pong2", "/遊び": "mygame", `/"; rm $x`: "rm-x", "/" + strings.Repeat("a", 39) + " bc": strings.Repeat("a", 39),
	} {
		if got := nameOf(dir); got != want {
			t.Errorf("%s gave %q", dir, got)
		}
	}
}

func TestOneFileInTheWayStopsAllFromBeingWritten(t *testing.T) {
	for _, name := range []string{"main.go", "go.sum"} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, name), []byte("mine"), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Write(dir, released)
		left, _ := os.ReadDir(dir)
		if err == nil || !strings.Contains(err.Error(), name+" exists") || len(left) != 1 || read(t, dir, name) != "mine" {
			t.Errorf("got %v, and the folder has %v", err, left)
		}
	}
}

func TestOnlyHindsightIsTakenForACheckout(t *testing.T) {
	library, err := Checkout("../..")
	root, _ := filepath.Abs("../..")
	if err != nil || library.checkout != root || !strings.Contains(library.directives(), "replace "+module+" => ") {
		t.Errorf("got %q, %v", library.directives(), err)
	}
	game := t.TempDir()
	if _, err := Write(game, library); err != nil {
		t.Fatal(err)
	}
	for _, dir := range []string{game, "nowhere"} {
		if _, err := Checkout(dir); err == nil {
			t.Errorf("%s was taken", dir)
		}
	}
}
