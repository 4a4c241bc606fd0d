// What the panes show and say: of the match, and of one shot.

import { aimOf, Grip } from "./cameras.js";
import { add, anglesOf, between, bulk, clamp, distance, sub } from "./space.js";
import { byId, counted } from "./text.js";

/**
 * @typedef {import("./api.js").Evidence} Evidence
 * @typedef {import("./api.js").Figure} Figure
 * @typedef {import("./api.js").Mark} Mark
 * @typedef {import("./api.js").Recording} Recording
 * @typedef {import("./api.js").Scene} Scene
 * @typedef {import("./stage.js").Picture} Picture
 * @typedef {Record<"match" | "shooter" | "victim" | "truth", Grip>} Grips
 */

const tracerLife = 300;

/** @param {() => void} changed @returns {Grips} */
export function gripPanes(changed) {
  const [match, shooter, victim, truth] = ["match", "shooter", "victim", "truth"].map(
    (name) => new Grip(byId(`pane-${name}`), changed),
  );
  return { match, shooter, victim, truth };
}

/** @param {Scene} scene @param {number} player */
function avatarOf(scene, player) {
  return scene.figures.find((figure) => figure.eye && figure.owner === player);
}

/** @param {Scene} scene */
function lagOf(scene) {
  if (scene.figures.length === 0) return "The recording has no screen of theirs at this moment.";
  return `The others are ${Math.round(scene.time - scene.drawn)} ms behind the truth.`;
}

/** Truth is given beside a scene that is a player's screen.
 * @param {Recording} recording @param {{scene: Scene, truth?: Scene}} shown @param {{player: number, camera: string}} watch
 * @param {Grip} grip @param {import("./space.js").Camera} free @returns {Picture} */
export function matchPicture(recording, { scene, truth }, watch, grip, free) {
  const [avatar, tag] = [avatarOf(scene, watch.player), recording.tag(watch.player)];
  const real = new Map(truth?.figures.map((figure) => [figure.id, figure]));
  /** @type {Picture} */
  const picture = {
    pane: byId("pane-match"),
    title: truth ? `${tag}'s screen` : "The truth",
    detail: truth ? lagOf(scene) : "Everything is where the server had it.",
    help: "Drag to look around. W A S D, Q, E and the wheel fly.",
    camera: free,
    figures: scene.figures,
    ghosts: scene.figures.flatMap((figure) => {
      const ghost = real.get(figure.id);
      return ghost?.shapes && figure !== avatar && distance(ghost.pos, figure.pos) > 0.05 ? [ghost] : [];
    }),
    rays: (scene.tracers ?? []).map((ray) => ({ ...ray, fade: (scene.time - ray.time) / tracerLife })),
    name: (figure) => (figure.eye ? recording.tag(figure.owner) : ""),
  };
  if (picture.ghosts?.length) picture.detail += " The pale shapes are where they truly are.";
  if (watch.camera === "free") return picture;
  if (!avatar?.eye) return { ...picture, help: `${tag} has no avatar at this moment.` };
  const aim = aimOf(avatar, scene.figures);
  picture.help = "Drag to turn, and zoom with the wheel. A double click resets.";
  if (watch.camera === "eye") return { ...picture, self: avatar, camera: grip.fromEye(avatar.eye, aim) };
  return { ...picture, camera: grip.around(avatar.eye, [aim[0], -0.3], 4.5) };
}

/** @param {Recording} recording @param {Evidence} shot @param {number} id */
function nameOf(recording, shot, id) {
  const figure = [...shot.shooters.figures, ...shot.truth.figures].find((f) => f.id === id);
  return figure?.eye ? recording.tag(figure.owner) : `#${id}`;
}

