package level

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"strings"
)

// Load reads a .glb, .gltf or .obj file, and turns its y-up axes into z-up. A .gltf's buffers must be in or
// under its own folder. For a file that someone else made, pass the FS of an [os.Root], which also keeps
// symbolic links within the folder.
func Load(files fs.FS, name string) (*Mesh, error) {
	var b builder
	var m *Mesh
	err := errors.New("a level is a .glb, .gltf or .obj file; export it as one of those")
	switch strings.ToLower(path.Ext(name)) {
	case ".glb", ".gltf":
		err = readGLTF(&b, files, name)
	case ".obj":
		err = readOBJ(&b, files, name)
	}
	if err == nil {
		m, err = b.finish()
	}
	if err != nil {
		return nil, fmt.Errorf("level %q: %w", name, err)
	}
	return m, nil
}
