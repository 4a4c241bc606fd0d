package wire

import "math"

// MaxLevelPart is the most bytes of a level that one [LevelPart] carries.
const MaxLevelPart = MaxMessage - 32

const levelFields, levelAskFields, levelPartFields = 7, 3, 4

// Level tells a client what is played on, after the Welcome and at each change. If it has a mesh or a
// Number, no snapshot follows until a [LevelAsk] says that the client has all of it.
type Level struct {
	Number uint32 // how many changes the match has had
	Since  Tick   // the first tick on it
	Name   string
	Walls  uint64   // a hash of the shapes that the game's code gives for the name
	Hash   [32]byte // of the encoded mesh
	Size   int      // of the encoded mesh in bytes; 0 if there is none
}

// Level encodes a Level.
func (e *Encoder) Level(l *Level) []byte {
	e.begin(KindLevel, levelFields)
	e.int(int64(l.Number))
	e.int(int64(l.Since))
	e.text(l.Name)
	e.uint(l.Walls)
	e.bin(l.Hash[:])
	e.int(int64(l.Size))
	return e.buffer.Bytes()
}

// Level decodes a Level.
func (d *Decoder) Level(packet []byte, l *Level) error {
	d.expect(d.open(packet, KindLevel), levelFields, true)
	*l = Level{
		Number: uint32(d.int("level number", 0, math.MaxUint32)), Since: Tick(d.int("since", 0, maxTick)),
		Name: d.text("level", MaxName), Walls: d.uint("walls"),
	}
	if copy(l.Hash[:], d.bin("hash", len(l.Hash))) != len(l.Hash) {
		d.fail("hash", "it is too short")
	}
	l.Size = int(d.int("size", 0, math.MaxInt32))
	return d.end()
}

// LevelAsk says how many bytes of a level's mesh a client has. With all of them it is ready to play, and
// with fewer it asks for more.
type LevelAsk struct {
	Number uint32
	Have   int
}

// LevelAsk encodes a LevelAsk.
func (e *Encoder) LevelAsk(a *LevelAsk) []byte {
	e.begin(KindLevelAsk, levelAskFields)
	e.int(int64(a.Number))
	e.int(int64(a.Have))
	return e.buffer.Bytes()
}

// LevelAsk decodes a LevelAsk.
func (d *Decoder) LevelAsk(packet []byte, a *LevelAsk) error {
	d.begin(packet, KindLevelAsk, levelAskFields)
	*a = LevelAsk{uint32(d.int("level number", 0, math.MaxUint32)), int(d.int("have", 0, math.MaxInt32))}
	return d.end()
}

// LevelPart is the next bytes of a level's mesh.
type LevelPart struct {
	Number uint32
	Offset int
	Data   []byte // once decoded, a part of the packet
}

// LevelPart encodes a LevelPart.
func (e *Encoder) LevelPart(p *LevelPart) []byte {
	e.begin(KindLevelPart, levelPartFields)
	e.int(int64(p.Number))
	e.int(int64(p.Offset))
	e.bin(p.Data)
	return e.buffer.Bytes()
}

// LevelPart decodes a LevelPart.
func (d *Decoder) LevelPart(packet []byte, p *LevelPart) error {
	d.begin(packet, KindLevelPart, levelPartFields)
	*p = LevelPart{uint32(d.int("level number", 0, math.MaxUint32)), int(d.int("offset", 0, math.MaxInt32)), d.bin("data", MaxLevelPart)}
	return d.end()
}
