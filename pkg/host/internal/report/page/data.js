// What the page is given, and the helpers that put it on screen.
// The log's text only ever becomes a text node or an attribute's value, never markup.
"use strict";

/**
 * @typedef {"hit" | "miss" | "refused"} Verdict
 * @typedef {{verdict: Verdict, reason: string}} Outcome
 * @typedef {{shots: number, hits: number, misses: number, refused: number}} Tally
 * @typedef {{shots: number, refused: number, judged: number,
 *   hindsight_hits: number, timestamp_hits: number, no_rewind_hits: number}} Methods
 * @typedef {Tally & {server_shots: number, hits_granted_by_rewind: number, hits_behind_cover: number,
 *   rewind_ms: Record<"min" | "p50" | "p90" | "p99" | "max", number> | null,
 *   methods: Methods, kinds: (Methods & {kind: string})[],
 *   round_trips: (Methods & {from_ms: number, below_ms?: number})[],
 *   shooters: (Tally & {shooter: string})[], reasons: (Outcome & {shots: number, meaning: string})[],
 *   notes: string[]}} Summary
 */

/**
 * A shot's geometry is as the log had it, so it is unknown until checked.
 * @typedef {Outcome & {behindCover: boolean, shooter: string, shot: number, why: string,
 *   time?: string, room?: string, weapon?: string, target?: string, rewind?: number, rtt?: number,
 *   present?: Verdict, timestamp?: Verdict, map?: number, origin?: unknown, dir?: unknown,
 *   distance?: unknown, targetPos?: unknown, presentPos?: unknown, hitboxes?: unknown, cover?: unknown}} Shot
 */

/**
 * @type {{summary: Summary, rewinds: {from: number, step: number, counts: number[]},
 *   shots: Shot[], fromServer: boolean, maps: unknown[] | null,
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
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => "\\u" + c.charCodeAt(0).toString(16).padStart(4, "0"));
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
  return text + "%";
}

/** @param {number | undefined} ms */
function milliseconds(ms) {
  return ms === undefined ? "" : `${Math.round(ms)} ms`;
}
