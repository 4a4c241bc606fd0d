// Where a picture is seen from, and the mouse and keys that change that.

import { add, anglesOf, axes, bulk, clamp, extent, scale, sub } from "./space.js";

/**
 * @typedef {import("./api.js").Figure} Figure
 * @typedef {import("./space.js").Camera} Camera
 * @typedef {import("./space.js").Vec} Vec
 */

const usualZoom = 1.45;
const steepest = 1.55;

/** What the user has done to one pane's camera: turned it by dragging, and gone nearer with the wheel. */
export class Grip {
  yaw = 0;
  pitch = 0;
  nearer = 1;

  /** @param {HTMLElement} pane @param {() => void} changed */
  constructor(pane, changed) {
    pane.addEventListener("pointerdown", (event) => pane.setPointerCapture(event.pointerId));
    pane.addEventListener("pointermove", (event) => {
      if (!pane.hasPointerCapture(event.pointerId)) return;
      this.yaw -= event.movementX / 250;
      this.pitch = clamp(this.pitch - event.movementY / 250, -2, 2);
      changed();
    });
    pane.addEventListener(
      "wheel",
      (event) => {
        event.preventDefault();
        this.nearer = clamp(this.nearer * Math.exp(-Math.sign(event.deltaY) / 7), 0.05, 30);
        changed();
      },
      { passive: false },
    );
    pane.addEventListener("dblclick", () => {
      this.reset();
      changed();
    });
  }

  reset() {
    Object.assign(this, { yaw: 0, pitch: 0, nearer: 1 });
  }

  /** @param {Vec} eye @param {[number, number]} aim @returns {Camera} */
  fromEye(eye, [yaw, pitch], zoom = usualZoom) {
    const tilted = clamp(pitch + this.pitch, -Math.PI / 2, Math.PI / 2);
    return { eye, yaw: yaw + this.yaw, pitch: tilted, zoom: Math.max(zoom * this.nearer, 0.6) };
  }

  /** @param {Vec} point @param {[number, number]} aim @param {number} away @returns {Camera} */
  around(point, aim, away) {
    const [yaw, pitch] = [aim[0] + this.yaw, clamp(aim[1] + this.pitch, -steepest, steepest)];
    const eye = add(point, axes(yaw, pitch).ahead, -away / this.nearer);
    return { eye, yaw, pitch, zoom: usualZoom, clearTo: point };
  }
}

/** Where an avatar looks. In a game whose state does not say, that is at the others.
 * @param {Figure} avatar @param {Figure[]} others */
export function aimOf(avatar, others) {
  const middle = extent(others.filter((f) => f !== avatar && f.shapes).map((f) => bulk(f).middle)).middle;
  return avatar.aim ?? anglesOf(sub(middle, avatar.eye ?? avatar.pos));
}

/** A camera that has everything in view. @param {Figure[]} figures @returns {Camera} */
export function overview(figures) {
  const { middle, radius } = extent(
    (figures.some((f) => f.shapes) ? figures.filter((f) => f.shapes) : figures).map((f) => f.pos),
  );
  const [yaw, pitch] = [Math.PI / 2, -0.85];
  const eye = add(middle, axes(yaw, pitch).ahead, -Math.max(1.5 * radius, 25));
  return { eye, yaw, pitch, zoom: usualZoom, clearTo: eye };
}

/** Moves a free camera by what was done to its grip, which it takes, and by the keys that are down.
 * @param {Camera} camera @param {Grip} grip @param {Set<string>} keys @param {number} seconds @returns {Camera} */
export function fly(camera, grip, keys, seconds) {
  const [yaw, pitch] = [camera.yaw + grip.yaw, clamp(camera.pitch + grip.pitch, -steepest, steepest)];
  const { ahead, right } = axes(yaw, pitch);
  /** @param {string} more @param {string} less */
  const push = (more, less) => Number(keys.has(`Key${more}`)) - Number(keys.has(`Key${less}`));
  const move = add(add(scale(ahead, push("W", "S")), right, push("D", "A")), [0, 0, push("E", "Q")]);
  const speed = keys.has("ShiftLeft") ? 45 : 12;
  const eye = add(add(camera.eye, move, speed * seconds), ahead, 14 * Math.log(grip.nearer));
  grip.reset();
  return { eye, yaw, pitch, zoom: usualZoom, clearTo: eye };
}

/** @param {Camera} camera */
export function cameraToText({ eye, yaw, pitch }) {
  return [...eye, yaw, pitch].map((n) => n.toFixed(2)).join("_");
}

/** @param {string} text @returns {Camera | undefined} */
export function cameraFromText(text) {
  const [x, y, z, yaw, pitch] = text.split("_").map(Number);
  if (![x, y, z, yaw, pitch].every(Number.isFinite)) return undefined;
  return { eye: [x, y, z], yaw, pitch, zoom: usualZoom, clearTo: [x, y, z] };
}
