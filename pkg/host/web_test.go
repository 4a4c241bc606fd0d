package host

import (
	"context"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/hindsight/hindsight/pkg/eventlog"
	"github.com/hindsight/hindsight/pkg/host/internal/cli"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/transport"
)

var page = fstest.MapFS{"index.html": {Data: []byte("<title>game</title>")}}

func fetch(t *testing.T, client *http.Client, method, url, body string) string {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

// awaitText returns the pattern's first group, once it is in what read gives.
func awaitText(t *testing.T, pattern string, read func() string) string {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); time.Now().Before(end); time.Sleep(20 * time.Millisecond) {
		if found := regexp.MustCompile(pattern).FindStringSubmatch(read()); found != nil {
			return found[1]
		}
	}
	t.Fatalf("no %s in:\n%s", pattern, read())
	return ""
}

func TestWithACertificateTheWebIsHTTPS(t *testing.T) {
	lender := httptest.NewTLSServer(nil) // of a certificate for 127.0.0.1, and a client that trusts it
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	file := filepath.Join(t.TempDir(), "both.pem")
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...)
	if err = errors.Join(err, os.WriteFile(file, both, 0o600)); err != nil {
		t.Fatal(err)
	}
	var written lockedBuffer
	log := eventlog.New(&written)
	defer log.Close()
	session, _ := serve(t, Server[point, bool]{Log: log, Web: "127.0.0.1:0", Site: page, Config: transport.ServerConfig{CertFile: file, KeyFile: file}})
	link := awaitText(t, `"web":"(https://[^"]+)"`, written.String)
	if got := fetch(t, lender.Client(), http.MethodGet, link, ""); !strings.Contains(got, "<title>") {
		t.Errorf("the page is %q", got)
	}
	session.Config.Server, session.Duration = link, time.Millisecond
	for _, over := range []string{"websocket", "webtransport"} {
		session.Config.Transport = over
		if err := (Squad[point, bool]{Game: newGame, Bot: gunner, Session: session}).Run(t.Context()); err != nil {
			t.Fatal(err)
		}
		awaitText(t, `"transport":"(`+over+`)"`, written.String)
	}
	session.Config.Fingerprint = ""
	if err := (Squad[point, bool]{Game: newGame, Bot: gunner, Session: session}).Run(t.Context()); err == nil || !strings.Contains(err.Error(), "pin the") {
		t.Errorf("a client that trusts no such certificate got %v", err)
	}
}

func TestADemosLinkLeadsThroughItsRelay(t *testing.T) {
	printed, err := os.Create(filepath.Join(t.TempDir(), "stdout"))
	if err != nil {
		t.Fatal(err)
	}
	defer printed.Close()
	stdout, args := os.Stdout, os.Args
	defer func() { os.Stdout, os.Args = stdout, args }()
	os.Stdout, os.Args = printed, []string{"game", "--play", "--link=lan"}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- dispatch(ctx, program{Name: "game", Game: newGame, Page: page}.Demo(), nil) }()
	defer func() {
		if stop(); <-ended != nil {
			t.Error("the demo failed")
		}
	}()
	link := awaitText(t, `Play at (\S+)`, func() string {
		text, _ := os.ReadFile(printed.Name())
		return string(text)
	})
	var chosen struct{ Link string }
	if err := json.Unmarshal([]byte(fetch(t, http.DefaultClient, http.MethodPost, link+"hindsight/link", "reference")), &chosen); err != nil || chosen.Link != "reference" {
		t.Fatalf("the link is %q: %v", chosen.Link, err)
	}
	client, err := transport.Dial(ctx, newGame(""), transport.ClientConfig{Server: link, Transport: "webtransport"})
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	if rtt := client.Stats().RTT; rtt < 160*time.Millisecond {
		t.Errorf("the round trip is %v, which is less than the link's", rtt)
	}
}

func TestAWrongWebFlagIsAFaultOfUsage(t *testing.T) {
	for want, args := range map[string][]string{
		"needs --web":    {"--web-origin=https://example.com"},
		"an origin is":   {"--web=127.0.0.1:0", "--web-origin=example.com"},
		"--web-proxy":    {"--web=127.0.0.1:0", "--web-proxy=nginx"},
		"an index.html":  {"--web=127.0.0.1:0", "--web-dir=" + t.TempDir()},
		"--web: listen ": {"--web=8080"},
	} {
		dir := t.TempDir()
		args = append(args, "--listen=127.0.0.1:0", "--duration=1ms", "--state="+dir, "--log="+filepath.Join(dir, "log"))
		err := runCommand(t, program{Name: "game", Game: newGame, Page: page}.Serve(), args...)
		if !cli.IsUsage(err) && !errors.As(err, new(*transport.ConfigError)) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a fault of usage with %q", err, want)
		}
	}
}

func TestAClientKeepsTheLevelThatItDownloads(t *testing.T) {
	mesh, err := level.New([]level.Triangle{{A: point{X: 1}, B: point{Y: 1}, C: point{Z: 1}}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	server := Server[point, bool]{}
	server.Config.Match.Mesh = mesh
	session, _ := serve(t, server)
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, home)
	}
	usual, _ := os.UserCacheDir()
	usual, named := filepath.Join(usual, "game", "levels"), t.TempDir()
	kept := func(dir string) bool { return level.Cache(dir).Find("", mesh.Hash()) != nil }
	for _, c := range []struct {
		flag         string
		usual, named bool
	}{{"--level-cache=", false, false}, {"--level-cache=" + named, false, true}, {"--name=ada", true, true}} {
		err := runCommand(t, program{Name: "game", Game: newGame, Play: func(_ context.Context, client *Client[point, bool]) error {
			for ; ; time.Sleep(10 * time.Millisecond) {
				if frame, err := client.Update(false); err != nil || frame.Mesh != nil {
					return err
				}
			}
		}}.Client(), c.flag, "--server="+session.Config.Server, "--fingerprint="+session.Config.Fingerprint, "--duration=30s")
		if err != nil || kept(usual) != c.usual || kept(named) != c.named {
			t.Errorf("%+v: got %v, %v and %v", c, kept(usual), kept(named), err)
		}
	}
}
