// The net graph: the last 20 s of the link.

/** @import { Frame, Stats } from "../types.js" */

import { byId, element, penOf, setText } from "../dom.js";

/** @typedef {Stats & { at: number }} Reading */

const [sampleEvery, columns] = [250, 80];
/** Rates are over so many samples, since one holds only five snapshots. */
const rateSamples = 8;

/** @type {Record<string, string>} */
const transports = { quic: "QUIC", webtransport: "WebTransport", websocket: "WebSocket" };

/** @type {(from: Reading, to: Reading, count: keyof Stats) => number} */
const perSecond = (from, to, count) => (1000 * (to[count] - from[count])) / (to.at - from.at);

/**
 * Returns the share of snapshots that were lost between two readings, each of which has it since joining.
 * @param {Stats} from
 * @param {Stats} to
 */
export function lossBetween(from, to) {
  const got = to.snapshots - from.snapshots;
  const sent = to.snapshots / (1 - to.loss) - from.snapshots / (1 - from.loss);
  return got > 0 ? 1 - got / Math.max(sent, got) : 1;
}

/** @type {[name: string, unit: string, leastTop: number, measure: (from: Reading, to: Reading) => number][]} */
const measures = [
  ["Round trip", "ms", 300, (_, to) => to.rtt],
  ["Jitter", "ms", 50, (_, to) => to.jitter],
  ["Render delay", "ms", 200, (_, to) => to.renderDelay],
  ["Snapshots lost", "%", 25, (from, to) => 100 * lossBetween(from, to)],
  [
    "Coasted frames",
    "%",
    25,
    (from, to) => (100 * (to.coastedFrames - from.coastedFrames)) / (to.frames - from.frames || 1),
  ],
  ["Corrections", "/s", 5, (from, to) => perSecond(from, to, "corrections")],
  ["Down", "kB/s", 8, (from, to) => perSecond(from, to, "bytesIn") / 1000],
  ["Up", "kB/s", 8, (from, to) => perSecond(from, to, "bytesOut") / 1000],
];

const rows = measures.map(([name, unit, leastTop, measure]) => {
  const [canvas, value] = [Object.assign(element("canvas", ""), { width: columns, height: 14 }), element("b", "")];
  byId("net").append(element("span", "", name), canvas, value, element("small", "", unit));
  return { canvas, value, leastTop, measure, history: /** @type {number[]} */ ([]) };
});

/** @type {Reading[]} */
let readings = [];

/**
 * @param {Frame} frame
 * @param {number} now
 */
export function showNet({ stats, transport }, now) {
  const last = readings.at(-1);
  if (last && now - last.at < sampleEvery) {
    return;
  }
  setText(byId("transport"), transports[transport] ?? transport);
  byId("unimpaired").hidden = transport !== "websocket";
  const to = { ...stats, at: now };
  // A new connection counts from zero.
  readings = last && stats.frames >= last.frames ? [...readings.slice(-rateSamples), to] : [to];
  if (readings.length === 1) {
    return;
  }
  for (const { canvas, value, leastTop, measure, history } of rows) {
    const figure = measure(readings[0], to);
    history.push(figure);
    history.splice(0, history.length - columns);
    setText(value, figure.toFixed(Math.abs(figure) < 10 ? 1 : 0));
    const [pen, top] = [penOf(canvas), Math.max(leastTop, ...history)];
    pen.clearRect(0, 0, columns, canvas.height);
    pen.fillStyle = "#5fd4ff";
    for (const [i, sample] of history.entries()) {
      pen.fillRect(columns - history.length + i, canvas.height, 1, (-canvas.height * sample) / top);
    }
  }
}
