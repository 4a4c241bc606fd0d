// Package clients holds the parts of Hindsight that are written in other languages, for programs to carry.
package clients

import "embed"

// JavaScript has the package that docs/browser.md describes, in the folder js.
//
//go:embed js/*.js js/*.d.ts
var JavaScript embed.FS

// Engines has the parts of the C header and of the C# binding that are the same for every game, in the folders c and
// csharp. docs/engines.md describes them.
//
//go:embed c/*.h csharp/*.cs
var Engines embed.FS
