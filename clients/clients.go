// Package clients holds the parts of Hindsight that are written in other languages, for programs to carry.
package clients

import "embed"

// JavaScript has the package that docs/browser.md describes, in the folder js.
//
//go:embed js/*.js js/*.d.ts
var JavaScript embed.FS

// C is the header that docs/engines.md describes, less the game's types.
//
//go:embed c/hindsight.h
var C []byte

// CSharp has the parts of the C# binding that are the same for every game, in the folder csharp.
//
//go:embed csharp/*.cs
var CSharp embed.FS
