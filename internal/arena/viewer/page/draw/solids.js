// Everything but the level is drawn from boxes and capsules.

/** @import { Colour, Solid, Vec3 } from "../types.js" */

import { add, along, cross, scale, sub, unit, up, vec, zero } from "../vec.js";

/** How a surface is shaded. From `glass` on, what is behind it shows through. */
export const finishes = {
  plain: 0,
  paving: 1,
  brick: 2,
  concrete: 3,
  metal: 4,
  wood: 5,
  crate: 6,
  grid: 7,
  armour: 8,
  lamp: 9,
  glass: 10,
  glow: 11,
  smoke: 12,
  outline: 13,
};

/** @typedef {{ colour: Colour, finish: number, alpha: number }} Paint */

/**
 * @param {string} hex such as "#ff8800"
 * @param {keyof typeof finishes} finish
 * @returns {Paint}
 */
export function paint(hex, finish = "plain", alpha = 1) {
  /** @param {number} at */
  const channel = (at) => Number.parseInt(hex.slice(at, at + 2), 16) / 255;
  return { colour: [channel(1), channel(3), channel(5)], finish: finishes[finish], alpha };
}

/**
 * @param {Vec3} a
 * @param {Vec3} b
 * @param {number} radius
 * @param {Paint} coat
 * @returns {Solid}
 */
export function capsule(a, b, radius, coat) {
  const stretch = sub(b, a);
  const z = unit(stretch);
  const x = unit(cross(Math.abs(z.z) < 0.9 ? up : vec(0, 1, 0), z));
  return {
    round: true,
    origin: a,
    axes: [scale(x, radius), scale(cross(z, x), radius), scale(z, radius)],
    stretch,
    ...coat,
  };
}

/** @type {(at: Vec3, radius: number, coat: Paint) => Solid} */
export const ball = (at, radius, coat) => capsule(at, at, radius, coat);

/** @typedef {readonly [forward: number, left: number, up: number]} Triple */

/** Places solids by a model's own axes. */
export class Model {
  #origin;
  #axes;

  /**
   * @param {Vec3} origin
   * @param {[Vec3, Vec3, Vec3]} axes
   */
  constructor(origin, axes = [vec(1, 0, 0), vec(0, 1, 0), up]) {
    this.#origin = origin;
    this.#axes = axes;
  }

  /** @param {Triple} place */
  at([forward, left, above]) {
    const [x, y, z] = this.#axes;
    return add(along(this.#origin, x, forward), along(scale(y, left), z, above));
  }

  /**
   * @param {Triple} centre
   * @param {Triple} size
   * @param {Paint} coat
   * @returns {Solid}
   */
  box(centre, [long, wide, high], coat) {
    const [x, y, z] = this.#axes;
    /** @type {Solid["axes"]} */
    const axes = [scale(x, long / 2), scale(y, wide / 2), scale(z, high / 2)];
    return { round: false, origin: this.at(centre), axes, stretch: zero, ...coat };
  }

  /**
   * @param {Triple} from
   * @param {Triple} to
   * @param {number} radius
   * @param {Paint} coat
   */
  rod(from, to, radius, coat) {
    return capsule(this.at(from), this.at(to), radius, coat);
  }
}
