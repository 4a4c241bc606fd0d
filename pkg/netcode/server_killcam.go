package netcode

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/internal/tape"
	"github.com/hindsight/hindsight/pkg/wire"
)

const (
	maxKillCam = 10 * time.Second
	// killCamTail lets the killer see what their shot did.
	killCamTail = 500 * time.Millisecond
)

// leadIn is how long before a frame the snapshots that it names can be from.
func leadIn(terms *wire.Terms) time.Duration {
	return time.Duration(terms.Window())*terms.Interval() + terms.MaxRewind + maxMargin
}

// editor cuts kill cams from what the scribe has kept.
type editor[S, I any] struct {
	rules   *rules[S, I]
	terms   *wire.Terms
	scribe  *scribe[S, I]
	longest time.Duration
	out     *outgoing
	encoder *wire.Encoder
	orders  []order[S]

	block   tape.Block
	cut     tape.Tick
	shown   map[wire.ID]bool // by the game's leave
	open    []bool           // by row of the tick in hand
	entries []tape.Entry
	sent    delta.Table
}

type order[S any] struct {
	KillCam[S]
	due wire.Tick
}

func (ed *editor[S, I]) order(cam KillCam[S], victim *player, now wire.Tick) error {
	cam.Length = cmp.Or(cam.Length, ed.longest)
	switch {
	case ed.longest == 0:
		return errors.New("the server keeps nothing for kill cams: set ServerConfig.KillCam")
	case cam.Length < 0 || cam.Length > ed.longest:
		return fmt.Errorf("a kill cam of %v was asked for, and ServerConfig.KillCam keeps %v", cam.Length, ed.longest)
	case victim == nil || victim.delayed:
		return fmt.Errorf("player %d is not in the live match", cam.Victim)
	case victim.version <= wire.Version:
		return ErrProtocol
	case now < victim.killCamUntil:
		return errors.New("the victim's last kill cam is still playing")
	}
	victim.killCamUntil = now + ed.terms.Period.Instant(cam.Length).Ceil()
	ed.orders = append(ed.orders, order[S]{cam, now + ed.terms.Period.Instant(killCamTail).Ceil()})
	return nil
}

// deliver sends those that are due. One that is too large loses its first half, until it fits.
func (ed *editor[S, I]) deliver(now wire.Tick, since wire.Tick, players []*player) {
	ed.orders = slices.DeleteFunc(ed.orders, func(o order[S]) bool {
		if victim := findPlayer(players, o.Victim); o.due > now || victim == nil || victim.loading {
			return o.due <= now
		}
		for length := ed.terms.Period.Instant(o.Length); length > ed.terms.Period.Instant(killCamTail)/2; length /= 2 {
			clip := tape.Clip{Viewer: o.Killer, From: max(now.Instant()-length, since.Instant()), To: now.Instant()}
			if data := ed.edit(&o.KillCam, &clip); len(data) <= tape.MaxClip && ed.block.Ticks <= tape.MaxTicks {
				for part := range slices.Chunk(data, wire.MaxClipPart) {
					data = data[len(part):]
					ed.out.add(o.Victim, Ordered, ed.encoder.Clip(&wire.Clip{Left: len(data), Data: part}))
				}
				break
			}
		}
		return true
	})
}

// edit returns a clip, or nothing if the killer drew no frame in it.
func (ed *editor[S, I]) edit(cam *KillCam[S], clip *tape.Clip) []byte {
	ed.block.Reset()
	ed.shown, ed.entries = map[wire.ID]bool{}, ed.entries[:0]
	first, opening := clip.To.Floor(), clip.To
	for tick := clip.From.Floor() - ed.terms.Period.Instant(maxMargin).Ceil(); tick <= clip.To.Floor(); tick++ {
		for report := range ed.reports(ed.scribe.tick(tick), cam.Killer, clip) {
			first = min(first, report.View.At.Floor()-wire.Tick(3*ed.terms.SnapshotEvery), report.View.Held.Newest)
			opening = min(opening, report.View.Own)
		}
	}
	if clip.From = max(clip.From, opening); clip.From == clip.To {
		return nil
	}
	victim := tape.Sheet{As: cam.Victim}
	for tick := max(first, clip.From.Floor()-ed.terms.Period.Instant(leadIn(ed.terms)).Ceil()); tick <= clip.To.Floor(); tick++ {
		if t := ed.scribe.tick(tick); t != nil {
			ed.cut.Reset()
			ed.cut.Tick = tick
			ed.cutRows(cam, t, &victim)
			for report := range ed.reports(t, cam.Killer, clip) {
				ed.cut.Reports = append(ed.cut.Reports, ed.from(first, report))
			}
			ed.block.Add(&ed.cut)
		}
	}
	return clip.Encode(&ed.block)
}

