package report

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"
)

func eachLine(change func(string) string) string {
	var out strings.Builder
	for line := range strings.Lines(serverLog) {
		out.WriteString(change(line))
	}
	return out.String()
}

func prefixed(prefix string) string {
	return eachLine(func(line string) string { return prefix + line })
}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func fromPowerShell(text string) string {
	out, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"))))
	return string(out)
}

var savedForms = map[string]string{
	"BOM and blanks":   "\ufeff" + strings.ReplaceAll(serverLog, "\n", "\r\n \r\n"),
	"PowerShell":       fromPowerShell(serverLog),
	"gzip":             zipped(serverLog),
	"no final newline": strings.TrimSpace(serverLog),
	"lost newlines":    strings.ReplaceAll(serverLog, "\n", ""),
	"Compose":          prefixed("server-1  | "),
	"Compose colours":  prefixed("\x1b[36mserver-1  | \x1b[0m2026-03-01T12:00:01.250000000Z "),
	"Docker's file":    eachLine(func(line string) string { return `{"log":` + strconv.Quote(line) + "}\n" }),
	"other text":       prefixed("db-1 | ready: {1 2} map[a:{}] \"quoted\": {\"unclosed\n"),
	"other JSON":       prefixed(`{"msg":"proxy","shot":{"a":[true,null]},"verdict":3}` + "\n{}\n" + `{"id":1}` + "\n"),
	"spaced JSON":      strings.NewReplacer(`":`, `" : `, `,"`, `, "`, `{`, `{ `, "struck", `\u0073truck`).Replace(serverLog),
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	want := written(t, summarise(t, new(Summary), serverLog).WriteJSON)
	for name, log := range savedForms {
		t.Run(name, func(t *testing.T) {
			if got := written(t, summarise(t, new(Summary), log).WriteJSON); got != want {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

var oneHit = shotLine("perfect-9", 3, judged(hit, "struck", 200, miss, hit))

func TestALastLineCutAnywhereIsLeftOutWithANote(t *testing.T) {
	for _, prefix := range []string{"", "server-1 | "} {
		for keep := 1; keep < len(oneHit)-1; keep++ {
			s := summarise(t, new(Summary), serverLog+prefix+oneHit[:keep])
			if notes := s.Notes(); s.Shots != 5 || len(notes) != 1 || !strings.Contains(notes[0], "line 7: the last record is cut off") {
				t.Fatalf("%s gave %d shots, %q", oneHit[:keep], s.Shots, notes)
			}
		}
	}
}

func TestCutOffGzipGivesWhatItHoldsWithANote(t *testing.T) {
	log := zipped(serverLog)
	wantAll(t, written(t, summarise(t, new(Summary), log[:len(log)-4]).WriteText), "5 shots", "compressed data is cut off")
}

func TestDamageMidFileNamesTheLineAndTheCause(t *testing.T) {
	changed := func(from, to string) string { return strings.Replace(oneHit, from, to, 1) }
	for want, line := range map[string]string{
		"stops before its closing brace":  oneHit[:90] + "\n",
		"stops being JSON at column 10":   oneHit[:7] + oneHit,
		"without the `{\"` that starts":   oneHit[90:],
		"zero bytes":                      "\x00\x00\x00" + oneHit,
		`verdict is "maybe", not hit`:     changed(`"hit"`, `"maybe"`),
		`rewind_ms is "slow", not a`:      changed("200.25", `"slow"`),
		"shot is -3, not a whole number":  changed(":3,", ":-3,"),
		"has no shooter":                  changed("shooter", "shoter"),
		"has no msg":                      changed("msg", "mg"),
		"not a name of at most 256 bytes": changed("perfect", strings.Repeat("x", 300)),
		"longer than 1 MiB":               strings.Repeat(" ", maxLine) + oneHit,
		"must be on one line":             "{\n",
	} {
		log := roomLine + line + serverLog
		err := new(Summary).Read("test.log", strings.NewReader(log))
		if !errors.Is(err, ErrDamaged) || !strings.HasPrefix(err.Error(), "test.log: line 2: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		if r := summarise(t, &Summary{SkipDamaged: true}, log).result(); r.Shots != 5 || r.Damaged != 1 {
			t.Errorf("%s: skipping gave %d shots and %d damaged", want, r.Shots, r.Damaged)
		}
	}
}

func TestEitherHalfOfARecordIsNeverSkippedInSilence(t *testing.T) {
	// The last few bytes of a record are too little to tell from other text.
	for at := 1; at < len(oneHit)-len("\":\"hit\"}\n"); at++ {
		for _, half := range []string{oneHit[:at] + "\n", oneHit[at:]} {
			if err := new(Summary).Read("test.log", strings.NewReader(half+serverLog)); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%q gave %v", half, err)
			}
		}
	}
}

func TestAFileThatIsNoLogIsAnError(t *testing.T) {
	err := new(Summary).Read("match.csv", strings.NewReader("tick,player\n0,1\n"))
	if err == nil || !strings.HasPrefix(err.Error(), "match.csv: no log records") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(clientLog + shotLine(hostileName, 1, judged(hit, hostileName, 100, miss, miss))))
	for _, log := range savedForms {
		f.Add([]byte(log))
	}
	f.Fuzz(func(t *testing.T, log []byte) {
		s := &Summary{SkipDamaged: true, ListShots: true}
		_ = s.Read("fuzz.log", bytes.NewReader(log))
		if s.Shots != s.Hits+s.Misses+s.Refused || s.server.Shots > s.Shots {
			t.Errorf("%+v, of which %d are the server's", s.total(), s.server.Shots)
		}
		wantPrintable(t, written(t, s.WriteText))
		if !json.Valid([]byte(written(t, s.WriteJSON))) {
			t.Error("the JSON is not valid")
		}
		if page := written(t, s.WriteHTML); strings.Count(page, "</") != strings.Count(written(t, new(Summary).WriteHTML), "</") {
			t.Error("the log's text became markup")
		}
	})
}
