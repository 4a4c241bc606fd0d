// Package art has the files that the server, the client and the page all use. An artist would export them from
// Blender, and a game would embed them; these are made in code.
package art

import (
	"io/fs"
	"testing/fstest"
)

// Level returns a folder that holds yard.glb. A browser's client has no need of it, since the server sends the level.
func Level() fs.FS { return folder("yard.glb", yard()) }

// Robot returns a folder that holds robot.glb.
func Robot() fs.FS { return folder("robot.glb", robot()) }

func folder(name string, d *document) fs.FS {
	data, err := d.encode()
	if err != nil {
		panic(err) // it is made of constants
	}
	return fstest.MapFS{name: {Data: data}}
}
