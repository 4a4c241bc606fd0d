// Package bind is a game's client for other languages. The rules stay in Go: the real client runs with the
// game's Step, takes an input, and gives each frame as one flat buffer that the game's declarations lay out.
//
// A game needs one small main package, which `hindsight build web` compiles to WebAssembly, and
// `hindsight build c` to a shared library:
//
//	func main() { bind.Program[game.State, game.Input]{Game: game.New()}.Main() }
//
// It must not import package host, which would bring the whole server to the browser. docs/browser.md has
// the page's side, and docs/engines.md that of C and C#. Only the shared library needs cgo.
package bind
