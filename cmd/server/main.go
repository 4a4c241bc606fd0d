// Command server runs the arena: an authoritative game server that logs the verdict on every shot.
package main

import "github.com/hindsight/hindsight/internal/arena/program"

func main() { program.Server().Main("server") }
