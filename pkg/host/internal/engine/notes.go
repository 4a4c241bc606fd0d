package engine

// notes are the comments on the library's own types, and on their fields.
var notes = map[string]string{
	"Weapon": "The game's weapons.",
	"State":  "One entity. A field is zero where its kind does not have it, or where this player is not sent it.",
	"Input":  "What the player is doing now.",

	"Options":               "Whom to connect to, and how to play. Only the server is needed.",
	"Options.server":        "HOST:PORT, or the http or https URL of the server's web address.",
	"Options.transport":     `With a URL, "webtransport" or "websocket", which is the default.`,
	"Options.fingerprint":   "Pins the certificate that the server printed. Without it or a CA file, the system's roots decide.",
	"Options.token":         "For a server that admits only players it has been told of.",
	"Options.bot":           "One of the game's Go bots, which then plays in the person's place.",
	"Options.spectator":     "Come only to watch, if the server takes spectators.",
	"Options.resume":        "With the last shot, from an earlier welcome: takes that player back.",
	"Options.level":         "What an earlier level gave as downloaded. If it is still the server's, it is not fetched again.",
	"Options.adaptiveDelay": "Sets the render delay from how snapshots arrive.",
	"Options.inputDelay":    "Holds inputs back, so that less has to be predicted.",
	"Options.reconnectFor":  "How long to redial after a lost connection. Zero is a minute.",

	"Switches.noInterpolation": "Draw the newest sample of each entity.",
	"Switches.noCoasting":      "Hold the last sample through a gap, instead of extrapolating.",
	"Switches.hitboxes":        "Fill in each entity's hitboxes.",

	"Frame":              "What to show now. From the effects on, what has happened since the frame before.",
	"Frame.time":         "The render instant, as time since the server started.",
	"Frame.connecting":   "The client has yet to join, and there is nothing to draw.",
	"Frame.reconnecting": "The connection is lost and is being redialled.",
	"Frame.loading":      "The level is downloading. The statistics say how far it is.",
	"Frame.levelNumber":  "When it changes, ask for the level. It is 0 while connecting.",
	"Frame.ended":        "Why the connection could not be made, or has ended for good. Until then its cause is empty.",
	"Frame.muzzle":       "Where the player's shots start.",
	"Frame.viewpoint":    "Where the game has the player watch from while they have no avatar.",
	"Frame.killCam":      "It has one item while a kill cam plays. Draw that instead.",
	"Frame.input":        "The input that was given, or the bot's.",
	"Frame.roster":       "Every entity that has fields for wire.Always, in view or not, with only those fields.",
	"Frame.fired":        "The bot's shots.",
	"Frame.impacts":      "What the player's projectiles did.",
	"Frame.notices":      `News of the connection, such as "reconnected".`,

	"Failure.cause":     `A word such as "rejected", "kicked", "timeout" or "invalid"; docs/rooms.md lists them.`,
	"Failure.rejection": `For the cause "rejected": "room_full", for one.`,
	"Failure.detail":    "In words, which may come from the server.",

	"Viewpoint.follow": "The player whose avatar to watch, or 0.",
	"KillCam":          "The killer's screen of some seconds ago.",
	"Scene.self":       "The player's avatar as an index of the entities, or -1.",
	"Entity.owner":     "The player whose it is, or 0.",
	"Entity.coasting":  "It is extrapolated: no later sample has arrived.",
	"Entity.since":     "The tick at which it last appeared or teleported. When it changes, end any trail that follows it.",
	"Entity.hitboxes":  "Empty unless the switch for them is on.",

	"Shape":       "With a radius, a capsule from a to b. With a mesh, that mesh with its origin at a. Otherwise a box with those corners.",
	"Shape.turn":  "Turns a box about its centre, or a mesh about its origin.",
	"Shape.mesh":  "The number to ask for its triangles by, or 0. It holds until the level changes.",
	"Shape.cover": "It stops shots without being a target.",

	"Verdict":        "The server's answer to a shot. Its target, part and damage are those of the first hit.",
	"Verdict.reason": "docs/log.md lists them.",
	"Verdict.cover":  "The part or material that stopped a miss.",
	"Correction":     "The player's avatar was mispredicted, most of all in this field.",

	"Trace":         "What a shot would do.",
	"Trace.target":  "The id of the first entity struck, or for a miss the nearest, or 0.",
	"Trace.gap":     "By how much a miss passed the part.",
	"Trace.covered": "It ended on cover.",
	"Trace.rays":    "One for each pellet, as far as it went.",

	"Level.walls":      "The game's own Walls.",
	"Level.mesh":       "The number to ask for the server's geometry by, or 0.",
	"Level.downloaded": "If the mesh was fetched, what a later connection's options take to spare that.",
	"Mesh.positions":   "Nine numbers for each triangle, whose corners run anticlockwise as seen from the front.",
	"Material":         "A run of a mesh's triangles.",

	"Welcome.tag":  "What the server's log calls the player.",
	"Welcome.tick": "The time between ticks.",

	"ClientStats.loss":      "The share of snapshots that were lost since joining.",
	"ClientStats.loaded":    "The share of the level that has arrived.",
	"ClientStats.openShots": "Fired, and not yet answered.",

	"Recording.started": "When the file was begun, as Unix time.",
	"Recording.start":   "The first tick, as time since the server started.",
	"Recording.damage":  "In words, each part of the file that cannot be read. The rest still plays.",
	"Controls.speed":    "It is 1 at first. At 0 the replay is paused, and below that it runs backwards.",
	"Controls.viewer":   "The id of the player whose screen is shown, or 0 for the truth.",
}
