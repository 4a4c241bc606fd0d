// The weapon in the player's hand.

/** @import { Camera, Entity, Stage } from "../types.js" */

import { knife, rifle, weapons } from "../rules.js";
import { axesOf, flat, length } from "../vec.js";
import { armourOf, weaponModel } from "./models.js";
import { ball, Model, paint } from "./solids.js";

const [glove, flash] = [paint("#2b313b", "armour"), paint("#ffc766", "glow")];

export class Hand {
  #firedAt = Number.NEGATIVE_INFINITY;
  #drawnAt = 0;
  #weapon = rifle;

  /** @param {number} now */
  fire(now) {
    this.#firedAt = now;
  }

  /**
   * Returns where shots seem to leave from. They truly leave from the eye.
   * @param {Camera} camera
   */
  static muzzle({ eye, yaw, pitch }) {
    return new Model(eye, axesOf(yaw, pitch)).at([1.1, -0.23, -0.19]);
  }

  /**
   * @param {Stage} stage
   * @param {Entity} holder
   * @param {number} now
   */
  add(stage, { state }, now) {
    if (state.weapon !== this.#weapon) {
      [this.#weapon, this.#drawnAt] = [state.weapon, now];
    }
    const { eye, yaw, pitch } = stage.camera;
    const sinceShot = now - this.#firedAt;
    const kick = Math.exp(-sinceShot / 90) * (state.weapon === rifle ? 0.5 : 1);
    const reloading = Math.sin((Math.PI * state.reload) / (weapons[state.weapon].reload || 1));
    const lowered = Math.max(1 - (now - this.#drawnAt) / 180, 0, Math.min(1.6 * reloading, 1));
    const bob = Math.min(length(flat(state.vel)) / 6, 1) * 0.007;
    const grip = new Model(eye, axesOf(yaw, pitch)).at([
      0.56 + (state.weapon === knife ? 0.3 : -0.07) * kick,
      -0.25 + bob * Math.sin(now / 130),
      -0.24 + bob * Math.sin(now / 65) - 0.05 * lowered,
    ]);
    const m = new Model(grip, axesOf(yaw + 0.04 + 0.4 * lowered, pitch + 0.02 + 0.12 * kick - 0.35 * lowered));
    const team = armourOf(state.team);
    stage.hand.push(...weaponModel(state.weapon, m, team));
    stage.hand.push(m.rod([0, 0, -0.03], [-0.04, -0.01, -0.05], 0.036, glove));
    stage.hand.push(m.rod([-0.08, -0.02, -0.07], [-0.35, -0.1, -0.2], 0.042, team));
    if (state.weapon === knife) {
      return;
    }
    stage.hand.push(m.rod([0.27, 0.005, 0], [0.23, 0.025, -0.025], 0.032, glove));
    stage.hand.push(m.rod([0.2, 0.04, -0.045], [-0.12, 0.1, -0.24], 0.03, team));
    if (sinceShot < 50) {
      stage.hand.push(
        ball(m.at([0.58, 0, 0.045]), 0.075, flash),
        m.rod([0.55, 0, 0.045], [0.8, 0, 0.045], 0.03, flash),
      );
      stage.lights.push({ at: m.at([0.7, 0, 0.1]), colour: flash.colour, power: 1.2 });
    }
  }
}
