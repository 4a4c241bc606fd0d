// What the page knows of the arena. A test holds the weapons to the game's own.

/** @import { Entity, Frame, Vec3 } from "./types.js" */

import { along, up, wrapped } from "./vec.js";

export const [rifle, launcher, knife, shotgun, medkit] = [0, 1, 2, 3, 4];

export const weapons = [
  { name: "rifle", rounds: 40, reload: 1000, radius: 0 },
  { name: "launcher", rounds: 4, reload: 2000, radius: 0.25 },
  { name: "knife", rounds: 0, reload: 0, radius: 0.4 },
  { name: "shotgun", rounds: 6, reload: 1500, radius: 0 },
];

export const blastRadius = 3;
export const teamColours = { red: "#ff5548", blue: "#3f97ff", none: "#ffb62e" };

/** @param {Entity} entity */
export const isAlive = ({ state }) => (state.kind === "player" || state.kind === "target") && state.health > 0;

/** @type {(entity: Entity, self: Entity | null) => boolean} */
export const isEnemy = (entity, self) =>
  isAlive(entity) && entity.id !== self?.id && (entity.state.team === "none" || entity.state.team !== self?.state.team);

/** @type {(entity: Entity) => Vec3} */
export const eyeOf = ({ position, state }) => along(position, up, 1.68 - 0.65 * state.crouch);

/** @type {(entity: Entity) => { yaw: number, pitch: number }} */
export const lookOf = ({ state }) => ({ yaw: state.yaw, pitch: wrapped(state.pitch) });

/** @type {(entity: Entity | null, gear: number) => number} */
export const countOf = (entity, gear) => entity?.state.inventory.find((item) => item.gear === gear)?.count ?? 0;

/** @type {Entity[]} A frame just after a stall has no roster, but may have news of those in the last. */
let lastRoster = [];

/**
 * Every part of the page names people through this.
 * @param {Frame} frame
 * @param {number} id
 */
export function nameOf(frame, id) {
  const listed = listingOf(frame, id);
  if (!listed) {
    return id === 0 ? "someone who left" : "a target";
  }
  return listed.owner === frame.player ? `${listed.state.name} (you)` : listed.state.name;
}

/**
 * @param {Frame} frame
 * @param {number} id
 */
export function listingOf({ roster }, id) {
  lastRoster = roster.length > 0 ? roster : lastRoster;
  return lastRoster.find((entity) => entity.id === id);
}
