// Joins the controls and the keys to the viewer.

import { byId } from "./text.js";
import { noShot, Viewer } from "./viewer.js";

const viewer = new Viewer();

/** @param {string} id @param {(value: string) => void} chosen */
function onChoice(id, chosen) {
  const select = byId(id, HTMLSelectElement);
  select.addEventListener("change", () => chosen(select.value));
}

/** The chosen player, or else the first who is there now. */
function somebody() {
  const players = viewer.recording?.summary.roster.filter((person) => !person.spectator) ?? [];
  const present = players.find((person) => person.left_ms >= viewer.place.t) ?? players[0];
  return viewer.place.player || (present?.player ?? "");
}

/** Also goes on to when they have come. @param {string} player */
function watch(player) {
  const joined = viewer.recording?.people.get(viewer.recording.id(player))?.joined_ms ?? -1;
  return { player, t: viewer.place.t < joined ? joined + 1000 : viewer.place.t };
}

/** @param {number} ms */
const skip = (ms) => viewer.slide({ t: Math.max(Number(byId("seek", HTMLInputElement).value) + ms, 0), ...noShot });

/** By the id of its button. */
const actions = {
  play: () => viewer.togglePlay(),
  back: () => viewer.step(-1),
  on: () => viewer.step(1),
  previous: () => viewer.openShot(viewer.timeline.neighbour(-1)),
  next: () => viewer.openShot(viewer.timeline.neighbour(1)),
  close: () => viewer.go(noShot),
};
for (const [id, action] of Object.entries(actions)) byId(id).addEventListener("click", action);

onChoice("file", (file) =>
  viewer.go({ file, t: -1, player: "", camera: "free", show: "truth", from: "", by: "", ...noShot }),
);
onChoice("player", (player) => {
  if (!player) viewer.go({ player, camera: "free", show: "truth" });
  else viewer.go({ ...watch(player), camera: viewer.place.player ? viewer.place.camera : "follow" });
});
onChoice("by", (by) => viewer.go({ by }));
onChoice("only", (only) => viewer.go({ only }));
onChoice("speed", (speed) => {
  viewer.speed = Number(speed);
});
for (const button of byId("cameras").querySelectorAll("button")) {
  const camera = button.value;
  button.addEventListener("click", () => viewer.go({ camera, ...(camera === "free" ? {} : watch(somebody())) }));
}
for (const button of byId("screens").querySelectorAll("button")) {
  const show = button.value;
  button.addEventListener("click", () => viewer.go({ show, ...(show === "truth" ? {} : watch(somebody())) }));
}

const seek = byId("seek", HTMLInputElement);
let dragging = false;
seek.addEventListener("input", () => {
  const change = { t: Math.round(Number(seek.value)), ...noShot };
  if (dragging) viewer.slide(change);
  else viewer.go(change);
  dragging = true;
});
seek.addEventListener("change", () => {
  dragging = false;
});

/** @type {Record<string, () => void>} */
const shortcuts = {
  " ": actions.play,
  ",": actions.back,
  ".": actions.on,
  "[": actions.previous,
  "]": actions.next,
  Escape: actions.close,
  ArrowLeft: () => skip(-5000),
  ArrowRight: () => skip(5000),
};
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || target instanceof HTMLSelectElement) return;
  if (/^(Key[WASDQE]|ShiftLeft)$/.test(event.code)) viewer.keys.add(event.code);
  // Space presses a control that was reached by the keyboard.
  if (!Object.hasOwn(shortcuts, key) || (key === " " && target instanceof Element && target.matches("button, summary")))
    return;
  event.preventDefault();
  shortcuts[key]();
});
addEventListener("keyup", (event) => viewer.keys.delete(event.code));
addEventListener("blur", () => viewer.keys.clear());
// After a click, the keys are the viewer's again.
addEventListener("click", ({ target, detail }) => {
  if (detail > 0 && target instanceof Element) target.closest("button")?.blur();
});
// Not hashchange, which comes later: a save in between would write over the address.
addEventListener("popstate", () => viewer.restore());
byId("state").addEventListener("toggle", () => viewer.redraw());
new ResizeObserver(() => viewer.redraw()).observe(byId("stage"));

viewer.run();
