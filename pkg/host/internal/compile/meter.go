package compile

import (
	"bytes"
	"fmt"
	"io"
	"time"
)

const meterEvery = 3 * time.Second

// meter takes what `go build -v` says, which is a line for each package that it has to compile, and shows how
// far it has come. Every other line goes to rest.
type meter struct {
	to, rest    io.Writer
	what        string // the build is for
	done, total int
	shownAt     time.Time
	partial     []byte
}

func (m *meter) Write(said []byte) (int, error) {
	m.partial = append(m.partial, said...)
	for {
		line, after, whole := bytes.Cut(m.partial, []byte("\n"))
		if !whole {
			return len(said), nil
		}
		if m.partial = after; bytes.ContainsAny(line, " \t") {
			fmt.Fprintf(m.rest, "%s\n", line)
		} else {
			m.count()
		}
	}
}

func (m *meter) count() {
	switch m.done++; {
	case m.done == 1:
		fmt.Fprintf(m.to, "Building the game for %s. The first time takes a minute or two.\n", m.what)
	case time.Since(m.shownAt) >= meterEvery:
		fmt.Fprintf(m.to, "  %d packages compiled, of %d at most\n", m.done, m.total)
	default:
		return
	}
	m.shownAt = time.Now()
}
