package main

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"strings"
	"sync"

	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/transport"
)

// record is the fields of the server's and the bots' logs that the checks use.
type record struct {
	Msg, Addr, Fingerprint, Player, Shooter, Verdict, Reason, Detail string

	Shot      int
	Target    uint64
	DrawnPos  [3]float64 `json:"drawn_pos"`
	TargetPos [3]float64 `json:"target_pos"`
	Sample    *sample
}

type shotKey struct {
	shooter string
	number  int
}

// ledger reads the logs as they are written.
type ledger struct {
	sampled chan struct{} // closed at the first sample

	mu            sync.Mutex
	client        transport.ClientConfig // how to reach the server
	samples       []sample
	final         sample
	fired, judged map[shotKey]record
	answered      []shotKey
	lost          map[shotKey]bool
	twice, broken int
	hosts         map[string]string          // by player
	reasons       map[string]map[string]bool // by host: why its clients were refused, throttled or cut off
}

func newLedger() *ledger {
	return &ledger{
		sampled: make(chan struct{}), fired: map[shotKey]record{}, judged: map[shotKey]record{}, lost: map[shotKey]bool{},
		hosts: map[string]string{}, reasons: map[string]map[string]bool{},
	}
}

func (l *ledger) writer() io.Writer { return &lines{ledger: l} }

type lines struct {
	ledger *ledger
	buffer bytes.Buffer
}

func (w *lines) Write(data []byte) (int, error) {
	w.ledger.mu.Lock()
	defer w.ledger.mu.Unlock()
	for line := range bytes.Lines(data) {
		if w.buffer.Write(line); line[len(line)-1] == '\n' {
			w.ledger.add(w.buffer.Bytes())
			w.buffer.Reset()
		}
	}
	return len(data), nil
}

func (l *ledger) add(line []byte) {
	var r record
	if err := json.Unmarshal(line, &r); err != nil {
		l.broken++
	}
	host, _, _ := strings.Cut(r.Addr, ":")
	switch key := (shotKey{r.Shooter, r.Shot}); r.Msg {
	case "listening":
		l.client = transport.ClientConfig{Server: r.Addr, Fingerprint: r.Fingerprint}
	case "sample":
		if l.samples = append(l.samples, *r.Sample); len(l.samples) == 1 {
			close(l.sampled)
		}
	case "summary":
		if r.Sample != nil {
			l.final = *r.Sample
		}
	case "fired":
		l.fired[key] = r
	case "verdict":
		// A lost connection is the client's own word, and the server may never have had the shot.
		if r.Reason != string(lagcomp.ConnectionLost) {
			l.answered = append(l.answered, key)
		} else {
			l.lost[key] = true
		}
	case "shot", "launch":
		if _, seen := l.judged[key]; seen {
			l.twice++
		}
		l.judged[key] = r
	case "joined":
		l.hosts[r.Player] = host
	case "rejected":
		l.note(host, "rejected: "+r.Reason+": "+r.Detail)
	case "throttled":
		l.note(l.hosts[r.Player], "throttled: "+r.Detail)
	case "left":
		l.note(l.hosts[r.Player], r.Reason+": "+r.Detail)
	}
}

func (l *ledger) note(host, reason string) {
	if l.reasons[host] == nil {
		l.reasons[host] = map[string]bool{}
	}
	l.reasons[host][reason] = true
}

// reason returns a reason with the given words that was logged for a host, or "".
func (l *ledger) reason(host, words string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	for reason := range l.reasons[host] {
		if strings.Contains(reason, words) {
			return reason
		}
	}
	return ""
}

func (l *ledger) latest() (s sample, count int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.samples[len(l.samples)-1], len(l.samples)
}

// checkShots is called once the logs have ended. The bots all aim perfectly.
func (l *ledger) checkShots(c *checks, mostRefused float64) {
	missing, hits, misses, refused, worst := 0, 0, 0, map[string]int{}, 0.0
	for _, key := range l.answered {
		if _, logged := l.judged[key]; !logged {
			missing++
		}
	}
	for key, shot := range l.judged {
		// The server takes a player's shots in order, so each one's predecessor was received too, unless it
		// went with an earlier connection.
		before := shotKey{key.shooter, key.number - 1}
		_, fired := l.fired[before] // a bot that comes back as a new player counts on
		if _, logged := l.judged[before]; !logged && fired && !l.lost[before] {
			missing++
		}
		switch fired := l.fired[key]; {
		case shot.Verdict == "refused":
			refused[shot.Reason]++
		case shot.Verdict != "hit" || shot.Target != fired.Target:
			misses++
		default:
			hits++
			for axis, drawn := range fired.DrawnPos {
				worst = max(worst, math.Abs(drawn-shot.TargetPos[axis]))
			}
		}
	}
	decided := l.final.Hits + l.final.Misses + l.final.Launches + l.final.Refusals
	c.that(decided > 0 && decided == len(l.judged) && missing+l.twice+l.broken == 0, "one record a shot",
		"%d received, %d logged, %d missing, %d twice, %d broken lines", decided, len(l.judged), missing, l.twice, l.broken)
	c.that(hits > 0 && misses == 0 && worst < 0.001, "shots exact",
		"%d hit what was aimed at, %d did not; judged at most %.1f mm from where drawn; refused: %v", hits, misses, worst*1000, refused)
	refusals, forged := len(l.judged)-hits-misses-refused["shooter_dead"], 0
	for _, reason := range []string{"unsent_snapshot", "hidden_snapshot", "backdated", "view_jumped", "restart_limit"} {
		forged += refused[reason]
	}
	c.that(float64(refusals) <= mostRefused*float64(len(l.judged)) && forged == 0, "few refused",
		"%.2f%% of living shooters' shots, of %g%% allowed; %d as if from a modified client", 100*float64(refusals)/float64(len(l.judged)), 100*mostRefused, forged)
}

func (l *ledger) checkMemory(c *checks) {
	c.that(l.final.PeakMB > 0 && l.final.PeakMB < memoryCapKiB>>10, "memory cap", "%.0f MB resident at the most", l.final.PeakMB)
}
