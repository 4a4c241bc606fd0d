// Package textfile reads lines from a text file as people really save one: gzipped or not,
// in UTF-8 or UTF-16, with or without a byte-order mark, and with any kind of line ending.
package textfile

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
)

const byteOrderMark = "\ufeff"

// Line is one line of a file, without its ending.
type Line struct {
	Number  int    // counted from 1
	Text    []byte // UTF-8, valid until the next line is read
	Unended bool   // the file stopped before the line did
	TooLong bool   // Text holds only the start of the line
}

// Reader hands out each line as soon as it ends, so it can follow a pipe. It is for one goroutine.
type Reader struct {
	in      *bufio.Reader
	maxLine int
	number  int
	text    []byte
	afterCR bool
	err     error
}

// NewReader looks at the first bytes of r to learn how it was saved.
// It keeps at most maxLine bytes of any line.
func NewReader(r io.Reader, maxLine int) (*Reader, error) {
	in := buffer(r)
	head, err := firstBytes(in)
	if head == "\x1f\x8b" {
		unzipped, zipErr := gzip.NewReader(in)
		if zipErr != nil {
			return nil, fmt.Errorf("damaged gzip header: %w", zipErr)
		}
		in = buffer(unzipped)
		head, err = firstBytes(in)
	}
	switch {
	case err != nil:
		return nil, err
	case len(head) < 2:
	case head == "\xff\xfe", head[0] != 0 && head[1] == 0:
		in = buffer(&utf16Reader{in: in})
	case head == "\xfe\xff", head[0] == 0 && head[1] != 0:
		in = buffer(&utf16Reader{in: in, bigEndian: true})
	}
	return &Reader{in: in, maxLine: maxLine}, nil
}

func buffer(r io.Reader) *bufio.Reader { return bufio.NewReaderSize(r, 64<<10) }

func firstBytes(in *bufio.Reader) (string, error) {
	head, err := in.Peek(2)
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return string(head), err
}

// Next returns the next line, or io.EOF after the last. Compressed data that is cut off
// gives its lines first, then an error that wraps io.ErrUnexpectedEOF.
func (r *Reader) Next() (Line, error) {
	line := Line{Number: r.number + 1, Unended: true}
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
		return Line{}, r.failure()
	}
	r.number++
	// Files that were joined end to end have a mark wherever one of them began.
	line.Text = bytes.TrimPrefix(r.text, []byte(byteOrderMark))
	return line, nil
}

func (r *Reader) fill() bool {
	if r.err == nil {
		_, r.err = r.in.Peek(1)
	}
	return r.err == nil
}

func (r *Reader) failure() error {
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
