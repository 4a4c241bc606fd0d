//go:build linux

// These tests need no root and touch no interface. check.sh measures the real thing.
package tcnetem_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindsight/hindsight/pkg/netsim"
)

// runScript runs netem.sh with a tc and an ip that fail with complaint on any call containing trigger.
func runScript(t *testing.T, arguments, trigger, complaint string) (output string, status int) {
	t.Helper()
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip("needs bash")
	}
	// The test cache only notices files that this process reads.
	for _, script := range []string{"netem.sh", "profiles.sh", "qdiscs.sh"} {
		if _, err := os.ReadFile(script); err != nil {
			t.Fatal(err)
		}
	}
	stubs := filepath.Join(t.TempDir(), "stubs")
	const stub = `stub() {
		if [[ -n $TRIGGER && $* == *"$TRIGGER"* ]]; then echo "$COMPLAINT" >&2; return 2; fi
		case $* in *'-o link show'*) echo '2: stub0: link/ether' ;; *'link show'*) return 1 ;; esac
	}
	tc() { stub "$@"; }
	ip() { stub "$@"; }`
	if err := os.WriteFile(stubs, []byte(stub), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(bash, append([]string{"netem.sh"}, strings.Fields(arguments)...)...)
	cmd.Env = append(os.Environ(), "BASH_ENV="+stubs, "TRIGGER="+trigger, "COMPLAINT="+complaint)
	out, _ := cmd.CombinedOutput()
	return string(out), cmd.ProcessState.ExitCode()
}

func TestScriptProfilesEqualTheSimulatedOnes(t *testing.T) {
	table, _ := runScript(t, "profiles", "", "")
	var got []netsim.Profile
	for _, row := range strings.Split(strings.TrimSpace(table), "\n")[1:] {
		var p netsim.Profile
		var reorder, stalls, outages string
		if _, err := fmt.Sscan(row, &p.Name, &p.Delay, &p.Jitter, &p.Loss, &p.Burst, &p.Duplicate, &reorder, &p.Bandwidth, &p.Queue, &stalls, &outages); err != nil {
			t.Fatalf("%q: %v", row, err)
		}
		p.Delay *= time.Millisecond
		p.Jitter *= time.Millisecond
		p.Loss /= 100
		p.Duplicate /= 100
		p.Reorder = reorder == "yes"
		p.Stalls, p.Outages = spells(t, stalls), spells(t, outages)
		got = append(got, p)
	}
	if !slices.Equal(got, netsim.Profiles()) {
		t.Fatalf("the script has\n%q\nand netsim has\n%q", got, netsim.Profiles())
	}
}

func spells(t *testing.T, column string) (s netsim.Spells) {
	t.Helper()
	if _, err := fmt.Sscanf(column, "%d-%d/%d", &s.Shortest, &s.Longest, &s.Every); err != nil && column != "0" {
		t.Fatalf("%q: %v", column, err)
	}
	const ms = time.Millisecond
	return netsim.Spells{Every: s.Every * ms, Shortest: s.Shortest * ms, Longest: s.Longest * ms}
}

func TestWhatNetemCannotDoIsSaid(t *testing.T) {
	output, status := runScript(t, "apply stub0 wifi", "", "")
	if status != 0 || !strings.Contains(output, "about 12 packets in a row instead") || !strings.Contains(output, "cannot stall") {
		t.Fatalf("exit %d: %s", status, output)
	}
}

func TestACheckoutWithWindowsLineEndingsAndAStrictUmaskWorks(t *testing.T) {
	repository := t.TempDir()
	for _, file := range []string{"../.gitattributes", "netem.sh", "profiles.sh", "qdiscs.sh"} {
		text, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(filepath.Join(repository, filepath.Base(file)), text, 0o600)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	checkout := exec.Command("bash", "-ec", `umask 077; git init -q; git add .
		git -c core.autocrlf=true checkout-index -a --prefix=copy/; bash copy/netem.sh profiles`)
	checkout.Dir, checkout.Env = repository, []string{"PATH=" + os.Getenv("PATH")}
	if output, err := checkout.CombinedOutput(); err != nil || !strings.Contains(string(output), "narrow") {
		t.Errorf("%v: %s", err, output)
	}
	image, err := os.ReadFile("../Dockerfile")
	if _, after, _ := strings.Cut(string(image), "COPY tc-netem/"); err != nil || !strings.Contains(after, "RUN chmod 755 /usr/local/bin/*.sh") {
		t.Errorf("the image keeps the modes of the checkout's scripts (%v)", err)
	}
}

func TestNumbersOverrideTheProfileInAnyOrder(t *testing.T) {
	output, status := runScript(t, "apply stub0 --delay=0.3s awful --loss 2.5% --keep-order", "", "")
	if want := "300 ± 15 ms, 2.5% loss in bursts of 6, 1% duplicates\n"; status != 0 || !strings.HasSuffix(output, want) {
		t.Fatalf("exit %d: %s", status, output)
	}
}

func TestWrongUsageExits2WithOneLine(t *testing.T) {
	for arguments, cause := range map[string]string{
		"":                                    "expected apply",
		"apply":                               "needs an interface",
		"apply stub0":                         "needs a profile or numbers",
		"apply stub0 dialup":                  "choose from lan",
		"apply stub0 lan awful":               "two profiles",
		"apply stub0 --delay":                 "needs a value",
		"apply stub0 --delay 95":              "such as 95ms",
		"apply stub0 --loss 0.1":              "such as 5%",
		"apply stub0 --loss 101%":             "cannot exceed",
		"apply stub0 lan --jitter 2ms":        "over the delay",
		"apply stub0 --loss 90% --burst 2":    "more than bursts",
		"apply stub0 mobile --bandwidth 1000": "--keep-order",
		"apply stub0 lan --port 65536":        "1 to 65535",
		"change stub0 lan --port 1":           "use apply",
		"clear stub0 lan":                     "only an interface",
	} {
		output, status := runScript(t, arguments, "", "")
		if status != 2 || !strings.Contains(output, cause) || strings.Count(output, "\n") != 1 {
			t.Errorf("%q: exit %d: %s", arguments, status, output)
		}
	}
}

func TestOnlyAnUnfitHostExits3(t *testing.T) {
	rights := "not root"
	if os.Geteuid() == 0 {
		rights = "--cap-add NET_ADMIN"
	}
	for _, c := range []struct {
		trigger, complaint, cause string
		status                    int
	}{
		{"type ifb", "Error: Unknown device type.", "modprobe ifb", 3},
		{"netem limit", "Error: Specified qdisc kind is unknown.", "modprobe sch_netem", 3},
		{"mirred", "Error: Failed to load TC action module.", "modprobe act_mirred", 3},
		{"add", "RTNETLINK answers: Operation not permitted", rights, 3},
		{"netem limit", "RTNETLINK answers: Cannot allocate memory", "Cannot allocate memory", 1},
	} {
		output, status := runScript(t, "apply stub0 lan", c.trigger, c.complaint)
		if status != c.status || !strings.Contains(output, c.cause) {
			t.Errorf("%q: exit %d: %s", c.complaint, status, output)
		}
	}
}
