package trace

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const gzipMagic = "\x1f\x8b"

// tidy also drops the byte-order marks inside files that were joined end to end.
var tidy = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "")

// readText returns a file, gzipped or not, as UTF-8 with LF line endings.
func readText(r io.Reader) (string, error) {
	in := bufio.NewReader(r)
	r = in
	if magic, _ := in.Peek(len(gzipMagic)); string(magic) == gzipMagic { // a failure is met again by the read
		unzipped, err := gzip.NewReader(in)
		if err != nil {
			return "", fmt.Errorf("damaged gzip header: %w", err)
		}
		r = unzipped
	}
	var saved strings.Builder
	size, err := io.Copy(&saved, io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxBytes+1))
	text, number := tidy.Replace(saved.String()), 0
	for line := range strings.Lines(text) {
		if number++; strings.ContainsRune(line, 0) {
			return "", fmt.Errorf("line %d: this is not UTF-8, nor UTF-16 with a byte-order mark; save the trace as CSV", number)
		} else if len(strings.TrimSuffix(line, "\n")) > maxLine {
			return "", fmt.Errorf("line %d: longer than %d bytes", number, maxLine)
		}
	}
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return "", fmt.Errorf("line %d: the file is cut off: %w", number, err)
	case size > maxBytes:
		return "", fmt.Errorf("line %d: a trace may be at most %d MiB", number, maxBytes>>20)
	}
	return text, err
}
