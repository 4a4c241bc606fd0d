// What fades: tracers, blasts, hit markers and each shot's hitboxes.
import { colours, on } from "./dom.js";
import { arc, camera, fill, label, line, pen, pixels, stroke, wireframe } from "./pen.js";

/** @import {Fired, GameEvent, Point, Tracer, Verdict} from "./protocol.js" */
/** @typedef {{born: number, life: number, draw: (age: number) => void}} Effect age runs from 0 to 1 */

const maxEffects = 400;
const hitboxesMs = 2500;
/** A miss wider than this, in metres, was not meant for the figure nearest to it. */
export const nearMiss = 2;

/** @type {Effect[]} */
let effects = [];
/** Only the latest shot's hitboxes are labelled. @type {Verdict | undefined} */
let latest;

/** @param {number} life @param {Effect["draw"]} draw */
function play(life, draw) {
  if (effects.length < maxEffects) effects.push({ born: performance.now(), life, draw });
}

/** @param {Tracer} tracer @param {string} colour @param {number} width */
function playTracer({ from, to }, colour, width) {
  play(260, (age) => {
    line(from, to);
    stroke(`${colour}30`, width * 3);
    stroke(colour, width * (1 - age / 2));
    arc(to, pixels(2 + 5 * age));
    fill(colour);
  });
}

/** @param {Point} at @param {string} colour @param {number} life */
function playMarker(at, colour, life) {
  play(life, (age) => {
    const near = pixels(6 + 4 * age), far = near + pixels(6);
    for (const [x, y] of [[1, 1], [1, -1], [-1, 1], [-1, -1]]) {
      line([at[0] + x * near, at[1] + y * near], [at[0] + x * far, at[1] + y * far]);
      stroke(colour, 2);
    }
  });
}

/** @param {Fired} shot */
function playFired(shot) {
  const { from, to } = shot;
  if (shot.weapon === "rifle" || shot.weapon === "shotgun") playTracer(shot, colours.ray, 2);
  if (shot.weapon === "knife") {
    const bearing = Math.atan2(to[1] - from[1], to[0] - from[0]);
    play(220, (age) => {
      arc(from, 1.2, bearing - 0.7, bearing - 0.7 + 1.4 * Math.min(age * 2.5, 1));
      stroke(colours.text, 4);
    });
  }
  if (shot.struck) playMarker(to, colours.text, 200);
}

/** @param {Verdict} verdict */
function playVerdict(verdict) {
  const { from, to, rewound, present, damage } = verdict;
  if (verdict.outcome === "hit") playMarker(to, colours.judged, 450);
  if (damage > 0) {
    play(900, (age) => label(`−${damage}`, to, 38 + 26 * age, verdict.part === "head" ? colours.ray : colours.text, "bold 15px"));
  }
  if (!rewound || verdict.gap > nearMiss) return;
  latest = verdict;
  play(hitboxesMs, (age) => {
    if (!on("hitboxes")) return;
    pen.globalAlpha = verdict === latest ? Math.min(3 * (1 - age), 1) : Math.max(0.35 - age, 0);
    line(from, to);
    stroke(`${colours.ray}80`, 1, [2, 5]);
    const moved = present?.shapes.length && Math.hypot(present.at[0] - rewound.at[0], present.at[1] - rewound.at[1]) > 0.05;
    if (moved) {
      line(rewound.at, present.at);
      stroke(colours.present, 1, [3, 4]);
      wireframe(present.shapes, colours.present);
    }
    wireframe(rewound.shapes, colours.judged);
    if (verdict !== latest) return;
    const rise = (0.45 * camera.scale + 8) * (moved && present.at[1] < rewound.at[1] ? 1 : -1);
    label("rewound", rewound.at, rise, colours.judged);
    if (moved) label("present", present.at, -rise, colours.present);
  });
}

/** @param {GameEvent} event */
export function addEffect({ tracer, blast, fired, verdict, correction }) {
  if (tracer) playTracer(tracer, colours.player, 1.25);
  if (fired) playFired(fired);
  if (verdict) playVerdict(verdict);
  if (blast) {
    play(480, (age) => {
      const grown = blast.radius * (1 - (1 - age) ** 4);
      arc(blast.at, grown);
      fill("#ff935040");
      stroke("#ffb070", 2);
      arc(blast.at, grown * 0.45 * (1 - age));
      fill("#fff1c9");
    });
  }
  if (correction) {
    play(400, (age) => {
      if (!on("ghost")) return;
      arc(correction, 0.7 + 0.4 * age);
      stroke(`${colours.ghost}80`, 1);
    });
  }
}

/** @param {number} now */
export function drawEffects(now) {
  effects = effects.filter(({ born, life }) => now - born < life);
  for (const { born, life, draw } of effects) {
    const age = Math.max(now - born, 0) / life;
    pen.globalAlpha = 1 - age * age;
    draw(age);
  }
  pen.globalAlpha = 1;
}
