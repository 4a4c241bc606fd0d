package main

import (
	"bufio"
	"context"
	"fmt"
	"go/format"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

const library = "github.com/hindsight/hindsight"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func sources(t *testing.T) []string {
	t.Helper()
	names, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") })
}

func TestTheWholeGameTakesUnder150Lines(t *testing.T) {
	const longest = 120
	lines := 0
	for _, name := range sources(t) {
		source := read(t, name)
		if formatted, err := format.Source([]byte(source)); err != nil || string(formatted) != source {
			t.Errorf("%s is not as gofmt has it (%v)", name, err)
		}
		for line := range strings.Lines(source) {
			if lines++; len(strings.ReplaceAll(line, "\t", "    ")) > longest+len("\n") {
				t.Errorf("%s has a line of more than %d columns: %s", name, longest, line)
			}
		}
	}
	if lines == 0 || lines >= 150 {
		t.Errorf("%d lines, counting imports, comments and blank ones", lines)
	}
}

func TestTheTutorialIsTheProgramAndThenItsTest(t *testing.T) {
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/tutorial.md"), -1)
	program, tests := read(t, "main.go"), read(t, "game_test.go")
	for _, match := range blocks {
		switch block := match[1]; {
		case strings.HasPrefix(program, block):
			program = strings.TrimLeft(program[len(block):], "\n")
		case program != "" || !strings.Contains(tests, block):
			t.Fatalf("this block is neither the next part of main.go nor, after it, part of game_test.go:\n%s", block)
		}
	}
	if program != "" {
		t.Errorf("the tutorial leaves out:\n%s", program)
	}
}

// buildOutside builds the game as a module of its own, where the library's internal packages are
// out of reach. It takes the library's requirements, so that nothing has to be downloaded.
func buildOutside(t *testing.T) (program string) {
	checkout, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"go.sum": read(t, "../../go.sum"),
		"go.mod": strings.Replace(read(t, "../../go.mod"), library, "example.com/lasertag", 1) +
			fmt.Sprintf("require %s v0.0.0\nreplace %[1]s => %q\n", library, checkout),
	}
	for _, name := range sources(t) {
		files[name] = read(t, name)
	}
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	program = filepath.Join(dir, "lasertag.exe")
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", program, ".")
	build.Dir, build.Env = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	return program
}

func TestItBuildsAndPlaysAsAModuleOfItsOwn(t *testing.T) {
	program := buildOutside(t)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	logs, log := io.Pipe()
	context.AfterFunc(ctx, func() { logs.Close() })
	launch := func(args ...string) {
		cmd := exec.CommandContext(ctx, program, args...)
		cmd.Stderr = log
		if err := cmd.Start(); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = cmd.Wait() })
	}

	launch("-addr", "127.0.0.1:0")
	for lines := bufio.NewScanner(logs); lines.Scan(); {
		t.Log(lines.Text())
		if _, flags, ok := strings.Cut(lines.Text(), "run this program with "); ok {
			for range 4 {
				launch(append(strings.Fields(flags), "-bot")...)
			}
		} else if strings.Contains(lines.Text(), "Outcome:hit") {
			return
		}
	}
	t.Error("no bot hit another within a minute")
}
