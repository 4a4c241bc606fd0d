package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
)

// result is a summary put in order. The text, the JSON and the page all show this.
type result struct {
	tally
	Launches        int            `json:"launches"`
	LaunchesHit     *int           `json:"launches_that_hit"` // nil with no impacts to tell
	Unanswered      int            `json:"unanswered"`
	ServerShots     int            `json:"server_shots"`
	GrantedByRewind int            `json:"hits_granted_by_rewind"`
	BehindCover     int            `json:"hits_behind_cover"`
	Rewind          *percentiles   `json:"rewind_ms"`
	Methods         methods        `json:"methods"`
	Kinds           []kindRow      `json:"kinds"`
	RoundTrips      []roundTripRow `json:"round_trips"`
	Series          []seriesRow    `json:"round_trips_by_kind"`
	Shooters        []shooterRow   `json:"shooters"`
	Weapons         []weaponRow    `json:"weapons"`
	Reasons         []reasonRow    `json:"reasons"`
	Dropped         int            `json:"dropped_records"`
	Damaged         int            `json:"damaged_records"`
	Notes           []string       `json:"notes"`
}

type percentiles struct {
	Min int `json:"min"`
	P50 int `json:"p50"`
	P90 int `json:"p90"`
	P99 int `json:"p99"`
	Max int `json:"max"`
}

type kindRow struct {
	Kind string `json:"kind"`
	methods
}

type roundTripRow struct {
	From  int `json:"from_ms"`
	Below int `json:"below_ms,omitempty"`
	methods
}

type seriesRow struct {
	series
	RoundTrips []roundTripRow `json:"round_trips"`
}

type shooterRow struct {
	Shooter string `json:"shooter"`
	tally
}

type weaponRow struct {
	Weapon string `json:"weapon"`
	weaponTally
}

type reasonRow struct {
	outcome
	Shots   int    `json:"shots"`
	Meaning string `json:"meaning"`
	Remedy  string `json:"remedy,omitempty"`
}

// WriteJSON writes the whole summary as one object.
func (s *Summary) WriteJSON(w io.Writer) error {
	text, err := json.MarshalIndent(s.result(), "", "  ")
	if err != nil {
		return err
	}
	// JSON may hold DEL, C1 controls and direction marks bare, but a terminal would obey them.
	var out []byte
	for _, r := range string(text) {
		if r == '\n' || unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			out = append(out, string(r)...)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04x`, unit)
		}
	}
	_, err = w.Write(append(out, '\n'))
	return err
}

func (s *Summary) result() result {
	r := result{
		tally: s.total(), Launches: s.launches, Unanswered: s.ledger.unanswered, ServerShots: s.server.Shots,
		GrantedByRewind: s.grantedByRewind, BehindCover: s.behindCover, Methods: s.methods,
		Dropped: s.dropped, Damaged: s.skipped, Notes: s.Notes(),
		Weapons: []weaponRow{},
		Kinds:   []kindRow{}, RoundTrips: s.roundTrips.rows(), Series: []seriesRow{}, Shooters: []shooterRow{}, Reasons: []reasonRow{},
	}
	if s.armoury.landed > 0 {
		r.LaunchesHit = new(s.armoury.struck)
	}
	if h := &s.rewinds; h.total > 0 {
		r.Rewind = &percentiles{h.percentile(0), h.percentile(50), h.percentile(90), h.percentile(99), h.percentile(100)}
	}
	for _, kind := range slices.Sorted(maps.Keys(s.kinds)) {
		r.Kinds = append(r.Kinds, kindRow{kind, *s.kinds[kind]})
	}
	for key, b := range s.series {
		if rows := b.rows(); len(rows) > 0 {
			r.Series = append(r.Series, seriesRow{key, rows})
		}
	}
	slices.SortFunc(r.Series, func(a, b seriesRow) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Weapon, b.Weapon)) })
	for _, name := range slices.SortedFunc(maps.Keys(s.shooters), compareNames) {
		r.Shooters = append(r.Shooters, shooterRow{name, *s.shooters[name]})
	}
	for _, name := range slices.Sorted(maps.Keys(s.armoury.weapons)) {
		r.Weapons = append(r.Weapons, weaponRow{name, *s.armoury.weapons[name]})
	}
	for o, t := range s.outcomes {
		if t.shots > 0 {
			r.Reasons = append(r.Reasons, reasonRow{o, t.shots, meanings[o.Reason], t.remedy(o.Reason)})
		}
	}
	slices.SortFunc(r.Reasons, func(a, b reasonRow) int {
		return cmp.Or(cmp.Compare(a.Verdict, b.Verdict), cmp.Compare(b.Shots, a.Shots), cmp.Compare(a.Reason, b.Reason))
	})
	return r
}

func (b *bands) rows() []roundTripRow {
	rows := []roundTripRow{}
	for band, m := range b {
		row := roundTripRow{From: roundTripEdges[band], methods: m}
		if band+1 < len(b) {
			row.Below = roundTripEdges[band+1]
		}
		if m.Shots > 0 {
			rows = append(rows, row)
		}
	}
	return rows
}

// compareNames puts bot-9 before bot-10.
func compareNames(a, b string) int {
	return cmp.Or(strings.Compare(kindOf(a), kindOf(b)), cmp.Compare(len(a), len(b)), strings.Compare(a, b))
}

// busiest keeps the shooters who fired most, and adds up the rest in a last row.
func busiest(rows []shooterRow, limit int) []shooterRow {
	if len(rows) <= limit {
		return rows
	}
	rows = slices.SortedStableFunc(slices.Values(rows), func(a, b shooterRow) int { return cmp.Compare(b.Shots, a.Shots) })
	kept, rest := rows[:limit-1], rows[limit-1:]
	slices.SortFunc(kept, func(a, b shooterRow) int { return compareNames(a.Shooter, b.Shooter) })
	sum := shooterRow{Shooter: "(" + grouped(len(rest)) + " more)"}
	for _, row := range rest {
		sum.merge(row.tally)
	}
	return append(kept, sum)
}

// Notes says what the figures leave out. They hold the log's own text, so escape them to show them.
func (s *Summary) Notes() []string {
	notes := []string{}
	say := func(n int, noun, format string) {
		if n > 0 {
			notes = append(notes, fmt.Sprintf(format, counted(n, noun)))
		}
	}
	say(s.dropped, "record", "The log could not keep up and dropped %s, so shots may be missing.")
	say(s.ledger.unanswered, "shot", "Not counted: %s fired with no verdict in these logs.")
	say(s.ledger.unpaired, "verdict", "Not counted: %s in clients' logs, past the limit on pairing them with the server's.")
	say(s.Shots-s.server.Shots, "shot", "Only a client's log tells of %s; rewind times and other methods' verdicts are in the server's.")
	say(s.server.Shots-s.reported-s.methods.Shots, "shot", "The comparison of methods leaves out %s without present_verdict and timestamp_verdict.")
	say(s.reported, "hit", "The comparison of methods leaves out %s that the game judged itself.")
	say(s.stoppedAsWide, "shot", "Among the wide misses, cover ended %s short of the target; a later server gives those the reason stopped.")
	say(s.skipped, "damaged record", "Skipped %s.")
	notes = append(notes, s.notes...)
	say(s.notesLeftOut, "more note", "And %s of the same kinds.")
	return notes
}
