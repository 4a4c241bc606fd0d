/** @import { Game } from "./hindsight-client/game.js" */
/** @import { Entity, Frame, Trace } from "./hindsight-client/index.js" */

// As in game/game.go, in metres.
const width = 38;
const height = 20;
const radius = 0.5;

const beamTime = 200; // milliseconds
const colours = {
  floor: "#161d29",
  wall: "#46536b",
  miss: "#a8b3c7",
  self: "#5ce1a0",
  player: "#6cb6ff",
  drone: "#ff9f43",
};

/** Draws the field from above, with y up. */
export class Field {
  #canvas;
  #pen;
  #scale = 1;
  #corner = { x: 0, y: 0 }; // where the origin is on the canvas
  /** @type {{ trace: Trace, at: number }[]} */
  #beams = [];

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  }

  /** @param {{ x: number, y: number }} point on the canvas */
  toWorld({ x, y }) {
    return { x: (x - this.#corner.x) / this.#scale, y: (this.#corner.y - y) / this.#scale };
  }

  /** @param {Trace} trace */
  addBeam(trace) {
    this.#beams.push({ trace, at: performance.now() });
  }

  /** @param {Frame<Game>} frame */
  draw(frame) {
    const pen = this.#pen;
    this.#fit();
    pen.fillStyle = colours.floor;
    pen.fillRect(0, 0, width, height);
    pen.fillStyle = colours.wall;
    for (const { a, b } of frame.level.walls) {
      pen.fillRect(a.x, a.y, b.x - a.x, b.y - a.y);
    }
    this.#drawBeams();
    for (const entity of frame.entities) {
      this.#drawEntity(entity, entity === frame.self);
    }
  }

  /** Clears the canvas, and sets the pen to metres. */
  #fit() {
    const { clientWidth, clientHeight } = this.#canvas;
    this.#canvas.width = clientWidth * devicePixelRatio;
    this.#canvas.height = clientHeight * devicePixelRatio;
    const scale = Math.min(clientWidth / (width + 2), clientHeight / (height + 2));
    this.#scale = scale;
    this.#corner = { x: (clientWidth - width * scale) / 2, y: (clientHeight + height * scale) / 2 };
    this.#pen.scale(devicePixelRatio, devicePixelRatio);
    this.#pen.transform(scale, 0, 0, -scale, this.#corner.x, this.#corner.y);
  }

  #drawBeams() {
    const pen = this.#pen;
    const now = performance.now();
    this.#beams = this.#beams.filter(({ at }) => now - at < beamTime);
    for (const { trace, at } of this.#beams) {
      pen.globalAlpha = 1 - (now - at) / beamTime;
      pen.strokeStyle = trace.outcome === "hit" ? colours.self : colours.miss;
      pen.lineWidth = 0.12;
      for (const { origin, dir, range } of trace.rays) {
        pen.beginPath();
        pen.moveTo(origin.x, origin.y);
        pen.lineTo(origin.x + dir.x * range, origin.y + dir.y * range);
        pen.stroke();
      }
    }
    pen.globalAlpha = 1;
  }

  /**
   * @param {Entity<Game>} entity
   * @param {boolean} isSelf
   */
  #drawEntity({ position, state }, isSelf) {
    const pen = this.#pen;
    pen.save();
    pen.translate(position.x, position.y);
    pen.fillStyle = isSelf ? colours.self : colours[state.kind];
    pen.beginPath();
    pen.arc(0, 0, radius, 0, 2 * Math.PI);
    pen.fill();
    if (state.kind === "player") {
      const clear = radius * this.#scale;
      pen.scale(1 / this.#scale, -1 / this.#scale); // text is in pixels, with y down
      pen.font = "13px system-ui, sans-serif";
      pen.textAlign = "center";
      pen.fillText(`${state.name}${isSelf ? " (you)" : ""} · ${state.score}`, 0, -clear - 6);
      // Only its owner is sent a player's ammunition.
      for (let round = 0; round < state.ammo; round++) {
        pen.fillRect(7 * (round - state.ammo / 2) + 1, clear + 5, 5, 8);
      }
    }
    pen.restore();
  }
}
