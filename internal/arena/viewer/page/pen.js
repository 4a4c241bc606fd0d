// The camera, and drawing in metres.
import { byId, colours } from "./dom.js";

/** @import {Point, Shape} from "./protocol.js" */

const canvas = /** @type {HTMLCanvasElement} */ (byId("arena"));
export const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false }));

const followMs = 110;
/** How far past the walls the camera looks, so that nobody is stuck under the score or the weapons. */
const marginPixels = 56;

export const camera = {
  x: 0, y: 0, width: 1, height: 1,
  /** Pixels a metre. */
  scale: 1,
  zoom: 1,
  /** How far the level reaches from its centre. */
  reach: Infinity,
  movedAt: -Infinity,

  /** @param {number} factor */
  zoomBy(factor) {
    this.zoom = Math.min(Math.max(this.zoom * factor, 0.3), 3);
  },

  /** @param {Point | undefined} at @param {number} now */
  follow(at, now) {
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.scale = this.zoom * Math.max(Math.sqrt(this.width * this.height) / 22, 26);
    if (!at) return;
    /** @param {number} wanted @param {number} pixels */
    const within = (wanted, pixels) => {
      const room = Math.max(this.reach - (pixels / 2 - marginPixels) / this.scale, 0);
      return Math.min(Math.max(wanted, -room), room);
    };
    const share = 1 - Math.exp((this.movedAt - now) / followMs);
    this.x += (within(at[0], this.width) - this.x) * share;
    this.y += (within(at[1], this.height) - this.y) * share;
    this.movedAt = now;
  },
};

/** @param {number[]} pixel */
export const toWorld = ([x, y]) => [camera.x + (x - camera.width / 2) / camera.scale, camera.y - (y - camera.height / 2) / camera.scale];

/** @param {number[]} point */
export const toScreen = ([x, y]) => [camera.width / 2 + (x - camera.x) * camera.scale, camera.height / 2 - (y - camera.y) * camera.scale];

/** Returns a length on screen in metres. @param {number} count */
export const pixels = (count) => count / camera.scale;

/** Sizes the canvas to the screen and sets the pen to metres. */
export function begin() {
  const ratio = devicePixelRatio, width = Math.round(camera.width * ratio), height = Math.round(camera.height * ratio);
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const [x, y] = toScreen([0, 0]);
  pen.setTransform(camera.scale * ratio, 0, 0, -camera.scale * ratio, x * ratio, y * ratio);
  pen.lineCap = pen.lineJoin = "round";
  pen.globalAlpha = 1;
}

/** @param {string} colour @param {number} width in pixels @param {number[]} dashes in pixels */
export function stroke(colour, width, dashes = []) {
  pen.strokeStyle = colour;
  pen.lineWidth = pixels(width);
  pen.setLineDash(dashes.map(pixels));
  pen.stroke();
}

/** @param {string} colour */
export function fill(colour) {
  pen.fillStyle = colour;
  pen.fill();
}

/** @param {number[]} from @param {number[]} to */
export function line(from, to) {
  pen.beginPath();
  pen.moveTo(from[0], from[1]);
  pen.lineTo(to[0], to[1]);
}

/** @param {number[]} at @param {number} radius */
export function arc(at, radius, from = 0, to = 2 * Math.PI) {
  pen.beginPath();
  pen.arc(at[0], at[1], radius, from, to);
}

/** Traces a shape as seen from above. @param {Shape} shape */
export function outline([ax, ay, , bx, by, , radius]) {
  pen.beginPath();
  if (radius === 0) {
    pen.rect(ax, ay, bx - ax, by - ay);
    return;
  }
  const side = Math.atan2(by - ay, bx - ax) + Math.PI / 2;
  pen.arc(ax, ay, radius, side, side + Math.PI);
  pen.arc(bx, by, radius, side + Math.PI, side);
  pen.closePath();
}

/** Lowest first, so that what is drawn at a spot is what a click there aims at. @param {Shape[]} shapes */
export const fromBelow = (shapes) => shapes.toSorted((a, b) => Math.max(a[2], a[5]) + a[6] - Math.max(b[2], b[5]) - b[6]);

/** Draws hitboxes as lines. @param {Shape[]} shapes @param {string} colour */
export function wireframe(shapes, colour) {
  for (const shape of fromBelow(shapes)) {
    outline(shape);
    fill(`${colours.page}99`);
    stroke(colour, 1.25);
  }
}

/** @param {string} text @param {number[]} at @param {number} rise in pixels @param {string} colour */
export function label(text, at, rise, colour, font = "11px") {
  const [x, y] = toScreen(at);
  pen.save();
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  Object.assign(pen, {
    font: `${font} system-ui, sans-serif`, textAlign: "center", textBaseline: "middle", fillStyle: colour, strokeStyle: colours.page, lineWidth: 3,
  });
  pen.setLineDash([]);
  pen.strokeText(text, x, y - rise);
  pen.fillText(text, x, y - rise);
  pen.restore();
}
