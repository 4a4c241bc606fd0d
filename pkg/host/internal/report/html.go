package report

import (
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"io"
	"strings"
)

const (
	maxPageShooters = 200
	maxBars         = 48
)

//go:embed page/report.html page/report.css page/*.js
var pageFiles embed.FS

// scripts are joined in this order into one script.
var scripts = []string{"data.js", "charts.js", "geometry.js", "level.js", "scene.js", "views.js", "search.js", "details.js", "shots.js"}

type pageData struct {
	Summary    result            `json:"summary"`
	Rewinds    bars              `json:"rewinds"`
	Shots      []json.RawMessage `json:"shots"`
	FromServer bool              `json:"fromServer"`
	Thinned    []thinned         `json:"thinned"`
	Maps       []json.RawMessage `json:"maps"`
	Patches    []json.RawMessage `json:"patches"`
	LevelCut   bool              `json:"levelCut"`
	Server     tally             `json:"server"`
	Viewer     string            `json:"viewer"`
}

// bars is a histogram with few enough bins to draw.
type bars struct {
	From   int   `json:"from"`
	Step   int   `json:"step"`
	Counts []int `json:"counts"`
}

// WriteHTML writes one page that needs no other file. It lists shots only if ListShots was set.
func (s *Summary) WriteHTML(w io.Writer) error {
	data := pageData{
		Summary: s.result(), Rewinds: s.rewinds.bars(), FromServer: s.list.fromServer, Server: s.server, Viewer: s.Viewer,
		Maps: s.list.scenery.maps, Patches: s.list.scenery.patches, LevelCut: s.list.scenery.overflow,
	}
	data.Summary.Shooters = busiest(data.Summary.Shooters, maxPageShooters)
	data.Shots, data.Thinned = s.list.contents()
	// Marshal escapes <, so no name can close the element that holds the data.
	encoded, err := json.Marshal(data)
	if err != nil {
		return err
	}
	script, style := pageText(scripts...), pageText("report.css")
	policy := "default-src 'none'; img-src data:; script-src " + sourceHash(script) + "; style-src " + sourceHash(style)
	_, err = strings.NewReplacer(
		"{{policy}}", policy,
		"<!--style-->", "<style>"+style+"</style>",
		"<!--data-->", `<script type="application/json" id="data">`+string(encoded)+"</script>",
		"<!--script-->", "<script>"+script+"</script>",
	).WriteString(w, pageText("report.html"))
	return err
}

func pageText(names ...string) string {
	var text []byte
	for _, name := range names {
		file, _ := pageFiles.ReadFile("page/" + name) // embedded, so it cannot fail
		text = append(text, file...)
	}
	// A browser hashes the text with LF endings, whatever a checkout on Windows has.
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func sourceHash(source string) string {
	sum := sha256.Sum256([]byte(source))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

func (h *histogram) bars() bars {
	b, least := bars{Counts: []int{}}, h.percentile(0)
	for _, b.Step = range []int{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000} {
		if len(h.counts)-least <= maxBars*b.Step {
			break
		}
	}
	b.From = least - least%b.Step
	for ms := b.From; ms < len(h.counts); ms++ {
		if ms%b.Step == 0 {
			b.Counts = append(b.Counts, 0)
		}
		b.Counts[len(b.Counts)-1] += h.counts[ms]
	}
	return b
}
