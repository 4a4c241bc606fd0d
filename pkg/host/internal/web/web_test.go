package web

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"testing/synctest"
	"time"

	"github.com/hindsight/hindsight/internal/testkit/virtualnet"
	"github.com/hindsight/hindsight/pkg/netsim"
)

func get(handler http.Handler, path string, headers ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(w, r)
	return w
}

func TestWasmIsTypedCompressedAndCached(t *testing.T) {
	code := bytes.Repeat([]byte("\x00asm"), 10_000)
	site := fstest.MapFS{"game.wasm": {Data: code}}
	files := Files(site)
	packed := get(files, "/game.wasm", "Accept-Encoding", "br, gzip;q=0.5")
	if h := packed.Header(); h.Get("Content-Type") != "application/wasm" || h.Get("Content-Encoding") != "gzip" || h.Get("Cache-Control") != "no-cache" {
		t.Fatalf("the headers are %v", h)
	}
	unpacker, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(unpacker); !bytes.Equal(got, code) {
		t.Error("it unpacks to something else")
	}
	if plain := get(files, "/game.wasm", "Accept-Encoding", "gzip;q=0"); !bytes.Equal(plain.Body.Bytes(), code) {
		t.Error("it was compressed for a client that cannot take that")
	}
	again := func() int {
		return get(files, "/game.wasm", "Accept-Encoding", "gzip", "If-None-Match", packed.Header().Get("ETag")).Code
	}
	unchanged := again()
	site["game.wasm"] = &fstest.MapFile{Data: bytes.ToUpper(code), ModTime: time.Unix(1, 0)}
	if changed := again(); unchanged != http.StatusNotModified || changed != http.StatusOK {
		t.Errorf("asked again it gave %d, and after a new build %d", unchanged, changed)
	}
}

func TestOnlyTheSitesVisibleFilesAreServed(t *testing.T) {
	dir := t.TempDir()
	site := filepath.Join(dir, "site")
	file := &fstest.MapFile{Data: []byte("text")}
	err := os.CopyFS(dir, fstest.MapFS{"secret": file, "site/index.html": file, "site/.env": file, "site/a b/ü.js": file, "site/.git/config": file})
	if err = errors.Join(err, os.Symlink(filepath.Join(dir, "secret"), filepath.Join(site, "out"))); err != nil {
		t.Skip(err)
	}
	for path, want := range map[string]int{
		"/": 200, "/?room=red": 200, "/a%20b/%C3%BC.js": 200, "/a%20b": 302,
		"/a%20b/": 404, "/.env": 404, "/.git/config": 404, "/out": 404, "/../secret": 404, "/%2e%2e/secret": 404, "/missing": 404,
	} {
		if got := get(Files(Folder(site)), path).Code; got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}

func TestRequestsAreBoundedInNumberSizeAndTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var network virtualnet.Network
		streams, port := virtualnet.NewStreams(), uint16(0)
		socket := func(ip string) *virtualnet.Socket {
			port++
			return network.Listen(netip.AddrPortFrom(netip.MustParseAddr(ip), port).String(), netsim.Profile{Bandwidth: 1 << 20})
		}
		defer time.Sleep(time.Minute)
		defer Serve(streams, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if _, err := io.ReadAll(r.Body); err != nil {
				w.WriteHeader(http.StatusRequestEntityTooLarge)
			}
		}), Config{Connections: 6, PerAddress: 2, Proxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.9/32")}})()

		// ask leaves the connection open, and returns the answer's status, or nothing if it was closed.
		ask := func(from, request string) string {
			conn := streams.Dial(socket(from), socket("10.0.0.1"))
			time.AfterFunc(time.Minute, func() { _ = conn.Close() })
			go func() { _, _ = io.WriteString(conn, request) }()
			line := make([]byte, len("HTTP/1.1 200"))
			n, _ := io.ReadFull(conn, line)
			go func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }(conn)
			return strings.TrimPrefix(string(line[:n]), "HTTP/1.1 ")
		}
		const begun = "POST / HTTP/1.1\r\nHost: game\r\n"
		for n, c := range []struct{ from, want string }{
			{"10.0.0.2", "200"}, {"10.0.0.2", "200"}, {"10.0.0.2", ""},
			{"10.0.0.9", "200"}, {"10.0.0.9", "200"}, {"10.0.0.9", "200"}, {"10.0.0.3", "200"}, {"10.0.0.4", ""},
		} {
			if got := ask(c.from, begun+"\r\n"); got != c.want {
				t.Errorf("connection %d: got %q, want %q", n, got, c.want)
			}
		}
		time.Sleep(idleTime + time.Second)
		for want, request := range map[string]string{
			"431": begun + "Long: " + strings.Repeat("x", 2*maxHeader) + "\r\n\r\n",
			"413": begun + "Content-Length: 2000\r\n\r\n" + strings.Repeat("x", 2000),
			"":    begun,
		} {
			began := time.Now()
			if got := ask("10.0.0.9", request); got != want || time.Since(began) > readTime+time.Second {
				t.Errorf("got %q after %v, want %q", got, time.Since(began), want)
			}
		}
	})
}
