// Package cli gives the three programs one way to read flags, stop and fail.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// joinToken finds a token that was given to the wrong flag, whose error would quote it.
var joinToken = regexp.MustCompile(`eyJ[\w-]*\.[\w.-]*`)

type usageError struct{ error }

func (u usageError) Unwrap() error { return u.error }

// Usage marks err as the fault of a flag or a file, so that the program exits 2.
func Usage(err error) error {
	if err == nil {
		return nil
	}
	return usageError{err}
}

// Main fills command from the flags and HINDSIGHT_* variables, calls its
// Run(context.Context) method and exits. SIGINT and SIGTERM cancel the context.
func Main[T any](name, description string, command *T) {
	os.Exit(run(name, description, command))
}

func run[T any](name, description string, command *T) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// A closed log pipe must be a write error, not the end of the match.
	signal.Ignore(syscall.SIGPIPE)

	parser := kong.Must(command,
		kong.Name(name), kong.Description(description), kong.DefaultEnvars("HINDSIGHT"),
		kong.Vars{"version": name + " " + version()}, kong.BindTo(ctx, (*context.Context)(nil)))
	parsed, err := parser.Parse(os.Args[1:])
	if err != nil {
		err = Usage(fmt.Errorf("%w (see --help)", err))
	} else {
		err = parsed.Run()
	}
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return 0
	}
	text := joinToken.ReplaceAllString(err.Error(), "[token]")
	fmt.Fprintf(os.Stderr, "%s: %s\n", name, Printable(strings.ReplaceAll(text, "\n", "; ")))
	if errors.As(err, new(usageError)) || errors.As(err, new(*transport.ConfigError)) {
		return exitUsage
	}
	return exitFailure
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Printable spells out control characters, so that other people's text cannot drive a terminal.
func Printable(text string) string {
	var out strings.Builder
	for _, r := range text {
		if unicode.IsPrint(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}
