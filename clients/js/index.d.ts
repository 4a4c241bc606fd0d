// Lengths are in metres with z up, angles in radians, and times in milliseconds.

/** What a game declares. `hindsight build` writes each game's own to game.d.ts. */
export interface Game {
  state: object;
  input: object;
  messages: object;
  weapon: string;
}

/**
 * Loads the game's client and joins a server. It rejects with a {@link HindsightError}.
 */
export function connect<G extends Game = Game>(options?: Options): Promise<Client<G>>;

/**
 * Loads the game's client and opens the bytes of a recording. The client's bind.Program must have Replays. It rejects
 * with a {@link HindsightError}.
 */
export function openReplay<G extends Game = Game>(
  recording: ArrayBuffer | Uint8Array,
  options?: Pick<Options, "assets" | "onProgress">,
): Promise<Replay<G>>;

/** Returns the options that the page's address gives: ?name=, ?room=, ?bot= and ?transport=. */
export function optionsFromURL(): Options;

export interface Options {
  /** The URL of the server's --web address. The default is the build's --server, or else the page's own folder. */
  server?: string;
  /** Forces a transport. The default is WebTransport where it works, and otherwise WebSocket. */
  transport?: Transport;
  name?: string;
  room?: string;
  /** For a server that admits only players it has been told of. */
  token?: string;
  /** One of the game's bots, which then plays in the person's place: the input of `update` is ignored. */
  bot?: string;
  /** Come only to watch, if the server takes spectators. */
  spectator?: boolean;
  /** Sets the render delay from how snapshots arrive. */
  adaptiveDelay?: boolean;
  /** Holds inputs back, so that less has to be predicted. */
  inputDelay?: number;
  /** How long to redial after a lost connection: a minute. */
  reconnectFor?: number;
  /** Where the build's files are: "hindsight-client/", beside the page. */
  assets?: string | URL;
  /** Called as the client downloads, with a share from 0 to 1. */
  onProgress?: (share: number) => void;
}

export type Transport = "webtransport" | "websocket";

export interface Client<G extends Game = Game> {
  /**
   * Takes the player's present input and returns what to draw. Call it once each animation frame. A field that
   * is left out is zero. A lost connection is news in the frame, and not an exception.
   */
  update(input?: Partial<G["input"]>): Frame<G>;
  /** Sends one of the game's messages. It returns false, and sends nothing, with no connection or a full queue. */
  send<Name extends keyof G["messages"] & string>(name: Name, value: Partial<G["messages"][Name]>): boolean;
  /** Changes the switches that are given, from the next frame. Shots stay exact. */
  set(switches: Partial<Switches>): void;
  /** Ends the kill cam that is playing. */
  skipKillCam(): void;
  stats(): ClientStats;
  /** The entities of the newest snapshot, with no interpolation or prediction. */
  newest(): Scene<G>;
  /**
   * Casts one thin ray through the newest snapshot. Call it with a shot's ray as the verdict arrives, for about
   * what a server with no rewind would have said.
   */
  traceNewest(ray: Pick<Ray, "origin" | "dir">, weapon?: G["weapon"] | number): Trace;
  /** Leaves the game. The next frame has the last verdicts. */
  close(): Promise<void>;

  /** Of the present connection. */
  readonly welcome: Welcome;
  readonly transport: Transport;
  readonly weapons: readonly G["weapon"][];
  readonly bots: readonly string[];
}

/** Plays a recording as the frames of live play. */
export interface Replay<G extends Game = Game> {
  /**
   * Moves on by `elapsed` at the present speed, and returns what to draw. The default is the time since the last
   * update, up to a second. From these frames `shoot` fires nothing and `trace` meets nothing.
   */
  update(elapsed?: number): Frame<G>;
  /** It is 1 at first. At 0 the replay is paused, and below that it runs backwards. */
  speed: number;
  /** The id of the player whose screen is shown, or 0 for the truth. While they had none, frames have no entities. */
  viewer: number;
  /** Whether to fill in each entity's hitboxes. */
  hitboxes: boolean;
  /** Goes to a time, or to the nearer end. */
  seek(time: number): void;
  /** Pauses, and goes on or back by so many of the frames that the viewer reported, or of the truth's ticks. */
  step(frames: number): void;
  /** Frees the recording. Any later call throws. */
  close(): void;

