// Puts pictures in the panes: solids through the painter, and rays and names over them.

import { Painter } from "./painter.js";
import { add, axes, between, bulk, clamp, distance, dot, sub } from "./space.js";
import { blank, byId, colour, printable, say } from "./text.js";

/**
 * @typedef {import("./api.js").Figure} Figure
 * @typedef {import("./space.js").Vec} Vec
 * @typedef {{pane: HTMLElement, title: string, detail: string, help?: string, camera: import("./space.js").Camera,
 *   figures: Figure[], ghosts?: Figure[], self?: Figure, revealed?: Figure,
 *   rays: (import("./api.js").Tracer & {fade?: number})[],
 *   name: (figure: Figure) => string}} Picture
 *   self is whose eye the camera is, and revealed shows through walls. A figure whose name is empty has no label.
 */

const nearest = 0.06;
const rayColour = "#ffd166";
/** How far to draw a ray that was never traced. */
const aimLength = 30;

/** Each player has a hue, far from those of the players who joined just before.
 * @param {Figure} figure @returns {Vec} */
function tintOf({ owner }) {
  if (owner === 0) return [0.78, 0.8, 0.72];
  /** @param {number} third */
  const channel = (third) => 0.66 + 0.34 * Math.cos(2 * Math.PI * (owner * 0.618 + third / 3));
  return [channel(0), channel(1), channel(2)];
}

/** @param {Figure} figure @param {boolean} ghost @param {number} through
 * @returns {import("./painter.js").Solid[]} */
function solidsOf(figure, ghost, through) {
  const shapes = figure.shapes ?? [{ part: "", a: figure.pos, b: figure.pos, radius: 0.12 }];
  /** @type {Vec} */
  const cover = [0.56, 0.47, 0.38];
  return shapes.map((shape) => ({
    shape,
    ghost,
    through,
    tint: ghost ? [1, 1, 1] : shape.cover ? cover : tintOf(figure),
  }));
}

export class Stage {
  /** Without WebGL it still has rays and names. @param {(error: unknown) => void} fail */
  constructor(fail) {
    try {
      this.painter = new Painter(byId("world", HTMLCanvasElement));
    } catch (error) {
      fail(error);
    }
    this.panes = [...byId("stage").querySelectorAll("figure")];
  }

  /** @param {Picture[]} pictures */
  draw(pictures) {
    for (const pane of this.panes) pane.hidden = !pictures.some((picture) => picture.pane === pane);
    this.painter?.clear();
    const { pen } = blank(byId("labels", HTMLCanvasElement));
    for (const picture of pictures) {
      const { pane, figures, self, ghosts = [] } = picture;
      const [title, detail, help] = pane.querySelectorAll("b, span, .help");
      say(title, picture.title);
      say(detail, picture.detail);
      say(help, picture.help ?? "");
      const box = new DOMRect(pane.offsetLeft, pane.offsetTop, pane.offsetWidth, pane.offsetHeight);
      // A wide pane would stretch what is at its sides.
      const camera = { ...picture.camera, zoom: picture.camera.zoom * Math.max(box.width / box.height / 2.2, 1) };
      const others = figures.filter((figure) => figure !== self);
      // A camera that is nobody's eye shows faintly what the level hides.
      const solids = [
        ...others.flatMap((f) => solidsOf(f, false, f === picture.revealed ? 0.4 : self ? 0 : 0.1)),
        ...ghosts.flatMap((f) => solidsOf(f, true, 0.1)),
      ];
      this.painter?.draw(box, camera, solids);

      pen.save();
      pen.beginPath();
      pen.rect(box.x, box.y, box.width, box.height);
      pen.clip();
      const sketch = new Sketch(pen, box, camera);
      for (const ray of picture.rays) sketch.ray(ray);
      for (const figure of others) sketch.label(figure, picture.name(figure));
      if (self) sketch.crosshair();
      pen.restore();
    }
  }
}

/** Flat marks over one pane. */
class Sketch {
  /** @param {CanvasRenderingContext2D} pen @param {DOMRect} box @param {import("./space.js").Camera} camera */
  constructor(pen, box, camera) {
    this.pen = pen;
    this.box = box;
    this.camera = camera;
    this.axes = axes(camera.yaw, camera.pitch);
  }

  /** @param {Vec} point */
  #depth(point) {
    return dot(sub(point, this.camera.eye), this.axes.ahead);
  }

  /** @param {Vec} point @returns {[number, number]} */
  #project(point) {
    const { box, camera } = this;
    const [from, pixels] = [sub(point, camera.eye), (camera.zoom * box.height) / 2 / this.#depth(point)];
    return [
      box.x + box.width / 2 + dot(from, this.axes.right) * pixels,
      box.y + box.height / 2 - dot(from, this.axes.up) * pixels,
    ];
  }

  /** @param {Vec} from @param {Vec} to */
  #line(from, to) {
    const [a, b] = [this.#depth(from), this.#depth(to)];
    if (a < nearest && b < nearest) return;
    const cut = between(from, to, clamp((nearest - a) / (b - a), 0, 1));
    this.pen.beginPath();
    this.pen.moveTo(...this.#project(a < nearest ? cut : from));
    this.pen.lineTo(...this.#project(b < nearest ? cut : to));
    this.pen.stroke();
  }

  /** @param {Picture["rays"][number]} ray */
  ray({ origin, dir, reach, verdict, impact, fade = 0 }) {
    const { pen } = this;
    const end = impact ? origin : add(origin, dir, reach || aimLength);
    pen.save();
    Object.assign(pen, { globalAlpha: 1 - fade, lineWidth: 2, strokeStyle: rayColour });
    pen.setLineDash(reach ? [] : [6, 6]);
    if (!impact) this.#line(origin, end);
    if ((reach || impact) && this.#depth(end) > nearest) {
      pen.setLineDash([]);
      pen.beginPath();
      pen.arc(...this.#project(end), impact ? 12 : 4, 0, 2 * Math.PI);
      pen.strokeStyle = colour(verdict);
      if (!impact) Object.assign(pen, { fillStyle: rayColour }).fill();
      pen.stroke();
    }
    pen.restore();
  }

  /** @param {Figure} figure @param {string} name */
  label(figure, name) {
    if (!name) return;
    const { pen } = this;
    const { middle, high } = bulk(figure);
    /** @type {Vec} */
    const above = [middle[0], middle[1], high[2] + 0.12];
    if (this.#depth(above) < nearest) return;
    const [x, y] = this.#project(above);
    const text = printable(figure.coasting ? `${name} (extrapolated)` : name);
    const fillStyle = `rgb(${tintOf(figure).map((c) => 90 + 165 * c)})`;
    Object.assign(pen, { textAlign: "center", lineJoin: "round", lineWidth: 3, strokeStyle: "#0c1018", fillStyle });
    pen.strokeText(text, x, y - 3, 200);
    pen.fillText(text, x, y - 3, 200);
    if (figure.eye && figure.aim && distance(figure.eye, this.camera.eye) > 1) {
      Object.assign(pen, { lineWidth: 1, strokeStyle: fillStyle });
      this.#line(figure.eye, add(figure.eye, axes(...figure.aim).ahead, 0.7));
    }
  }

  crosshair() {
    const { pen, box } = this;
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    pen.fillStyle = "#fff";
    for (const off of [-16, 8]) {
      pen.fillRect(x + off, y - 0.75, 8, 1.5);
      pen.fillRect(x - 0.75, y + off, 1.5, 8);
    }
  }
}
