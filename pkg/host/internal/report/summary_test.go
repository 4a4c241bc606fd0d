package report

import (
	"encoding/json"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode"

	"github.com/rivo/uniseg"
)

func TestTextShowsEveryTable(t *testing.T) {
	const want = `5 shots: 3 (60.0%) hit, 1 (20.0%) missed, 1 (20.0%) refused

Shooter     Shots  Hits  Misses  Refused  Hits/shots
──────────  ─────  ────  ──────  ───────  ──────────
perfect-9       2     1       0        1       50.0%
perfect-10      2     2       0        0      100.0%
wide-3          1     0       1        0        0.0%

Verdict  Reason       Shots  Share  Meaning
───────  ───────────  ─────  ─────  ────────────────────────────────────────────
hit      struck           2  40.0%  the ray met the target as it was drawn
hit      target_gone      1  20.0%  the target had since died or left: no damage
miss     wide             1  20.0%  the ray passed clear of every target
refused  too_old          1  20.0%  its frame was too old

too_old: The limit was 500 ms. Raise --max-rewind (ServerConfig.MaxRewind) to serve slower
         links. Targets can then be hit for longer after they reach cover.

Rewind time         min 120, median 260, p90 300, p99 300, max 300 ms
Granted by rewind   2 hits would have missed the target at present
Behind cover        1 hit landed on a target that had since reached cover

Hit rate of the same judged shots, by method
Kind     Shots    Refused  Judged  Hindsight  By timestamp  No rewind
───────  ─────  ─────────  ──────  ─────────  ────────────  ─────────
perfect      4  1 (25.0%)       3     100.0%         66.7%      33.3%
wide         1          0       1       0.0%          0.0%     100.0%
all          5  1 (20.0%)       4      75.0%         50.0%      50.0%
`
	if got := written(t, summarise(t, new(Summary), serverLog).WriteText); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestJSONHasTheTotalsAtTheTop(t *testing.T) {
	var got struct{ Shots, Hits, Misses, Refused int }
	err := json.Unmarshal([]byte(written(t, summarise(t, new(Summary), serverLog).WriteJSON)), &got)
	if err != nil || tally(got) != (tally{5, 3, 1, 1}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestAShotInTwoLogsCountsOnce(t *testing.T) {
	want := written(t, summarise(t, new(Summary), serverLog).WriteJSON)
	for _, logs := range [][]string{{serverLog, clientLog}, {clientLog, serverLog}, {clientLog + serverLog}} {
		if got := written(t, summarise(t, new(Summary), logs...).WriteJSON); got != want {
			t.Errorf("got:\n%s", got)
		}
	}
}

func TestTwoRunsWithTheSameNamesBothCount(t *testing.T) {
	s := summarise(t, new(Summary), clientLog, clientLog, serverLog, serverLog)
	if s.total() != (tally{10, 6, 2, 2}) || len(s.Notes()) > 0 {
		t.Errorf("got %+v, %q", s.total(), s.Notes())
	}
}

func TestAClientsLogAloneGivesVerdictsAndUnansweredShots(t *testing.T) {
	s := summarise(t, new(Summary), clientLog+clientLines("perfect-9", 3, "", ""))
	wantAll(t, written(t, s.WriteText), "3 shots: 2 (66.7%) hit", "too_old", "1 shot fired with no verdict", "Only a client's log tells of 3 shots")
}

func TestDroppedRecordsAreOwnedUpTo(t *testing.T) {
	dropped := `{"msg":"log_dropped","records":600}` + "\n"
	wantAll(t, written(t, summarise(t, new(Summary), dropped+serverLog+dropped).WriteText), "dropped 1,200 records")
}

func TestShotsWithoutOtherVerdictsStayOutOfTheComparison(t *testing.T) {
	r := summarise(t, new(Summary), serverLog+shotLine("old-1", 1, `"verdict":"hit","rewind_ms":"NaN"`)).result()
	if r.Hits != 4 || r.Methods.Hindsight != 3 || r.Rewind.Min != 120 || len(r.Notes) != 1 {
		t.Errorf("got %+v", r)
	}
}

func TestRatesNeverRoundToAllOrNone(t *testing.T) {
	if got := percent(99_999, 100_000) + " " + percent(1, 100_000); got != ">99.9% <0.1%" {
		t.Errorf("got %s", got)
	}
}

const hostileName = `<script>alert(1)</script>\u001b[2J\u009b\u202e\n`

func wantPrintable(t testing.TB, text string) {
	t.Helper()
	if at := strings.IndexFunc(text, func(r rune) bool { return r != '\n' && !unicode.IsGraphic(r) && !unicode.Is(unicode.Join_Control, r) }); at >= 0 {
		t.Errorf("a terminal would obey %.20q", text[at:])
	}
}

func TestNamesCannotDriveTheTerminal(t *testing.T) {
	s := summarise(t, new(Summary), shotLine(`\u001b[2J\u009b\u202e-1`, 1, judged(miss, hostileName, 100, miss, miss)))
	s.note("\x1b[2J.log is empty.")
	wantPrintable(t, written(t, s.WriteText))
	wantPrintable(t, written(t, s.WriteJSON))
}

func TestEndlessNamesKeepTheTotalsAndStayInBounds(t *testing.T) {
	const shots = maxShooters + 50
	var log strings.Builder
	for i := range shots {
		name := fmt.Sprintf("%s%d", strings.Repeat("名", 20), i)
		log.WriteString(shotLine(name, 1, `"verdict":"refused","reason":"`+name+`"`))
	}
	s := summarise(t, new(Summary), log.String())
	if len(s.shooters) > maxShooters+1 || len(s.kinds) > maxKinds+1 || len(s.outcomes) > maxOutcomes+1 {
		t.Errorf("kept %d shooters, %d kinds, %d outcomes", len(s.shooters), len(s.kinds), len(s.outcomes))
	}
	var sum tally
	for _, row := range busiest(s.result().Shooters, maxTextShooters) {
		sum.merge(row.tally)
	}
	if sum != (tally{Shots: shots, Refused: shots}) {
		t.Errorf("the rows add up to %+v", sum)
	}
	for line := range strings.Lines(written(t, s.WriteText)) {
		if uniseg.StringWidth(line) > 100 {
			t.Fatalf("too wide: %s", line)
		}
	}
}

func TestAFullLedgerNeverCountsTwice(t *testing.T) {
	s, page := new(Summary), new([shotsPerPage]entry)
	for i := range uint64(maxPages) {
		put(&s.ledger.pages, pageKey{page: i}, page)
	}
	if summarise(t, s, clientLog, serverLog); s.Shots != 5 || len(s.ledger.pages) > maxPages {
		t.Errorf("got %d shots", s.Shots)
	}
	wantAll(t, written(t, s.WriteText), "Not counted: 3 verdicts")
}

func BenchmarkRead(b *testing.B) {
	log := strings.Repeat(serverLog, 2000)
	b.SetBytes(int64(len(log)))
	for b.Loop() {
		summarise(b, new(Summary), log)
	}
}

func TestALaunchIsAnsweredButIsNotAShot(t *testing.T) {
	server := stamp + `"msg":"launch","shooter":"human-1","shot":1,"verdict":"launched","reason":"spawned","rewind_ms":300}` + "\n"
	told, untold := clientLines("human-1", 1, launched, "spawned"), clientLines("human-1", 1, "", "")
	for _, logs := range [][]string{{server}, {told}, {server, told}, {told, server}, {untold, server}} {
		s := summarise(t, &Summary{ListShots: true}, logs...)
		if listed, _ := s.list.contents(); s.Shots != 0 || s.server.Shots != 0 || s.ledger.unanswered != 0 || len(listed) != 1 {
			t.Errorf("%q gave %d shots, %d judged, %d unanswered and %d listed", logs, s.Shots, s.server.Shots, s.ledger.unanswered, len(listed))
		}
	}
}

func TestALostConnectionIsNoVerdict(t *testing.T) {
	lost := clientLines("perfect-10", 1, refused, "connection_lost")
	if s := summarise(t, new(Summary), lost); s.Shots != 0 || s.ledger.unanswered != 1 {
		t.Errorf("alone it gave %+v and %d unanswered", s.total(), s.ledger.unanswered)
	}
	if s := summarise(t, new(Summary), lost, serverLog); s.Hits != 3 || s.Shots != 5 || s.ledger.unanswered != 0 {
		t.Errorf("before the server's log it gave %+v and %d unanswered", s.total(), s.ledger.unanswered)
	}
}

func TestEveryReasonThatIsCountedIsExplained(t *testing.T) {
	source, err := os.ReadFile("../../../lagcomp/verdict.go")
	reasons := regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
	if err != nil || len(reasons) == 0 {
		t.Fatal("no reasons were found:", err)
	}
	for _, reason := range reasons {
		if name := reason[1]; meanings[name] == "" && name != "spawned" && name != "connection_lost" {
			t.Errorf("%s needs a line in reasons.go", name)
		}
	}
}
