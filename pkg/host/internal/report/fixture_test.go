package report

import (
	"fmt"
	"io"
	"strings"
	"testing"
)

const (
	stamp    = `{"ts":"2026-03-01T12:00:01.250Z","level":"info",`
	roomLine = stamp + `"msg":"room_opened","room":"main","tick_rate":20,"max_rewind_ms":500,"walls":[["wall",4,2,0,5,6,3]]}` + "\n"
	aimed    = `"origin":[0,0,1.6],"dir":[1,0,0],"target":7,"target_name":"runner","target_pos":[10,0,0],"distance_m":9.9,` +
		`"hitboxes":[["head",10,0,1.6,0.1],["body",10,0,0.3,10,0,1.2,0.3]],"present_pos":[10,1.5,0],`
)

func shotLine(shooter string, number int, rest string) string {
	return fmt.Sprintf(stamp+`"msg":"shot","room":"main","shooter":"%s","shot":%d,"rtt_ms":160.5,%s}`+"\n", shooter, number, rest)
}

func judged(v verdict, reason string, rewind int, present, byTimestamp verdict) string {
	return fmt.Sprintf(aimed+`"verdict":"%s","reason":"%s","rewind_ms":%d.25,"present_verdict":"%s","timestamp_verdict":"%s"`,
		v, reason, rewind, present, byTimestamp)
}

func clientLines(shooter string, number int, v verdict, reason string) string {
	who := fmt.Sprintf(`"shooter":"%s","shot":%d`, shooter, number)
	lines := stamp + `"msg":"fired",` + who + "}\n"
	if v != "" {
		lines += fmt.Sprintf(stamp+`"msg":"verdict",%s,"verdict":"%s","reason":"%s"}`+"\n", who, v, reason)
	}
	return lines
}

var serverLog = roomLine +
	shotLine("perfect-10", 1, judged(hit, "struck", 260, miss, hit)+`,"part":"head","damage":50`) +
	shotLine("perfect-10", 2, judged(hit, "struck", 280, miss, miss)+`,"behind_cover":true`) +
	shotLine("perfect-9", 1, judged(hit, "target_gone", 300, hit, hit)) +
	shotLine("perfect-9", 2, `"verdict":"refused","reason":"too_old","rewind_ms":640,"origin":[0,0,1.6],"dir":[1,0,0]`) +
	shotLine("wide-3", 1, judged(miss, "wide", 120, hit, miss)+`,"miss_m":0.5`)

var clientLog = clientLines("perfect-10", 1, hit, "struck") + clientLines("perfect-10", 2, hit, "struck") +
	clientLines("perfect-9", 2, refused, "too_old")

func summarise(t testing.TB, s *Summary, logs ...string) *Summary {
	t.Helper()
	for _, log := range logs {
		if err := s.Read("test.log", strings.NewReader(log)); err != nil {
			t.Fatal(err)
		}
	}
	return s
}

func written(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func wantAll(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%.3000s", part, text)
		}
	}
}

// levelLog has a floor, and a wall of two triangles across x = 5 from y = 0.5 to 4.
const levelLog = stamp + `"msg":"level_patch","level_hash":"ab12","low":[0,0,0],"size_m":8,` +
	`"points":[5,0.5,0,5,4,0,5,4,3,5,0.5,3,-9,-9,0,30,-9,0,0,30,0],"faces":[0,1,2,0,2,3,4,5,6]}` + "\n"
