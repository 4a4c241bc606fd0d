// Command make writes the example's level and character to the working folder.
package main

import (
	"log"
	"os"
)

var files = map[string]func() *document{"yard.glb": yard, "robot.glb": robot}

func main() {
	for name, build := range files {
		data, err := build().encode()
		if err == nil {
			err = os.WriteFile(name, data, 0o666)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
}
