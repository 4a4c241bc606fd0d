package compile

import (
	"path/filepath"
	"strings"
	"testing"
)

const galleryClient = library + "/internal/testkit/gallery/client"

func TestWhatIsNoClientIsRefusedWithTheReason(t *testing.T) {
	for pkg, want := range map[string]string{
		library + "/internal/scaffold/mygame":      "imports package host",
		library + "/internal/scaffold/mygame/game": "is not a game's client",
		"./nowhere": "nowhere: directory not found",
	} {
		if _, _, err := (Client{Package: pkg}).Wasm(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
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
	if c, err := Find(t.Context(), galleryClient, filepath.Join(here, "client.go"), nil); err != nil || c.Dir != here {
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

func TestATargetSaysWhatIsMissing(t *testing.T) {
	t.Setenv("CC", "")
	for want, given := range map[string][2]string{
		`there is no "no-such-cc" here; install gcc`: {"linux/amd64", "no-such-cc -m64"},
		"apt install gcc-mingw-w64-x86-64":           {"windows/amd64", "no-such-cc"},
		`no library for "linux/386"`:                 {"linux/386", ""},
		`no library for "windows"`:                   {"windows", ""},
		"name one with --cc":                         {"windows/arm64", "no-such-cc"},
	} {
		if _, err := (Client{}).Target(t.Context(), given[0], given[1]); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", given, err)
		}
	}
}
