// Makes the words and the controls around the stage agree with what it shows.

import { story } from "./pictures.js";
import { byId, clock, counted, element, printable, say } from "./text.js";

/** @typedef {import("./api.js").Recording} Recording */

/** @type {Map<string, string>} */
const notices = new Map();

/** Replaces the last notice on a subject. An empty one removes it. @param {string} subject @param {unknown} notice */
export function notify(subject, notice) {
  notices.set(subject, notice instanceof Error ? notice.message.trim() : `${notice}`);
  const text = [...notices.values()].join(" ").trim();
  byId("notice").hidden = !text;
  say(byId("notice"), text);
}

/** @param {string} id @param {string[][]} options each a value and its text */
function offer(id, options) {
  byId(id).replaceChildren();
  for (const [value, text] of options) byId(id).append(new Option(printable(text), value));
}

/** @param {import("./api.js").Listing[]} files @param {string} file @param {Recording} [recording] once it is open */
export function describeFile(files, file, recording) {
  const named = files.map((f) => [
    f.name,
    `${f.room} · ${new Date(f.started).toLocaleString()} · ${clock(f.end_ms - f.start_ms, 0)}`,
  ]);
  offer("file", files.some((f) => f.name === file) ? named : [[file, file], ...named]);
  byId("file", HTMLSelectElement).value = file;
  notify("damage", "");
  if (!recording) return say(byId("about"), files.some((f) => f.name === file) ? "Reading the recording…" : "");

  const { room, levels, players, shots, roster, damage, start_ms, end_ms } = recording.summary;
  document.title = `${printable(room)} · Replay · Hindsight`;
  say(
    byId("about"),
    [[...new Set(levels)].slice(0, 3).join(", "), counted(players, "player"), counted(shots, "shot")]
      .filter(Boolean)
      .join(" · "),
  );
  const people = roster.map((p) => [p.player, p.spectator ? `${p.player} (watching)` : p.player]);
  offer("player", [["", "Nobody"], ...people]);
  offer("by", [["", "Anyone"], ...people]);
  Object.assign(byId("seek"), { min: start_ms, max: end_ms });
  const places = damage.slice(0, 3).map((d) => `at byte ${d.offset}, after ${clock(d.after_ms)}, ${d.detail}`);
  if (damage.length > 0) notify("damage", `Left out in ${counted(damage.length, "place")}: ${places.join("; ")}.`);
}

/** @param {Recording} recording @param {import("./place.js").Place} place @param {boolean} playing
 * @param {import("./api.js").Scene} scene @param {{mark: import("./api.js").Mark, shot: import("./api.js").Evidence}} [open] */
export function describeMoment(recording, place, playing, scene, open) {
  say(byId("play"), playing ? "Pause" : "Play");
  say(byId("clock"), `${clock(scene.time, 3)} / ${clock(recording.summary.end_ms, 0)}`);
  Object.assign(byId("seek"), { value: Math.max(place.t, 0), ariaValueText: clock(scene.time) });
  for (const id of /** @type {const} */ (["player", "by", "only"])) {
    // Setting it again would undo the pointer's choice in a list that is open.
    const select = byId(id, HTMLSelectElement);
    if (select.value !== place[id]) select.value = place[id];
  }
  for (const [group, chosen] of [
    ["cameras", place.camera],
    ["screens", place.show],
  ]) {
    for (const button of byId(group).querySelectorAll("button")) button.ariaPressed = `${button.value === chosen}`;
  }

  byId("watching").hidden = Boolean(open);
  byId("judging").hidden = !open;
  if (open) {
    byId("verdict").className = `verdict ${open.mark.verdict}`;
    say(byId("verdict"), open.mark.verdict);
    say(byId("story"), story(recording, open.mark, open.shot));
  }
  byId("state").hidden = !scene.fields;
  const fields = byId("state", HTMLDetailsElement).open ? (scene.fields ?? []) : [];
  byId("fields").replaceChildren(
    ...fields.flatMap((f) => [element("dt", "", f.name), element("dd", "", `${f.value}`)]),
  );
}
