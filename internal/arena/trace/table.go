package trace

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	separators = ",;\t| "
	// maxTitleLines stops the search for a header in a file that is not a trace.
	maxTitleLines = 100
)

var columns = [...]string{"tick", "player", "x", "y", "z", "yaw", "pitch", "life"}

// table is a file's layout, as its header gives it.
type table struct {
	separator rune // zero until the header is found
	header    []string
	place     [len(columns)]int
	numbers   numbers
}

// parseTable passes over any title, and returns the rows under the header.
func parseTable(text string) ([]row, error) {
	var t table
	for number := 1; text != ""; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		switch err := t.tryHeader(line); {
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", number, err)
		case t.separator != 0:
			return t.parseRows(text, number)
		case number > maxTitleLines:
			return nil, fmt.Errorf("line %d: still no header; a trace starts with %s", number, wantedHeader())
		}
	}
	return nil, fmt.Errorf("no header; line 1 of a trace is %s", wantedHeader())
}

func (t *table) tryHeader(line string) error {
	for _, separator := range separators {
		cells, _ := newReader(strings.TrimPrefix(strings.ToLower(line), "#"), separator).Read() // a title need not be CSV
		cells = trimmed(cells)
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
		break
	}
	return nil
}

func (t *table) parseRows(text string, linesBefore int) ([]row, error) {
	var rows []row
	records := newReader(text, t.separator)
	records.Comment = '#'
	for {
		cells, err := records.Read()
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", linesBefore+malformed.StartLine, malformed.Err)
		} else if errors.Is(err, io.EOF) {
			break
		}
		cells = trimmed(cells)
		if len(cells) == 0 || strings.HasPrefix(cells[0], "#") || slices.EqualFunc(cells, t.header, strings.EqualFold) {
			continue
		}
		r, err := t.parseCells(cells)
		line, _ := records.FieldPos(0)
		switch r.line = linesBefore + line; {
		case err != nil && text[records.InputOffset()-1] != '\n':
			return nil, fmt.Errorf("line %d: %w; the file may be cut off", r.line, err)
		case err != nil:
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		case len(rows) == maxRows:
			return nil, fmt.Errorf("line %d: a trace may have at most %d rows", r.line, maxRows)
		}
		rows = append(rows, r)
	}
	if len(rows) == 0 {
		return nil, errors.New("no rows after the header")
	}
	return rows, nil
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

func wantedHeader() string { return strings.Join(columns[:], ",") }

func newReader(text string, separator rune) *csv.Reader {
	records := csv.NewReader(strings.NewReader(text))
	records.Comma, records.FieldsPerRecord, records.ReuseRecord = separator, -1, true
	records.TrimLeadingSpace = separator != '\t' // which would take an empty cell for space
	return records
}

// trimmed drops the padding of cells, and the empty ones at the end.
func trimmed(cells []string) []string {
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(strings.Trim(strings.TrimSpace(cell), "'"))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
