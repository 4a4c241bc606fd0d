package trace

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	header = "tick,player,x,y,z,yaw,pitch,life\n"
	body   = "7,0,1.5,-2.25,0.125,90.5,-3.5,0\n7,3,4.5,5.5,6.5,-179.5,10.5,11\n9,3,4.75,5.5,6.5,0.5,0.5,12\n"
	clean  = header + body
)

var cleanTrace = &Trace{Ticks: [][]Sample{
	{{0, 1.5, -2.25, 0.125, 90.5, -3.5, 0}, {3, 4.5, 5.5, 6.5, -179.5, 10.5, 11}},
	nil,
	{{3, 4.75, 5.5, 6.5, 0.5, 0.5, 12}},
}}

func zipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = w.Write([]byte(text))
	_ = w.Close()
	return out.String()
}

func wide(text string) string {
	encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(text)
	return encoded
}

func replaced(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(clean) }

var savedForms = map[string]string{
	"clean":               clean,
	"gzip":                zipped(clean),
	"BOM and CRLF":        "\ufeff" + replaced("\n", "\r\n"),
	"CR alone":            replaced("\n", "\r"),
	"PowerShell":          wide("\ufeff#TYPE Sample\r\n\"" + strings.TrimSuffix(replaced(",", `","`, "\n", "\"\r\n\""), `"`)),
	"empty tab cells":     replaced("player,", "player\tnote\t", ",0,1.5", "\t0\t\t1.5", ",3,", "\t3\t\t", ",", "\t"),
	"a note of two lines": replaced("life", "life,note", ",11\n", ",11,\"fell\noff\"\n"),
	"decimal commas":      "sep=;\n" + replaced(",", ";", ".", ","),
	"tabs":                replaced(",", "\t"),
	"aligned":             replaced(",", "   "),
	"quoted":              `"` + strings.TrimSuffix(replaced(",", `", "`, ".", ",", "\n", "\"\n\""), `"`),
	"header case":         strings.ToUpper(clean),
	"title and blanks":    "Match on dm3, x and y in metres,,\n\n" + replaced("\n", "\n,,,\n\n"),
	"comments":            "# " + header + "# first half\n" + body,
	"repeated header":     replaced("9,3", header+"9,3"),
	"no final newline":    strings.TrimSpace(clean),
	"float integers":      replaced("7,3,", "7.0,3.0,", "-2.25", "\u22122.25e0"),
	"other order": "life,note,pitch,yaw,z,y,x,player,tick\n12,\"a, b\",0.5,0.5,6.5,5.5,4.75,3,9\n" +
		"11,,10.5,-179.5,6.5,5.5,4.5,3,7\n0,,-3.5,90.5,0.125,-2.25,1.5,0,7,\n",
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	for name, text := range savedForms {
		got, err := Read(strings.NewReader(text))
		if err != nil || !reflect.DeepEqual(got, cleanTrace) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	var crowd strings.Builder
	for player := range maxPlayers + 1 {
		fmt.Fprintf(&crowd, "0,%d,0,0,0,0,0,0\n", player)
	}
	for want, text := range map[string]string{
		"no header": "",
		"no rows":   header,
		"line 1: a row of numbers before any header":   body,
		"line 101: still no header":                    strings.Repeat("prose\n", 200),
		"line 1: the header lacks life":                replaced("life", "lives"),
		"line 1: the header names x twice":             replaced("life", "life,x"),
		"line 1: this is not UTF-8":                    "PK\x03\x04\x00\x00",
		"line 1: this is not UTF-8, nor UTF-16 with a": wide(clean),
		`line 3: extraneous or missing "`:              replaced("life", "life,note", ",11\n", ",11,\"unclosed\n"),
		"line 2: 13 values":                            replaced(".", ","),
		`line 2: x is "NaN", which is not a number`:    replaced("1.5", "NaN"),
		`line 2: x is "1e9", which is outside`:         replaced("1.5", "1e9"),
		`line 3: x is "4,500", which has ','`:          replaced("4.5,", `"4,500",`),
		`line 4: tick is "9.000", which is ambiguous`:  replaced("9,3", "9.000,3"),
		`line 4: player is "-3", which is not a`:       replaced("9,3", "9,-3"),
		"line 4: no value for pitch; the file may be":  strings.TrimSuffix(clean, "0.5,12\n"),
		"line 4: player 3's life falls to 1":           strings.TrimSuffix(clean, "2\n"),
		"line 4: the file is cut off":                  zipped(clean)[:len(zipped(clean))-4],
		"line 4: player 3 already has a row":           replaced("9,3", "7,3"),
		"line 4: tick 900000 is too long after":        replaced("9,3", "900000,3"),
		"line 5: longer than":                          clean + strings.Repeat("1", 2*maxLine),
		"line 1026: a trace may have at most 1024":     header + crowd.String(),
	} {
		if _, err := Read(strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestLoadNamesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "match.csv")
	if err := os.WriteFile(path, []byte(body), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path); err == nil || !strings.HasPrefix(err.Error(), path+": line 1") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range savedForms {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		trace, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		rewritten := []byte(header)
		for tick, samples := range trace.Ticks {
			for _, s := range samples {
				rewritten = fmt.Appendf(rewritten, "%d,%d,%v,%v,%v,%v,%v,%d\n",
					tick, s.Player, s.X, s.Y, s.Z, s.Yaw, s.Pitch, s.Life)
			}
		}
		if again, err := Read(bytes.NewReader(rewritten)); err != nil || !reflect.DeepEqual(trace, again) {
			t.Errorf("written out and read again, %v became %v, %v", trace, again, err)
		}
	})
}
