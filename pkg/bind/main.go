//go:build !js && !hindsight_c

package bind

import (
	"fmt"
	"os"
)

// Main is the whole of a client's main function. In a browser it serves the JavaScript package, and in a shared
// library C and C#. Anywhere else it prints the client's description as JSON, which `hindsight build` makes types from.
func (p Program[S, I]) Main() {
	b, err := p.bind()
	if err == nil {
		_, err = fmt.Printf("%s\n", b.description.JSON())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
