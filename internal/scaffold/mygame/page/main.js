/** @import { Game } from "./hindsight-client/game.js" */
/** @import { Client, Frame } from "./hindsight-client/index.js" */

import { Controls } from "./controls.js";
import { Field } from "./field.js";
import { connect, optionsFromURL } from "./hindsight-client/index.js";

const canvas = /** @type {HTMLCanvasElement} */ (document.querySelector("canvas"));
const field = new Field(canvas);
const controls = new Controls(canvas);
const counts = { hit: 0, miss: 0, launched: 0, refused: 0 };

// Otherwise a fault in a frame would leave the picture frozen, with no word of why.
addEventListener("error", ({ message }) => say("status", message), { once: true });

try {
  play(await connect({ ...optionsFromURL(), onProgress: (share) => say("status", `Loading… ${percent(share)}`) }));
} catch (error) {
  say("status", `Could not join: ${error instanceof Error ? error.message : error}`);
}

/**
 * Plays one frame, and asks for the next.
 * @param {Client<Game>} client
 */
function play(client) {
  const frame = client.update({ move: controls.move() });
  const pointer = controls.firingAt();
  if (pointer) {
    fire(frame, field.toWorld(pointer));
  }
  field.draw(frame);
  report(client, frame);
  if (!frame.ended) {
    requestAnimationFrame(() => play(client));
  }
}

/**
 * @param {Frame<Game>} frame
 * @param {{ x: number, y: number }} target
 */
function fire(frame, target) {
  const aim = { x: target.x - frame.muzzle.x, y: target.y - frame.muzzle.y, z: 0 };
  if (aim.x === 0 && aim.y === 0) {
    return;
  }
  const trace = frame.trace(aim); // what the server will find, so the beam need not wait for it
  if (frame.shoot(aim)) {
    field.addBeam(trace);
  }
}

/**
 * @param {Client<Game>} client
 * @param {Frame<Game>} frame
 */
function report(client, frame) {
  for (const verdict of frame.verdicts) {
    counts[verdict.outcome]++;
  }
  say("verdicts", `${counts.hit} hit · ${counts.miss} missed · ${counts.refused} refused`);
  if (frame.ended) {
    say("status", `The game is over (${frame.ended.detail}). Reload to join again.`);
  } else if (frame.reconnecting) {
    say("status", "The connection is lost. Reconnecting…");
  } else {
    const { rtt, loss } = client.stats();
    say("status", `${client.transport} · ${Math.round(rtt)} ms round trip · ${percent(loss)} lost`);
  }
}

/**
 * @param {string} id
 * @param {string} text
 */
function say(id, text) {
  const line = document.getElementById(id);
  if (line && line.textContent !== text) {
    line.textContent = text;
  }
}

/** @param {number} share */
function percent(share) {
  return `${Math.round(100 * share)}%`;
}
