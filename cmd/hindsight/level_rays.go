package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/lagcomp"
)

const (
	rayRange      = 1000
	maxRayBytes   = 64 << 20
	maxRayNumber  = 1e8
	maxTitleLines = 100
)

var rayColumns = [...]string{"x", "y", "z", "dx", "dy", "dz"}

// rayTable is a file's layout, as its header gives it.
type rayTable struct {
	separator rune
	header    []string
	places    [len(rayColumns)]int
	mark      byte // the decimal mark seen so far; in a file with both, one groups thousands
}

func readRays(path string) ([]lagcomp.Ray, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxRayBytes+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxRayBytes {
		return nil, fmt.Errorf("larger than the limit of %d MiB", maxRayBytes>>20)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "", "\u2212", "-").Replace(string(data))
	for number := 1; number <= maxTitleLines; number++ {
		var line string
		line, text, _ = strings.Cut(text, "\n")
		for _, separator := range ",;\t| " {
			if t := (rayTable{separator: separator}); t.takeHeader(line) {
				return t.rays(text, number)
			}
		}
	}
	return nil, fmt.Errorf("no header that names each of %s once; save the file as CSV in UTF-8", strings.Join(rayColumns[:], ","))
}

func (t *rayTable) reader(text string) *csv.Reader {
	r := csv.NewReader(strings.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.TrimLeadingSpace = t.separator, -1, t.separator != '\t'
	return r
}

// cells returns the next row in lower case, without padding.
func cells(r *csv.Reader) ([]string, error) {
	row, err := r.Read()
	for i := range row {
		row[i] = strings.ToLower(strings.Trim(row[i], " \t\u00a0'"))
	}
	return row, err
}

func (t *rayTable) takeHeader(line string) bool {
	t.header, _ = cells(t.reader(strings.TrimPrefix(line, "#"))) // a title need not be CSV
	for i, name := range rayColumns {
		if t.places[i] = slices.Index(t.header, name); t.places[i] < 0 || slices.Contains(t.header[t.places[i]+1:], name) {
			return false
		}
	}
	return true
}

func (t *rayTable) rays(text string, linesAbove int) ([]lagcomp.Ray, error) {
	var rays []lagcomp.Ray
	for r := t.reader(text); ; {
		row, err := cells(r)
		if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
			return nil, fmt.Errorf("line %d: %w", linesAbove+malformed.StartLine, malformed.Err)
		} else if errors.Is(err, io.EOF) {
			return rays, nil
		}
		// A whole row that starts with # is a spreadsheet's error, and to skip it would shift the answers.
		comment := strings.HasPrefix(row[0], "#") && len(row) < len(rayColumns)
		if comment || strings.Join(row, "") == "" || slices.Equal(row, t.header) {
			continue
		}
		ray, err := t.ray(row)
		if err != nil {
			line, _ := r.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", linesAbove+line, err)
		}
		rays = append(rays, ray)
	}
}

func (t *rayTable) ray(row []string) (ray lagcomp.Ray, err error) {
	if len(row) > len(t.header) && strings.Join(row[len(t.header):], "") != "" {
		return ray, fmt.Errorf("%d values under %d headings; decimal commas need semicolons between values", len(row), len(t.header))
	}
	var v [len(rayColumns)]float64
	for i, place := range t.places {
		if place >= len(row) {
			return ray, fmt.Errorf("no value for %s", rayColumns[i])
		}
		if v[i], err = t.number(row[place]); err != nil {
			return ray, fmt.Errorf("%s is %.40q, which %w", rayColumns[i], row[place], err)
		}
	}
	dir := geom.Vec3{X: v[3], Y: v[4], Z: v[5]}
	if dir.Len() == 0 {
		return ray, errors.New("the direction is zero")
	}
	return lagcomp.Ray{Origin: geom.Vec3{X: v[0], Y: v[1], Z: v[2]}, Dir: dir.Unit(), Range: rayRange}, nil
}

func (t *rayTable) number(cell string) (float64, error) {
	value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	if err != nil || !(math.Abs(value) <= maxRayNumber) {
		return 0, fmt.Errorf("is not a number within ±%g", maxRayNumber)
	}
	if at := strings.IndexAny(cell, ".,"); at >= 0 {
		if t.mark != 0 && t.mark != cell[at] {
			return 0, errors.New("has another decimal mark than the values before it")
		}
		t.mark = cell[at]
	}
	return value, nil
}
