/** @import * as api from "./index.js" */
/** @import { Port } from "./port.js" */

import { keepLevel } from "./levels.js";

/**
 * @typedef {{ self: number, entities: api.Entity[] }} FlatScene
 * @typedef {{ name: string, walls: api.Shape[], mesh: number, downloaded: Uint8Array<ArrayBuffer> }} FlatLevel
 */

/** The level and the meshes that frames refer to by number. Each is read once. */
export class Scenery {
  #port;
  #server;
  /** @type {{ number: number, level: api.Level } | undefined} */
  #current;
  /** @type {Map<number, api.Mesh>} */
  #meshes = new Map();

  /**
   * @param {Port} port
   * @param {string} server whose level to keep for the next visit
   */
  constructor(port, server = "") {
    this.#port = port;
    this.#server = server;
  }

  /**
   * Returns the level, which must be asked for before a scene in it.
   * @param {number} number
   */
  level(number) {
    if (this.#current?.number !== number) {
      this.#meshes.clear();
      /** @type {FlatLevel} */
      const { name, walls, mesh, downloaded } = this.#port.ask("level", "level");
      this.#current = { number, level: { name, walls: this.#fill(walls), mesh: this.#mesh(mesh) } };
      if (downloaded.length > 0) {
        keepLevel(this.#server, downloaded);
      }
    }
    return this.#current.level;
  }

  /**
   * @param {FlatScene} scene
   * @returns {api.Scene}
   */
  scene({ self, entities }) {
    for (const entity of entities) {
      this.#fill(entity.hitboxes);
    }
    return { entities, self: entities[self] ?? null };
  }

  /** @param {api.Shape[]} shapes whose meshes are still numbers */
  #fill(shapes) {
    for (const shape of shapes) {
      shape.mesh = this.#mesh(Number(shape.mesh));
    }
    return shapes;
  }

  /** @param {number} number */
  #mesh(number) {
    if (number !== 0 && !this.#meshes.has(number)) {
      this.#meshes.set(number, this.#port.ask("mesh", "mesh", null, number));
    }
    return this.#meshes.get(number) ?? null;
  }
}
