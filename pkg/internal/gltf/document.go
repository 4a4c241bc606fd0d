package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
)

// document is the part of the JSON that bears on geometry and animation.
type document struct {
	Scene       int
	Scenes      list[struct{ Nodes []int }]
	Nodes       list[Node]
	Meshes      list[mesh]
	Materials   list[struct{ Name string }]
	Skins       list[struct{ Joints []int }]
	Animations  list[animation]
	Accessors   list[accessor]
	BufferViews list[bufferView]
	Buffers     []struct{ URI string }
}

// list is an array that is refused as soon as it is too long, since three bytes of JSON can ask for
// hundreds of memory.
type list[T any] []T

func (l *list[T]) UnmarshalJSON(text []byte) error {
	if string(text) == "null" {
		return nil
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	if open, _ := decoder.Token(); open != json.Delim('[') {
		return fmt.Errorf("damaged glTF: %.20q is in the place of a list", text)
	}
	for decoder.More() {
		if len(*l) == maxItems {
			return fmt.Errorf("a list of nodes, meshes or the like is longer than the limit of %d", maxItems)
		}
		var item T
		if err := decoder.Decode(&item); err != nil {
			return err
		}
		*l = append(*l, item)
	}
	return nil
}

// item follows a reference.
func item[T any](items []T, index int, kind string) (*T, error) {
	if index < 0 || index >= len(items) {
		return nil, fmt.Errorf("there is no %s %d", kind, index)
	}
	return &items[index], nil
}

func (d *document) parse(text []byte) error {
	if bytes.Count(text, []byte{','}) > maxJSONValues {
		return fmt.Errorf("its JSON has more than the limit of %d values", maxJSONValues)
	}
	// The version and extensions come first, since they explain why the rest may not fit.
	var head struct {
		Asset              struct{ Version json.RawMessage }
		ExtensionsRequired []string
	}
	if err := json.Unmarshal(text, &head); err != nil {
		return explain(err, text)
	}
	switch version := strings.Trim(string(head.Asset.Version), `"`); {
	case version == "":
		return errors.New("not glTF: it has no asset.version")
	case !strings.HasPrefix(version, "2."):
		return fmt.Errorf("this is glTF %.10q; export it as glTF 2.0", version)
	}
	for _, name := range head.ExtensionsRequired {
		if err := checkExtension(name); err != nil {
			return err
		}
	}
	return explain(json.Unmarshal(text, d), text)
}

func explain(err error, text []byte) error {
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("not glTF, or damaged: line %d of its JSON: %w", 1+bytes.Count(text[:syntax.Offset], []byte{'\n'}), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("damaged glTF: %q cannot be the JSON %.40s", mismatch.Field, mismatch.Value)
	}
	return err
}

// harmless are the beginnings of the extensions that are read here, or that change only the looks.
var harmless = []string{
	"KHR_mesh_quantization", "EXT_mesh_gpu_instancing", "KHR_materials_", "KHR_texture_", "EXT_texture_",
	"MSFT_texture_", "MSFT_packing_", "KHR_lights_", "EXT_lights_", "KHR_techniques_", "KHR_xmp", "KHR_animation_pointer",
}

func checkExtension(name string) error {
	for _, prefix := range harmless {
		if strings.HasPrefix(name, prefix) {
			return nil
		}
	}
	switch name {
	case "KHR_draco_mesh_compression":
		return fmt.Errorf("its meshes are compressed with Draco (%s), which is not supported; in Blender, export with Compression unticked", name)
	case "EXT_meshopt_compression", "KHR_meshopt_compression":
		return fmt.Errorf("it is compressed with meshopt (%s), which is not supported; run gltfpack without -c or -cc", name)
	}
	return fmt.Errorf("it needs the extension %.60q, which is not supported; export without it", name)
}
