package tape

import (
	"cmp"
	"encoding/binary"

	"github.com/hindsight/hindsight/pkg/internal/delta"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Sheet is the table that one player was sent.
type Sheet struct {
	Player, As wire.PlayerID // As is whose own fields they get
	Team       int
	entries    Span
}

// Entry is a run of rows that were sent just as the truth has them, from ID on. With no Run it is one row with a
// life of its own, whose values are the truth's of the tick Sampled.
type Entry struct {
	ID                         wire.ID
	Run                        int32
	Sampled, Born, Since, Gone wire.Tick
}

// AddSheet notes how a table that was sent differs from the tick's Rows.
func (t *Tick) AddSheet(sheet Sheet, sent []*delta.Row) {
	sheet.entries = Span{From: int32(len(t.entries))}
	var run Entry
	var last wire.ID
	endRun := func() {
		if run.Run > 0 {
			t.pack(&run, &last)
			run.Run = 0
		}
	}
	at := 0
	for _, row := range sent {
		for ; at < len(t.Rows) && t.Rows[at].ID < row.ID; at++ {
			endRun()
		}
		if at == len(t.Rows) || !t.Rows[at].sentAs(row, t.Tick) {
			endRun()
			t.pack(&Entry{row.ID, 0, row.Sampled, row.Born, row.Since, row.Gone}, &last)
			continue
		}
		if run.Run == 0 {
			run.ID = row.ID
		}
		run.Run, at = run.Run+1, at+1
	}
	endRun()
	sheet.entries.To = int32(len(t.entries))
	t.Sheets = append(t.Sheets, sheet)
}

// Draft makes a tick a place to add another's sheets in, so that several can be made at once. It borrows the Rows.
func (t *Tick) Draft(of *Tick) {
	*t = Tick{Tick: of.Tick, Rows: of.Rows, Sheets: t.Sheets[:0], entries: t.entries[:0]}
}

// Adopt adds the sheets of a draft.
func (t *Tick) Adopt(draft *Tick) {
	shift := int32(len(t.entries))
	for _, sheet := range draft.Sheets {
		sheet.entries = Span{sheet.entries.From + shift, sheet.entries.To + shift}
		t.Sheets = append(t.Sheets, sheet)
	}
	t.entries, t.entryCount = append(t.entries, draft.entries...), t.entryCount+draft.entryCount
}

// pack appends an entry, given the id of its sheet's last one.
func (t *Tick) pack(e *Entry, last *wire.ID) {
	t.entries = binary.AppendUvarint(binary.AppendUvarint(t.entries, uint64(e.ID-*last)), uint64(e.Run))
	if *last, t.entryCount = e.ID, t.entryCount+1; e.Run == 0 {
		for _, n := range [...]wire.Tick{t.Tick - e.Sampled, t.Tick - e.Born, e.Since - e.Born, e.Gone} {
			t.entries = binary.AppendUvarint(t.entries, uint64(n))
		}
	}
}

func (t *Tick) unpack(sheet *Sheet, yield func(Entry)) {
	packed := Of(t.entries, sheet.entries)
	next := func() int64 {
		n, size := binary.Uvarint(packed)
		packed = packed[size:]
		return int64(n)
	}
	for last := wire.ID(0); len(packed) > 0; {
		last += wire.ID(next())
		e := Entry{ID: last, Run: int32(next())}
		if e.Run == 0 {
			e.Sampled = t.Tick - wire.Tick(next())
			e.Born = t.Tick - wire.Tick(next())
			e.Since, e.Gone = e.Born+wire.Tick(next()), wire.Tick(next())
		}
		yield(e)
	}
}

func (r *Row) sentAs(sent *delta.Row, tick wire.Tick) bool {
	return r.ID == sent.ID && r.Born == sent.Born && r.Since == sent.Since && r.Gone == sent.Gone && sent.Sampled == cmp.Or(r.Gone, tick)
}

// Sheet returns what a player was sent, or nil.
func (t *Tick) Sheet(player wire.PlayerID) *Sheet {
	for i := range t.Sheets {
		if t.Sheets[i].Player == player {
			return &t.Sheets[i]
		}
	}
	return nil
}

// Sent visits a sheet's rows. One that is not as the truth has it has no Run.
func (t *Tick) Sent(sheet *Sheet, yield func(Entry)) {
	t.unpack(sheet, func(entry Entry) {
		if entry.Run == 0 {
			yield(entry)
			return
		}
		at, _ := t.Find(entry.ID)
		for _, row := range t.Rows[at:min(at+int(entry.Run), len(t.Rows))] {
			yield(Entry{row.ID, 1, cmp.Or(row.Gone, t.Tick), row.Born, row.Since, row.Gone})
		}
	})
}

// Audiences returns those that a sheet's player stands in for an entity.
func (s *Sheet) Audiences(meta delta.Meta, team int) delta.Audiences {
	return delta.Standing(meta.Owner == s.As, meta.Role&delta.RolePredicted != 0, team != 0 && team == s.Team)
}
