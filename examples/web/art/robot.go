package art

import "slices"

// bone is a joint, where it is at rest, and the box that moves with it.
type bone struct {
	name          string
	parent        int
	at, low, high vec
}

// The robot faces +z, as glTF has it.
var bones = []bone{
	{"hips", -1, vec{0, 0.95, 0}, vec{-0.18, 0.85, -0.11}, vec{0.18, 1.02, 0.11}},
	{"chest", 0, vec{0, 1.05, 0}, vec{-0.22, 1.05, -0.13}, vec{0.22, 1.48, 0.13}},
	{"head", 1, vec{0, 1.52, 0}, vec{-0.13, 1.52, -0.13}, vec{0.13, 1.78, 0.13}},
	{"arm_l", 1, vec{0.3, 1.42, 0}, vec{0.24, 0.9, -0.06}, vec{0.36, 1.47, 0.06}},
	{"arm_r", 1, vec{-0.3, 1.42, 0}, vec{-0.36, 0.9, -0.06}, vec{-0.24, 1.47, 0.06}},
	{"leg_l", 0, vec{0.11, 0.85, 0}, vec{0.03, 0, -0.08}, vec{0.19, 0.83, 0.08}},
	{"leg_r", 0, vec{-0.11, 0.85, 0}, vec{-0.19, 0, -0.08}, vec{-0.03, 0.83, 0.08}},
}

const head = 2

// robot is a skinned figure with one clip, Walk.
func robot() *document {
	d := &document{Skins: make([]skin, 1)}
	var corners []vec
	var owners [][4]byte
	var inverseBinds [][16]float32
	for i, b := range bones {
		d.Nodes = append(d.Nodes, node{Name: b.name, Translation: b.at})
		if b.parent >= 0 {
			from := bones[b.parent].at
			d.Nodes[i].Translation = vec{b.at[0] - from[0], b.at[1] - from[1], b.at[2] - from[2]}
			d.Nodes[b.parent].Children = append(d.Nodes[b.parent].Children, i)
		}
		d.Skins[0].Joints = append(d.Skins[0].Joints, i)
		inverseBinds = append(inverseBinds, [16]float32{0: 1, 5: 1, 10: 1, 12: -b.at[0], -b.at[1], -b.at[2], 1})
		corners = append(corners, box(b.low, b.high)...)
		owners = append(owners, slices.Repeat([][4]byte{{byte(i)}}, len(corners)-len(owners))...)
	}
	d.Skins[0].InverseBinds = store(d, inverseBinds, accessor{ComponentType: float, Type: "MAT4"})

	visor := box(vec{-0.11, 1.64, 0.1}, vec{0.11, 1.71, 0.145})
	d.Meshes = []mesh{{[]primitive{
		d.attach(d.paint("shell", vec{0.75, 0.12, 0.06}, corners), owners),
		d.attach(d.paint("visor", vec{0.02, 0.03, 0.05}, visor), slices.Repeat([][4]byte{{head}}, len(visor))),
	}}}
	d.Nodes = append(d.Nodes, node{Name: "robot", Mesh: new(0), Skin: new(0)})
	d.Scenes, d.Animations = []scene{{[]int{0, len(bones)}}}, []animation{d.walk()}
	return d
}

// attach binds each corner wholly to one joint.
func (d *document) attach(p primitive, owners [][4]byte) primitive {
	p.Attributes["JOINTS_0"] = store(d, owners, accessor{ComponentType: unsignedByte, Type: "VEC4"})
	p.Attributes["WEIGHTS_0"] = store(d, slices.Repeat([][4]float32{{1}}, len(owners)), accessor{ComponentType: float, Type: "VEC4"})
	return p
}

// walk swings each arm with the opposite leg.
func (d *document) walk() animation {
	clip := animation{Name: "Walk"}
	times := store(d, []float32{0, 0.25, 0.5, 0.75, 1}, accessor{ComponentType: float, Type: "SCALAR", Min: []float32{0}, Max: []float32{1}})
	for i, way := range []float32{1, -1, -1, 1} {
		rest, forth, back := [4]float32{3: 1}, [4]float32{0.28 * way, 0, 0, 0.96}, [4]float32{-0.28 * way, 0, 0, 0.96}
		turns := store(d, [][4]float32{rest, forth, rest, back, rest}, accessor{ComponentType: float, Type: "VEC4"})
		clip.Samplers = append(clip.Samplers, sampler{times, turns})
		clip.Channels = append(clip.Channels, channel{i, target{head + 1 + i, "rotation"}})
	}
	return clip
}
