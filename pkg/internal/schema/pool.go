package schema

import (
	"slices"
	"strings"

	"github.com/hindsight/hindsight/pkg/internal/column"
)

// mostKeptText bounds the bytes of the texts that a pool remembers.
const mostKeptText = 1 << 20

// Pool is the memory of one schema's unpacked attachments, so that a steady frame allocates nothing. The zero
// value is ready to use. What it hands out lasts until Reset; texts last for good.
type Pool struct {
	slices  []column.Slices // by attachment
	texts   map[string]string
	kept    int
	scratch []byte
}

// Reset takes back all the slices.
func (p *Pool) Reset() {
	for _, s := range p.slices {
		if s != nil {
			s.Reset()
		}
	}
}

func (p *Pool) slicesFor(a *Attachment) column.Slices {
	for len(p.slices) <= a.Index {
		p.slices = append(p.slices, nil)
	}
	if p.slices[a.Index] == nil {
		p.slices[a.Index] = a.Slices()
	}
	return p.slices[a.Index]
}

func (p *Pool) text(values []int32, length int) string {
	if length == 0 {
		return ""
	}
	p.scratch = slices.Grow(p.scratch[:0], length)[:length]
	readBytes(p.scratch, values)
	text, known := p.texts[string(p.scratch)]
	if !known {
		const entry = 64 // about what the map takes for each
		if p.kept += length + entry; p.texts == nil || p.kept > mostKeptText {
			p.texts, p.kept = map[string]string{}, length+entry
		}
		raw := string(p.scratch)
		text = strings.ToValidUTF8(raw, "")
		p.texts[raw] = text
	}
	return text
}
