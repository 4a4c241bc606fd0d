// What each entity looks like. A figure is its hitboxes, so what is seen is what can be hit.

/** @import { Camera, Entity, Solid, Stage } from "../types.js" */
/** @import { Paint } from "./solids.js" */

import { isAlive, knife, launcher, lookOf, shotgun, teamColours } from "../rules.js";
import { along, anglesOf, axesOf, between, sub, unit, up } from "../vec.js";
import { paintOf } from "./materials.js";
import { ball, capsule, Model, paint } from "./solids.js";

const [steel, dark, stock] = [paint("#8793a1", "armour"), paint("#343b46", "armour"), paint("#8a5630", "armour")];
const [olive, white, suit] = [paint("#5d7048", "armour"), paint("#eef1f4", "armour"), paint("#414b5c", "armour")];
const [flame, cross, sight] = [paint("#ffa63d", "glow"), paint("#35e08a", "lamp"), paint("#6ff5ff", "lamp")];
const [visor, gauge] = [paint("#10151d", "armour"), paint("#141922", "lamp")];

/** @param {Entity["state"]["team"]} team */
export const armourOf = (team) => paint(teamColours[team], "armour");

/**
 * Returns a weapon whose grip is at the model's origin.
 * @param {number} weapon
 * @param {Model} m
 * @param {Paint} team
 * @returns {Solid[]}
 */
export function weaponModel(weapon, m, team) {
  const grip = m.rod([0, 0, 0], [-0.03, 0, -0.09], 0.02, dark);
  switch (weapon) {
    case launcher:
      return [
        grip,
        m.rod([-0.2, 0, 0.06], [0.4, 0, 0.06], 0.055, olive),
        m.rod([0.3, 0, 0.06], [0.36, 0, 0.06], 0.066, dark),
        m.rod([0.05, 0, 0.06], [0.09, 0, 0.06], 0.06, team),
        m.box([0.18, 0.06, 0.11], [0.07, 0.03, 0.04], dark),
        m.box([0.143, 0.06, 0.11], [0.004, 0.02, 0.028], sight),
      ];
    case knife:
      return [
        m.rod([-0.03, 0, 0.03], [0.09, 0, 0.03], 0.018, dark),
        m.box([0.11, 0, 0.03], [0.012, 0.03, 0.08], team),
        m.box([0.22, 0, 0.03], [0.22, 0.006, 0.042], white),
        m.box([0.35, 0, 0.04], [0.05, 0.005, 0.022], white),
      ];
    case shotgun:
      return [
        grip,
        m.box([0.04, 0, 0.035], [0.2, 0.055, 0.06], steel),
        m.box([0.04, 0, 0.035], [0.1, 0.058, 0.025], team),
        m.rod([0.1, 0.015, 0.055], [0.52, 0.015, 0.055], 0.015, dark),
        m.rod([0.1, -0.015, 0.055], [0.52, -0.015, 0.055], 0.015, dark),
        m.rod([0.2, 0, 0.02], [0.36, 0, 0.02], 0.03, stock),
        m.rod([-0.07, 0, 0.03], [-0.25, 0, -0.01], 0.03, stock),
        ball(m.at([0.5, 0, 0.075]), 0.005, sight),
      ];
    default:
      return [
        grip,
        m.box([0.05, 0, 0.035], [0.28, 0.045, 0.065], dark),
        m.box([0.28, 0, 0.04], [0.2, 0.04, 0.046], steel),
        m.box([0.08, 0, 0.04], [0.16, 0.048, 0.014], team),
        m.box([0.14, 0, 0.072], [0.36, 0.018, 0.008], steel),
        m.rod([0.36, 0, 0.042], [0.5, 0, 0.042], 0.009, dark),
        m.rod([0.48, 0, 0.042], [0.52, 0, 0.042], 0.014, dark),
        m.box([0.12, 0, -0.04], [0.055, 0.028, 0.13], steel),
        m.box([-0.17, 0, 0.025], [0.18, 0.035, 0.06], dark),
        m.box([0.05, 0, 0.092], [0.06, 0.028, 0.032], dark),
        m.box([0.019, 0, 0.094], [0.002, 0.018, 0.018], sight),
        m.box([0.36, 0, 0.08], [0.01, 0.005, 0.03], dark),
      ];
  }
}

