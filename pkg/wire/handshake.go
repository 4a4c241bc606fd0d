package wire

import (
	"math"
	"time"
)

const (
	// MaxName bounds the names of players, rooms, levels and hit parts, in bytes.
	MaxName = 32
	// MaxToken bounds a join token, in bytes.
	MaxToken = 2048
	// MaxInputDelay bounds a client's input delay, in ticks.
	MaxInputDelay = 16

	maxSecret     = 32
	helloFields   = 8
	welcomeFields = 8
	termsFields   = 8
	// What protocol 2 adds to them.
	helloAdded, welcomeAdded = 2, 4
)

// Hello is the first thing that a client says.
type Hello struct {
	Schema     uint64 // a hash of the game's declarations
	Name, Room string
	Token      string
	Resume     []byte // the secret of an earlier Welcome, to take that player back
	InputDelay time.Duration

	Version      int      `json:",omitzero"` // of the protocol, from 2 on; zero stands for the first
	Capabilities []string `json:",omitzero"` // what the client offers; protocol 1 has none
	LastShot     uint32   `json:",omitzero"` // of an earlier connection; the server counts on from there
}

// Terms are the timings that a server declares to its clients.
type Terms struct {
	Period             Period
	SnapshotEvery      int
	RenderDelay        time.Duration
	MinDelay, MaxDelay time.Duration // bounds on an adaptive delay
	Coast              time.Duration // how far past its last sample an entity moves on
	Ease               time.Duration // how long it takes to ease back after a gap
	MaxRewind          time.Duration
}

// Interval returns the time between snapshots.
func (t *Terms) Interval() time.Duration {
	return time.Duration(t.Period) * time.Duration(t.SnapshotEvery)
}

// Window returns how many snapshots before the newest a [Held] covers: a second's worth.
func (t *Terms) Window() int {
	return min(max(int((time.Second+t.Interval()-1)/t.Interval()), 4), maxWindow)
}

// InputDelay converts a client's input delay to whole ticks.
func (t *Terms) InputDelay(d time.Duration) Tick {
	return min(t.Period.Instant(d).Ceil(), MaxInputDelay)
}

// Welcome is the server's answer to a Hello that it accepts.
type Welcome struct {
	Player   PlayerID
	Tag      string // the player's unique name, as the server's log has it
	Level    string
	Resume   []byte
	Now      Instant // the server's time when the Hello arrived
	LastShot uint32  // where a player who is taken back counts on from
	Terms    Terms

	// The rest is zero in protocol 1.
	Version      int           `json:",omitzero"`
	Capabilities []string      `json:",omitzero"` // those of the Hello that the server has too
	InputDelay   time.Duration `json:",omitzero"` // the Hello's, or the most that the server allows
	Seed         uint64        `json:",omitzero"` // of this connection's spread
}

// Hello encodes a Hello.
func (e *Encoder) Hello(h *Hello) []byte {
	if h.Version > Version {
		e.begin(KindHello, helloFields+helloAdded)
	} else {
		e.begin(KindHello, helloFields)
	}
	e.int(int64(max(h.Version, Version)))
	e.uint(h.Schema)
	e.text(h.Name)
	e.text(h.Room)
	e.text(h.Token)
	e.bin(h.Resume)
	e.int(int64(h.InputDelay))
	if h.Version > Version {
		e.capabilities(h.Capabilities)
		e.int(int64(h.LastShot))
	}
	return e.buffer.Bytes()
}

// Hello decodes a Hello. An unknown version gives a [*VersionError], whatever follows it.
func (d *Decoder) Hello(packet []byte, h *Hello) error {
	fields := d.open(packet, KindHello)
	version := d.int("version", 0, math.MaxInt32)
	switch {
	case d.err != nil:
	case version == Version:
		d.expect(fields, helloFields, false)
	case version == LatestVersion:
		d.expect(fields, helloFields+helloAdded, true)
	default:
		return &VersionError{version}
	}
	*h = Hello{
		Schema:     d.uint("schema"),
		Name:       d.text("name", MaxName),
		Room:       d.text("room", MaxName),
		Token:      d.text("token", MaxToken),
		Resume:     append([]byte(nil), d.bin("resume secret", maxSecret)...),
		InputDelay: d.duration("input delay", 0, time.Second),
	}
	if version > Version {
		h.Version, h.Capabilities = int(version), d.capabilities()
		h.LastShot = uint32(d.int("last shot", 0, math.MaxUint32))
	}
	return d.end()
}

// Welcome encodes a Welcome.
func (e *Encoder) Welcome(w *Welcome) []byte {
	if w.Version > Version {
		e.begin(KindWelcome, welcomeFields+welcomeAdded)
	} else {
		e.begin(KindWelcome, welcomeFields)
	}
	e.int(int64(w.Player))
	e.text(w.Tag)
	e.text(w.Level)
	e.bin(w.Resume)
	e.int(int64(w.Now))
	e.int(int64(w.LastShot))
	t := &w.Terms
	e.array(termsFields)
	e.int(int64(t.Period))
	e.int(int64(t.SnapshotEvery))
	for _, d := range [...]time.Duration{t.RenderDelay, t.MinDelay, t.MaxDelay, t.Coast, t.Ease, t.MaxRewind} {
		e.int(int64(d))
	}
	if w.Version > Version {
		e.int(int64(w.Version))
		e.capabilities(w.Capabilities)
		e.int(int64(w.InputDelay))
		e.uint(w.Seed)
	}
	return e.buffer.Bytes()
}

// Welcome decodes a Welcome.
func (d *Decoder) Welcome(packet []byte, w *Welcome) error {
	const longest = 10 * time.Second
	fields := d.open(packet, KindWelcome)
	if fields != welcomeFields {
		d.expect(fields, welcomeFields+welcomeAdded, true)
	}
	*w = Welcome{
		Player:   PlayerID(d.int("player", 1, math.MaxInt32/2)),
		Tag:      d.text("tag", 2*MaxName),
		Level:    d.text("level", MaxName),
		Resume:   append([]byte(nil), d.bin("resume secret", maxSecret)...),
		Now:      Instant(d.int("now", 0, maxInstant)),
		LastShot: uint32(d.int("last shot", 0, math.MaxUint32)),
	}
	d.array("terms", termsFields, termsFields)
	w.Terms = Terms{
		Period:        Period(d.duration("period", time.Second/128, time.Second/10)),
		SnapshotEvery: int(d.int("snapshot interval", 1, 128)),
		RenderDelay:   d.duration("render delay", 0, longest),
		MinDelay:      d.duration("least delay", 0, longest),
		MaxDelay:      d.duration("greatest delay", 0, longest),
		Coast:         d.duration("coast", 0, longest),
		Ease:          d.duration("ease", 0, longest),
		MaxRewind:     d.duration("rewind limit", 0, longest),
	}
	if fields != welcomeFields {
		w.Version, w.Capabilities = int(d.int("version", LatestVersion, LatestVersion)), d.capabilities()
		w.InputDelay, w.Seed = d.duration("input delay", 0, time.Second), d.uint("seed")
	}
	return d.end()
}

func (d *Decoder) duration(field string, lowest, highest time.Duration) time.Duration {
	return time.Duration(d.int(field, int64(lowest), int64(highest)))
}
