// Command client joins an arena server, as a person playing through a page or as one or more bots.
package main

import "github.com/hindsight/hindsight/internal/arena/program"

func main() { program.Client().Main("client") }
