// Package host turns a game into a program. Describe it once:
//
//	func main() {
//		host.Program[State, Input]{
//			Name: "mygame",
//			Game: newGame,
//			Bots: []host.Bot[State, Input]{{Name: "hunter", New: newHunter}},
//		}.Main()
//	}
//
// The program then has the commands serve, bots and demo, and with [Program.Play] also play. The server
// has a shot log, metrics, probes, join tokens, draining and Agones's life cycle. Every flag can also be
// set as HINDSIGHT_<FLAG>. `hindsight new` writes such a program, and docs/host.md is its manual.
//
// A main of your own can take the parts at either of two levels:
//
//   - Commands, with their flags: [Program.Serve], [Program.Client], [Program.Demo], [Report] and your own
//     from [NewCommand], run by [Main] or [Command.Main].
//   - What the commands do, with no flags: [Server], [Squad] and [Join], with a log from [OpenLog].
package host
