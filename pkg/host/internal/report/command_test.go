package report

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReportRefusesWrongFilesAndHarmsNone(t *testing.T) {
	const record = `{"msg":"shot","shooter":"bot-1","shot":1,"verdict":"hit"}` + "\n"
	t.Chdir(t.TempDir())
	files := map[string]string{"a.log": record, "b.log": record, "torn.log": record[:20] + "\n" + record}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	for want, command := range map[string]Command{
		"open gone.log":                  {Logs: []string{"a.log", "gone.log"}},
		"is a directory":                 {Logs: []string{"."}},
		"./a.log is given twice":         {Logs: []string{"a.log", "./a.log"}},
		"a.log is one of the logs":       {Logs: []string{"a.log"}, HTML: "a.log"},
		"b.log exists and is not a page": {Logs: []string{"a.log"}, HTML: "b.log"},
		"--html: open gone":              {Logs: []string{"a.log"}, HTML: filepath.Join("gone", "page.html")},
		"--skip-damaged":                 {Logs: []string{"torn.log"}, HTML: "page.html"},
	} {
		if err := command.Run(t.Context()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	left, _ := filepath.Glob("*")
	for _, name := range left {
		if text, _ := os.ReadFile(name); len(text) == 0 || string(text) != files[name] {
			t.Errorf("%s now holds %.40q", name, text)
		}
	}
}