/**
 * @param {Stage} stage
 * @param {Entity} entity
 * @param {number} now
 */
export function addEntity(stage, entity, now) {
  const { position, state, hitboxes } = entity;
  if (isAlive(entity)) {
    stage.solids.push(...figure(entity), ...healthBar(entity, stage.camera));
  } else if (state.kind === "door" || state.kind === "lift") {
    for (const { part, a, b } of hitboxes) {
      const { x, y, z } = sub(b, a);
      const model = new Model(between(a, b, 0.5));
      const band = model.box([0, 0, z / 2 - 0.1], [x + 0.02, y + 0.02, 0.14], paintOf("trim"));
      stage.solids.push(model.box([0, 0, 0], [x, y, z], paintOf(part)), band);
    }
  } else if (state.kind === "rocket" && state.fuel > 0) {
    const tail = along(position, unit(state.vel), -0.35);
    stage.solids.push(capsule(tail, position, 0.07, armourOf(state.side)));
    stage.solids.push(capsule(along(tail, unit(state.vel), -0.6), tail, 0.16, flame));
    stage.lights.push({ at: tail, colour: flame.colour, power: 3 });
  } else if (state.kind === "supply") {
    const m = new Model(along(position, up, 0.1 + 0.06 * Math.sin(now / 400)), axesOf(now / 900, 0));
    stage.solids.push(m.box([0, 0, 0], [0.44, 0.2, 0.34], white));
    stage.solids.push(m.box([0, 0, 0], [0.24, 0.21, 0.08], cross), m.box([0, 0, 0], [0.08, 0.21, 0.24], cross));
  }
}

/** @param {Entity} entity */
function figure(entity) {
  const { state, hitboxes } = entity;
  const team = armourOf(state.team);
  const { yaw, pitch } = lookOf(entity);
  const solids = [];
  for (const { part, a, b, radius } of hitboxes) {
    if (part === "head") {
      const m = new Model(a, axesOf(yaw, pitch));
      solids.push(ball(a, radius, white), m.rod([0.055, 0.03, 0.005], [0.055, -0.03, 0.005], 0.048, visor));
      solids.push(capsule(along(a, up, -0.2), a, 0.05, suit));
    } else if (part === "torso") {
      const m = new Model(b, axesOf(yaw, 0));
      solids.push(capsule(a, b, radius - 0.02, suit), capsule(between(a, b, 0.5), b, radius, team));
      solids.push(
        m.box([0.165, 0, -0.03], [0.03, 0.12, 0.03], sight),
        m.box([-0.16, 0, -0.1], [0.1, 0.22, 0.28], dark),
      );
    } else {
      solids.push(capsule(a, b, 0.85 * radius, suit), capsule(a, between(a, b, 0.35), radius, team));
      solids.push(capsule(between(a, b, 0.75), b, radius, part === "leg" ? team : dark));
    }
  }
  const hand = hitboxes.findLast(({ part }) => part === "arm");
  if (hand && state.kind === "player") {
    solids.push(...weaponModel(state.weapon, new Model(along(hand.b, up, 0.05), axesOf(yaw, pitch)), team));
  }
  return solids;
}

/**
 * It is in the world, so that walls hide it with its owner.
 * @param {Entity} entity
 * @param {Camera} camera
 */
function healthBar({ state, hitboxes: [head] }, { eye }) {
  if (!head || state.health === 100) {
    return [];
  }
  const m = new Model(along(head.a, up, 0.3), axesOf(anglesOf(sub(head.a, eye)).yaw, 0));
  const width = 0.006 * state.health;
  return [
    m.box([0, 0, 0], [0.01, 0.63, 0.08], gauge),
    m.box([-0.01, 0.3 - width / 2, 0], [0.01, width, 0.05], paint(teamColours[state.team], "lamp")),
  ];
}

/**
 * @param {Entity} entity
 * @param {Paint} coat
 */
export function outline({ hitboxes }, coat) {
  return hitboxes.filter(({ radius }) => radius > 0).map(({ a, b, radius }) => capsule(a, b, radius, coat));
}
