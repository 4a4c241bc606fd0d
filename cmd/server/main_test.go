//go:build unix

package main

import (
	"errors"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/hindsight/hindsight/internal/arena"
	"github.com/hindsight/hindsight/internal/testkit/agonestest"
	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/netcode"
	"github.com/hindsight/hindsight/pkg/token"
	"github.com/hindsight/hindsight/pkg/transport"
	"github.com/hindsight/hindsight/pkg/wire"
)

const secret = "0123456789abcdefghijklmnopqrstuv"

func sign(t *testing.T, key, audience string, lasts time.Duration) string {
	keys, err := token.ReadKeys(strings.NewReader(key))
	if err != nil {
		t.Fatal(err)
	}
	signed, err := keys.Sign(token.Claims{Player: "ada", Room: "red", Audience: audience, Expires: time.Now().Add(lasts)})
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func keyFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(path, []byte(secret), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestATokenAdmitsManyUnlessItIsForOne(t *testing.T) {
	t.Parallel()
	holder := netcode.ClientConfig{Token: sign(t, secret, "", time.Hour)}
	many, one := start(t, nil, "--token-key="+keyFile(t)), start(t, nil, "--token-key="+keyFile(t), "--token-once")
	many.join(holder)
	many.join(holder)
	one.join(holder)
	one.refuses(holder, "used")
}

func TestWithAKeyOnlyATokenGetsIn(t *testing.T) {
	t.Parallel()
	server, good := start(t, nil, "--token-key="+keyFile(t), "--token-audience=eu"), sign(t, secret, "eu", time.Hour)
	server.refuses(netcode.ClientConfig{}, "needs a join token")
	server.refuses(netcode.ClientConfig{Resume: []byte("a guess")}, "needs a join token")
	server.refuses(netcode.ClientConfig{Token: sign(t, secret+"x", "eu", time.Hour)}, "not signed")
	server.refuses(netcode.ClientConfig{Token: sign(t, secret, "eu", -time.Hour)}, "expired")
	server.refuses(netcode.ClientConfig{Token: sign(t, secret, "us", time.Hour)}, "not made for this server")
	server.refuses(netcode.ClientConfig{Token: good, Room: "blue"}, `for the room "red"`)
	server.join(netcode.ClientConfig{Token: good, Name: "eve"})
	if player, room := server.field("joined", "player"), server.field("joined", "room"); player != "ada-1" || room != "red" {
		t.Errorf("%s joined %s", player, room)
	}
	metrics := server.get("/metrics")
	if !strings.Contains(metrics, `hindsight_rejections_total{reason="not_admitted"} 6`) {
		t.Errorf("the refusals are not counted:\n%s", metrics)
	}
	_ = server.Process.Signal(syscall.SIGTERM)
	if code, said := server.exitCode(), server.output()+metrics; code != 0 || strings.Contains(said, secret) || strings.Contains(said, "eyJ") {
		t.Errorf("exit %d, or a secret in:\n%s", code, said)
	}
}

func TestAWrongFlagExitsWithOneLineAndNoSecret(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ env, flag, want string }{
		{"", "--token-key=" + secret, "--token-key"},
		{"HINDSIGHT_TOKEN_KEY=", "--npcs=1", "--token-key"},
		{"", "--token-audience=eu", "needs --token-key"},
		{"", "--token-once", "needs --token-key"},
		{"", "--max-input-delay=2s", "--max-input-delay"},
		{"", sign(t, secret, "", time.Hour), "[token]"},
		{"HINDSIGHT_MAX_ROOMS=0", "--npcs=1", "--max-rooms"},
		{"", "--http=nowhere", "--http"},
		{"AGONES_SDK_HTTP_PORT=x", "--npcs=1", "not a port"},
	} {
		server := start(t, strings.Fields(c.env), c.flag, "--duration=1ms")
		code, said := server.exitCode(), server.output()
		if code != 2 || strings.Count(said, "\n") != 1 || !strings.Contains(said, c.want) || strings.Contains(said, secret) {
			t.Errorf("%s %s: exit %d, %q", c.env, c.flag, code, said)
		}
	}
}

func TestLimitFlagsReachTheServer(t *testing.T) {
	t.Parallel()
	server := start(t, []string{"HINDSIGHT_MAX_PLAYERS=2"}, "--room-size=1", "--max-rooms=2")
	server.join(netcode.ClientConfig{Room: "red"})
	server.refuses(netcode.ClientConfig{Room: "red"}, "match is full")
	server.refuses(netcode.ClientConfig{Room: "blue"}, "limit of 2 rooms")
	server.join(netcode.ClientConfig{})
	server.refuses(netcode.ClientConfig{}, "server is full")
}

func TestSIGTERMLetsPlayersFinishAndRefusesNewcomers(t *testing.T) {
	t.Parallel()
	server := start(t, nil, "--drain=1h")
	player := server.join(netcode.ClientConfig{})
	_ = server.Process.Signal(syscall.SIGTERM)
	server.field("draining", "for")
	if ready, health := server.get("/readyz"), server.get("/healthz"); !strings.HasPrefix(ready, "503") || !strings.HasPrefix(health, "200") {
		t.Errorf("readiness %q, health %q", ready, health)
	}
	server.refuses(netcode.ClientConfig{}, "stopping")
	server.until("a verdict during the drain", func() bool {
		frame, _ := player.Update(arena.Input{})
		_, _ = frame.Shoot(geom.Vec3{Z: 1}) // it fails until there is an avatar
		return len(frame.Verdicts) > 0
	})
	if metrics := server.get("/metrics"); !strings.Contains(metrics, "hindsight_shots_total{") {
		t.Errorf("the shot is not counted:\n%s", metrics)
	}
	player.Close()
	if code := server.exitCode(); code != 0 || !strings.Contains(server.output(), `"msg":"summary"`) {
		t.Errorf("exit %d after:\n%s", code, server.output())
	}
}

func TestPlayersAreToldWhenTheDrainRunsOut(t *testing.T) {
	t.Parallel()
	server := start(t, nil, "--drain=50ms")
	player := server.join(netcode.ClientConfig{})
	_ = server.Process.Signal(syscall.SIGTERM)
	var err error
	server.until("the goodbye", func() bool { _, err = player.Update(arena.Input{}); return err != nil })
	if gone, ok := errors.AsType[*transport.DisconnectError](err); !ok || gone.Cause != transport.Shutdown || server.exitCode() != 0 {
		t.Errorf("the player was told %v after:\n%s", err, server.output())
	}
}

func TestInAFleetTheServerLastsOneSession(t *testing.T) {
	t.Parallel()
	var sidecar agonestest.Sidecar
	standIn := httptest.NewServer(&sidecar)
	defer standIn.Close()
	_, port, _ := net.SplitHostPort(standIn.Listener.Addr().String())
	server := start(t, []string{"AGONES_SDK_HTTP_PORT=" + port}, "--agones-idle=1ms")

	server.until("ready", func() bool { return sidecar.Pod().State == "Ready" })
	if pin := sidecar.Pod().PinAtReady; pin != server.field("listening", "fingerprint") {
		t.Errorf("an allocation would have the pin %q", pin)
	}
	player := server.join(netcode.ClientConfig{})
	server.until("allocation", func() bool { _, _ = player.Update(arena.Input{}); return sidecar.Pod().State == "Allocated" })
	player.Close()
	if code, pod := server.exitCode(), sidecar.Pod(); code != 0 || pod.State != "Shutdown" || pod.Pings == 0 {
		t.Errorf("exit %d, with %+v", code, pod)
	}
}

func TestAClientOfProtocol1IsToldToUpdate(t *testing.T) {
	t.Parallel()
	server := start(t, nil)
	// Any game will do: the refusal comes before the declarations are compared.
	old := netcode.Game[geom.Vec3, struct{}]{State: func(p *geom.Vec3, f *wire.Fields) { f.Position("pos", p, 1000, 0.01) }}
	_, err := transport.Dial(t.Context(), old, transport.ClientConfig{
		Server: server.field("listening", "addr"), Fingerprint: server.field("listening", "fingerprint"), Play: netcode.ClientConfig{Protocol: 1},
	})
	if gone, ok := errors.AsType[*transport.DisconnectError](err); !ok || !strings.Contains(gone.Detail, "update the client") {
		t.Errorf("got %v", err)
	}
	server.join(netcode.ClientConfig{})
}