  /** The place in the recording, for a slider. A viewer's `frame.time` is behind it, as their screen was. */
  readonly time: number;
  readonly recording: Recording;
}

export interface Recording {
  room: string;
  /** When the file was begun, for `new Date`. */
  started: number;
  /** The time between ticks. */
  tick: number;
  /** The first and last ticks, as time since the server started. */
  start: number;
  end: number;
  /** In the order that they came, spectators too. */
  players: Person[];
  /** In words, each part of the file that cannot be read. The rest still plays. */
  damage: string[];
}

export interface Person {
  id: number;
  /** What the server's log calls the player. Show it as text. */
  tag: string;
  spectator: boolean;
  joined: number;
  left: number;
}

export interface Switches {
  /** Draw the newest sample of each entity. */
  noInterpolation: boolean;
  /** Hold the last sample through a gap, instead of extrapolating. */
  noCoasting: boolean;
  /** Fill in each entity's hitboxes. */
  hitboxes: boolean;
}

export interface Scene<G extends Game = Game> {
  entities: Entity<G>[];
  /** The player's avatar among the entities. */
  self: Entity<G> | null;
}

/** What to show now, and what has happened since the frame before. It is yours to keep. */
export interface Frame<G extends Game = Game> extends Scene<G> {
  /**
   * Fires from the muzzle in a direction, and returns the shot's number; one verdict with it follows. The server
   * judges it against exactly this frame, which is first brought up to date if it has become too old for that.
   * It returns 0 if nothing was fired, and `unfired` then says why.
   */
  shoot(aim: Vec3, weapon?: G["weapon"] | number): number;
  /** What `shoot` would do. Call it before that, since the next shot has another spread. Only the newest frame can. */
  trace(aim: Vec3, weapon?: G["weapon"] | number): Trace;
  unfired: "" | "not_ready" | "not_alive" | "backlog" | "closed" | "old_frame";

  /** The render instant, as time since the server started. */
  time: number;
  player: number;
  /** The connection is lost and is being redialled. */
  reconnecting: boolean;
  /** Why the connection has ended for good. */
  ended: Failure | null;
  /** The level is still downloading. */
  loading: boolean;
  /** The same object until the level changes. */
  level: Level;
  /** Where the player's shots start. */
  muzzle: Vec3;
  /** Where the game has the player watch from while they have no avatar. */
  viewpoint: Viewpoint;
  /** While one plays, draw it instead. */
  killCam: KillCam<G> | null;
  /** The input that was given, or the bot's. */
  input: G["input"];
  /** Every entity that has fields for wire.Always, in view or not, with only those fields. */
  roster: Entity<G>[];

  // Each of these is in one frame only.
  effects: G["state"][];
  /** The bot's shots. */
  fired: Fired[];
  verdicts: Verdict[];
  /** What the player's projectiles did. */
  impacts: Verdict[];
  corrections: Correction[];
  messages: Message<G>[];
  notices: Notice[];
}

export interface Viewpoint {
  /** The player whose avatar to watch, or 0. */
  follow: number;
  /** With no one to follow. */
  at: Vec3;
}

/** Another player's screen of some seconds ago. Its `self` is the killer. */
export interface KillCam<G extends Game = Game> extends Scene<G> {
  time: number;
  muzzle: Vec3;
  roster: Entity<G>[];
  effects: G["state"][];
}

export interface Entity<G extends Game = Game> {
  id: number;
  /** The player whose it is, or 0. */
  owner: number;
  predicted: boolean;
  /** It is extrapolated: no later sample has arrived. */
  coasting: boolean;
  /** The tick at which it last appeared or teleported. When it changes, end any trail that follows it. */
  since: number;
  position: Vec3;
  state: G["state"];
  /** Empty unless the switch `hitboxes` is on. */
  hitboxes: Shape[];
}

export type Message<G extends Game = Game> = {
  [Name in keyof G["messages"]]: { name: Name; value: G["messages"][Name] };
}[keyof G["messages"]];

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat {
  x: number;
  y: number;
  z: number;
  w: number;
}

/**
 * With a radius it is a capsule from a to b, or a sphere if they are equal. With a mesh it is that, with its origin at
 * a. Otherwise it is a box with those corners.
 */
