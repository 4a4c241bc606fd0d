// Package cli is what every command needs to fail well: whose fault an error is, and text that is safe to show.
package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"unicode"
)

type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage marks err, unless it is nil, as the fault of a flag or a file.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// IsUsage reports whether err has the mark of [Usage].
func IsUsage(err error) bool { return errors.As(err, new(usageError)) }

// UnlessStopped gives up on work when the context ends. It is for opening the files that flags name:
// a FIFO with nobody at its other end blocks, and a signal must still end the program.
func UnlessStopped(ctx context.Context, work func() error) error {
	done := make(chan error, 1)
	go func() { done <- work() }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Printable spells out control characters, so that other people's text cannot drive a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
