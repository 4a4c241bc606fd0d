package engine

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/hindsight/hindsight/pkg/host/internal/compile"
	"github.com/hindsight/hindsight/pkg/internal/flat"
)

var (
	// everything makes the tests fail, instead of skipping, for want of a compiler.
	everything = os.Getenv("HINDSIGHT_ENGINES") != ""
	strict     = strings.Fields("-Wall -Wextra -Werror -pedantic")
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// workshop is a folder with a game's generated sources.
type workshop struct {
	*testing.T
	dir string
}

func workshopFor(t *testing.T, d *flat.Description) workshop {
	t.Helper()
	files, err := Files(d, "linux")
	must(t, err)
	w := workshop{t, t.TempDir()}
	must(t, files.Write(w.dir))
	return w
}

func (w workshop) try(command ...string) ([]byte, error) {
	if _, err := exec.LookPath(command[0]); err != nil && !everything {
		w.Skipf("there is no %s", command[0])
	}
	run := exec.CommandContext(w.Context(), command[0], command[1:]...)
	run.Dir = w.dir
	return run.CombinedOutput()
}

func (w workshop) run(command ...string) {
	w.Helper()
	if said, err := w.try(command...); err != nil {
		w.Fatalf("%s: %v\n%s", command, err, said)
	}
}

func (w workshop) write(name, text string) {
	must(w.T, os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

var (
	describeOnce sync.Once
	described    []byte
)

// galleryWith returns the gallery's description with more messages, each with a flag for every name after its own.
func galleryWith(t *testing.T, messages ...[]string) *flat.Description {
	describeOnce.Do(func() {
		d, err := faultyGallery.Describe(t.Context())
		must(t, err)
		described = d.JSON()
	})
	d := new(flat.Description)
	must(t, json.Unmarshal(described, d))
	variant := d.Type("message")
	for _, names := range messages {
		m := &flat.Type{Kind: flat.Struct, Name: "Message" + flat.Identifier(names[0]), Size: max(len(names)-1, 1), Align: 1}
		for i, name := range names[1:] {
			m.Fields = append(m.Fields, flat.Field{Name: name, Offset: i, Type: &flat.Type{Kind: flat.Bool, Size: 1, Align: 1}})
		}
		variant.Fields = append(variant.Fields, flat.Field{Name: names[0], Type: m})
	}
	frame := d.Type("frame").Fields
	frame[slices.IndexFunc(frame, func(f flat.Field) bool { return f.Name == "messages" })].Type.Item = variant
	return d
}

func TestAwkwardNamesCompile(t *testing.T) {
	d := galleryWith(t,
		append([]string{"class"}, notInC...),
		append([]string{"new", "message new", "2d", "größe", "得点", "string", "NULL", `x; */ "`, "%s\n#error", "v", "value"}, notInCSharp...),
		[]string{"empty"}, []string{"3 2 1", "kind"}, []string{"send", "items"})
	d.Weapons = []string{"", "9mm", "default", "weapon"}
	w := workshopFor(t, d)

	// The compiler is the judge of each offset.
	use := "#include <errno.h>\n#include <stdio.h>\n#include \"hindsight.h\"\n#include \"hindsight.h\"\nint main(void) {\n  HsMessageNew m;\n  m._2d = m.gru00f6u00dfe = true;\n"
	g, err := newGame(d)
	must(t, err)
	for _, layout := range g.types {
		for i, f := range layout.Fields {
			use += fmt.Sprintf("  (void)sizeof(char[offsetof(Hs%s, %s) == %d ? 1 : -1]);\n", typeName(layout), cField(f), flat.NativeOf(layout).Offsets[i])
		}
	}
	use += "  return m._2d + HS_WEAPON_9MM + HS_WEAPON_UNNAMED_0;\n}\n"
	w.write("use.c", use)
	w.write("windows.c", "#include <windows.h>\n"+use)
	w.write("packed.c", "#pragma pack(1)\n"+use)
	for _, compiler := range []string{
		"gcc -std=c99 use.c", "gcc -std=gnu2x use.c", "g++ -std=c++11 -x c++ use.c", "g++ -std=c++20 -x c++ use.c", "x86_64-w64-mingw32-gcc -std=c99 windows.c",
	} {
		t.Run(compiler, func(t *testing.T) {
			workshop{t, w.dir}.run(slices.Concat(strings.Fields(compiler), strict, []string{"-Wconversion", "-Wshadow", "-fsyntax-only"})...)
		})
	}
	t.Run("packed", func(t *testing.T) {
		if said, _ := (workshop{t, w.dir}).try("gcc", "-fsyntax-only", "packed.c"); !strings.Contains(string(said), "hs_size_of_Frame_") {
			t.Errorf("structs of other sizes gave:\n%s", said)
		}
	})
	t.Run("C#", func(t *testing.T) {
		workshop{t, w.dir}.run("mcs", "-warnaserror", "-target:library", "Hindsight.cs")
	})
}

func TestNamesThatALanguageCannotTellApartAreRefused(t *testing.T) {
	for want, messages := range map[string][][]string{
		`"last hit" and "lastHit" would both be last_hit in C`: {{"m", "last hit", "lastHit"}},
		`"a1" and "a 1" would both be A1 in C#`:                {{"m", "a1", "a 1"}},
		`"+" has no letter or digit`:                           {{"m", "+"}},
		`"?" has no letter or digit`:                           {{"?"}},
		`"a b" and "a_b" would both be`:                        {{"a b"}, {"a_b"}},
		`both be the type MessageEchoKind`:                     {{"echo kind"}},
		`would both be HsMessageEchoItemsItemList in C`:        {{"echo items item list"}},
	} {
		if _, err := Files(galleryWith(t, messages...), "linux"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
	for _, weapons := range [][]string{{"gun", "Gun"}, {"gun", "gun"}, {"*"}} {
		d := galleryWith(t)
		d.Weapons = weapons
		if _, err := Files(d, "linux"); err == nil || !strings.Contains(err.Error(), "rename") {
			t.Errorf("the weapons %q gave %v", weapons, err)
		}
	}
}

// The engines are only stand-ins, so this holds Hindsight's side of the manual's code and of the binding's shorthands.
func TestTheManualsCodeCompiles(t *testing.T) {
	d, err := compile.Client{Package: "../../../../internal/scaffold/mygame/client"}.Describe(t.Context())
	manual, readErr := os.ReadFile("../../../../docs/engines.md")
	standIns, standInsErr := filepath.Abs("testdata/Engines.cs")
	must(t, err, readErr, standInsErr)
	w := workshopFor(t, d)
	blocks := regexp.MustCompile("(?s)```(?:c|csharp)\n(.*?)```").FindAllStringSubmatch(string(manual), -1)
	if len(blocks) != 4 {
		t.Fatalf("the manual has %d blocks of code", len(blocks))
	}
	w.write("play.c", blocks[0][1])
	w.run(append([]string{"gcc", "-fsyntax-only", "play.c"}, strict...)...)
	for symbol, code := range map[string]string{
		"CONSOLE":            "using Hindsight;\nclass Program { static void Play(string fingerprint) {\n" + blocks[1][1] + "} }",
		"UNITY_5_3_OR_NEWER": blocks[2][1],
		"GODOT":              blocks[3][1],
	} {
		w.write("Play.cs", code)
		w.run("mcs", "-warnaserror", "-target:library", "-define:"+symbol, "Play.cs", "Hindsight.cs", standIns)
	}
}

func TestEveryNoteIsOnSomething(t *testing.T) {
	files, err := Files(galleryWith(t), "windows")
	must(t, err)
	for key, note := range notes {
		if !strings.Contains(string(files["hindsight.h"]), note) || !strings.Contains(string(files["Hindsight.cs"]), note) {
			t.Errorf("there is no %s", key)
		}
	}
}

func TestALoadedLibraryIsNotWrittenOver(t *testing.T) {
	dir := t.TempDir()
	must(t, Build{"library": []byte("old")}.Write(dir), os.Link(filepath.Join(dir, "library"), filepath.Join(dir, "loaded")))
	must(t, Build{"library": []byte("new")}.Write(dir))
	loaded, _ := os.ReadFile(filepath.Join(dir, "loaded"))
	written, _ := os.ReadFile(filepath.Join(dir, "library"))
	if left, _ := os.ReadDir(dir); string(loaded) != "old" || string(written) != "new" || len(left) != 2 {
		t.Errorf("%q is loaded and %q written, among %v", loaded, written, left)
	}
}
