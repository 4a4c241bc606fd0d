// The two pictures of a shot.

/**
 * @typedef {{width: number, height: number, margin: number}} Frame
 * @typedef {{right: Vec, up: Vec, scale: number, at: (p: Vec) => Point, cut: (face: Vec[]) => Vec[]}} Camera
 */

/** @type {Frame} */
const picture = { width: 400, height: 340, margin: 40 };
/** @type {Frame} */
const inset = { width: 150, height: 112, margin: 20 };

/** @param {string} tag @param {Record<string, string | number>} attributes @param {...(Node | string)} children */
function drawn(tag, attributes, ...children) {
  const made = document.createElementNS(byId("above").namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/** @type {(className: string, points: Point[]) => Element} */
const polygon = (className, points) =>
  drawn("polygon", { class: className, points: points.map((p) => p.map((n) => n.toFixed(1))).join(" ") });
/** @type {(className: string, from: Point, to: Point) => Element} */
const line = (className, [x1, y1], [x2, y2]) => drawn("line", { class: className, x1, y1, x2, y2 });
/** @type {(className: string, at: Point, r: number) => Element} */
const circle = (className, [cx, cy], r) => drawn("circle", { class: className, cx, cy, r });
/** @type {(text: string, at: Point, anchor: string) => Element} */
const caption = (text, [x, y], anchor) => drawn("text", { x, y, "text-anchor": anchor }, text);

/** One element for many lines or polygons, of which a level has thousands. @type {(className: string, runs: Point[][]) => Element[]} */
const paths = (className, runs) => {
  const d = runs
    .flatMap((run) => (run.length > 1 ? [`M${run.map((p) => p.map((n) => n.toFixed(1))).join(" ")}`] : []))
    .join("");
  return d ? [drawn("path", { class: className, d })] : [];
};
/** @type {(at: Point) => Element[]} */
const coverMark = ([x, y]) =>
  paths("cover-point", [
    [
      [x - 5, y - 5],
      [x + 5, y + 5],
    ],
    [
      [x - 5, y + 5],
      [x + 5, y - 5],
    ],
  ]);

/** Centres the points in a frame, as large as they fit but spanning no less than least.
 * @param {Point[]} points @param {Frame} frame @param {number} least */
function fit(points, frame, least) {
  const [[left, right], [bottom, top]] = [0, 1].map((axis) =>
    points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]),
  );
  const scale = Math.min(
    (frame.width - 2 * frame.margin) / Math.max(right - left, least),
    (frame.height - 2 * frame.margin) / Math.max(top - bottom, least),
  );
  /** @type {(p: Point) => Point} */
  const place = ([x, y]) => [
    frame.width / 2 + (x - (left + right) / 2) * scale,
    frame.height / 2 - (y - (bottom + top) / 2) * scale,
  ];
  return { scale, place };
}

/** @param {number} pixelsPerMetre @param {string} suffix */
function ruler(pixelsPerMetre, suffix) {
  const most = 90 / pixelsPerMetre;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  const y = picture.height - 12;
  return [
    line("rule", [14, y], [14 + metres * pixelsPerMetre, y]),
    caption(`${+metres.toPrecision(1)} m${suffix}`, [14, y - 7], "start"),
  ];
}

/** The level direction of a shot; any will do for one fired straight up or down. @param {Scene} scene @returns {Vec} */
function heading(scene) {
  return unit([scene.dir[0], scene.dir[1], 0]) ?? [1, 0, 0];
}

/** The level's floors under a shot, and its walls as the plane of the shot cuts them.
 * @param {Scene} scene @param {(p: Vec) => Point} at */
