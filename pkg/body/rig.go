package body

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/hindsight/hindsight/pkg/geom"
	"github.com/hindsight/hindsight/pkg/internal/asset"
	"github.com/hindsight/hindsight/pkg/internal/gltf"
)

const (
	maxBones     = 1024
	maxBoneDepth = 64
	maxClips     = 1024
	maxSeconds   = 3600
	maxReach     = 1000
)

// Rig is a character's skeleton and its animations.
type Rig struct {
	bones  []bone // each is followed by all that hang from it
	joints []int  // the bones that a skin names
	clips  []Clip
	tracks [][][]gltf.Track // by clip, then by bone
}

// bone is a joint, or a node that one hangs from.
type bone struct {
	name  string
	depth int
	rest  gltf.Placement
	fixed *gltf.Matrix // in place of rest, for a node that cannot move
}

// Clip is an animation.
type Clip struct {
	Name   string
	Length time.Duration
}

// Phase returns the [Pose.Phase] at a time into the clip, which stays at its end once it is over.
func (c Clip) Phase(at time.Duration) float64 {
	if c.Length <= 0 {
		return 0
	}
	return float64(float64(min(max(at, 0), c.Length)) / float64(c.Length) * turn)
}

// Joint is where a joint is in a pose.
type Joint struct {
	Name string
	Pos  geom.Vec3
}

// LoadRig reads the skins and clips of a .glb or .gltf file, within the same limits as [level.Load].
func LoadRig(files fs.FS, name string) (*Rig, error) {
	r := new(Rig)
	if err := r.load(files, name); err != nil {
		return nil, fmt.Errorf("rig %q: %w", name, err)
	}
	return r, nil
}

func (r *Rig) load(files fs.FS, name string) error {
	file, err := gltf.Open(files, name)
	if err != nil {
		return err
	}
	boneOf, err := r.readBones(file)
	if err != nil {
		return err
	}
	if err := r.readClips(file, boneOf); err != nil {
		return err
	}
	for _, joint := range r.Joints(Pose{Clip: -1}) {
		if !(joint.Pos.Len() <= maxReach) {
			return fmt.Errorf("joint %q is not within %d of the origin; a character is in metres", joint.Name, maxReach)
		}
	}
	return nil
}

// readBones returns each bone's place by its node.
func (r *Rig) readBones(file *gltf.File) (map[int]int, error) {
	holdsJoint := map[int]bool{}
	for _, index := range slices.Backward(file.Order) {
		if node := &file.Nodes[index]; node.Joint || holdsJoint[index] {
			holdsJoint[index], holdsJoint[node.Parent] = true, true
		}
	}
	boneOf := map[int]int{}
	for _, index := range file.Order {
		node := &file.Nodes[index]
		if !holdsJoint[index] {
			continue
		}
		if len(r.bones) == maxBones || node.Depth == maxBoneDepth {
			return nil, fmt.Errorf("the skeleton is past the limit of %d bones, %d deep", maxBones, maxBoneDepth)
		}
		name, err := asset.Name(cmp.Or(node.Name, fmt.Sprint("node ", index)))
		if err != nil {
			return nil, err
		}
		b := bone{name: name, depth: node.Depth, rest: node.Rest()}
		if len(node.Matrix) > 0 {
			b.fixed = new(node.Local())
		}
		if node.Joint {
			if _, taken := r.joint(name); taken {
				return nil, fmt.Errorf("two joints are called %q; export one character to a file", name)
			}
			r.joints = append(r.joints, len(r.bones))
		}
		boneOf[index], r.bones = len(r.bones), append(r.bones, b)
	}
	if len(r.joints) == 0 {
		return nil, errors.New("its scene has no skin; in Blender, export the armature with its mesh, and Skinning ticked")
	}
	return boneOf, nil
}

func (r *Rig) readClips(file *gltf.File, boneOf map[int]int) error {
	animations, err := file.Animations()
	if err != nil {
		return err
	}
	if len(animations) > maxClips {
		return fmt.Errorf("more than the limit of %d clips", maxClips)
	}
	for i, animation := range animations {
		name, err := asset.Name(cmp.Or(animation.Name, fmt.Sprint("clip ", i)))
		if err != nil {
			return err
		}
		if animation.Seconds > maxSeconds {
			return fmt.Errorf("clip %q is longer than the limit of %d seconds", name, maxSeconds)
		}
		tracks := make([][]gltf.Track, len(r.bones))
		for _, track := range animation.Tracks {
			if b, ok := boneOf[track.Node]; ok {
				if tracks[b] = append(tracks[b], track); len(tracks[b]) > 3 {
					return fmt.Errorf("clip %q has two tracks for one property of %q", name, r.bones[b].name)
				}
			}
		}
		length := time.Duration(math.Round(animation.Seconds * float64(time.Second)))
		r.clips, r.tracks = append(r.clips, Clip{name, length}), append(r.tracks, tracks)
	}
	return nil
}

// Clips lists the clips in the file's order. A [Pose] names one by its place here.
func (r *Rig) Clips() []Clip { return slices.Clone(r.clips) }

// Clip returns the place of the first clip with a name.
func (r *Rig) Clip(name string) (int, error) {
	i := slices.IndexFunc(r.clips, func(c Clip) bool { return c.Name == name })
	if i < 0 {
		return i, fmt.Errorf("the rig has no clip %q; hindsight rig lists its %d", name, len(r.clips))
	}
	return i, nil
}

// Joints returns where the joints are in a pose, as the file has the character but with z up. It leaves out
// the pose's Pitch, which belongs to a [Figure].
func (r *Rig) Joints(pose Pose) []Joint {
	joints := make([]Joint, 0, len(r.joints))
	p := poser{rig: r}
	p.start(&pose, gltf.ZUp)
	for i := range r.bones {
		if world := p.place(i); len(joints) < len(r.joints) && r.joints[len(joints)] == i {
			joints = append(joints, Joint{r.bones[i].name, world.Origin})
		}
	}
	return joints
}

func (r *Rig) joint(name string) (bone int, ok bool) {
	for _, b := range r.joints {
		if r.bones[b].name == name {
			return b, true
		}
	}
	return 0, false
}
