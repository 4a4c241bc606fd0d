// The level and everything in it. A figure is drawn as its hitboxes, so what is seen is what can be hit.
import { controls } from "./controls.js";
import { colours, on } from "./dom.js";
import { arc, begin, camera, fill, fromBelow, label, line, outline, pen, pixels, stroke, toWorld, wireframe } from "./pen.js";

/** @import {Body, Picture, Point, Shape} from "./protocol.js" */

const ringRadius = 0.62;
const lowCover = 1.5;
const trailMs = 260;
const shadow = "#05080f66";

/** @type {Shape[]} */
let walls = [];
/** Where each rocket has lately been. @type {Map<string, {at: Point, time: number}[]>} */
let trails = new Map();

/** @param {Shape[]} shapes */
export function setWalls(shapes) {
  walls = shapes.toSorted((a, b) => a[5] - b[5]);
  camera.reach = walls.length ? Math.max(...walls.flatMap(([ax, ay, , bx, by]) => [-ax, -ay, bx, by])) : Infinity;
}

function drawFloor() {
  const [left, top] = toWorld([0, 0]), [right, bottom] = toWorld([camera.width, camera.height]);
  pen.fillStyle = colours.page;
  pen.fillRect(left, bottom, right - left, top - bottom);
  const x0 = Math.max(left, -camera.reach), x1 = Math.min(right, camera.reach);
  const y0 = Math.max(bottom, -camera.reach), y1 = Math.min(top, camera.reach);
  pen.fillStyle = "#172031";
  pen.fillRect(x0, y0, x1 - x0, y1 - y0);
  /** @param {number} metre */
  const shade = (metre) => (pen.fillStyle = metre % 4 ? "#1b2538" : "#243049");
  for (let x = Math.ceil(x0); x < x1; x++) {
    shade(x);
    pen.fillRect(x, y0, pixels(1), y1 - y0);
  }
  for (let y = Math.ceil(y0); y < y1; y++) {
    shade(y);
    pen.fillRect(x0, y, x1 - x0, pixels(1));
  }
}

/** @param {Shape} box */
function drawWall(box) {
  const low = box[5] < lowCover;
  outline(box);
  fill(low ? "#3d3a3a" : "#3b4862");
  stroke(low ? "#7d705f" : "#5d6d8c", 1.5);
}

/** @param {Body} door */
function drawDoor({ shapes: [box] }) {
  outline(box);
  fill("#2b3347");
  stroke("#8593b0", 1.5);
  const middle = (box[1] + box[4]) / 2;
  line([box[0] + 0.15, middle], [box[3] - 0.15, middle]);
  stroke(colours.target, 3, [8, 9]);
}

/** @param {Body} body */
function drawFigure({ kind, at, shapes, health, yaw, coasting }) {
  const colour = colours[kind];
  if (shapes.length === 0) {
    for (const side of [-0.2, 0.2]) {
      line([at[0] - 0.2, at[1] - side], [at[0] + 0.2, at[1] + side]);
      stroke(`${colour}66`, 3);
    }
    return;
  }
  // The shadow slides away and the ring grows as a figure leaves the ground.
  const lift = Math.min(Math.max(at[2], 0), 2), cast = 0.1 + lift * 0.25, radius = ringRadius + lift * 0.1;
  arc([at[0] + cast, at[1] - cast], 0.32);
  fill(shadow);
  arc(at, radius);
  fill(`${colour}14`);
  stroke(`${colour}30`, 2);
  const half = Math.PI * health / 100;
  arc(at, radius, yaw + Math.PI - half, yaw + Math.PI + half);
  stroke(`${colour}b0`, 2, coasting ? [2, 5] : []);
  for (const shape of fromBelow(shapes)) {
    outline(shape);
    const isLeg = Math.min(shape[2], shape[5]) < at[2] + 0.2;
    fill(shape === shapes[0] ? "#fff6e8" : isLeg ? `${colour}80` : colour);
    stroke(`${colours.page}80`, 0.75);
  }
}

/** @param {Body[]} rockets @param {number} now */
function drawRockets(rockets, now) {
  trails = new Map(rockets.map(({ id, at }) => [id, [...(trails.get(id) ?? []).filter(({ time }) => now - time < trailMs), { at, time: now }]]));
  for (const trail of trails.values()) {
    trail.forEach(({ at, time }, i) => {
      const fresh = 1 - (now - time) / trailMs;
      pen.globalAlpha = fresh * 0.7;
      line(trail[Math.max(i - 1, 0)].at, at);
      stroke("#ff9350", 1 + 5 * fresh);
    });
    pen.globalAlpha = 1;
    arc(trail[trail.length - 1].at, 0.13);
    fill("#fff1c9");
  }
}

/** @param {Picture} picture */
function drawGhost({ ghost, predicted }) {
  if (!ghost || !predicted || ghost.health === 0) return;
  pen.globalAlpha = 0.6;
  line(ghost.at, predicted.at);
  stroke(colours.ghost, 1.25, [3, 4]);
  wireframe((on("prediction") ? ghost : predicted).shapes, colours.ghost);
  pen.globalAlpha = 1;
}

/** @param {Picture} picture @param {number} now */
export function drawScene(picture, now) {
  /** @param {string[]} kinds */
  const all = (...kinds) => picture.bodies.filter((body) => kinds.includes(body.kind));
  begin();
  drawFloor();
  all("door").forEach(drawDoor);
  walls.forEach(drawWall);
  for (const self of all("self").filter((body) => body.health > 0)) {
    line(self.at, toWorld(controls.pointer));
    stroke(`${colours.self}26`, 1);
  }
  if (on("ghost")) drawGhost(picture);
  for (const body of picture.snapshot ?? []) wireframe(body.shapes, colours.raw);
  [...all("target", "player"), ...all("self")].forEach(drawFigure);
  drawRockets(all("rocket"), now);
}

/** Points from the edge of the view at a figure beyond it. @param {Body} body */
function drawBearing({ at, kind }) {
  const dx = at[0] - camera.x, dy = at[1] - camera.y;
  const beyond = Math.max(Math.abs(dx) / pixels(camera.width / 2 - 4), Math.abs(dy) / pixels(camera.height / 2 - 4));
  if (beyond < 1.05) return;
  const tip = [camera.x + dx / beyond, camera.y + dy / beyond], back = Math.atan2(-dy, -dx);
  arc(tip, pixels(11), back - 0.45, back + 0.45);
  pen.lineTo(tip[0], tip[1]);
  fill(`${colours[kind]}b0`);
}

/** @param {Picture} picture */
export function drawLabels(picture) {
  for (const body of picture.bodies.filter(({ kind, health }) => kind !== "rocket" && health > 0)) {
    if (body.name) label(body.kind === "self" ? "you" : body.name, body.at, ringRadius * camera.scale + 11, colours[body.kind]);
    drawBearing(body);
  }
}
