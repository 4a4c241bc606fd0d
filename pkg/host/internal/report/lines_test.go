package report

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf16"
)

func wide(order binary.AppendByteOrder, text string) string {
	var out []byte
	for _, unit := range utf16.Encode([]rune(byteOrderMark + text)) {
		out = order.AppendUint16(out, unit)
	}
	return string(out)
}

func readAll(t *testing.T, r io.Reader) []string {
	t.Helper()
	lines, err := newLineReader(r, 16)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for {
		line, err := lines.next()
		if errors.Is(err, io.EOF) {
			return got
		}
		if err != nil || line.Number != len(got)+1 {
			t.Fatalf("line %d after %q: %v", line.Number, got, err)
		}
		text := string(line.Text)
		if line.TooLong {
			text += " (too long)"
		}
		if line.Unended {
			text += " (unended)"
		}
		got = append(got, text)
	}
}

func TestEveryEncodingAndEndingGivesTheSameLines(t *testing.T) {
	want := []string{"né 🎯", "", "0123456789abcdef (too long)", "end (unended)"}
	for _, ending := range []string{"\n", "\r\n", "\r"} {
		text := strings.ReplaceAll("né 🎯\n\n0123456789abcdefg\nend", "\n", ending)
		for _, saved := range []string{text, byteOrderMark + text, wide(binary.LittleEndian, text), wide(binary.BigEndian, text)} {
			for _, r := range []io.Reader{strings.NewReader(saved), iotest.OneByteReader(strings.NewReader(saved))} {
				if got := readAll(t, r); !slices.Equal(got, want) {
					t.Errorf("%q gave %q", saved, got)
				}
			}
		}
	}
}

type stalled struct{ t *testing.T }

func (s stalled) Read([]byte) (int, error) {
	s.t.Error("waited for input after a line had ended")
	return 0, io.EOF
}

func TestALineComesWithoutWaitingForTheNext(t *testing.T) {
	for _, saved := range []string{"one\n", "one\r", wide(binary.LittleEndian, "one\n")} {
		lines, err := newLineReader(io.MultiReader(strings.NewReader(saved), stalled{t}), 16)
		if err != nil {
			t.Fatal(err)
		}
		if line, err := lines.next(); err != nil || string(line.Text) != "one" {
			t.Errorf("%q gave %q, %v", saved, line.Text, err)
		}
	}
}
