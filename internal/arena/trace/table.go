package trace

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hindsight/hindsight/internal/arena/trace/textfile"
)

const (
	separators = ",;\t| "
	// maxTitleLines stops the search for a header in a file that is not a trace.
	maxTitleLines = 100
)

var columns = [...]string{"tick", "player", "x", "y", "z", "yaw", "pitch", "life"}

// table learns a file's layout from its header, then parses its rows.
type table struct {
	separator rune // zero until the header is found
	header    []string
	place     [len(columns)]int
	numbers   numbers
}

// parse returns false for a line that holds no sample: a title, a header, a comment or a blank.
func (t *table) parse(line textfile.Line) (row, bool, error) {
	text := strings.TrimSpace(string(line.Text))
	switch {
	case strings.ContainsRune(text, 0):
		return row{}, false, errors.New("this is not UTF-8 or UTF-16 text; save the trace as CSV")
	case line.TooLong:
		return row{}, false, fmt.Errorf("longer than %d bytes", maxLine)
	case strings.Trim(text, separators+`"`) == "":
		return row{}, false, nil
	case t.separator == 0:
		return row{}, false, t.findHeader(line)
	case text[0] == '#':
		return row{}, false, nil
	}
	cells := split(string(line.Text), t.separator)
	if slices.EqualFunc(cells, t.header, strings.EqualFold) {
		return row{}, false, nil
	}
	r, err := t.parseCells(cells)
	r.line = line.Number
	return r, err == nil, err
}

func (t *table) findHeader(line textfile.Line) error {
	for _, separator := range separators {
		cells := split(strings.TrimPrefix(strings.ToLower(string(line.Text)), "#"), separator)
		if countNumbers(cells) >= len(columns) {
			return fmt.Errorf("a row of numbers before any header; put %s above it", wantedHeader())
		}
		var missing []string
		for i, name := range columns {
			if t.place[i] = slices.Index(cells, name); t.place[i] < 0 {
				missing = append(missing, name)
			}
		}
		// A title is prose, so words between spaces are a header only if nothing is missing.
		if len(missing) > len(columns)/2 || len(missing) > 0 && separator == ' ' {
			continue
		}
		if len(missing) > 0 {
			return fmt.Errorf("the header lacks %s; it needs %s", strings.Join(missing, ", "), wantedHeader())
		}
		for i, name := range columns {
			if slices.Contains(cells[t.place[i]+1:], name) {
				return fmt.Errorf("the header names %s twice", name)
			}
		}
		t.separator, t.header = separator, cells
		return nil
	}
	if line.Number > maxTitleLines {
		return fmt.Errorf("still no header; a trace starts with %s", wantedHeader())
	}
	return nil
}

func (t *table) parseCells(cells []string) (row, error) {
	if len(cells) > len(t.header) {
		return row{}, fmt.Errorf("%d values, but the header has %d; decimal commas need quotes, or semicolons between values",
			len(cells), len(t.header))
	}
	var values [len(columns)]float64
	for i, name := range columns {
		if t.place[i] >= len(cells) || cells[t.place[i]] == "" {
			return row{}, fmt.Errorf("no value for %s", name)
		}
		parse := t.numbers.real
		if name == "tick" || name == "player" || name == "life" {
			parse = whole
		}
		var err error
		if values[i], err = parse(cells[t.place[i]]); err != nil {
			return row{}, fmt.Errorf("%s is %.40q, which %w", name, cells[t.place[i]], err)
		}
	}
	return row{tick: int(values[0]), Sample: Sample{
		Player: int(values[1]), X: values[2], Y: values[3], Z: values[4],
		Yaw: values[5], Pitch: values[6], Life: int(values[7]),
	}}, nil
}

func (t *table) checkComplete(rows int) error {
	switch {
	case t.separator == 0:
		return fmt.Errorf("no header; line 1 of a trace is %s", wantedHeader())
	case rows == 0:
		return errors.New("no rows after the header")
	}
	return nil
}

func wantedHeader() string { return strings.Join(columns[:], ",") }

// split cuts a line at separators outside quotes, and drops the empty cells at its end.
func split(text string, separator rune) []string {
	cells := make([]string, 0, len(columns))
	add := func(cell string) {
		cell = strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), `"'`))
		if cell != "" || separator != ' ' {
			cells = append(cells, cell)
		}
	}
	start, quoted := 0, false
	for i, r := range text {
		if r == '"' {
			quoted = !quoted
		} else if r == separator && !quoted {
			add(text[start:i])
			start = i + 1
		}
	}
	add(text[start:])
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
