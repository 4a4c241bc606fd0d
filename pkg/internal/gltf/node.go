package gltf

import (
	"fmt"
	"slices"
)

// Node is a place in the file's tree.
type Node struct {
	Name                                          string
	Children                                      []int
	Mesh, Skin, Camera                            *int
	Matrix, Translation, Rotation, Scale, Weights []float64
	Extensions                                    struct {
		Light     *struct{} `json:"KHR_lights_punctual"`
		Instances *struct {
			Attributes struct{ Translation, Rotation, Scale *int }
		} `json:"EXT_mesh_gpu_instancing"`
	}

	Parent int  `json:"-"` // -1 for a root
	Depth  int  `json:"-"` // 0 for a root
	Joint  bool `json:"-"` // of any skin
}

// Empty reports whether the node is nothing but a place.
func (n *Node) Empty() bool {
	return n.Mesh == nil && n.Camera == nil && n.Extensions.Light == nil && !n.Joint
}

func (n *Node) properties() [3][]float64 { return [...][]float64{n.Translation, n.Rotation, n.Scale} }

// Rest returns the placement in its parent of a node that has no Matrix.
func (n *Node) Rest() Placement {
	placement := Unmoved
	for property, numbers := range n.properties() {
		if len(numbers) > 0 {
			Set(&placement, Property(property), numbers)
		}
	}
	return placement
}

// Local returns the node's transform in its parent.
func (n *Node) Local() Matrix {
	if m := n.Matrix; len(m) > 0 {
		return Matrix{vector(m), vector(m[4:]), vector(m[8:]), vector(m[12:])}
	}
	rest := n.Rest()
	return rest.Matrix()
}

func (n *Node) wellFormed() bool {
	for property, numbers := range n.properties() {
		if len(numbers) != 0 && len(numbers) != Property(property).Width() {
			return false
		}
	}
	return len(n.Matrix) == 0 || len(n.Matrix) == 16
}

// Describe names a node for an error.
func (f *File) Describe(node int) string {
	if name := f.Nodes[node].Name; name != "" {
		return fmt.Sprintf("node %d (%.40q)", node, name)
	}
	return fmt.Sprintf("node %d", node)
}

// arrange checks that the nodes are trees, and orders those of the scene.
func (f *File) arrange() error {
	if err := f.link(); err != nil {
		return err
	}
	shown, err := f.sceneRoots()
	if err != nil {
		return err
	}
	reached := make([]bool, len(f.Nodes))
	var descend func(node, depth int, show bool) error
	descend = func(node, depth int, show bool) error {
		if depth == maxDepth {
			return fmt.Errorf("%s is nested deeper than the limit of %d", f.Describe(node), maxDepth)
		}
		reached[node], f.Nodes[node].Depth = true, depth
		if !show && shown != nil && shown[node] && depth > 0 {
			return fmt.Errorf("the scene starts at %s, which hangs from a node outside it", f.Describe(node))
		}
		if show = show || shown == nil || shown[node]; show {
			f.Order = append(f.Order, node)
		}
		for _, child := range f.Nodes[node].Children {
			if err := descend(child, depth+1, show); err != nil {
				return err
			}
		}
		return nil
	}
	for i := range f.Nodes {
		if f.Nodes[i].Parent < 0 {
			if err := descend(i, 0, false); err != nil {
				return err
			}
		}
	}
	if lost := slices.Index(reached, false); lost >= 0 {
		return fmt.Errorf("%s is in or under a cycle of nodes", f.Describe(lost))
	}
	return nil
}

func (f *File) link() error {
	for i := range f.Nodes {
		f.Nodes[i].Parent = -1
	}
	for i := range f.Nodes {
		if !f.Nodes[i].wellFormed() {
			return fmt.Errorf("%s has a transform with the wrong count of numbers", f.Describe(i))
		}
		for _, index := range f.Nodes[i].Children {
			child, err := item(f.Nodes, index, "node")
			if err != nil {
				return fmt.Errorf("%s: %w", f.Describe(i), err)
			}
			if child.Parent >= 0 {
				return fmt.Errorf("%s has two parents or is in a cycle; nodes must form a tree", f.Describe(index))
			}
			child.Parent = i
		}
	}
	for i, skin := range f.doc.Skins {
		for _, index := range skin.Joints {
			joint, err := item(f.Nodes, index, "node")
			if err != nil {
				return fmt.Errorf("skin %d: %w", i, err)
			}
			joint.Joint = true
		}
	}
	return nil
}

// sceneRoots marks the nodes that the file's scene lists. It returns nil if there are no scenes.
func (f *File) sceneRoots() ([]bool, error) {
	if len(f.doc.Scenes) == 0 {
		return nil, nil
	}
	scene, err := item(f.doc.Scenes, f.doc.Scene, "scene")
	if err != nil {
		return nil, err
	}
	shown := make([]bool, len(f.Nodes))
	for _, index := range scene.Nodes {
		if _, err := item(f.Nodes, index, "node"); err != nil {
			return nil, fmt.Errorf("the scene: %w", err)
		}
		shown[index] = true
	}
	return shown, nil
}
