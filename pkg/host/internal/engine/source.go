package engine

import (
	"bytes"
	"fmt"
)

// source is a generated file.
type source struct {
	bytes.Buffer
	names
}

func (s *source) line(format string, args ...any) { fmt.Fprintf(s, format+"\n", args...) }

// note writes the comment on a type or a field, if it has one.
func (s *source) note(format, key string) {
	if text := notes[key]; text != "" {
		s.line(format, text)
	}
}
