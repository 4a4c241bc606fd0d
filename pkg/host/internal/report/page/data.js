// What the page is given, and the helpers that put it on screen.
// The scripts of this folder are joined into one, so they share their names.
// The log's text only ever becomes a text node or an attribute's value, never markup.

/**
 * @typedef {"hit" | "miss" | "refused" | "launched"} Verdict
 * @typedef {{verdict: Verdict, reason: string}} Outcome
 * @typedef {{shots: number, hits: number, misses: number, refused: number}} Tally
 * @typedef {{shots: number, refused: number, judged: number,
 *   hindsight_hits: number, timestamp_hits: number, no_rewind_hits: number}} Methods
 * @typedef {Methods & {from_ms: number, below_ms?: number}} Band
 * @typedef {Tally & {weapon: string, launches: number, no_impact: number, damage: number}} Weapon
 * @typedef {Tally & {launches: number, launches_that_hit: number | null, unanswered: number,
 *   hits_granted_by_rewind: number, hits_behind_cover: number,
 *   rewind_ms: Record<"min" | "p50" | "p90" | "p99" | "max", number> | null,
 *   methods: Methods, kinds: (Methods & {kind: string})[], weapons: Weapon[],
 *   round_trips: Band[], round_trips_by_kind: {kind: string, weapon: string, round_trips: Band[]}[],
 *   shooters: (Tally & {shooter: string})[], reasons: (Outcome & {shots: number, meaning: string, remedy?: string})[],
 *   notes: string[]}} Summary
 */

/**
 * Geometry is as the log had it, so it is unknown until checked.
 * @typedef {{target: string, part?: string, damage?: number, pellet?: number, point?: unknown}} Hit
 * @typedef {Outcome & {behindCover: boolean, shooter: string, shot: number, why: string, remedy?: string,
 *   granted?: boolean, stopped?: boolean, hits?: Hit[], impacts?: Shot[],
 *   recording?: string, time?: string, room?: string, weapon?: string, target?: string, rewind?: number, rtt?: number,
 *   present?: Verdict, timestamp?: Verdict, map?: number, level?: string, origin?: unknown, dir?: unknown,
 *   distance?: unknown, targetPos?: unknown, presentPos?: unknown, hitboxes?: unknown, cover?: unknown,
 *   rays?: unknown, radius?: unknown}} Shot
 * @typedef {{level: string, low: unknown, size: unknown, points: unknown, faces: unknown, partial?: boolean}} Patch
 */

/**
 * @type {{summary: Summary, server: Tally, rewinds: {from: number, step: number, counts: number[]},
 *   shots: Shot[], viewer: string, fromServer: boolean, maps: unknown[] | null, patches: Patch[] | null, levelCut: boolean,
 *   thinned: (Outcome & {behindCover: boolean, listed: number, shots: number})[]}}
 */
const data = JSON.parse(byId("data").textContent ?? "");

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** Spells out control characters and direction marks, which could make one name pass for another.
 * @param {string} text */
function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @param {string} tag @param {string} className @param {...(Node | string)} children */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return made;
}

/** @param {string} term @param {string} className @param {...(Node | string)} value */
function fact(term, className, ...value) {
  return element("div", "", element("dt", "", term), element("dd", className, ...value));
}

/** A name that is cut short where it must be, but keeps the numbers at its end that tell it from others.
 * @param {string} name @param {string} suffix */
function nameLabel(name, suffix = "") {
  const number = name.match(/-\d{1,7}$/)?.[0] ?? "";
  const made = element(
    "span",
    "name",
    element("span", "stem", name.slice(0, name.length - number.length)),
    element("span", "", number + suffix),
  );
  made.title = printable(name + suffix);
  return made;
}

/** @param {string[]} head @param {string[][]} rows each starts with a name */
function table(head, rows) {
  return element(
    "table",
    "",
    element("thead", "", element("tr", "", ...head.map((cell) => element("th", "", cell)))),
    element(
      "tbody",
      "",
      ...rows.map((row) =>
        element("tr", "", ...row.map((cell, i) => element("td", "", i === 0 ? nameLabel(cell) : cell))),
      ),
    ),
  );
}

/** @param {number} n */
function grouped(n) {
  return n.toLocaleString("en-US");
}

/** @param {number} n @param {string} noun */
function counted(n, noun) {
  return `${grouped(n)} ${noun}${n === 1 ? "" : "s"}`;
}

/** Never rounds to all or to none. @param {number} part @param {number} whole */
function percent(part, whole) {
  if (whole === 0) return "–";
  const text = ((100 * part) / whole).toFixed(1);
  if (text === "0.0" && part > 0) return "<0.1%";
  if (text === "100.0" && part < whole) return ">99.9%";
  return `${text}%`;
}

/** @param {number | undefined} ms */
function milliseconds(ms) {
  return ms === undefined ? "" : `${Math.round(ms)} ms`;
}
