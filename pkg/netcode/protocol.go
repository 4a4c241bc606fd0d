package netcode

import (
	"slices"

	"github.com/hindsight/hindsight/pkg/internal/volley"
)

// capabilities are the optional parts of protocol 2 that this release has.
var capabilities = []string{volley.Capability}

// agreed returns those of a client's capabilities that the server has too.
func agreed(offered []string) []string {
	return slices.DeleteFunc(slices.Clone(capabilities), func(name string) bool { return !slices.Contains(offered, name) })
}
