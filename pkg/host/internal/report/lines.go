package report

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	byteOrderMark = "\ufeff"
	gzipMagic     = "\x1f\x8b"
)

// textLine is one line of a file, without its ending.
type textLine struct {
	Number  int    // counted from 1
	Text    []byte // UTF-8, valid until the next line is read
	Unended bool   // the file stopped before the line did
	TooLong bool   // Text holds only the start of the line
}

// lineReader hands out each line as soon as it ends, with any kind of ending, so it can follow a pipe.
type lineReader struct {
	in      *bufio.Reader
	maxLine int
	number  int
	text    []byte
	afterCR bool
	err     error
}

// newLineReader reads a file that may be gzipped, and may be UTF-16 with a byte-order mark.
// It keeps at most maxLine bytes of any line.
func newLineReader(r io.Reader, maxLine int) (*lineReader, error) {
	in := buffer(r)
	r = in
	magic, err := in.Peek(len(gzipMagic))
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, err
	}
	if string(magic) == gzipMagic {
		if r, err = gzip.NewReader(in); err != nil {
			return nil, fmt.Errorf("damaged gzip header: %w", err)
		}
	}
	return &lineReader{in: buffer(transform.NewReader(r, unicode.BOMOverride(transform.Nop))), maxLine: maxLine}, nil
}

func buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

// next returns the next line, or io.EOF after the last. Compressed data that is cut off
// gives its lines first, then an error that wraps io.ErrUnexpectedEOF.
func (r *lineReader) next() (textLine, error) {
	line := textLine{Number: r.number + 1, Unended: true}
	r.text = r.text[:0]
	for line.Unended && r.fill() {
		chunk, _ := r.in.Peek(r.in.Buffered())
		if r.afterCR && chunk[0] == '\n' {
			r.afterCR = false
			_, _ = r.in.Discard(1)
			continue
		}
		r.afterCR = false
		used := len(chunk)
		if end := lineEnd(chunk); end >= 0 {
			r.afterCR = chunk[end] == '\r'
			chunk, used, line.Unended = chunk[:end], end+1, false
		}
		if room := r.maxLine - len(r.text); len(chunk) > room {
			chunk, line.TooLong = chunk[:room], true
		}
		r.text = append(r.text, chunk...)
		_, _ = r.in.Discard(used)
	}
	if line.Unended && len(r.text) == 0 {
		return textLine{}, r.failure()
	}
	r.number++
	// Files that were joined end to end have a mark wherever one of them began.
	line.Text = bytes.TrimPrefix(r.text, []byte(byteOrderMark))
	return line, nil
}

func (r *lineReader) fill() bool {
	if r.err == nil {
		_, r.err = r.in.Peek(1)
	}
	return r.err == nil
}

func (r *lineReader) failure() error {
	switch {
	case errors.Is(r.err, io.EOF):
		return io.EOF
	case errors.Is(r.err, io.ErrUnexpectedEOF):
		return fmt.Errorf("line %d: the file is cut off: %w", r.number, r.err)
	}
	return fmt.Errorf("line %d: %w", r.number+1, r.err)
}

// lineEnd searches a window at a time, or a file that ends its lines with CR alone
// would be searched to the end of the buffer for every line.
func lineEnd(chunk []byte) int {
	const window = 1024
	for at := 0; at < len(chunk); at += window {
		part := chunk[at:min(at+window, len(chunk))]
		lf := bytes.IndexByte(part, '\n')
		if lf >= 0 {
			part = part[:lf]
		}
		if cr := bytes.IndexByte(part, '\r'); cr >= 0 {
			return at + cr
		}
		if lf >= 0 {
			return at + lf
		}
	}
	return -1
}
