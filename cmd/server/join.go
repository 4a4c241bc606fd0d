package main

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
)

// joinCommand is the client that was built beside this program, or else the one in the source tree.
func (c *command) joinCommand(listening net.Addr, fingerprint string) string {
	host, port, _ := net.SplitHostPort(listening.String())
	if net.ParseIP(host).IsUnspecified() {
		host = "localhost"
	}
	program := "go run ./cmd/client"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // installed, so there may be no checkout
		program = fmt.Sprintf("go run %s/cmd/client@%s", info.Main.Path, info.Main.Version)
	}
	if c.Advertise != "" {
		host = c.Advertise
		if name, number, err := net.SplitHostPort(c.Advertise); err == nil {
			host, port = name, number
		}
	} else if self, err := os.Executable(); err == nil {
		beside := filepath.Join(filepath.Dir(self), "client"+filepath.Ext(self))
		if info, err := os.Stat(beside); err == nil && !info.IsDir() {
			program = shellWord(beside)
		}
	}
	join := fmt.Sprintf("%s --server %s --fingerprint %s", program, shellWord(net.JoinHostPort(host, port)), fingerprint)
	if c.TokenKey != nil {
		join += " --token TOKEN"
	}
	return join
}

func shellWord(word string) string {
	if strings.ContainsAny(word, " []()&;") {
		return `"` + word + `"`
	}
	return word
}
