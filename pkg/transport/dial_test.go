//go:build !js

package transport

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netcode"
)

func wantWords(t testing.TB, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Fatalf("got %v, want an error with %q", err, word)
		}
	}
}

func TestTheCertificateIsVerifiedUnlessToldOtherwise(t *testing.T) {
	inLab(t, func(l *lab) {
		dir := l.TempDir()
		l.address = "127.0.0.1:4433" // a name that the self-signed certificate has
		l.start(ServerConfig{StateDir: dir})
		_, err := Dial(l.Context(), walkers(), ClientConfig{Server: l.address, Conn: l.socketAt("10.0.0.2", near)})
		wantWords(l, err, "certificate", "pin the fingerprint")
		_, err = l.dial(ClientConfig{Fingerprint: strings.Repeat("ab", 32)})
		wantWords(l, err, l.Fingerprint(), "not the pinned", "use the one it prints")
		_, err = l.dial(ClientConfig{Fingerprint: "abc"})
		wantWords(l, err, "64 hex digits")
		_, err = l.dial(ClientConfig{Fingerprint: l.Fingerprint(), Insecure: true})
		wantWords(l, err, "choose one")
		equal(l, "joined", l.logged("joined", ""), 0)
		l.join(ClientConfig{Insecure: true})
		l.join(ClientConfig{Fingerprint: strings.ToUpper(l.Fingerprint())})
		l.join(ClientConfig{CAFile: filepath.Join(dir, identityFile)})
	})
}

func TestAnExpiredCertificateSaysToRenewIt(t *testing.T) {
	inLab(t, func(l *lab) {
		identity, err := selfSigned()
		file := filepath.Join(l.TempDir(), "own.pem")
		if err := errors.Join(err, os.WriteFile(file, identity, 0o600)); err != nil {
			l.Fatal(err)
		}
		time.Sleep(21 * 365 * 24 * time.Hour)
		l.start(ServerConfig{CertFile: file, KeyFile: file})
		_, err = l.dial(ClientConfig{CAFile: file})
		wantWords(l, err, "expired", "renew")
	})
}

func TestTheCertificateIsKeptPrivatelyAndNeverReplacedInSilence(t *testing.T) {
	inLab(t, func(l *lab) {
		config := ServerConfig{StateDir: filepath.Join(l.TempDir(), "new", "state")}
		l.start(config)
		first := l.Fingerprint()
		l.stop()
		l.start(config)
		equal(l, "fingerprint", l.Fingerprint(), first)
		for _, name := range []string{resetKeyFile, identityFile} {
			path := filepath.Join(config.StateDir, name)
			if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				l.Fatal(info, err)
			}
			if err := os.WriteFile(path, []byte("damaged"), 0o600); err != nil {
				l.Fatal(err)
			}
			_, err := Listen(l.newGame, config)
			wantWords(l, err, path, "delete it")
		}
	})
}

func TestAPathWithA1280ByteMTUWorks(t *testing.T) {
	for _, family := range []struct {
		server, client string
		headers        int
	}{{serverAddr, "10.0.0.2", 20 + 8}, {"[2001:db8::1]:4433", "2001:db8::2", 40 + 8}} {
		t.Run(family.client, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.address = family.server
				l.alter = func(game *netcode.Game[walker, stride]) {
					game.Start = func(w *netcode.World[walker]) {
						for n := range 500 {
							w.Spawn(walker{}).State.At.X = float64(n * n % 9973)
						}
					}
				}
				l.start(ServerConfig{})
				socket := l.socketAt(family.client, near)
				socket.SetFilter(func(packet []byte, _ bool) bool { return len(packet)+family.headers <= 1280 })
				p := l.join(ClientConfig{Conn: socket})
				l.send(p, anyOrder, note{Text: strings.Repeat("x", 16000)})
				l.play(3 * time.Second)
				equal(l, "entities and messages", [2]int{len(p.frame.Entities), len(l.inbox(anyOrder))}, [2]int{501, 1})
				if _, _, largest := socket.Links(); largest < 1100 || largest+family.headers > 1280 {
					l.Errorf("the largest packet had %d bytes", largest)
				}
			})
		})
	}
}

func TestAWrongLiteralFailsWithTheAddressThatWasTried(t *testing.T) {
	for listen, wrong := range map[string]string{"127.0.0.1:4433": "[::1]:4433", "[::1]:4433": "127.0.0.1:4433"} {
		t.Run(wrong, func(t *testing.T) {
			inLab(t, func(l *lab) {
				l.address = listen
				l.start(ServerConfig{})
				l.address = wrong
				_, err := l.dial(ClientConfig{})
				wantWords(l, err, wrong, "no answer", "UDP")
			})
		})
	}
}

func TestLocalhostReachesAServerOnEitherFamily(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "::1"} {
		t.Run(host, func(t *testing.T) {
			t.Parallel()
			server, err := Listen((&lab{}).newGame, ServerConfig{Listen: net.JoinHostPort(host, "0")})
			if err != nil && host == "::1" {
				t.Skip("this machine has no IPv6:", err)
			} else if err != nil {
				t.Fatal(err)
			}
			ctx, stop := context.WithCancel(t.Context())
			stopped := make(chan error)
			go func() { stopped <- server.Run(ctx) }()
			_, port, _ := net.SplitHostPort(server.Addr().String())
			for _, name := range []string{"localhost", host} {
				client, err := Dial(ctx, walkers(), ClientConfig{Server: net.JoinHostPort(name, port), Fingerprint: server.Fingerprint()})
				if err != nil {
					t.Error(err)
					continue
				}
				client.Close()
			}
			stop()
			equal(t, "Run", <-stopped, nil)
		})
	}
}