function levelPlan(scene, at) {
  const { origin, dir } = scene;
  const ahead = heading(scene);
  const slope = Math.min(Math.max(dir[2] / dot(dir, ahead), -1), 1);
  const above = (/** @type {Vec} */ p) => p[2] - origin[2] - slope * dot(sub(p, origin), ahead);
  const heights = [origin[2], origin[2] + dir[2] * scene.reach];
  const [low, high] = [Math.min(...heights) - 2.5, Math.max(...heights)];
  const upness = (/** @type {Triangle} */ t) => normal(t)?.[2] ?? 0;
  const floors = scene.triangles
    .filter((t) => Math.abs(upness(t)) >= 0.6)
    // Polygons that run in opposite directions would cancel where they overlap.
    .map((t) =>
      clip(
        clip(upness(t) > 0 ? t : [...t].reverse(), (p) => p[2] - low),
        (p) => high - p[2],
      ),
    );
  const walls = scene.triangles.filter((t) => Math.abs(upness(t)) < 0.6);
  return [
    ...paths(
      "floor",
      floors.map((face) => face.map(at)),
    ),
    ...paths(
      "section",
      walls.map((t) => section(t, above).map(at)),
    ),
    ...paths(
      "cover-section",
      scene.coverTriangles.map((t) => section(t, above).map(at)),
    ),
  ];
}

/** Draws from above, turned so that the shot runs from left to right.
 * @param {Scene} scene @param {Vec[]} inView @param {Frame} frame @param {number} least */
function plan(scene, inView, frame, least) {
  const { origin, rays } = scene;
  const ahead = heading(scene);
  /** @type {(p: Vec) => Point} */
  const flat = (p) => [dot(p, ahead), dot(p, [-ahead[1], ahead[0], 0])];
  const { scale, place } = fit(inView.map(flat), frame, least);
  const at = (/** @type {Vec} */ p) => place(flat(p));
  /** @type {(className: string, list: Shape[]) => Element[]} */
  const shapes = (className, list) => list.map((s) => polygon(className, outline(surface(s).map(at))));
  const parts = [
    ...levelPlan(scene, at),
    ...shapes("wall", scene.walls),
    ...shapes("cover", scene.cover),
    ...shapes("sweep", sweeps(scene)),
    ...shapes("present", scene.present),
    ...shapes("judged", scene.judged),
  ];
  const aimed = at(add(origin, scene.dir, scene.reach));
  if (rays.length === 0) parts.push(line("unjudged", at(origin), aimed));
  for (const ray of rays) {
    const end = at(add(origin, ray.dir, ray.distance));
    parts.push(
      line(rays.length > 1 ? pelletClass(ray) : "ray", at(origin), end),
      circle("spot", end, rays.length > 1 ? 1.5 : 2.5),
    );
  }
  if (scene.hidden) parts.push(line("sight", at(origin), at(scene.hidden)));
  else if (scene.coverPoint && scene.reach > span(origin, scene.coverPoint)) {
    parts.push(line("onward", at(scene.coverPoint), at(add(origin, rays[0].dir, scene.reach))));
  }
  parts.push(
    circle("ray", at(origin), 5),
    ...marks(scene, at, () => true),
    ...(scene.coverPoint ? coverMark(at(scene.coverPoint)) : []),
  );
  return { parts, scale, at };
}

/** @param {Ray} ray */
function pelletClass(ray) {
  return ray.hit ? "pellet" : "pellet stray";
}

/** The space that each ray of a sweep went through. @param {Scene} scene @returns {Shape[]} */
function sweeps({ origin, rays, radius }) {
  return radius > 0
    ? readShapes(rays.map((ray) => ["", ...origin, ...add(origin, ray.dir, ray.distance), radius]))
    : [];
}

/** @param {Scene} scene @param {(p: Vec) => Point} at @param {(p: Vec) => boolean} shows */
function marks(scene, at, shows) {
  return [
    ...scene.impacts.filter(shows).map((p) => circle("impact", at(p), 8)),
    ...scene.hitPoints.filter(shows).map((p) => circle("mark", at(p), 3)),
  ];
}

/** What a picture must take in around the target. @param {Scene} scene */
function aroundTarget(scene) {
  const spread = [scene, ...scene.rays].map((ray) => add(scene.origin, ray.dir, scene.reach));
  const swept = scene.radius > 0 ? ball.map((v) => add(spread[0], v, scene.radius)) : [];
  return [
    ...[...scene.judged, ...scene.present].flatMap(surface),
    ...spread,
    ...swept,
    ...scene.impacts,
    ...scene.hitPoints,
  ];
}

