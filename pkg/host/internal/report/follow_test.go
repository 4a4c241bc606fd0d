package report

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

type lineChannel chan string

func (c lineChannel) Write(p []byte) (int, error) {
	c <- string(p)
	return len(p), nil
}

func (c lineChannel) want(t *testing.T, part string) {
	t.Helper()
	select {
	case line := <-c:
		wantAll(t, line, part)
		wantPrintable(t, line)
	case <-time.After(10 * time.Second):
		t.Fatalf("no line with %q", part)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func appendTo(t *testing.T, path, text string) {
	t.Helper()
	file, err := os.OpenFile(path, os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	must(t, err)
	_, err = file.WriteString(text)
	must(t, err)
	must(t, file.Close())
}

func TestFollowKeepsUpThroughHalfLinesRotationAndTruncation(t *testing.T) {
	path := filepath.Join(t.TempDir(), "server.log")
	hitNumber := func(n int) string { return shotLine("bot-1", n, judged(hit, "struck", 200, miss, hit)) }
	appendTo(t, path, hitNumber(1)+hitNumber(2)[:50])
	file, err := os.Open(path)
	must(t, err)
	defer file.Close()
	ctx, cancel := context.WithCancel(t.Context())
	s, lines, done := new(Summary), make(lineChannel, 16), make(chan error, 1)
	go func() { done <- s.Follow(ctx, lines, []*os.File{file}) }()

	lines.want(t, "bot-1 #1")
	time.Sleep(pollPeriod / 2)
	appendTo(t, path, hitNumber(2)[50:]+hitNumber(3)[9:])
	lines.want(t, "bot-1 #2")
	lines.want(t, "line 3: damaged record")

	must(t, os.Rename(path, path+".1"))
	appendTo(t, path+".1", hitNumber(4))
	appendTo(t, path, hitNumber(5)+hitNumber(6))
	for _, part := range []string{"bot-1 #4", "rotated", "bot-1 #5", "bot-1 #6"} {
		lines.want(t, part)
	}

	must(t, os.Truncate(path, 0))
	appendTo(t, path, shotLine(hostileName, 7, `"verdict":"miss","reason":"`+hostileName+`"`))
	lines.want(t, "truncated")
	lines.want(t, `<script>alert(1)</script>\x1b[2J`)

	cancel()
	if must(t, <-done); s.Shots != 6 {
		t.Errorf("counted %d shots", s.Shots)
	}
}

func TestFollowSaysWhyOnceForEachShotAndEndsWithItsPipe(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	go func() {
		_, _ = w.WriteString(serverLog + clientLog +
			shotLine("wide-3", 2, judged(miss, "blocked", 120, miss, miss)) +
			shotLine("wide-3", 3, `"verdict":"refused","reason":"muzzle_far","muzzle_m":1.5`))
		_ = w.Close()
	}()
	var out strings.Builder
	must(t, new(Summary).Follow(t.Context(), &out, []*os.File{r}))
	const want = `12:00:01.250  perfect-10 #1     hit       Struck runner in the head as drawn 260 ms earlier, for 50 damage; a miss without rewind.
12:00:01.250  perfect-10 #2     hit       Struck runner as drawn 280 ms earlier; it had since reached cover.
12:00:01.250  perfect-9 #1      hit       Struck runner as drawn 300 ms earlier, for no damage; it had since died or left.
12:00:01.250  perfect-9 #2      refused   Refused because its frame was too old (640 ms); the limit is 500 ms.
12:00:01.250  wide-3 #1         miss      Passed 0.50 m wide of runner as drawn 120 ms earlier.
12:00:01.250  wide-3 #2         miss      Stopped by cover after 9.90 m, on the way to runner.
12:00:01.250  wide-3 #3         refused   Refused because the muzzle was too far from the shooter (1.50 m away).
`
	if out.String() != want {
		t.Errorf("got:\n%s", out.String())
	}
}