/** @param {Recording} recording @param {Mark} mark @param {Evidence} shot @param {Grips} grips @returns {Picture[]} */
export function shotPictures(recording, mark, shot, grips) {
  const [seen, real] = [shot.shooters, shot.truth].map((scene) => scene.figures.find((f) => f.id === shot.target));
  const shooter = avatarOf(shot.shooters, mark.player);
  const end = shot.impact ? shot.origin : add(shot.origin, shot.dir, Math.min(shot.reach || 4, 40));
  const eye = shot.impact ? (shooter?.eye ?? add(shot.origin, [-4, 0, 2])) : shot.origin;
  const aim = anglesOf(shot.impact ? sub(end, eye) : shot.dir);
  const [isRay, range] = [!shot.impact && shot.verdict !== "launched", distance(eye, seen?.pos ?? end)];
  const common = {
    rays: [shot],
    /** @param {Figure} f */
    name: (f) => (f.id === shot.target || (f.eye && f.owner === mark.player) ? nameOf(recording, shot, f.id) : ""),
  };
  /** @type {Picture[]} */
  const pictures = [
    {
      ...common,
      pane: byId("pane-shooter"),
      title: `The shooter's screen: ${recording.tag(mark.player)}`,
      detail: lagOf(shot.shooters),
      help: shot.covered ? "The level stands in the line of aim, so the target is drawn through it." : "",
      revealed: shot.covered ? seen : undefined,
      figures: shot.shooters.figures,
      self: shooter,
      camera: grips.shooter.fromEye(
        eye,
        shot.impact && shooter?.aim ? shooter.aim : aim,
        isRay ? clamp(range / 2.8, 1.2, 40) : 1.2,
      ),
    },
  ];

  const victim = shot.victims && avatarOf(shot.victims, shot.victim);
  if (shot.victims) {
    const from = victim?.eye ?? real?.eye ?? end;
    pictures.push({
      ...common,
      pane: byId("pane-victim"),
      title: `The ${shot.verdict === "hit" ? "victim" : "target"}'s screen: ${recording.tag(shot.victim)}`,
      detail: lagOf(shot.victims),
      help: victim?.aim ? bearing(victim.aim[0], anglesOf(sub(eye, from))[0]) : "",
      figures: shot.victims.figures,
      self: victim ?? undefined,
      camera: grips.victim.fromEye(from, victim?.aim ?? anglesOf(sub(eye, from)), 1.2),
    });
  }

  const moved = isRay && seen && real ? distance(seen.pos, real.pos) : 0;
  const [judged, present] = [seen ?? real, real ?? seen].map((figure) => (figure && isRay ? bulk(figure).middle : end));
  const ghosts = isRay && seen && (!real || moved > 0.01) ? [seen] : [];
  const since = real ? `It has moved ${moved.toFixed(2)} m since.` : "It has gone since.";
  pictures.push({
    ...common,
    pane: byId("pane-truth"),
    title: "The truth",
    detail:
      ghosts.length > 0
        ? `The pale shape is the target as the shooter saw it. ${since}`
        : "Everything is where the server had it.",
    help: "In each pane, drag to turn and zoom with the wheel.",
    figures: shot.truth.figures,
    ghosts,
    camera: grips.truth.around(
      between(judged, present, moved < 8 ? 0.5 : 0),
      [aim[0] + 0.6, -0.35],
      (isRay ? 5 : 9) + Math.min(moved, 8) / 2,
    ),
  });
  return pictures;
}

/** Says where a shooter is who may be off the screen. @param {number} facing @param {number} toShooter */
function bearing(facing, toShooter) {
  const degrees = Math.round((Math.atan2(Math.sin(toShooter - facing), Math.cos(toShooter - facing)) * 180) / Math.PI);
  return Math.abs(degrees) < 40 ? "" : `The shooter is ${Math.abs(degrees)}° to the ${degrees > 0 ? "left" : "right"}.`;
}

/** @param {Recording} recording @param {Mark} mark @param {Evidence} shot */
export function story(recording, mark, shot) {
  const what = `${recording.tag(mark.player)}'s shot ${mark.shot}${shot.weapon ? ` (${shot.weapon})` : ""}`;
  const subject = shot.impact ? `The projectile of ${what}` : what;
  const why = shot.meaning ? `${shot.meaning} (${shot.reason})` : shot.reason;
  if (shot.verdict === "refused") return `${subject} was refused: ${why}.`;
  if (shot.verdict === "launched") return `${subject} launched a projectile. What that did is listed as an impact.`;
  if (shot.verdict === "miss" && shot.impact) return `${subject} ended without a hit.`;
  if (shot.verdict === "miss") return `${subject} missed: ${why}.${shot.cover ? ` It ended on ${shot.cover}.` : ""}`;
  const [first = { target: shot.target, part: "" }, ...more] = shot.hits;
  const damage = shot.hits.reduce((sum, hit) => sum + hit.damage, 0);
  const where = `${first.part ? ` in the ${first.part}` : ""}${shot.reach ? ` from ${shot.reach.toFixed(1)} m` : ""}`;
  const others = more.length > 0 ? `, with ${counted(more.length, "more hit")}` : "";
  const note = shot.reason === "struck" ? "" : ` Reason: ${why}.`;
  return `${subject} hit ${nameOf(recording, shot, first.target)}${where}${others}, for ${damage} damage.${note}`;
}
