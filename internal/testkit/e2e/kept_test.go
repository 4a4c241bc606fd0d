//go:build unix

package e2e_test

import (
	"bytes"
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/x509"
	"encoding/hex"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/level"
)

// These hold what each release wrote and accepted. Their files must never change.
const (
	v1 = "testdata/v1/"
	v2 = "testdata/v2/"
)

func readKept(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
}

func output(t *testing.T, name string, args ...string) []byte {
	t.Helper()
	out, err := program(t, name, args...).Output()
	if err != nil {
		t.Fatalf("%s %v: %v", name, args, err)
	}
	return out
}

// leaves flattens JSON to its values by path.
func leaves(t *testing.T, text []byte) map[string]any {
	found := map[string]any{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		switch v := v.(type) {
		case map[string]any:
			for key, inner := range v {
				walk(path+"."+key, inner)
			}
		case []any:
			for i, inner := range v {
				walk(fmt.Sprint(path, ".", i), inner)
			}
		default:
			found[path] = v
		}
	}
	var whole any
	if err := json.Unmarshal(text, &whole); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	walk("", whole)
	return found
}

// stillHas checks that JSON has the values that it had, but for its prose.
func stillHas(t *testing.T, text []byte, want map[string]any) {
	t.Helper()
	got := leaves(t, text)
	for path, value := range want {
		if prose := strings.HasSuffix(path, ".meaning") || strings.HasPrefix(path, ".notes"); !prose && got[path] != value {
			t.Errorf("%s is %v, and was %v", path, got[path], value)
		}
	}
}

func TestTheKeptLogsStillReadTheSame(t *testing.T) {
	t.Parallel()
	for kept, shooter := range map[string]string{v1: "perfect-1", v2: "shotgun-2"} {
		want := leaves(t, readKept(t, kept+"report.json"))
		if kept == v1 {
			// The first release counted two hits on targets that had gone, which were granted nothing.
			want[".hits_granted_by_rewind"] = 9.0
		}
		stillHas(t, output(t, "hindsight", "report", "--json", kept+"server.jsonl", kept+"client.jsonl"), want)
		page := filepath.Join(t.TempDir(), "report.html")
		output(t, "hindsight", "report", "--html", page, kept+"server.jsonl")
		if html, _ := os.ReadFile(page); want[".shots"] == 0.0 || !bytes.Contains(html, []byte(shooter)) {
			t.Errorf("%s: the page lacks the shots", kept)
		}
	}
}

func TestTheKeptRecordingStillReadsTheSame(t *testing.T) {
	t.Parallel()
	stillHas(t, output(t, "hindsight", "replay", "--json", v2+"match.hsreplay"), leaves(t, readKept(t, v2+"replay.json")))

	frames := slices.Collect(bytes.Lines(output(t, "hindsight", "replay", "--frames", "shotgun-2", v2+"match.hsreplay")))
	frames = slices.DeleteFunc(frames, func(line []byte) bool { return leaves(t, line)[".shot"] == nil })
	want := slices.Collect(bytes.Lines(readKept(t, v2+"frames.jsonl")))
	if len(frames) != len(want) {
		t.Fatalf("%d frames were fired from, and were %d", len(frames), len(want))
	}
	for i := range want {
		stillHas(t, frames[i], leaves(t, want[i]))
	}
}

func TestTheKeptLevelCacheStillOpens(t *testing.T) {
	t.Parallel()
	hash, _ := hex.DecodeString("bad8815f9f80a10577ded7a0863c0f05477c74d77960988b4e9eab4d4373e223")
	mesh := level.Cache(v2+"levels").Find("", [32]byte(hash))
	if mesh == nil {
		t.Fatal("the level is not found")
	}
	// Built again from its parts, it must have the same hash, or every client would download it afresh.
	again, err := level.New(slices.Collect(mesh.Triangles()), mesh.Markers())
	if err != nil || again.Hash() != [32]byte(hash) {
		t.Errorf("its %d triangles and %d markers now make another level: %v", mesh.Len(), len(mesh.Markers()), err)
	}
}

