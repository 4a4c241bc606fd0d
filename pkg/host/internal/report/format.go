package report

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rivo/uniseg"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
)

const (
	lineWidth  = 96
	labelWidth = 24
)

// table lays out cells that are already safe to print.
type table struct {
	align string // l or r for each column
	head  []string
	rows  [][]string
}

func (t *table) add(cells ...string) { t.rows = append(t.rows, cells) }

func (t *table) String() string {
	if len(t.rows) == 0 {
		return ""
	}
	widths := make([]int, len(t.head))
	rule := make([]string, len(t.head))
	lines := append([][]string{t.head, rule}, t.rows...)
	for column := range widths {
		for _, cells := range lines {
			widths[column] = max(widths[column], uniseg.StringWidth(cells[column]))
		}
		rule[column] = strings.Repeat("─", widths[column])
	}
	var out strings.Builder
	for _, cells := range lines {
		padded := make([]string, len(cells))
		for column, cell := range cells {
			if t.align[column] == 'l' {
				padded[column] = cell + padding(cell, widths[column])
			} else {
				padded[column] = padding(cell, widths[column]) + cell
			}
		}
		out.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	return out.String()
}

func padding(text string, columns int) string {
	return strings.Repeat(" ", max(columns-uniseg.StringWidth(text), 0))
}

// label makes someone's name safe to print and short enough for a column.
// It cuts the middle, because the number at the end is what tells namesakes apart.
func label(name string) string {
	name = cli.Printable(name)
	if uniseg.StringWidth(name) <= labelWidth {
		return name
	}
	runes := []rune(name)
	head, tail := runes[:len(runes)-6], "…"+string(runes[len(runes)-6:])
	for uniseg.StringWidth(string(head))+uniseg.StringWidth(tail) > labelWidth {
		head = head[:min(len(head)-1, labelWidth)]
	}
	return string(head) + tail
}

// wrap breaks text between words, with later lines indented past the lead.
func wrap(lead, text string) string {
	var out strings.Builder
	line := lead
	for word := range strings.FieldsSeq(text) {
		if len(line) > len(lead) && uniseg.StringWidth(line)+1+uniseg.StringWidth(word) > lineWidth {
			out.WriteString(line + "\n")
			line = padding("", len(lead))
		}
		line += " " + word
	}
	return out.String() + line + "\n"
}

func grouped[N int | int64](n N) string {
	digits := strconv.FormatInt(int64(n), 10)
	for at := len(digits) - 3; at > oneIf(n < 0); at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return grouped(n) + " " + noun
}

// percent never rounds to all or to none: one miss in a million is the one that someone is looking for.
func percent(part, whole int) string {
	if whole == 0 {
		return "-"
	}
	text := fmt.Sprintf("%.1f%%", 100*float64(part)/float64(whole))
	switch {
	case text == "0.0%" && part > 0:
		return "<0.1%"
	case text == "100.0%" && part < whole:
		return ">99.9%"
	}
	return text
}

func share(part, whole int) string {
	if part == 0 {
		return "0"
	}
	return grouped(part) + " (" + percent(part, whole) + ")"
}
