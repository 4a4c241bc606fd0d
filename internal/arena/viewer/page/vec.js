/** @import { Vec3 } from "./types.js" */

/** @type {(x: number, y: number, z: number) => Vec3} */
export const vec = (x, y, z) => ({ x, y, z });
export const zero = vec(0, 0, 0);
export const up = vec(0, 0, 1);

/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const add = (a, b) => vec(a.x + b.x, a.y + b.y, a.z + b.z);
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const sub = (a, b) => vec(a.x - b.x, a.y - b.y, a.z - b.z);
/** @type {(a: Vec3, by: number) => Vec3} */
export const scale = (a, by) => vec(a.x * by, a.y * by, a.z * by);
/** @type {(from: Vec3, dir: Vec3, distance: number) => Vec3} */
export const along = (from, dir, distance) => add(from, scale(dir, distance));
/** @type {(a: Vec3, b: Vec3, share: number) => Vec3} */
export const between = (a, b, share) => along(a, sub(b, a), share);
/** @type {(a: Vec3, b: Vec3) => number} */
export const dot = (a, b) => a.x * b.x + a.y * b.y + a.z * b.z;
/** @type {(a: Vec3, b: Vec3) => Vec3} */
export const cross = (a, b) => vec(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
/** @type {(a: Vec3) => number} */
export const length = (a) => Math.sqrt(dot(a, a));
/** @type {(a: Vec3, b: Vec3) => number} */
export const distance = (a, b) => length(sub(a, b));
/** @type {(a: Vec3) => Vec3} */
export const unit = (a) => (length(a) > 1e-9 ? scale(a, 1 / length(a)) : up);
/** @type {(a: Vec3) => Vec3} */
export const flat = (a) => vec(a.x, a.y, 0);
/** @type {(value: number, low: number, high: number) => number} */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** @type {(yaw: number, pitch: number) => Vec3} */
export const direction = (yaw, pitch) =>
  vec(Math.cos(yaw) * Math.cos(pitch), Math.sin(yaw) * Math.cos(pitch), Math.sin(pitch));

/** @type {(dir: Vec3) => { yaw: number, pitch: number }} */
export const anglesOf = (dir) => ({ yaw: Math.atan2(dir.y, dir.x), pitch: Math.atan2(dir.z, length(flat(dir))) });

/** @type {(angle: number) => number} */
export const wrapped = (angle) => Math.atan2(Math.sin(angle), Math.cos(angle));

/**
 * Returns forward, left and up for someone who looks that way.
 * @type {(yaw: number, pitch: number) => [Vec3, Vec3, Vec3]}
 */
export const axesOf = (yaw, pitch) => {
  const forward = direction(yaw, pitch);
  const left = direction(yaw + Math.PI / 2, 0);
  return [forward, left, cross(forward, left)];
};

/** @type {(a: Vec3, b: Vec3, point: Vec3) => number} how far from a to b the nearest place to a point is */
export const shareNearest = (a, b, point) => {
  const run = sub(b, a);
  return clamp(dot(sub(point, a), run) / (dot(run, run) || 1), 0, 1);
};
