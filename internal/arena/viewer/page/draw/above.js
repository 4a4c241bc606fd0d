// Draws a stage from above, on a plain canvas.

/** @import { Camera, Colour, Mesh, Solid, Stage, Vec3 } from "../types.js" */

import { fit, penOf } from "../dom.js";
import { add, along, cross, sub, unit, vec } from "../vec.js";
import { paintOf } from "./materials.js";
import { finishes } from "./solids.js";

/** The level is painted once, on a picture of at most so many pixels a side. */
const mapSide = 2048;
const gridStep = 2;

/** @type {(colour: Colour, shade?: number) => string} */
const css = (colour, shade = 1) => `rgb(${colour.map((channel) => Math.round(255 * channel * shade)).join(" ")})`;

export class Above {
  /** Pixels to a metre. */
  zoom = 1;
  #canvas;
  #pen;
  #size = { width: 1, height: 1 };
  /** @type {ReturnType<typeof paintMap> | undefined} */
  #map;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    this.#canvas = canvas;
    this.#pen = penOf(canvas);
  }

  /** @param {Stage} stage */
  draw({ camera: { eye }, mesh, solids, overlays }) {
    const [pen, density] = [this.#pen, Math.min(devicePixelRatio, 2)];
    const { width, height } = fit(this.#canvas, density);
    this.#size = { width, height };
    pen.setTransform(density, 0, 0, density, 0, 0);
    pen.globalAlpha = 1;
    pen.fillStyle = "#1b2330";
    pen.fillRect(0, 0, width, height);
    pen.transform(this.zoom, 0, 0, -this.zoom, width / 2 - this.zoom * eye.x, height / 2 + this.zoom * eye.y);
    if (mesh) {
      this.#map = this.#map?.mesh === mesh ? this.#map : paintMap(mesh);
      const { picture, low, density } = this.#map;
      pen.drawImage(picture, low.x, low.y, picture.width / density, picture.height / density);
    } else {
      this.#drawGrid(eye, Math.max(width, height) / this.zoom / 2);
    }
    pen.lineCap = "round";
    /** @param {Solid} solid */
    const top = ({ origin, stretch }) => origin.z + Math.max(stretch.z, 0);
    for (const solid of [...solids.toSorted((a, b) => top(a) - top(b)), ...overlays]) {
      this.#drawSolid(solid);
    }
  }

  /**
   * @param {Camera} camera
   * @param {Vec3} point
   */
  toScreen({ eye }, point) {
    const { x, y } = sub(point, eye);
    return { x: this.#size.width / 2 + this.zoom * x, y: this.#size.height / 2 - this.zoom * y };
  }

  /**
   * @param {Camera} camera
   * @param {{ x: number, y: number }} pointer
   */
  toWorld({ eye }, { x, y }) {
    return vec(eye.x + (x - this.#size.width / 2) / this.zoom, eye.y - (y - this.#size.height / 2) / this.zoom, 0);
  }

  /**
   * @param {Vec3} centre
   * @param {number} reach
   */
  #drawGrid({ x, y }, reach) {
    const pen = this.#pen;
    pen.fillStyle = "#2a3547";
    for (let offset = -Math.ceil(reach / gridStep + 1) * gridStep; offset <= reach + gridStep; offset += gridStep) {
      pen.fillRect(x - (x % gridStep) + offset, y - reach, 1 / this.zoom, 2 * reach);
      pen.fillRect(x - reach, y - (y % gridStep) + offset, 2 * reach, 1 / this.zoom);
    }
  }

  /** @param {Solid} solid */
  #drawSolid({ round, origin, axes, stretch, colour, alpha, finish }) {
    const pen = this.#pen;
    pen.globalAlpha = finish === finishes.outline ? 0.4 * alpha : alpha;
    pen.beginPath();
    if (round) {
      pen.strokeStyle = css(colour);
      pen.lineWidth = Math.max(2 * Math.hypot(axes[0].x, axes[0].y, axes[0].z), 1.5 / this.zoom);
      pen.moveTo(origin.x, origin.y);
      pen.lineTo(origin.x + stretch.x + 1e-3, origin.y + stretch.y);
      pen.stroke();
      return;
    }
    const [front, back] = [add(origin, axes[0]), sub(origin, axes[0])];
    for (const { x, y } of [add(front, axes[1]), add(back, axes[1]), sub(back, axes[1]), sub(front, axes[1])]) {
      pen.lineTo(x, y);
    }
    pen.fillStyle = css(colour, finish < finishes.armour ? 0.7 : 1);
    pen.fill();
  }
}

/**
 * Paints what faces up, from the lowest. Higher is lighter.
 * @param {Mesh} mesh
 */
function paintMap(mesh) {
  const faces = [];
  let [low, high] = [vec(1e9, 1e9, 1e9), vec(-1e9, -1e9, -1e9)];
  for (const { name, first, count } of mesh.materials) {
    const { colour } = paintOf(name);
    for (let at = 9 * first; at < 9 * (first + count); at += 9) {
      const [a, b, c] = [at, at + 3, at + 6].map((i) =>
        vec(mesh.positions[i], mesh.positions[i + 1], mesh.positions[i + 2]),
      );
      for (const { x, y, z } of [a, b, c]) {
        low = vec(Math.min(low.x, x), Math.min(low.y, y), Math.min(low.z, z));
        high = vec(Math.max(high.x, x), Math.max(high.y, y), Math.max(high.z, z));
      }
      if (unit(cross(sub(b, a), sub(c, a))).z > 0.1) {
        faces.push({ corners: [a, b, c], colour, height: (Math.min(a.z, b.z, c.z) + Math.max(a.z, b.z, c.z)) / 2 });
      }
    }
  }
  low = along(low, vec(1, 1, 0), -1);
  const span = add(sub(high, low), vec(1, 1, 1));
  const density = Math.min(mapSide / Math.max(span.x, span.y), 40);
  const picture = Object.assign(document.createElement("canvas"), {
    width: density * span.x,
    height: density * span.y,
  });
  const pen = penOf(picture);
  pen.setTransform(density, 0, 0, density, -density * low.x, -density * low.y);
  pen.lineWidth = 1.5 / density;
  pen.lineJoin = "round";
  for (const { corners, colour, height } of faces.sort((a, b) => a.height - b.height)) {
    pen.fillStyle = css(colour, 0.36 + 0.5 * Math.sqrt((height - low.z) / span.z));
    pen.strokeStyle = pen.fillStyle;
    pen.beginPath();
    for (const { x, y } of corners) {
      pen.lineTo(x, y);
    }
    pen.closePath();
    pen.fill();
    pen.stroke();
  }
  return { mesh, picture, low, density };
}
