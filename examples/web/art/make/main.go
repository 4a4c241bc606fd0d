// Command make writes the example's level and character to a folder, for the page to load.
package main

import (
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/hindsight/hindsight/examples/web/art"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: make FOLDER")
	}
	for name, files := range map[string]fs.FS{"yard.glb": art.Level(), "robot.glb": art.Robot()} {
		data, err := fs.ReadFile(files, name)
		if err == nil {
			err = os.WriteFile(filepath.Join(os.Args[1], name), data, 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
