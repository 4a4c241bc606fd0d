// What there is to draw of one shot, read from its record and the level's.

/**
 * @typedef {{dir: Vec, distance: number, hit: boolean}} Ray
 * @typedef {object} Scene
 * @property {Vec} origin
 * @property {Vec} dir the aim
 * @property {number} reach how far along the aim the interest lies
 * @property {Ray[]} rays none unless the shot was judged
 * @property {number} radius of a sweep
 * @property {Vec[]} impacts where a projectile did something
 * @property {Vec[]} hitPoints
 * @property {Shape[]} judged
 * @property {Shape[]} present
 * @property {Shape[]} walls
 * @property {Triangle[]} triangles
 * @property {boolean} partial some of the level here was left out of the log
 * @property {Shape[]} cover what stopped the shot, or hides its target by now
 * @property {Triangle[]} coverTriangles
 * @property {Vec | null} coverPoint
 * @property {Vec | null} hidden for a hit behind cover, where the point that was hit has got to
 */

/** Distances and shapes are logged to the centimetre. */
const slack = 0.04;

/** The log has the target's shapes only as judged, so the present ones are those, moved.
 * @param {Shot} shot @returns {Scene | null} */
function readScene(shot) {
  const origin = readVec(shot.origin);
  const dir = unit(readVec(shot.dir) ?? [0, 0, 0]);
  if (!origin || !dir) return null;
  const judged = readShapes(shot.hitboxes);
  const [then, now] = [readVec(shot.targetPos), readVec(shot.presentPos)];
  const moved = then && now && sub(now, then);
  const rays = readRays(shot, dir);
  const impacts = readVecs((shot.impacts ?? []).map((impact) => impact.origin));
  const hitPoints = readVecs(allHits(shot).map((hit) => hit.point));

  let reach = Math.min(rays[0]?.distance ?? 12, 40);
  if (judged.length > 0) reach = Math.max(dot(sub(centre(judged[0]), origin), dir), 0.5);
  else if (impacts.length > 0) reach = Math.max(span(origin, impacts[0]), 0.5);
  const patches = patchesNear(shot.level, origin, add(origin, dir, reach));
  const struck = hitPoints[0] ?? add(origin, dir, rays[0]?.distance ?? 0);
  /** @type {Scene} */
  const scene = {
    origin,
    dir,
    reach,
    rays,
    impacts,
    hitPoints,
    judged,
    radius: isMeasure(shot.radius) ? Math.max(shot.radius, 0) : 0,
    present: moved ? judged.map((s) => ({ ...s, a: add(s.a, moved), b: add(s.b, moved) })) : [],
    walls: readShapes(data.maps?.[shot.map ?? -1]),
    triangles: patches.flatMap(readTriangles),
    partial: patches.some((patch) => patch.partial),
    cover: [],
    coverTriangles: [],
    coverPoint: null,
    hidden: shot.behindCover && moved ? add(struck, moved) : null,
  };
  findCover(scene, shot);
  return scene;
}

/** @param {Shot} shot */
function allHits(shot) {
  return [shot, ...(shot.impacts ?? [])].flatMap((record) => record.hits ?? []);
}

/** @param {Shot} shot @param {Vec} aim @returns {Ray[]} */
function readRays(shot, aim) {
  const hitBy = new Set((shot.hits ?? []).map((hit) => hit.pellet ?? 0));
  if (!Array.isArray(shot.rays))
    return isMeasure(shot.distance) ? [{ dir: aim, distance: shot.distance, hit: shot.verdict === "hit" }] : [];
  return shot.rays.flatMap((ray, pellet) => {
    const dir = Array.isArray(ray) && isMeasure(ray[3]) && unit(readVec(ray.slice(0, 3)) ?? [0, 0, 0]);
    return dir ? [{ dir, distance: ray[3], hit: shot.reason !== "reported" && hitBy.has(pellet) }] : [];
  });
}

/** Marks what stopped a shot, or what hides its target by now. A record that names none is held against the level.
 * @param {Scene} scene @param {Shot} shot */
function findCover(scene, shot) {
  const { origin, hidden } = scene;
  const ray = shot.stopped ? scene.rays[0] : undefined;
  const dir = hidden ? unit(sub(hidden, origin)) : ray?.dir;
  if (!dir) return;
  const end = hidden ? span(origin, hidden) : (ray?.distance ?? 0) + scene.radius;
  // A stopped ray may have gone through other cover first.
  const start = hidden ? 0 : Math.max(end - scene.radius - 3 * slack, 0);
  const from = add(origin, dir, start);
  const named = readShapes([shot.cover]);
  const isMesh = Array.isArray(shot.cover) && named.length === 0;

  let first = end - start + 3 * slack;
  for (const shape of named.length > 0 || isMesh ? named : scene.walls) {
    const along = meetShape(shape, from, dir, first);
    if (along < first) [first, scene.cover] = [along, [shape]];
  }
  let struck = null;
  for (const t of named.length > 0 ? [] : scene.triangles) {
    const along = meetTriangle(t, from, dir);
    if (along < first) [first, struck, scene.cover] = [along, t, []];
  }
  if (struck) scene.coverTriangles = surfaceAround(scene.triangles, struck, add(from, dir, first));
  if (ray) scene.coverPoint = add(origin, dir, ray.distance);
  else if (struck || scene.cover.length > 0) scene.coverPoint = add(from, dir, first);
  if (named.length > 0) scene.cover = named;
}
