// Vectors and shapes in the world: metres, with z up.

/**
 * @typedef {[number, number, number]} Vec
 * @typedef {[number, number]} Point a place in a picture
 * @typedef {{a: Vec, b: Vec, radius: number, box: boolean}} Shape a capsule's ends, or a box's corners
 * @typedef {{origin: Vec, dir: Vec, distance: number | null,
 *   judged: Shape[], present: Shape[], walls: Shape[], cover: Shape[]}} Scene
 */

/** @type {(a: Vec, b: Vec, times?: number) => Vec} */
const add = (a, b, times = 1) => [a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times];
/** @type {(a: Vec, b: Vec) => Vec} */
const sub = (a, b) => add(a, b, -1);
/** @type {(a: Vec, b: Vec) => number} */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
/** @type {(a: Vec, b: Vec) => Vec} */
const cross = (a, b) => [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
/** @type {(v: Vec) => Vec | null} */
const unit = (v) => (Math.hypot(...v) > 1e-9 ? add([0, 0, 0], v, 1 / Math.hypot(...v)) : null);
/** @type {(s: Shape) => Vec} */
const centre = (s) => add(s.a, sub(s.b, s.a), 0.5);

/** @param {unknown} value @returns {value is number} */
function isMeasure(value) {
  return typeof value === "number" && Math.abs(value) < 1e7;
}

/** @param {unknown} value @returns {Vec | null} */
function readVec(value) {
  return Array.isArray(value) && value.length === 3 && value.every(isMeasure) ? [value[0], value[1], value[2]] : null;
}

/** Each is a part's name, then 4 numbers for a sphere, 6 for a box or 7 for a capsule.
 * @param {unknown} list @returns {Shape[]} */
function readShapes(list) {
  return (Array.isArray(list) ? list : []).flatMap((value) => {
    const n = Array.isArray(value) ? value.slice(1) : [];
    const a = readVec(n.slice(0, 3));
    if (!a || ![4, 6, 7].includes(n.length) || !n.every(isMeasure)) return [];
    const box = n.length === 6;
    return [{ a, b: readVec(n.slice(3, 6)) ?? a, radius: box ? 0 : n[n.length - 1], box }];
  });
}

/** The log has the target's shapes only as judged, so the present ones are those, moved.
 * @param {Shot} shot @returns {Scene | null} */
function readScene(shot) {
  const origin = readVec(shot.origin);
  const dir = unit(readVec(shot.dir) ?? [0, 0, 0]);
  if (!origin || !dir) return null;
  const judged = readShapes(shot.hitboxes);
  const then = readVec(shot.targetPos);
  const now = readVec(shot.presentPos);
  return {
    origin, dir, judged,
    distance: isMeasure(shot.distance) ? shot.distance : null,
    present: then && now ? judged.map((s) => ({ ...s, a: add(s.a, sub(now, then)), b: add(s.b, sub(now, then)) })) : [],
    walls: readShapes(data.maps?.[shot.map ?? -1]),
    cover: readShapes([shot.cover]),
  };
}

/** A box's corners, or points spread over a sphere or capsule. @param {Shape} s @returns {Vec[]} */
function surface(s) {
  if (s.box) return [0, 1, 2, 3, 4, 5, 6, 7].map((i) => [(i & 1 ? s.b : s.a)[0], (i & 2 ? s.b : s.a)[1], (i & 4 ? s.b : s.a)[2]]);
  return ball.flatMap((v) => [add(s.a, v, s.radius), add(s.b, v, s.radius)]);
}

/** Points on the unit sphere, close enough together that their outline looks round. @type {Vec[]} */
const ball = Array.from({ length: 32 * 17 }, (_, i) => {
  const around = ((i % 32) * Math.PI) / 16;
  const down = (Math.floor(i / 32) * Math.PI) / 16;
  return [Math.sin(down) * Math.cos(around), Math.sin(down) * Math.sin(around), Math.cos(down)];
});

/** The distance from a point to the nearest part of a box. @param {Shape} s @param {Vec} p */
function gap(s, p) {
  return Math.hypot(...p.map((n, axis) => Math.max(s.a[axis] - n, n - s.b[axis], 0)));
}

/** The faces of a box that an eye outside it sees. @param {Shape} s @param {Vec} eye @returns {Vec[][]} */
function facesToward(s, eye) {
  const corners = surface(s);
  return [0, 1, 2].flatMap((axis) => {
    if (eye[axis] >= s.a[axis] && eye[axis] <= s.b[axis]) return [];
    const side = eye[axis] > s.b[axis] ? 1 << axis : 0;
    const u = 1 << (axis + 1) % 3;
    const v = 1 << (axis + 2) % 3;
    return [[0, u, u | v, v].map((i) => corners[side | i])];
  });
}

/** Keeps the part of a polygon where height is positive. @param {Vec[]} polygon @param {(p: Vec) => number} height */
function clip(polygon, height) {
  return polygon.flatMap((p, i) => {
    const next = polygon[(i + 1) % polygon.length];
    const [here, there] = [height(p), height(next)];
    const crossing = here > 0 !== there > 0 ? [add(p, sub(next, p), here / (here - there))] : [];
    return here > 0 ? [p, ...crossing] : crossing;
  });
}

/** The convex outline of points, by Andrew's monotone chain. @param {Point[]} points */
function outline(points) {
  const sorted = [...points].sort((p, q) => p[0] - q[0] || p[1] - q[1]);
  return [sorted, [...sorted].reverse()].flatMap((sweep) => {
    /** @type {Point[]} */
    const chain = [];
    for (const p of sweep) {
      while (chain.length > 1) {
        const [a, b] = chain.slice(-2);
        if ((b[0] - a[0]) * (p[1] - a[1]) > (b[1] - a[1]) * (p[0] - a[0])) break;
        chain.pop();
      }
      chain.push(p);
    }
    return chain.slice(0, -1);
  });
}
