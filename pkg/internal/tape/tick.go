// Package tape is a match as it is recorded: the truth of each tick, which of it each player was sent, and
// the views that they drew. Recordings, kill cams and delayed spectators all play from it. docs/recordings.md
// has the format.
package tape

import (
	"cmp"
	"slices"
	"sort"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/column"
	"github.com/hindsight/hindsight/pkg/internal/schema"
	"github.com/hindsight/hindsight/pkg/lagcomp"
	"github.com/hindsight/hindsight/pkg/level"
	"github.com/hindsight/hindsight/pkg/wire"
)

// Sink takes a match from a server. No call may wait.
type Sink interface {
	// Begin comes before the first tick.
	Begin(*Header)
	// Take must copy what it keeps.
	Take(*Tick)
	// End follows the last tick, if there was one.
	End()
}

// Header is what a match's ticks cannot be read without.
type Header struct {
	Terms    wire.Terms
	State    uint64            // the hash of the state's declaration
	Kinds    [][]column.Column // the state's columns, by kind
	Inputs   int               // how many columns the input has
	Messages []string
}

// Span is a part of one of a tick's lists.
type Span struct{ From, To int32 }

// Grown returns the part of a list that was added since it had a length.
func Grown[T any](from int, list []T) Span { return Span{int32(from), int32(len(list))} }

// Of returns a span's part of its list.
func Of[T any](list []T, s Span) []T { return list[s.From:s.To:s.To] }

// Tick is one tick, and what reached the server since the one before.
type Tick struct {
	Tick    wire.Tick
	Level   *Level   // these two are shared, and are replaced instead of changed
	Players []Person // in order of id

	Rows     []Row // in order of id
	Sheets   []Sheet
	Reports  []Report
	Shots    []Shot
	Mail     []Mail
	Outlines []Outline

	Values []int32
	Hits   []wire.Hit
	Bytes  []byte
	Shapes []lagcomp.Shape

	// The sheets' entries are packed: in a crowd there is one for each pair of players.
	entries    []byte
	entryCount int
}

// Level is what is played on.
type Level struct {
	wire.Level
	Shapes []lagcomp.Shape // the game's walls, and then the mesh
	Mesh   *level.Mesh
}

// Person is someone in the match.
type Person struct {
	ID        wire.PlayerID
	Tag       string
	Spectator bool
}

// Row is an entity, a card or a page as it truly was.
type Row struct {
	ID                wire.ID
	Born, Since, Gone wire.Tick
	Team              int
	Values            Span

	// The rest is not written.
	Priority     float64
	Parent       int32 // a card's or a page's entity among the Rows; -1 for an entity
	Audience     uint8
	Global, Bulk bool
}

// Report is a view that a player said was on their screen.
type Report struct {
	Player wire.PlayerID
	View   wire.View
}

// Shot is a shot that was decided, or with Impact what its projectile did.
type Shot struct {
	Report
	Number                        uint32
	Impact                        bool
	Weapon, Outcome, Reason, Part string
	Origin, Dir                   geom.Vec3
	Distance                      float64
	Hits                          Span
	Target                        Outline // as it was judged
}

// Mail is a message to a player, or with 0 to all.
type Mail struct {
	To       wire.PlayerID
	Packet   Span
	Delivery uint8 // not written
}

// Outline is an entity's hitboxes and muzzle, for a program that does not have the game's code.
type Outline struct {
	ID     wire.ID
	Place  schema.Place // where the entity was for these
	Muzzle geom.Vec3
	Shapes Span
}

// Reset empties a tick, and keeps its memory.
func (t *Tick) Reset() { t.Copy(&Tick{}) }

// Copy makes a tick equal to another, in its own memory.
func (t *Tick) Copy(o *Tick) {
	t.Tick, t.Level, t.Players = o.Tick, o.Level, o.Players
	t.Rows, t.Sheets, t.Reports = append(t.Rows[:0], o.Rows...), append(t.Sheets[:0], o.Sheets...), append(t.Reports[:0], o.Reports...)
	t.Shots, t.Mail, t.Outlines = append(t.Shots[:0], o.Shots...), append(t.Mail[:0], o.Mail...), append(t.Outlines[:0], o.Outlines...)
	t.entries, t.entryCount = append(t.entries[:0], o.entries...), o.entryCount
	t.Values, t.Hits = append(t.Values[:0], o.Values...), append(t.Hits[:0], o.Hits...)
	t.Bytes, t.Shapes = append(t.Bytes[:0], o.Bytes...), append(t.Shapes[:0], o.Shapes...)
}

// Size returns about how many bytes a tick holds.
func (t *Tick) Size() int {
	return 4*len(t.Values) + len(t.Bytes) + 64*(len(t.Rows)+t.entryCount+len(t.Hits)) + 128*(len(t.Shapes)+len(t.Reports)+3*len(t.Shots))
}

// Find returns the place of a row, or where it would be.
func (t *Tick) Find(id wire.ID) (int, bool) {
	return slices.BinarySearchFunc(t.Rows, id, func(r Row, id wire.ID) int { return cmp.Compare(r.ID, id) })
}

// AddRow appends a row, with a copy of its values.
func (t *Tick) AddRow(row Row, values []int32) []int32 {
	from := len(t.Values)
	t.Values = append(t.Values, values...)
	row.Values = Grown(from, t.Values)
	t.Rows = append(t.Rows, row)
	return t.Values[from:]
}

// Among returns a tick of some that are in order, or nil.
func Among(ticks []Tick, tick wire.Tick) *Tick {
	if at := sort.Search(len(ticks), func(i int) bool { return ticks[i].Tick >= tick }); at < len(ticks) && ticks[at].Tick == tick {
		return &ticks[at]
	}
	return nil
}
