// The triangles of a level: which lie near a shot, what a ray meets among them, and how they look.

/** @typedef {[Vec, Vec, Vec]} Triangle */

/** How far from a ray, in metres, a patch is still drawn. */
const patchRange = 20;

/** @param {Patch} patch @returns {Triangle[]} */
function readTriangles({ points, faces }) {
  if (!Array.isArray(points) || !Array.isArray(faces)) return [];
  /** @type {Triangle[]} */
  const triangles = [];
  for (let i = 0; i < faces.length; i += 3) {
    const [a, b, c] = faces
      .slice(i, i + 3)
      .map((n) => (Number.isInteger(n) ? readVec(points.slice(3 * n, 3 * n + 3)) : null));
    if (a && b && c && normal([a, b, c])) triangles.push([a, b, c]);
  }
  return triangles;
}

/** @param {string | undefined} level @param {Vec} from @param {Vec} to */
function patchesNear(level, from, to) {
  const dir = unit(sub(to, from)) ?? [0, 0, 0];
  return (data.patches ?? []).filter((patch) => {
    const low = readVec(patch.low);
    if (patch.level !== level || !low || !isMeasure(patch.size)) return false;
    const middle = add(low, [1, 1, 1], patch.size / 2);
    const along = Math.min(Math.max(dot(sub(middle, from), dir), 0), span(from, to));
    return span(middle, add(from, dir, along)) < patchRange;
  });
}

/** @param {Triangle} t */
function normal([a, b, c]) {
  return unit(cross(sub(b, a), sub(c, a)));
}

/** How far along a ray it meets a triangle, by Möller and Trumbore; Infinity if it does not.
 * @param {Triangle} t @param {Vec} from @param {Vec} dir */
function meetTriangle([a, b, c], from, dir) {
  const [ab, ac, offset] = [sub(b, a), sub(c, a), sub(from, a)];
  const [p, q] = [cross(dir, ac), cross(offset, ab)];
  const [u, v, along] = [dot(offset, p), dot(dir, q), dot(ac, q)].map((n) => n / dot(ab, p));
  return u > -1e-3 && v > -1e-3 && u + v < 1.001 && along >= 0 ? along : Infinity;
}

/** The triangles that make one flat surface with another, close to a point on it.
 * @param {Triangle[]} triangles @param {Triangle} struck @param {Vec} point */
function surfaceAround(triangles, struck, point) {
  const facing = normal(struck) ?? [0, 0, 1];
  return triangles.filter(
    (t) =>
      t === struck ||
      (t.every((p) => Math.abs(dot(sub(p, point), facing)) < 0.03) &&
        t.some((p) => struck.some((q) => span(p, q) < 0.02))),
  );
}

/** Where a triangle crosses the plane on which height is zero. @param {Triangle} t @param {(p: Vec) => number} height */
function section(t, height) {
  return clip(t, height).filter((p) => Math.abs(height(p)) < 1e-6);
}

/**
 * Paints the level from the muzzle with a depth buffer, since no order of whole faces hides them rightly.
 * @param {Scene} scene @param {Camera} camera @returns {string} the address of a picture
 */
function paintLevel(scene, camera) {
  const detail = Math.min(Math.ceil(devicePixelRatio), 2);
  const [width, height] = [picture.width * detail, picture.height * detail];
  const image = new ImageData(width, height);
  const nearness = new Float32Array(width * height);
  /** @type {Set<Vec[]>} */
  const cover = new Set(scene.coverTriangles);
  const [centreX, centreY] = camera.at(add(scene.origin, scene.dir));
  const light = unit([0.35, 0.55, 0.9]) ?? [0, 0, 1];
  const boxFaces = scene.walls.filter((s) => s.box).flatMap((s) => facesToward(s, scene.origin));
  for (const t of [...scene.triangles, ...boxFaces]) {
    const facing = normal([t[0], t[1], t[2]]) ?? light;
    const corners = camera
      .cut(t)
      .map(camera.at)
      .map(([x, y]) => /** @type {Point} */ ([x * detail, y * detail]));
    // One over the depth is linear across the picture.
    const offset = dot(facing, sub(t[0], scene.origin));
    const perX = dot(facing, camera.right) / offset / camera.scale / detail;
    const perY = -dot(facing, camera.up) / offset / camera.scale / detail;
    const atCorner = dot(facing, scene.dir) / offset - (perX * centreX + perY * centreY) * detail;
    const shade = 0.45 + 0.55 * Math.abs(dot(facing, light));
    const isCover = cover.has(t);
    const colour = isCover ? [132, 66, 66] : [58, 72, 100];
    eachSpan(corners, width, height, (y, from, to) => {
      for (let x = from; x < to; x++) {
        const near = (atCorner + perX * (x + 0.5) + perY * (y + 0.5)) * (isCover ? 1.001 : 1);
        const pixel = y * width + x;
        if (!(near > nearness[pixel])) continue;
        nearness[pixel] = near;
        const haze = 0.5 + 0.5 * (near / (near + 0.06));
        for (let channel = 0; channel < 3; channel++) image.data[4 * pixel + channel] = colour[channel] * shade * haze;
        image.data[4 * pixel + 3] = 255;
      }
    });
  }
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  canvas.getContext("2d")?.putImageData(image, 0, 0);
  return canvas.toDataURL();
}

/** Visits the rows of pixels whose centres lie in a convex polygon.
 * @param {Point[]} corners @param {number} width @param {number} height
 * @param {(y: number, from: number, to: number) => void} visit */
function eachSpan(corners, width, height, visit) {
  const rows = corners.map((p) => p[1]);
  const last = Math.min(Math.round(Math.max(...rows)), height);
  for (let y = Math.max(Math.round(Math.min(...rows)), 0); y < last; y++) {
    const crossings = corners.flatMap(([x1, y1], i) => {
      const [x2, y2] = corners[(i + 1) % corners.length];
      return y1 <= y + 0.5 !== y2 <= y + 0.5 ? [x1 + ((x2 - x1) * (y + 0.5 - y1)) / (y2 - y1)] : [];
    });
    visit(y, Math.max(Math.round(Math.min(...crossings)), 0), Math.min(Math.round(Math.max(...crossings)), width));
  }
}
