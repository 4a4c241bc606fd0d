// Package clients holds the parts of Hindsight that are written in other languages, for programs to carry.
package clients

import "embed"

// JavaScript has the package that docs/browser.md describes, in the folder js.
//
//go:embed js/*.js js/*.d.ts
var JavaScript embed.FS