/** @param {Scene} scene */
function fromAbove(scene) {
  const nearTarget = aroundTarget(scene);
  const { parts, scale, at } = plan(scene, [scene.origin, ...nearTarget], picture, 4);
  const [x, y] = at(scene.origin);
  parts.push(caption("shooter", [x, y + 22], "middle"), ...ruler(scale, ""));
  // At long range a target is a few pixels across, too few to show how near the ray passed.
  const close = plan(scene, nearTarget, inset, 1.2);
  if (scene.judged.length > 0 && close.scale > 1.8 * scale) {
    const size = { width: inset.width, height: inset.height };
    const corner = {
      x: picture.width - inset.width - 8,
      y: y < picture.height / 2 - 20 ? 8 : picture.height - inset.height - 8,
    };
    parts.push(
      drawn(
        "svg",
        { ...corner, ...size },
        drawn("rect", { class: "inset", ...size }),
        ...close.parts,
        caption("close-up", [6, 15], "start"),
      ),
      drawn("rect", { class: "frame", ...corner, ...size }),
    );
  }
  return parts;
}

/** Looks along the aim, zoomed in on the crosshair and the target. @param {Scene} scene */
function fromTheEye(scene) {
  const { origin, dir } = scene;
  const nearest = 0.05;
  const right = cross(heading(scene), [0, 0, 1]);
  const up = cross(right, dir);
  const depth = (/** @type {Vec} */ p) => dot(sub(p, origin), dir);
  /** @type {(p: Vec) => Point} */
  const seen = (p) => [dot(sub(p, origin), right) / depth(p), dot(sub(p, origin), up) / depth(p)];
  const isAhead = (/** @type {Vec} */ p) => depth(p) > nearest;

  const inView = aroundTarget(scene)
    .filter(isAhead)
    .map(seen)
    .filter((p) => Math.hypot(...p) < 1.5);
  const hasTarget = scene.judged.length + scene.impacts.length > 0;
  const { scale, place } = fit([[0, 0], ...inView], picture, hasTarget ? Math.min(2.2 / scene.reach, 2) : 1);
  const at = (/** @type {Vec} */ p) => place(seen(p));
  const cut = (/** @type {Vec[]} */ face) => clip(face, (p) => depth(p) - nearest);
  /** @type {(className: string, s: Shape) => Element[]} */
  const solid = (className, s) =>
    s.box
      ? facesToward(s, origin).map((face) => polygon(className, cut(face).map(at)))
      : [polygon(className, outline(surface(s).filter(isAhead).map(at)))];

  const [x, y] = place([0, 0]);
  const size = { width: picture.width, height: picture.height };
  const rays = scene.rays
    .filter((ray) => isAhead(add(origin, ray.dir)))
    .map((ray) => ({ ray, spot: at(add(origin, ray.dir)) }));
  const parts = [
    // The level hides itself but never the target, which is what the reader came to see.
    drawn("image", { ...size, href: paintLevel(scene, { right, up, scale, at, cut }) }),
    ...scene.walls.filter((s) => !s.box).flatMap((s) => solid("wall", s)),
    line("grid", [0, y], [picture.width, y]),
    line("grid", [x, 0], [x, picture.height]),
    ...scene.present.flatMap((s) => solid("present", s)),
    ...scene.judged.flatMap((s) => solid("judged", s)),
    ...scene.cover.flatMap((s) => solid("cover", s)),
    ...(scene.radius > 0 ? rays.map(({ spot }) => circle("sweep", spot, (scene.radius / scene.reach) * scale)) : []),
    ...[
      [1, 0],
      [-1, 0],
      [0, 1],
      [0, -1],
    ].map(([dx, dy]) => line("ray", [x + 7 * dx, y + 7 * dy], [x + 19 * dx, y + 19 * dy])),
    ...rays.map(({ ray, spot }) => (rays.length > 1 ? circle(pelletClass(ray), spot, 2.5) : circle("spot", spot, 2))),
    ...marks(scene, at, isAhead),
    ...(scene.hidden && scene.coverPoint && isAhead(scene.coverPoint) ? coverMark(at(scene.coverPoint)) : []),
  ];
  return hasTarget ? [...parts, ...ruler(scale / scene.reach, " at the target")] : parts;
}
