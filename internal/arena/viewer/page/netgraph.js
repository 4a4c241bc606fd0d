// One small chart for each figure of the link.
import { byId, colours, element, setText } from "./dom.js";

/** @import {Sample} from "./protocol.js" */

const columns = 80;
const svg = "http://www.w3.org/2000/svg";

/** @param {number} value */
const millis = (value) => `${value.toFixed(0)} ms`;
/** @param {number} value */
const percent = (value) => `${value.toFixed(0)}%`;

/**
 * Each chart reaches at least `top`, so that a quiet link looks quiet.
 * @type {{name: string, key: keyof Sample, top: number, colour: string, text: (value: number, sample: Sample) => string}[]}
 */
const figures = [
  { name: "Round trip", key: "rtt", top: 250, colour: colours.self, text: millis },
  { name: "Jitter", key: "jitter", top: 40, colour: colours.self, text: millis },
  { name: "Snapshots lost", key: "loss", top: 20, colour: colours.player, text: percent },
  { name: "Render delay", key: "delay", top: 200, colour: colours.present, text: millis },
  { name: "kB/s down, up", key: "down", top: 5000, colour: colours.judged, text: (down, { up }) => `${(down / 1000).toFixed(1)}, ${(up / 1000).toFixed(1)}` },
  { name: "Coasted frames", key: "coasted", top: 20, colour: colours.target, text: percent },
  { name: "Corrections", key: "corrections", top: 4, colour: colours.raw, text: (value) => `${value.toFixed(1)}/s` },
];

const charts = figures.map((figure) => {
  const value = element("b", "", "–"), chart = document.createElementNS(svg, "svg"), path = document.createElementNS(svg, "path");
  chart.setAttribute("viewBox", `0 0 ${columns - 1} 100`);
  chart.setAttribute("preserveAspectRatio", "none");
  chart.style.color = figure.colour;
  chart.append(path);
  byId("net").append(element("div", "trace", element("p", "", element("small", "", figure.name), value), chart));
  return { ...figure, value, path };
});

/** @type {Sample[]} */
let samples = [];

/** @param {Sample} sample */
export function addSample(sample) {
  samples = [...samples.slice(1 - columns), sample];
  const first = columns - samples.length;
  for (const { key, top, text, value, path } of charts) {
    setText(value, text(sample[key], sample));
    const most = Math.max(top, ...samples.map((s) => s[key] * 1.1));
    const points = samples.map((s, i) => `L${first + i},${(96 - 96 * s[key] / most).toFixed(1)}`);
    // The area closes outside the chart, so only its top edge shows as a line.
    path.setAttribute("d", `M${first - 1},110${points.join("")}h2V110`);
  }
}