func TestTheKeptFlagsAreStillTaken(t *testing.T) {
	t.Parallel()
	for line := range strings.Lines(string(readKept(t, v1+"flags.txt")) + string(readKept(t, v2+"flags.txt"))) {
		command, flags, _ := strings.Cut(line, ": ")
		words := strings.Fields(command)
		listed := regexp.MustCompile(`--[a-z-]+`).FindAllString(string(output(t, words[0], append(words[1:], "--help")...)), -1)
		for flag := range strings.FieldsSeq(flags) {
			if !slices.Contains(listed, flag) {
				t.Errorf("%s has lost %s", command, flag)
			}
		}
	}
}

// fieldTypes lists each field of a log by its record, as "shot/hit.damage": "float64".
func fieldTypes(t *testing.T, log []byte) map[string]string {
	types := map[string]string{}
	for line := range bytes.Lines(log) {
		fields := leaves(t, line)
		for path, value := range fields {
			if !strings.HasPrefix(path, ".hitboxes.") || strings.HasPrefix(path, ".hitboxes.0.") {
				types[fmt.Sprint(fields[".msg"], "/", cmp.Or(fields[".verdict"], any("")), path)] = fmt.Sprintf("%T", value)
			}
		}
	}
	return types
}

// keptState writes a state folder as the first release did. It is made here so that no key is committed.
func keptState(t *testing.T) (folder, fingerprint string) {
	key, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour)}
	cert, certErr := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, keyErr := x509.MarshalPKCS8PrivateKey(key)
	identity := slices.Concat(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private}))
	folder = t.TempDir()
	if err := errors.Join(certErr, keyErr, os.WriteFile(filepath.Join(folder, "identity.pem"), identity, 0o600),
		os.WriteFile(filepath.Join(folder, "reset.key"), []byte(rand.Text()+rand.Text()+"\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	return folder, fmt.Sprintf("%x", sha256.Sum256(cert))
}

func TestTheKeptStateAndTraceGiveTheKeptFieldsAndMetrics(t *testing.T) {
	t.Parallel()
	state, pin := keptState(t)
	listening, stop := start(t, program(t, "server", "--listen", "127.0.0.1:0", "--http", "127.0.0.1:0", "--state", state,
		"--trace", v1+"trace.csv", "--max-rewind", "3s", "--record", t.TempDir()), `"msg":"listening".*"addr":"([^"]+)".*"http":"([^"]+)"`)
	var clientLog []byte
	for _, kind := range []string{"perfect", "wide"} {
		clientLog = append(clientLog, output(t, "client", "--server", listening[1], "--fingerprint", pin, "--bot", kind, "--duration", "3s")...)
	}
	response, err := http.Get("http://" + listening[2] + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	metrics, _ := io.ReadAll(response.Body)
	for line := range bytes.Lines(append(readKept(t, v1+"metrics.txt"), readKept(t, v2+"metrics.txt")...)) {
		if !bytes.Contains(metrics, line) {
			t.Errorf("the metrics have lost %s", line)
		}
	}

	for name, log := range map[string][]byte{"server.jsonl": stop(), "client.jsonl": clientLog} {
		got := fieldTypes(t, log)
		want := fieldTypes(t, readKept(t, v1+name))
		for field, kind := range fieldTypes(t, readKept(t, v2+name)) {
			// The second release's shots are of other weapons, in a level with a mesh.
			if msg, _, _ := strings.Cut(field, "/."); slices.Contains([]string{"listening", "recording", "joined", "left", "connected", "summary"}, msg) {
				want[field] = kind
			}
		}
		for field, kind := range want {
			// A good link refuses nothing.
			if got[field] != kind && !strings.Contains(field, "/refused.") {
				t.Errorf("%s: %s is %q, and was %q", name, field, got[field], kind)
			}
		}
	}
}
