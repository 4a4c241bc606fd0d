package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// maxDepth bounds the scanner's recursion. Hindsight's own records nest three deep.
const maxDepth = 64

var errCutShort = errors.New("the record stops before its closing brace")

// scanner checks JSON and finds where values end, without decoding them. Most of a shot's record
// is geometry that a summary never needs, and encoding/json takes several times as long over it.
// Each method takes a place in the text and returns the place after what it read, or failed.
type scanner struct {
	text  []byte
	stuck int // where the text stopped being JSON
}

const failed = -1

// scanRecord reads the object that starts at text[start] and returns the place after it.
func scanRecord(text []byte, start int, into *fields) (int, error) {
	*into = fields{}
	s := scanner{text: text}
	switch end := s.object(start, 0, into); {
	case end != failed:
		return end, nil
	case s.stuck >= len(text):
		return 0, errCutShort
	}
	return 0, fmt.Errorf("the record stops being JSON at column %d, %.12q", s.stuck+1, text[s.stuck:])
}

func (s *scanner) fail(at int) int {
	s.stuck = at
	return failed
}

func (s *scanner) peek(at int) byte {
	if uint(at) < uint(len(s.text)) {
		return s.text[at]
	}
	return 0
}

func (s *scanner) space(at int) int {
	for s.peek(at) == ' ' || s.peek(at) == '\t' {
		at++
	}
	return at
}

func (s *scanner) value(at, depth int) int {
	switch c := s.peek(at); {
	case c == '"':
		return s.string(at)
	case c <= '9':
		return s.number(at)
	case c == '[' && depth < maxDepth:
		return s.array(at, depth+1)
	case c == '{' && depth < maxDepth:
		return s.object(at, depth+1, nil)
	case c == 't':
		return s.word(at, "true")
	case c == 'f':
		return s.word(at, "false")
	}
	return s.word(at, "null")
}

func (s *scanner) object(at, depth int, into *fields) int {
	if at = s.space(at + 1); s.peek(at) == '}' {
		return at + 1
	}
	for {
		keyEnd := s.string(at)
		if keyEnd == failed {
			return failed
		}
		colon := s.space(keyEnd)
		if s.peek(colon) != ':' {
			return s.fail(colon)
		}
		start := s.space(colon + 1)
		end := s.value(start, depth)
		if end == failed {
			return failed
		}
		if into != nil {
			into.set(unquote(s.text[at:keyEnd]), s.text[start:end])
		}
		if at = s.space(end); s.peek(at) != ',' {
			return s.word(at, "}")
		}
		at = s.space(at + 1)
	}
}

func (s *scanner) array(at, depth int) int {
	if at = s.space(at + 1); s.peek(at) == ']' {
		return at + 1
	}
	for {
		if at = s.value(at, depth); at == failed {
			return failed
		}
		if at = s.space(at); s.peek(at) != ',' {
			return s.word(at, "]")
		}
		at = s.space(at + 1)
	}
}

func (s *scanner) string(at int) int {
	if s.peek(at) != '"' {
		return s.fail(at)
	}
	for at++; at != failed; at = s.escape(at + 1) {
		switch at += plainLength(s.text[at:]); s.peek(at) {
		case '"':
			return at + 1
		case '\\':
		default:
			return s.fail(at)
		}
	}
	return failed
}

// plainLength counts the bytes of a string that stand for themselves.
func plainLength(text []byte) int {
	for i, c := range text {
		if special[c] {
			return i
		}
	}
	return len(text)
}

var special = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\'
	}
	return table
}()

func (s *scanner) escape(at int) int {
	allowed, count := `"\/bfnrt`, 1
	if s.peek(at) == 'u' {
		allowed, count = "0123456789abcdefABCDEF", 4
		at++
	}
	for i := range count {
		if strings.IndexByte(allowed, s.peek(at+i)) < 0 {
			return s.fail(at + i)
		}
	}
	return at + count
}

func (s *scanner) number(at int) int {
	if s.peek(at) == '-' {
		at++
	}
	if s.peek(at) == '0' {
		at++
	} else {
		at = s.digits(at)
	}
	if s.peek(at) == '.' {
		at = s.digits(at + 1)
	}
	if c := s.peek(at); c == 'e' || c == 'E' {
		if at++; s.peek(at) == '+' || s.peek(at) == '-' {
			at++
		}
		at = s.digits(at)
	}
	return at
}

func (s *scanner) digits(at int) int {
	text, end := s.text, at
	for end < len(text) && text[end]-'0' <= 9 {
		end++
	}
	if end == at {
		return s.fail(at)
	}
	return end
}

func (s *scanner) word(at int, word string) int {
	for i := range len(word) {
		if s.peek(at+i) != word[i] {
			return s.fail(at + i)
		}
	}
	return at + len(word)
}

// unquote gives the contents of a scanned string, and any other value as it stands.
func unquote(value []byte) []byte {
	if len(value) == 0 || value[0] != '"' {
		return value
	}
	if bytes.IndexByte(value, '\\') < 0 {
		return value[1 : len(value)-1]
	}
	var text string
	_ = json.Unmarshal(value, &text) // the scanner has checked it
	return []byte(text)
}
