// Things that are drawn for a moment: tracers, sparks, blasts, smoke, and the hitboxes of the last verdict.

/** @import { Entity, Shot, Stage, Vec3 } from "../types.js" */
/** @import { Paint } from "./solids.js" */

import { blastRadius, knife, launcher } from "../rules.js";
import { along, between, distance, up, vec } from "../vec.js";
import { armourOf } from "./models.js";
import { ball, capsule, paint } from "./solids.js";

const maxEffects = 400;
const [tracer, fire, core] = [paint("#ffd98a", "glow"), paint("#ff7a24", "glow"), paint("#fff1c4", "glow")];
const [smoke, struck] = [paint("#d8d5d0", "smoke"), paint("#ff6a55", "glow")];

/** @type {(coat: Paint, alpha: number) => Paint} */
const faded = (coat, alpha) => ({ ...coat, alpha });
const anyWay = () => vec(2 * Math.random() - 1, 2 * Math.random() - 1, 2 * Math.random() - 0.5);

export class Effects {
  /** @type {{ born: number, life: number, draw: (stage: Stage, age: number) => void }[]} an age is from 0 to 1 */
  #live = [];
  #puffedAt = 0;

  /**
   * @param {Stage} stage
   * @param {Entity[]} entities
   * @param {number} now
   */
  add(stage, entities, now) {
    if (now - this.#puffedAt > 25) {
      this.#puffedAt = now;
      for (const { position, state } of entities) {
        if (state.kind === "rocket" && state.fuel > 0 && distance(position, stage.camera.eye) > 2) {
          this.#puff(position, 0.1, 700);
        }
      }
    }
    // An effect's time starts when it is first drawn, so that slow frames show it too.
    this.#live = this.#live.filter((effect) => {
      effect.born ||= now;
      return now - effect.born < effect.life;
    });
    for (const { born, life, draw } of this.#live) {
      draw(stage, (now - born) / life);
    }
  }

  /**
   * @param {Shot} shot the player's own
   * @param {Vec3} muzzle
   */
  shot({ weapon, rays, hits }, muzzle) {
    if (weapon !== knife && weapon !== launcher) {
      for (const { origin, dir, range } of rays) {
        this.tracer(muzzle, along(origin, dir, range));
      }
    }
    for (const { point } of hits) {
      this.#sparks(point, struck, 6, 0.6);
    }
  }

  /**
   * @param {Vec3} from
   * @param {Vec3} to
   */
  tracer(from, to) {
    this.#start(140, (stage, age) => {
      stage.solids.push(capsule(between(from, to, 0.8 * age * age), to, 0.012, faded(tracer, 1 - age)));
    });
    this.#sparks(to, tracer, 3, 0.4);
    this.#puff(to, 0.05, 450);
  }

  /** @param {Vec3} at */
  blast(at) {
    this.#start(420, (stage, age) => {
      const radius = 0.7 * blastRadius * (0.25 + 0.75 * Math.sqrt(age));
      stage.solids.push(ball(at, radius, faded(fire, 1 - age)), ball(at, 0.55 * radius, faded(core, (1 - age) ** 2)));
      stage.lights.push({ at: along(at, up, 0.4), colour: fire.colour, power: 30 * (1 - age) });
    });
    this.#sparks(at, tracer, 16, 3.5);
    this.#puff(at, 0.5, 1200);
  }

  /** @param {Entity} figure as it was last drawn alive, which falls to pieces */
  death({ hitboxes, position, state }) {
    const coat = armourOf(state.team);
    const pieces = hitboxes.map((shape) => ({ ...shape, way: anyWay() }));
    this.#start(800, (stage, age) => {
      for (const { a, b, radius, way } of pieces) {
        /** @param {Vec3} point */
        const fallen = (point) => {
          const { x, y, z } = along(point, way, 0.7 * age);
          return vec(x, y, Math.max(z - 4 * age * age, position.z));
        };
        stage.solids.push(capsule(fallen(a), fallen(b), radius * (1 - age ** 3), coat));
      }
    });
  }

  /**
   * @param {Vec3} at
   * @param {Paint} coat
   * @param {number} count
   * @param {number} reach
   */
  #sparks(at, coat, count, reach) {
    const ways = Array.from({ length: count }, anyWay);
    this.#start(280, (stage, age) => {
      for (const way of ways) {
        const [tail, head] = [0.7 * age, age + 0.05].map((share) => along(at, way, reach * share));
        stage.solids.push(capsule(tail, head, 0.012 + 0.006 * reach, faded(coat, 1 - age)));
      }
    });
  }

  /**
   * @param {Vec3} at
   * @param {number} radius
   * @param {number} life
   */
  #puff(at, radius, life) {
    this.#start(life, (stage, age) => {
      stage.solids.push(ball(along(at, up, 2 * radius * age), radius * (1 + 3 * age), faded(smoke, 0.45 * (1 - age))));
    });
  }

  /**
   * @param {number} life
   * @param {(stage: Stage, age: number) => void} draw
   */
  #start(life, draw) {
    if (this.#live.push({ born: 0, life, draw }) > maxEffects) {
      this.#live.shift();
    }
  }
}
