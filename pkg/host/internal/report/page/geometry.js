// Vectors and shapes in the world: metres, with z up.

/**
 * @typedef {[number, number, number]} Vec
 * @typedef {[number, number]} Point a place in a picture
 * @typedef {{axis: Vec, w: number}} Turn a unit quaternion
 * @typedef {{a: Vec, b: Vec, radius: number, box: boolean, turn: Turn}} Shape a capsule's ends, or a box's corners before it is turned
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
/** @type {(a: Vec, b: Vec) => number} */
const span = (a, b) => Math.hypot(...sub(a, b));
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

/** @param {unknown[]} values */
function readVecs(values) {
  return values.map(readVec).filter((v) => v !== null);
}

/** Each is a part's name, then 4 numbers for a sphere, 6 for a box, 7 for a capsule or 10 for a turned box.
 * @param {unknown} list @returns {Shape[]} */
function readShapes(list) {
  return (Array.isArray(list) ? list : []).flatMap((value) => {
    const n = Array.isArray(value) ? value.slice(1) : [];
    const a = readVec(n.slice(0, 3));
    if (!a || ![4, 6, 7, 10].includes(n.length) || !n.every(isMeasure)) return [];
    const box = n.length === 6 || n.length === 10;
    const turn = { axis: readVec(n.slice(6, 9)) ?? [0, 0, 0], w: n[9] ?? 1 };
    return [{ a, b: readVec(n.slice(3, 6)) ?? a, radius: box ? 0 : n[n.length - 1], box, turn }];
  });
}

/** Turns a point about a shape's centre as the shape is turned, or with way -1 turns it back.
 * @param {Shape} s @param {Vec} p @param {1 | -1} way */
function turned(s, p, way) {
  const twice = cross(s.turn.axis, add([0, 0, 0], sub(p, centre(s)), 2));
  return add(add(p, twice, way * s.turn.w), cross(s.turn.axis, twice));
}

/** A box's corners, or points spread over a sphere or capsule. @param {Shape} s @returns {Vec[]} */
function surface(s) {
  if (!s.box) return ball.flatMap((v) => [add(s.a, v, s.radius), add(s.b, v, s.radius)]);
  return [0, 1, 2, 3, 4, 5, 6, 7].map((i) =>
    turned(s, [(i & 1 ? s.b : s.a)[0], (i & 2 ? s.b : s.a)[1], (i & 4 ? s.b : s.a)[2]], 1),
  );
}

/** Points on the unit sphere, close enough together that their outline looks round. @type {Vec[]} */
const ball = Array.from({ length: 32 * 17 }, (_, i) => {
  const around = ((i % 32) * Math.PI) / 16;
  const down = (Math.floor(i / 32) * Math.PI) / 16;
  return [Math.sin(down) * Math.cos(around), Math.sin(down) * Math.sin(around), Math.cos(down)];
});

/** The distance from a point to the nearest part of a shape. @param {Shape} s @param {Vec} p */
function gap(s, p) {
  if (s.box) return Math.hypot(...turned(s, p, -1).map((n, axis) => Math.max(s.a[axis] - n, n - s.b[axis], 0)));
  const axis = sub(s.b, s.a);
  const along = Math.min(Math.max(dot(sub(p, s.a), axis) / dot(axis, axis) || 0, 0), 1);
  return Math.max(span(p, add(s.a, axis, along)) - s.radius, 0);
}

/** How far along a ray it comes within a centimetre of a shape; Infinity if not within range.
 * @param {Shape} s @param {Vec} from @param {Vec} dir @param {number} range */
function meetShape(s, from, dir, range) {
  for (let along = 0, steps = 0; along < range && steps < 2000; steps++) {
    const clear = gap(s, add(from, dir, along));
    if (clear < 0.01) return along;
    along += clear;
  }
  return Infinity;
}

/** The faces of a box that an eye outside it sees. @param {Shape} s @param {Vec} from @returns {Vec[][]} */
function facesToward(s, from) {
  const corners = surface(s);
  const eye = turned(s, from, -1);
  return [0, 1, 2].flatMap((axis) => {
    if (eye[axis] >= s.a[axis] && eye[axis] <= s.b[axis]) return [];
    const side = eye[axis] > s.b[axis] ? 1 << axis : 0;
    const u = 1 << ((axis + 1) % 3);
    const v = 1 << ((axis + 2) % 3);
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
