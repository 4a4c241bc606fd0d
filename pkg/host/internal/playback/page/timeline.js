// The shots over time: in the whole file, in the seconds around now, and as a list. Each costs the same at any length.

import { marksUpTo, verdicts } from "./api.js";
import { clamp } from "./space.js";
import { blank, byId, clock, colour, element, say } from "./text.js";

/** @typedef {import("./api.js").Mark} Mark */

const nearSpan = 12000;
const rowHeight = 26;
/** Browsers refuse much taller elements, so a longer list scrolls faster than its rows. */
const tallest = 8e6;

export class Timeline {
  /** Those that the filters let through. @type {Mark[]} */
  marks = [];
  /** @type {import("./api.js").Recording | undefined} */
  #recording;
  /** @type {Mark | undefined} */
  #chosen;
  #time = -1;
  /** How many marks are at or before the time. */
  #passed = 0;
  #near = byId("near", HTMLCanvasElement);
  #list = byId("list");
  #open;

  /** @param {(mark: Mark) => void} open @param {(time: number) => void} seek */
  constructor(open, seek) {
    this.#open = open;
    this.#list.addEventListener("scroll", () => this.#drawRows());
    this.#near.addEventListener("click", ({ offsetX }) => {
      const perPixel = nearSpan / this.#near.clientWidth;
      const time = this.#time - nearSpan / 2 + offsetX * perPixel;
      const next = marksUpTo(this.marks, time);
      const [mark] = this.marks
        .slice(Math.max(next - 1, 0), next + 1)
        .sort((a, b) => Math.abs(a.time - time) - Math.abs(b.time - time));
      if (mark && Math.abs(mark.time - time) < 5 * perPixel) open(mark);
      else seek(time);
    });
    new ResizeObserver(() => this.#redraw()).observe(this.#near);
    new ResizeObserver(() => this.#drawRows()).observe(this.#list);
  }

  /** @param {import("./api.js").Recording} recording @param {Mark[]} marks */
  setMarks(recording, marks) {
    this.#recording = recording;
    this.marks = marks;
    this.#passed = -1;
    const all = recording.marks.length;
    say(
      byId("count"),
      all === 0 ? "none were fired" : marks.length < all ? `${marks.length.toLocaleString("en")} found` : "",
    );
    byId("rows").style.height = `${Math.min(marks.length * rowHeight, tallest)}px`;
    byId("rows").replaceChildren();
    this.#redraw();
  }

  /** @param {number} time @param {Mark | undefined} chosen */
  moveTo(time, chosen) {
    const passed = marksUpTo(this.marks, time);
    const changed = passed !== this.#passed || chosen !== this.#chosen;
    [this.#time, this.#passed, this.#chosen] = [time, passed, chosen];
    this.#drawNear();
    if (!changed) return;
    const [first, fit] = [this.#firstRow(), this.#list.clientHeight / rowHeight];
    if (passed < first + 1 || passed > first + fit - 1)
      this.#list.scrollTop = (passed - fit / 3) * this.#pixelsPerRow();
    this.#drawRows();
  }

  /** The mark after the chosen one or the time, or with -1 that before. @param {1 | -1} way @returns {Mark | undefined} */
  neighbour(way) {
    const at = this.#chosen ? this.marks.indexOf(this.#chosen) : -1;
    return this.marks[at >= 0 ? at + way : this.#passed + Math.min(way, 0)];
  }

  #pixelsPerRow() {
    const { clientHeight } = this.#list;
    const hidden = this.marks.length - clientHeight / rowHeight;
    return this.marks.length * rowHeight > tallest ? (tallest - clientHeight) / hidden : rowHeight;
  }

  #firstRow() {
    return this.#list.scrollTop / this.#pixelsPerRow();
  }

  #redraw() {
    this.#drawDensity();
    this.#drawNear();
    this.#drawRows();
  }

  /** A row that stays in view keeps its element, and so the focus and a click that has begun. */
  #drawRows() {
    const [rows, first] = [byId("rows"), this.#firstRow()];
    const [from, to] = [
      Math.max(Math.floor(first) - 1, 0),
      Math.min(first + this.#list.clientHeight / rowHeight + 1, this.marks.length),
    ];
    const kept = new Map([...rows.querySelectorAll("button")].map((row) => [Number(row.value), row]));
    for (const [i, row] of kept) if (i < from || i >= to) row.remove();
    for (let i = from; i < to; i++) {
      const row = kept.get(i) ?? rows.insertBefore(this.#row(i), rows.children[i - from] ?? null);
      row.style.top = `${this.#list.scrollTop + (i - first) * rowHeight}px`;
      row.classList.toggle("past", i < this.#passed);
      row.ariaCurrent = this.marks[i] === this.#chosen ? "true" : null;
    }
  }

  /** @param {number} i */
  #row(i) {
    const mark = this.marks[i];
    const row = Object.assign(document.createElement("button"), { className: `row ${mark.verdict}`, value: `${i}` });
    row.append(
      element("span", "when", clock(mark.time)),
      element("span", "who", this.#recording?.tag(mark.player) ?? ""),
      element("span", "", `#${mark.shot}`),
      element("span", "what", mark.impact ? "impact" : mark.verdict),
    );
    row.addEventListener("click", () => this.#open(mark));
    return row;
  }

  #drawDensity() {
    if (!this.#recording) return;
    const { pen, width, height } = blank(byId("density", HTMLCanvasElement));
    const { start_ms: start, end_ms: end, damage } = this.#recording.summary;
    const barWidth = 3;
    const bars = Array.from({ length: Math.ceil(width / barWidth) || 1 }, () => verdicts.map(() => 0));
    /** @param {number} time */
    const barOf = (time) => clamp(Math.floor(((time - start) / (end - start || 1)) * bars.length), 0, bars.length - 1);
    for (const mark of this.marks) bars[barOf(mark.time)][verdicts.indexOf(mark.verdict)]++;
    const most = Math.max(...bars.map((bar) => bar.reduce((a, b) => a + b)));
    bars.forEach((bar, x) => {
      let top = height;
      bar.forEach((count, verdict) => {
        // One refusal among thousands must still show.
        const size = count && Math.max((count / most) * (height - 6), 2);
        top -= size;
        pen.fillStyle = colour(verdicts[verdict]);
        pen.fillRect(x * barWidth, top, barWidth - 1, size);
      });
    });
    pen.fillStyle = colour("refused");
    for (const { after_ms } of damage) pen.fillRect(barOf(after_ms) * barWidth, 0, barWidth, height);
  }

  #drawNear() {
    if (!this.#recording) return;
    const { pen, width, height } = blank(this.#near);
    const { start_ms: start, end_ms: end } = this.#recording.summary;
    const from = this.#time - nearSpan / 2;
    /** @param {number} time */
    const xOf = (time) => Math.round(((time - from) / nearSpan) * width);
    pen.fillStyle = colour("faint");
    for (let t = Math.ceil(Math.max(from, start) / 1000) * 1000; t <= Math.min(from + nearSpan, end); t += 1000) {
      pen.fillRect(xOf(t), 3, 1, 11);
      if (width > 600 || t % 2000 === 0) pen.fillText(clock(t, 0), xOf(t) + 4, 13);
    }
    for (const mark of this.marks.slice(marksUpTo(this.marks, from), marksUpTo(this.marks, from + nearSpan))) {
      pen.fillStyle = colour(mark.verdict);
      pen.fillRect(xOf(mark.time) - 1, mark.impact ? 32 : 20, 3, mark.impact ? 8 : 20);
    }
    pen.fillStyle = "#fff";
    pen.fillRect(width / 2 - 1, 0, 2, height);
  }
}
