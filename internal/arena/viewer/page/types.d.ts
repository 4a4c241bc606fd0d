// A feed is where the page's frames come from: the client as WebAssembly, or a native one over a local socket.

import type { Input, State } from "./hindsight-client/game.js";
import type * as api from "./hindsight-client/index.js";

export type { Input };
export type Vec3 = api.Vec3;
export type Verdict = api.Verdict;
export type Shape = Pick<api.Shape, "part" | "a" | "b" | "radius">;
export type Mesh = Pick<api.Mesh, "positions" | "materials">;
export type Ending = Pick<api.Failure, "cause" | "detail">;

export interface Entity {
  id: number;
  owner: number;
  coasting: boolean;
  since: number;
  position: Vec3;
  state: Omit<State, "pos" | "fine" | "grounded" | "crouched" | "stride" | "on" | "end" | "shooter">;
  hitboxes: Shape[];
}

export interface Scene {
  entities: Entity[];
  self: Entity | null;
}

export interface Shot {
  shot: number;
  weapon: number;
  /** One for each pellet, as far as it went. */
  rays: api.Ray[];
  hits: Pick<api.Contact, "pellet" | "point">[];
  /** The first entity that it struck, or else the nearest, as drawn. */
  target: Entity | null;
  gap: number;
}

export type Stats = Pick<
  api.ClientStats,
  | "rtt"
  | "jitter"
  | "loss"
  | "loaded"
  | "renderDelay"
  | "frames"
  | "coastedFrames"
  | "corrections"
  | "snapshots"
  | "bytesIn"
  | "bytesOut"
>;

/** What has happened since the frame before. */
export interface News {
  shots: Shot[];
  effects: Pick<State, "kind" | "pos" | "end" | "shooter">[];
  verdicts: Verdict[];
  impacts: Verdict[];
  kills: { killer: number; victim: number; weapon: number }[];
  notices: string[];
}

export interface Frame extends Scene {
  player: number;
  /** The player whom a spectator watches with, or 0. */
  following: number;
  /** While one plays. Its `self` is the killer. */
  killCam: Scene | null;
  roster: Entity[];
  mesh: Mesh | null;
  loading: boolean;
  reconnecting: boolean;
  stats: Stats;
  transport: string;
  /** The input of the bot that is playing in the person's place, if one is. */
  bot: Input | null;
  /** The newest snapshot, with no interpolation or prediction. */
  newest(): Scene;
}

export interface Feed {
  /** Returns the frame to show now, which may be the same as the last, or null before the first. */
  update(input: Input, switches: { interpolation: boolean; coasting: boolean }): Frame | null;
  /** Fires from that frame, if the weapon is ready. The news then has the shot. */
  shoot(aim: Vec3, weapon: number): void;
  follow(player: number): void;
  takeNews(): News;
  /** Says why the feed is giving no new frames, if it is not. */
  readonly trouble: string;
  readonly ended: Ending | null;
}

export type Colour = readonly [red: number, green: number, blue: number];

export interface Camera {
  eye: Vec3;
  yaw: number;
  pitch: number;
}

/** A unit cube or sphere under three axes. A capsule is a sphere whose upper half is moved by `stretch`. */
export interface Solid {
  round: boolean;
  origin: Vec3;
  axes: [Vec3, Vec3, Vec3];
  stretch: Vec3;
  colour: Colour;
  alpha: number;
  finish: number;
}

export interface Light {
  at: Vec3;
  colour: Colour;
  power: number;
}

/** All that is drawn in one frame. */
export interface Stage {
  camera: Camera;
  mesh: Mesh | null;
  solids: Solid[];
  /** Drawn over walls. */
  overlays: Solid[];
  /** The weapon in hand, which never pokes into a wall. */
  hand: Solid[];
  lights: Light[];
}
