// Vectors and cameras. Lengths are metres, and z is up.

/**
 * @typedef {[number, number, number]} Vec
 * @typedef {{eye: Vec, yaw: number, pitch: number, zoom: number, clearTo?: Vec}} Camera
 *   zoom is 1 for a view 90° high. Walls are cut away between the eye and clearTo.
 */

/** @param {Vec} a @param {Vec} b @param {number} [times] @returns {Vec} */
export const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @param {Vec} a @param {Vec} b */
export const sub = (a, b) => add(a, b, -1);
/** @param {Vec} a @param {number} times */
export const scale = (a, times) => add([0, 0, 0], a, times);
/** @param {Vec} a @param {Vec} b */
export const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @param {Vec} a @param {Vec} b @returns {Vec} */
export const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @param {Vec} a @param {Vec} b */
export const distance = (a, b) => Math.hypot(...sub(a, b));
/** @param {Vec} a @param {Vec} b @param {number} share */
export const between = (a, b, share) => add(a, sub(b, a), share);
/** @param {number} value @param {number} least @param {number} most */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @param {Vec} v @param {number[]} turn a quaternion */
export function rotate(v, [x, y, z, w]) {
  const twice = scale(cross([x, y, z], v), 2);
  return add(add(v, twice, w), cross([x, y, z], twice));
}

/** The yaw and pitch of a direction. @param {Vec} v @returns {[number, number]} */
export function anglesOf([x, y, z]) {
  return [Math.atan2(y, x), Math.atan2(z, Math.hypot(x, y))];
}

/** @param {number} yaw @param {number} pitch @returns {{right: Vec, up: Vec, ahead: Vec}} */
export function axes(yaw, pitch) {
  /** @type {[Vec, Vec]} */
  const [ahead, right] = [
    [Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch)],
    [Math.sin(yaw), -Math.cos(yaw), 0],
  ];
  return { right, up: cross(right, ahead), ahead };
}

/** The middle and the half-diagonal of the box around some points. @param {Vec[]} points */
export function extent(points) {
  /** @param {(a: number, b: number) => number} pick */
  const corner = (pick) =>
    points.reduce((a, b) => [pick(a[0], b[0]), pick(a[1], b[1]), pick(a[2], b[2])], points[0] ?? [0, 0, 0]);
  const [low, high] = [corner(Math.min), corner(Math.max)];
  return { low, high, middle: between(low, high, 0.5), radius: distance(low, high) / 2 };
}

/** @param {import("./api.js").Figure} figure */
export function bulk({ shapes = [], pos }) {
  const ends = shapes.flatMap(({ a, b, radius = 0 }) =>
    [a, b].flatMap((end) => [add(end, [0, 0, radius]), add(end, [0, 0, -radius])]),
  );
  return extent(ends.length > 0 ? ends : [pos]);
}
