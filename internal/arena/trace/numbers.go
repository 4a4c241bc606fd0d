package trace

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

const maxMagnitude = 100_000 // metres or degrees

var errNotNumber = errors.New("is not a number")

// numbers holds a file to one decimal mark, since in a file with both, one groups thousands.
type numbers struct {
	mark byte
}

func (n *numbers) real(cell string) (float64, error) {
	value, err := decimal(cell)
	if err != nil {
		return 0, err
	}
	if math.Abs(value) > maxMagnitude {
		return 0, fmt.Errorf("is outside ±%d", maxMagnitude)
	}
	if at := strings.IndexAny(cell, ".,"); at >= 0 {
		if n.mark != 0 && n.mark != cell[at] {
			return 0, fmt.Errorf("has %q where earlier values have %q; use one decimal mark and no thousands separator",
				cell[at], n.mark)
		}
		n.mark = cell[at]
	}
	return value, nil
}

// whole accepts 12.0, as data frames write it, but not 12.000, which may mean twelve thousand.
func whole(cell string) (float64, error) {
	if at := strings.IndexAny(cell, ".,"); at > 0 && cell[0] != '0' && len(cell)-at == len(".000") {
		return 0, errors.New("is ambiguous; write a whole number with no thousands separator")
	}
	value, err := decimal(cell)
	if err != nil {
		return 0, err
	}
	if value != math.Trunc(value) || value < 0 || value > math.MaxInt32 {
		return 0, fmt.Errorf("is not a whole number from 0 to %d", math.MaxInt32)
	}
	return value, nil
}

func decimal(cell string) (float64, error) {
	cell = strings.Replace(strings.Replace(cell, ",", ".", 1), "\u2212", "-", 1)
	// ParseFloat alone would also take NaN, Inf and hexadecimal.
	if strings.Trim(cell, "0123456789+-.eE") != "" {
		return 0, errNotNumber
	}
	value, err := strconv.ParseFloat(cell, 64)
	if err != nil {
		return 0, errNotNumber
	}
	return value, nil
}

func countNumbers(cells []string) int {
	count := 0
	for _, cell := range cells {
		if _, err := decimal(cell); err == nil {
			count++
		}
	}
	return count
}
