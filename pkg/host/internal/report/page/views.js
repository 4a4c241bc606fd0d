// The two pictures of a shot.

/** @typedef {{width: number, height: number, margin: number}} Frame */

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
const polygon = (className, points) => drawn("polygon", { class: className, points: points.map((p) => p.map((n) => n.toFixed(1))).join(" ") });
/** @type {(className: string, from: Point, to: Point) => Element} */
const line = (className, [x1, y1], [x2, y2]) => drawn("line", { class: className, x1, y1, x2, y2 });
/** @type {(className: string, at: Point, r: number) => Element} */
const circle = (className, [cx, cy], r) => drawn("circle", { class: className, cx, cy, r });
/** @type {(text: string, at: Point, anchor: string) => Element} */
const caption = (text, [x, y], anchor) => drawn("text", { x, y, "text-anchor": anchor }, text);

/** Centres the points in a frame, as large as they fit but spanning no less than least.
 * @param {Point[]} points @param {Frame} frame @param {number} least */
function fit(points, frame, least) {
  const [[left, right], [bottom, top]] = [0, 1].map((axis) =>
    points.reduce(([low, high], p) => [Math.min(low, p[axis]), Math.max(high, p[axis])], [Infinity, -Infinity]));
  const scale = Math.min(
    (frame.width - 2 * frame.margin) / Math.max(right - left, least),
    (frame.height - 2 * frame.margin) / Math.max(top - bottom, least));
  /** @type {(p: Point) => Point} */
  const place = ([x, y]) => [frame.width / 2 + (x - (left + right) / 2) * scale, frame.height / 2 - (y - (bottom + top) / 2) * scale];
  return { scale, place };
}

/** @param {number} pixelsPerMetre @param {string} suffix */
function ruler(pixelsPerMetre, suffix) {
  const most = 90 / pixelsPerMetre;
  const power = 10 ** Math.floor(Math.log10(most));
  const metres = power * ([5, 2].find((step) => step * power <= most) ?? 1);
  const y = picture.height - 12;
  return [line("rule", [14, y], [14 + metres * pixelsPerMetre, y]), caption(`${+metres.toPrecision(1)} m${suffix}`, [14, y - 7], "start")];
}

/** The level direction of a shot; any will do for one fired straight up or down. @param {Scene} scene @returns {Vec} */
function heading(scene) {
  return unit([scene.dir[0], scene.dir[1], 0]) ?? [1, 0, 0];
}

/** How far along the ray the interest lies: at the target, or else where the ray ended. @param {Scene} scene */
function reach(scene) {
  if (scene.judged.length === 0) return Math.min(scene.distance ?? 12, 40);
  return Math.max(dot(sub(centre(scene.judged[0]), scene.origin), scene.dir), 0.5);
}

/** Draws from above, turned so that the shot runs from left to right.
 * @param {Scene} scene @param {Vec[]} inView @param {Frame} frame @param {number} least */
function plan(scene, inView, frame, least) {
  const ahead = heading(scene);
  /** @type {(p: Vec) => Point} */
  const flat = (p) => [dot(p, ahead), dot(p, [-ahead[1], ahead[0], 0])];
  const { scale, place } = fit(inView.map(flat), frame, least);
  const at = (/** @type {Vec} */ p) => place(flat(p));
  const along = (/** @type {number} */ metres) => at(add(scene.origin, scene.dir, metres));
  /** @type {(className: string, list: Shape[]) => Element[]} */
  const shapes = (className, list) => list.map((s) => polygon(className, outline(surface(s).map(at))));
  const end = scene.distance ?? reach(scene);
  const parts = [
    ...shapes("wall", scene.walls), ...shapes("cover", scene.cover),
    ...shapes("present", scene.present), ...shapes("judged", scene.judged),
    line(scene.distance === null ? "unjudged" : "ray", along(0), along(end)), circle("ray", along(0), 5),
  ];
  if (scene.distance !== null) parts.push(circle("spot", along(end), 2.5));
  if (scene.cover.length > 0 && reach(scene) > end) parts.push(line("onward", along(end), along(reach(scene))));
  return { parts, scale, at };
}

/** @param {Scene} scene */
function fromAbove(scene) {
  const nearTarget = [...[...scene.judged, ...scene.present].flatMap(surface), add(scene.origin, scene.dir, reach(scene))];
  const { parts, scale, at } = plan(scene, [scene.origin, ...nearTarget], picture, 4);
  const [x, y] = at(scene.origin);
  parts.push(caption("shooter", [x, y + 22], "middle"), ...ruler(scale, ""));
  // At long range a target is a few pixels across, too few to show how near the ray passed.
  const close = plan(scene, nearTarget, inset, 1.2);
  if (scene.judged.length > 0 && close.scale > 1.8 * scale) {
    const size = { width: inset.width, height: inset.height };
    const corner = { x: picture.width - inset.width - 8, y: y < picture.height / 2 - 20 ? 8 : picture.height - inset.height - 8 };
    parts.push(drawn("svg", { ...corner, ...size }, drawn("rect", { class: "inset", ...size }), ...close.parts,
      caption("close-up", [6, 15], "start")), drawn("rect", { class: "frame", ...corner, ...size }));
  }
  return parts;
}

/** Looks along the ray, zoomed in on the crosshair and the target. @param {Scene} scene */
function fromTheEye(scene) {
  const nearest = 0.05;
  const right = cross(heading(scene), [0, 0, 1]);
  const up = cross(right, scene.dir);
  const depth = (/** @type {Vec} */ p) => dot(sub(p, scene.origin), scene.dir);
  /** @type {(p: Vec) => Point} */
  const seen = (p) => [dot(sub(p, scene.origin), right) / depth(p), dot(sub(p, scene.origin), up) / depth(p)];
  const ahead = (/** @type {Shape} */ s) => surface(s).filter((p) => depth(p) > nearest);

  const inView = [...scene.judged, ...scene.present].flatMap(ahead).map(seen).filter((p) => Math.hypot(...p) < 1.5);
  const { scale, place } = fit([[0, 0], ...inView], picture, inView.length > 0 ? 2.2 / reach(scene) : 1);
  const at = (/** @type {Vec} */ p) => place(seen(p));
  /** @type {(className: string, s: Shape) => Element[]} */
  const solid = (className, s) => s.box
    ? facesToward(s, scene.origin).map((face) => polygon(className, clip(face, (p) => depth(p) - nearest).map(at)))
    : [polygon(className, outline(ahead(s).map(at)))];

  const [x, y] = place([0, 0]);
  const parts = [
    // Walls hide each other but never the target, which is what the reader came to see.
    ...[...scene.walls].sort((a, b) => gap(b, scene.origin) - gap(a, scene.origin)).flatMap((s) => solid("wall", s)),
    line("grid", [0, y], [picture.width, y]), line("grid", [x, 0], [x, picture.height]),
    ...scene.present.flatMap((s) => solid("present", s)),
    ...scene.judged.flatMap((s) => solid("judged", s)),
    ...scene.cover.flatMap((s) => solid("cover", s)),
    ...[[1, 0], [-1, 0], [0, 1], [0, -1]].map(([dx, dy]) => line("ray", [x + 7 * dx, y + 7 * dy], [x + 19 * dx, y + 19 * dy])),
    circle("spot", [x, y], 2),
  ];
  return inView.length > 0 ? [...parts, ...ruler(scale / reach(scene), " at the target")] : parts;
}
