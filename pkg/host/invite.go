package host

import (
	"fmt"
	"net"
	"os"
	"runtime/debug"
	"strings"
)

// joinWith returns the words that start a client of this game.
func (p *Program[S, I]) joinWith(remote bool) (words []string) {
	if p.JoinWith != nil {
		return p.JoinWith(remote)
	}
	words = []string{os.Args[0]}
	// `go run` keeps the program in a folder that nobody would want to type.
	if info, ok := debug.ReadBuildInfo(); ok && strings.Contains(os.Args[0], "go-build") {
		words = []string{"go", "run", info.Path}
	}
	switch {
	case p.Play != nil:
		return append(words, "play")
	case len(p.Bots) > 0:
		return append(words, "bots")
	}
	return nil
}

// joinCommand adds the flags that lead a client to this server.
func (f *accessFlags) joinCommand(words []string, listening net.Addr, fingerprint string) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	if f.Advertise != "" {
		host = f.Advertise
		if name, number, err := net.SplitHostPort(f.Advertise); err == nil {
			host, port = name, number
		}
	}
	var join strings.Builder
	for _, word := range words {
		join.WriteString(shellWord(word) + " ")
	}
	fmt.Fprintf(&join, "--server %s --fingerprint %s", shellWord(net.JoinHostPort(host, port)), fingerprint)
	if f.TokenKey != nil {
		join.WriteString(" --token TOKEN")
	}
	return join.String()
}

func shellWord(word string) string {
	if strings.ContainsAny(word, " []()&;") {
		return `"` + word + `"`
	}
	return word
}
