//go:build unix

package deploy_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const allocated = `{"status":{"state":"Allocated","gameServerName":"arena-1","address":"2001:db8::7",
	"ports":[{"name":"other","port":1},{"name":"game","port":7342}],
	"metadata":{"annotations":{"agones.dev/sdk-fingerprint":"abcd"}}}}`

// allocate runs the script, and then what it prints, with stand-ins for the programs they call.
func allocate(t *testing.T, answer string) (string, error) {
	if _, err := exec.LookPath("jq"); err != nil {
		t.Skip("jq is not installed")
	}
	dir := t.TempDir()
	for name, script := range map[string]string{
		"kubectl":   `test -f "$5" && echo "$ANSWER"`,
		"hindsight": `echo "$3,$4" | tr -d -- -`,
		"client":    `echo "$HINDSIGHT_TOKEN $*"`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.CommandContext(t.Context(), "bash", "-c", "set -o pipefail; ./allocate.sh key ada grace | bash")
	command.Env = []string{"PATH=" + dir + ":" + os.Getenv("PATH"), "ANSWER=" + answer}
	output, err := command.CombinedOutput()
	return string(output), err
}

func TestEachPlayerGetsTheAddressThePinAndAToken(t *testing.T) {
	const server = " --server [2001:db8::7]:7342 --fingerprint abcd\n"
	const want = "tokenaudience=arena1,player=ada" + server + "tokenaudience=arena1,player=grace" + server
	if output, err := allocate(t, allocated); err != nil || output != want {
		t.Errorf("%v:\n%s", err, output)
	}
}

func TestAnAllocationThatCannotBeUsedSaysWhy(t *testing.T) {
	for answer, want := range map[string]string{
		`{"status":{"state":"UnAllocated"}}`:                      "no server is ready",
		strings.Replace(allocated, "sdk-fingerprint", "other", 1): "sdk-fingerprint",
	} {
		if output, err := allocate(t, answer); err == nil || !strings.Contains(output, want) || strings.Contains(output, "--server") {
			t.Errorf("%v:\n%s", err, output)
		}
	}
}
