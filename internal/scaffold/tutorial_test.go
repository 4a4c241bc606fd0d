package scaffold

import (
	"bytes"
	"maps"
	"regexp"
	"slices"
	"testing"
)

func TestTheTutorialQuotesTheNewGame(t *testing.T) {
	files, err := render(templateName, released)
	if err != nil {
		t.Fatal(err)
	}
	sources := bytes.Join(slices.Collect(maps.Values(files)), nil)
	blocks := regexp.MustCompile("(?s)```(?:go|js)\n(.*?)```").FindAllStringSubmatch(read(t, "../../docs/tutorial.md"), -1)
	if len(blocks) == 0 {
		t.Error("the tutorial has no code")
	}
	for _, block := range blocks {
		if !bytes.Contains(sources, []byte(block[1])) {
			t.Errorf("the game does not have this:\n%s", block[1])
		}
	}
}
