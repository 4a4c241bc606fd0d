// A page that draws nothing, and keeps what the tests ask about in `page`.

/** @import { Game, Input } from "./hindsight-client/game.js" */
/** @import { Client, Frame, Message, Verdict } from "./hindsight-client/index.js" */

import { connect, openReplay, optionsFromURL } from "./hindsight-client/index.js";

const page = {
  connect,
  openReplay,
  /** @type {Client<Game>} */
  client: await connect(optionsFromURL()),
  /** @type {Frame<Game> | undefined} */
  frame: undefined,
  /** @type {Partial<Input>} */
  input: {},
  /** Whether to fire at a runner, and how long drawing takes before and after that. */
  firing: false,
  busyBefore: 0,
  busyAfter: 0,

  fired: 0,
  loadingFrames: 0,
  /** @type {Verdict[]} */
  verdicts: [],
  /** @type {Message<Game>[]} */
  messages: [],
  /** @type {string[]} */
  notices: [],
  /** @type {number[]} */
  updateTimes: [],
};
Object.assign(globalThis, { page });

/** @param {number} milliseconds */
function spin(milliseconds) {
  for (const end = performance.now() + milliseconds; performance.now() < end; );
}

requestAnimationFrame(function play() {
  requestAnimationFrame(play);
  if (document.hidden) {
    return; // Firefox still gives it a frame now and then
  }
  const began = performance.now();
  const frame = page.client.update(page.input);
  page.updateTimes.push(performance.now() - began);
  page.frame = frame;
  page.fired += frame.fired.length;
  page.loadingFrames += Number(frame.loading);
  page.verdicts.push(...frame.verdicts);
  page.messages.push(...frame.messages);
  page.notices.push(...frame.notices);

  spin(page.busyBefore);
  const head = frame.entities.find(({ state }) => state.kind === "runner")?.position;
  if (page.firing && head) {
    const { x, y, z } = frame.muzzle;
    page.fired += Math.sign(frame.shoot({ x: head.x - x, y: head.y - y, z: head.z + 1.6 - z }, "rifle"));
  }
  spin(page.busyAfter);
});
