// Package art has the files that the server, the client and the page all use. An artist would export them from
// Blender; these come from the program in the folder make.
package art

import "embed"

//go:generate go run ./make

// Level and Robot are apart, so that a browser's client carries only the robot: it gets the level from the server.
var (
	//go:embed yard.glb
	Level embed.FS
	//go:embed robot.glb
	Robot embed.FS
)