// reports visits the views of a tick, which may be nil, that belong in a clip.
func (ed *editor[S, I]) reports(t *tape.Tick, player wire.PlayerID, clip *tape.Clip) func(func(tape.Report) bool) {
	return func(yield func(tape.Report) bool) {
		for i := 0; t != nil && i < len(t.Reports)+len(t.Shots); i++ {
			var r tape.Report
			if i < len(t.Reports) {
				r = t.Reports[i]
			} else {
				r = t.Shots[i-len(t.Reports)].Report
			}
			if r.Player == player && r.View.Held.Newest != 0 && r.View.Own >= clip.From-2*wire.OneTick && !yield(r) {
				return
			}
		}
	}
}

// from leaves the snapshots before a tick out of a view. They are too old to change its picture.
func (ed *editor[S, I]) from(first wire.Tick, r tape.Report) tape.Report {
	for _, held := range [...]*wire.Held{&r.View.Held, &r.View.EaseFrom} {
		if held.Newest < first {
			*held = wire.Held{}
		}
		for age := 1; held.Newest != 0 && age <= ed.terms.Window(); age++ {
			if held.Newest-wire.Tick(age*ed.terms.SnapshotEvery) < first {
				held.Drop(age)
			}
		}
	}
	return r
}

// cutRows copies what the killer had of a tick and the victim may see, as the victim is sent it.
func (ed *editor[S, I]) cutRows(cam *KillCam[S], t *tape.Tick, victim *tape.Sheet) {
	layout, killer := ed.rules.layout, t.Sheet(cam.Killer)
	ed.open = slices.Grow(ed.open[:0], len(t.Rows))[:len(t.Rows)]
	clear(ed.open)
	if sheet := t.Sheet(cam.Victim); sheet != nil {
		*victim = *sheet
		t.Sent(sheet, func(e tape.Entry) {
			if at, found := t.Find(e.ID); found && e.Gone == t.Rows[at].Gone {
				ed.open[at] = true
			}
		})
	}
	if killer != nil {
		ed.entries = ed.entries[:0]
		t.Sent(killer, func(e tape.Entry) { ed.entries = append(ed.entries, e) })
	}
	ed.sent.Reset(t.Tick)
	for _, e := range ed.entries {
		at, found := t.Find(e.ID)
		if !found || !ed.allows(cam, t, at, victim) {
			continue
		}
		// A row that has ended for the killer says nothing of where its entity is now.
		if row := t.Rows[at]; e.Gone == row.Gone {
			if values := ed.cut.AddRow(row, tape.Of(t.Values, row.Values)); row.Parent < 0 {
				layout.Conceal(values, victim.Audiences(layout.Meta(values), row.Team))
			}
			ed.cut.Rows[len(ed.cut.Rows)-1].Team = 0
		}
		ed.sent.Add(&delta.Row{ID: e.ID, Sampled: e.Sampled, Born: e.Born, Since: e.Since, Gone: e.Gone})
	}
	if killer != nil {
		ed.cut.AddSheet(tape.Sheet{Player: cam.Killer, As: cam.Victim}, ed.sent.Rows)
	}
}

// allows reports whether the victim may have a row.
func (ed *editor[S, I]) allows(cam *KillCam[S], t *tape.Tick, at int, victim *tape.Sheet) bool {
	row := &t.Rows[at]
	if row.Parent >= 0 {
		parent := &t.Rows[row.Parent]
		standing := victim.Audiences(ed.rules.layout.Meta(tape.Of(t.Values, parent.Values)), parent.Team)
		return row.Global || standing.Has(row.Audience) && ed.allows(cam, t, int(row.Parent), victim)
	}
	values := tape.Of(t.Values, row.Values)
	owner := ed.rules.layout.Meta(values).Owner
	if ed.open[at] || owner == cam.Killer || owner == cam.Victim || cam.Shows == nil {
		return ed.open[at] || owner == cam.Killer || owner == cam.Victim
	}
	shown, asked := ed.shown[row.ID]
	if !asked {
		e := Entity[S]{id: row.ID, owner: owner}
		ed.rules.state.Unpack(&e.State, values)
		shown = cam.Shows(&e)
		ed.shown[row.ID] = shown
	}
	return shown
}