export interface Shape {
  part: string;
  a: Vec3;
  b: Vec3;
  radius: number;
  /** Turns a box about its centre, or a mesh about its origin. */
  turn: Quat;
  /** The same object in every frame of a level. */
  mesh: Mesh | null;
  /** It stops shots without being a target. */
  cover: boolean;
}

export interface Level {
  name: string;
  /** The game's own Walls. */
  walls: Shape[];
  /** The server's geometry, once that has arrived. */
  mesh: Mesh | null;
}

export interface Mesh {
  hash: string;
  /** Nine numbers for each triangle, whose corners run anticlockwise as seen from the front. */
  positions: Float32Array;
  materials: Material[];
  markers: Marker[];
}

/** A run of a mesh's triangles. */
export interface Material {
  name: string;
  first: number;
  count: number;
}

export interface Marker {
  name: string;
  pos: Vec3;
  facing: Vec3;
}

export interface Ray {
  origin: Vec3;
  dir: Vec3;
  range: number;
}

export interface Trace {
  outcome: "hit" | "miss";
  reason: string;
  /** The id of the first entity struck, or for a miss the nearest, or 0. */
  target: number;
  part: string;
  distance: number;
  /** By how much a miss passed the part. */
  gap: number;
  /** It ended on cover, with this part or material. */
  covered: boolean;
  cover: string;
  /** One for each pellet, as far as it went. */
  rays: Ray[];
  hits: Contact[];
}

export interface Contact {
  target: number;
  part: string;
  pellet: number;
  point: Vec3;
  distance: number;
}

export interface Fired {
  shot: number;
  /** What it was meant for, or 0. */
  target: number;
}

export interface Hit {
  target: number;
  part: string;
  damage: number;
}

/** The server's answer to a shot. Its target, part and damage are those of the first hit. */
export interface Verdict extends Hit {
  shot: number;
  outcome: "hit" | "miss" | "launched" | "refused";
  /** docs/log.md lists them. */
  reason: string;
  /** The part or material that stopped a miss. */
  cover: string;
  hits: Hit[];
}

/** The player's avatar was mispredicted. */
export interface Correction {
  tick: number;
  /** The field that was furthest out, and by how much. */
  field: string;
  by: number;
  distance: number;
  abnormal: boolean;
}

export type Notice =
  | "reconnecting"
  | "reconnected"
  | "joined_afresh"
  | "restarted"
  | "unpaused"
  | "diverged"
  | "input_overflow"
  | "link_too_slow"
  | "spawn_timed_out"
  | "level_loaded"
  | "level_differs"
  | "walls_differ"
  | "level_failed"
  | (string & {});

export interface Welcome {
  player: number;
  /** What the server's log calls the player. */
  tag: string;
  transport: Transport;
  /** The time between ticks. */
  tick: number;
  renderDelay: number;
  maxRewind: number;
}

export interface ClientStats {
  rtt: number;
  jitter: number;
  /** Shares of snapshots since joining, and of recent inputs, that were lost. */
  loss: number;
  uplinkLoss: number;
  drift: number;
  /** The share of the level that has arrived. */
  loaded: number;
  renderDelay: number;
  inputMargin: number;
  frames: number;
  coastedFrames: number;
  cappedFrames: number;
  corrections: number;
  restarts: number;
  snapshots: number;
  inputPackets: number;
  bytesIn: number;
  bytesOut: number;
  stalePackets: number;
  badPackets: number;
  droppedEvents: number;
  /** Fired, and not yet answered. */
  openShots: number;
}

export interface Failure {
  /**
   * "invalid" is a mistake in a call, "download" a build that did not load, "unreadable" a file that is no recording
   * of this game, and "panicked" a fault in the game's Go code. The rest are why a connection ended; see docs/rooms.md.
   */
  cause:
    | "invalid"
    | "download"
    | "unreadable"
    | "panicked"
    | "quit"
    | "shutdown"
    | "rejected"
    | "violation"
    | "stalled"
    | "timeout"
    | "reset"
    | "failed"
    | "replaced"
    | "crashed"
    | "kicked"
    | (string & {});
  /** For the cause "rejected": "room_full", for one. */
  rejection: string;
  /** In words, which may come from the server. Show them as text. */
  detail: string;
}

export class HindsightError extends Error {
  cause: Failure["cause"];
  rejection: string;
}
