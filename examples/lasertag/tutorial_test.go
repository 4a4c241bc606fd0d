package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

func TestTheTutorialQuotesTheNewGameAndThisOne(t *testing.T) {
	var sources string
	for _, pattern := range []string{"../../internal/scaffold/mygame/*.go", "*.go"} {
		names, _ := filepath.Glob(pattern)
		for _, name := range names {
			sources += read(t, name)
		}
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/tutorial.md"), -1)
	if len(blocks) == 0 {
		t.Error("the tutorial has no code")
	}
	for _, block := range blocks {
		if !strings.Contains(sources, block[1]) {
			t.Errorf("neither game has this:\n%s", block[1])
		}
	}
}
