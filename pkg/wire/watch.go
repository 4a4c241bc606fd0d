package wire

import (
	"math"

	"github.com/hindsight/hindsight/pkg/geom"
)

// MaxClipPart is the most bytes of a kill cam that one [Clip] carries.
const MaxClipPart = MaxMessage - 32

const viewpointFields, clipFields = 5, 3

// Viewpoint is where a player with no avatar watches from.
type Viewpoint struct {
	Follow PlayerID  // whose avatar they watch, and whose snapshots they get the like of
	At     geom.Vec3 // with no one to follow
}

// Viewpoint encodes a Viewpoint.
func (e *Encoder) Viewpoint(v *Viewpoint) []byte {
	e.begin(KindViewpoint, viewpointFields)
	e.int(int64(v.Follow))
	for _, metres := range [...]float64{v.At.X, v.At.Y, v.At.Z} {
		e.float64(metres)
	}
	return e.buffer.Bytes()
}

// Viewpoint decodes a Viewpoint.
func (d *Decoder) Viewpoint(packet []byte, v *Viewpoint) error {
	d.expect(d.open(packet, KindViewpoint), viewpointFields, true)
	*v = Viewpoint{PlayerID(d.int("follow", 0, math.MaxInt32)), d.vec3("at", math.MaxFloat64)}
	return d.end()
}

// Clip is the next bytes of a kill cam.
type Clip struct {
	Left int    // how many follow in later ones
	Data []byte // once decoded, a part of the packet
}

// Clip encodes a Clip.
func (e *Encoder) Clip(c *Clip) []byte {
	e.begin(KindClip, clipFields)
	e.int(int64(c.Left))
	e.bin(c.Data)
	return e.buffer.Bytes()
}

// Clip decodes a Clip.
func (d *Decoder) Clip(packet []byte, c *Clip) error {
	d.begin(packet, KindClip, clipFields)
	*c = Clip{int(d.int("left", 0, math.MaxInt32)), d.bin("data", MaxClipPart)}
	return d.end()
}
