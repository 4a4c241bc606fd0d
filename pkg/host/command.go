package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/host/internal/playback"
	"github.com/hindsight/hindsight/pkg/host/internal/report"
	"github.com/hindsight/hindsight/pkg/netsim"
	"github.com/hindsight/hindsight/pkg/transport"
)

const (
	exitFailure = 1
	exitUsage   = 2
)

// joinToken finds a token that was given to the wrong flag, whose error would quote it.
var joinToken = regexp.MustCompile(`eyJ[\w-]*\.[\w.-]*`)

// Command is one thing that a program does, with its flags.
type Command struct {
	Name string
	Help string // a sentence for --help

	target any       // as kong takes it
	vars   kong.Vars // for ${name} in its tags
	fault  error     // in the Program that it came from
}

// NewCommand makes a command of a struct with the method Run(context.Context) error. Its exported fields
// are its flags, as for [Flags]. In a help text, ${links} stands for the names of the link profiles.
func NewCommand[T any](name, help string, command *T) Command {
	return Command{Name: name, Help: help, target: command}
}

// Report returns the command that summarises shot logs; see docs/report.md.
func Report() Command {
	help := "Summarise shot logs as text, JSON or a page, or follow them as they grow."
	return Command{Name: "report", Help: help, target: &report.Command{}, vars: kong.Vars{"view_addr": report.ViewerAddr}}
}

// Replay returns the command that describes and shows any game's recordings; see docs/replays.md.
func Replay() Command {
	help := "Describe a recording, list a player's frames, or watch it in a browser."
	return Command{Name: "replay", Help: help, target: &playback.Command{}, vars: kong.Vars{"view_addr": report.ViewerAddr}}
}

// Main runs the command that the arguments name, and exits: with 2 for an error marked by [Usage], with 1
// for any other, and otherwise with 0. SIGINT and SIGTERM end the command's context, and SIGINT after
// that ends the process.
func Main(name, help string, commands ...Command) {
	os.Exit(run(Command{Name: name, Help: help, target: &struct{}{}}, commands))
}

// Main is [Main] for a program that is this one command, under the given name.
func (c Command) Main(name string) {
	c.Name = name
	os.Exit(run(c, nil))
}

// Usage marks an error as the fault of a flag, or of a file that one names. It leaves nil as it is.
func Usage(err error) error { return cli.Usage(err) }

// Printable spells out control characters, so that a player's name or words cannot drive a terminal.
func Printable(text string) string { return cli.Printable(text) }

func run(root Command, commands []Command) (exitCode int) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// Someone at a terminal should not have to sit out a drain.
	defer context.AfterFunc(ctx, func() { signal.Reset(os.Interrupt) })()
	// Most of a match's heap is its history, which lasts. Go's default would let that cost twice its size.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(40)
	}
	// A closed log pipe must be a write error, not the end of the match.
	signal.Ignore(syscall.SIGPIPE)

	err := dispatch(ctx, root, commands)
	if err == nil || ctx.Err() != nil && errors.Is(err, context.Canceled) {
		return 0
	}
	text := joinToken.ReplaceAllString(err.Error(), "[token]")
	fmt.Fprintf(os.Stderr, "%s: %s\n", root.Name, cli.Printable(strings.ReplaceAll(text, "\n", "; ")))
	if cli.IsUsage(err) || errors.As(err, new(*transport.ConfigError)) {
		return exitUsage
	}
	return exitFailure
}

func dispatch(ctx context.Context, root Command, commands []Command) error {
	var common struct {
		Version kong.VersionFlag `help:"Print the version and exit." env:"-"`
	}
	options := []kong.Option{
		kong.Name(root.Name), kong.Description(strings.TrimSpace(root.Help + " Every flag can also be set as HINDSIGHT_<FLAG>.")),
		kong.Embed(&common), kong.DefaultEnvars("HINDSIGHT"), kong.BindTo(ctx, (*context.Context)(nil)),
		kong.Vars{"version": root.Name + " " + version(), "links": linkNames()}, root.vars,
	}
	fault := root.fault
	for _, c := range commands {
		options = append(options, kong.DynamicCommand(c.Name, c.Help, "", c.target), c.vars)
		if c.fault != nil {
			fault = c.fault
		}
	}
	if fault != nil {
		return fault
	}
	parser, err := kong.New(root.target, options...)
	if err != nil {
		return fmt.Errorf("a flag is wrongly declared: %w", err)
	}
	parsed, err := parser.Parse(os.Args[1:])
	if err != nil {
		return Usage(fmt.Errorf("%w (see --help)", err))
	}
	return parsed.Run()
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func linkNames() string {
	var names []string
	for _, profile := range netsim.Profiles() {
		names = append(names, profile.Name)
	}
	return oneOf(names)
}

// oneOf lists choices as "a, b or c".
func oneOf(names []string) string {
	last := len(names) - 1
	if last < 1 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}
