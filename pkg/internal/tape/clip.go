package tape

import (
	"github.com/hindsight/hindsight/pkg/wire"
)

// MaxClip bounds an encoded [Clip].
const MaxClip = 512 << 10

// Clip is some seconds of one player's screen: from one instant of their own timeline to another.
type Clip struct {
	Viewer   wire.PlayerID
	From, To wire.Instant
	ticks    []Tick
}

// Encode returns a clip whose ticks are in a block.
func (clip *Clip) Encode(b *Block) []byte {
	var c coder
	truth, events := b.Streams()
	clip.code(&c, truth, events)
	return c.bytes
}

// Decode is safe on any bytes.
func (clip *Clip) Decode(data []byte) (err error) {
	c := coder{bytes: data, reading: true}
	truth, events := clip.code(&c, nil, nil)
	c.check(clip.From <= clip.To && clip.To.Floor() < MaxTick && clip.To.Floor()-clip.From.Floor() <= MaxTicks)
	if err = c.end(); err == nil {
		clip.ticks, err = Read(truth, events)
	}
	return err
}

func (clip *Clip) code(c *coder, truth, events []byte) (_, _ []byte) {
	unsigned(c, &clip.Viewer)
	unsigned(c, &clip.From)
	unsigned(c, &clip.To)
	return c.raw(truth, MaxClip), c.raw(events, MaxClip)
}

// Tick returns one of a decoded clip's, or nil.
func (clip *Clip) Tick(tick wire.Tick) *Tick { return Among(clip.ticks, tick) }
