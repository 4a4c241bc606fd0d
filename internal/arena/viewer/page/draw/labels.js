// Words over the picture.

import { fit, penOf } from "../dom.js";

/** @typedef {{ x: number, y: number, text: string, colour: string }} Label */

const lineHeight = 16;

/**
 * Writes each label over its place. One that would overprint an earlier moves up, or else is left out.
 * @param {HTMLCanvasElement} canvas
 * @param {Label[]} labels
 */
export function drawLabels(canvas, labels) {
  canvas.hidden = labels.length === 0;
  if (canvas.hidden) {
    return;
  }
  const pen = penOf(canvas);
  const { width, height } = fit(canvas, devicePixelRatio);
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  // A change of size resets these, and setting a font is slow.
  if (pen.textAlign !== "center") {
    Object.assign(pen, { font: "600 12px system-ui, sans-serif", textAlign: "center", lineJoin: "round" });
    Object.assign(pen, { lineWidth: 3, strokeStyle: "#0c111acc" });
  }

  /** @type {{ x: number, y: number, half: number }[]} */
  const written = [];
  for (const { x, y: lowest, text, colour } of labels) {
    const half = pen.measureText(text).width / 2 + 3;
    /** @param {number} y */
    const isFree = (y) => written.every((w) => Math.abs(w.y - y) >= lineHeight || Math.abs(w.x - x) >= w.half + half);
    const y = [0, 1, 2].map((line) => lowest - line * lineHeight).find(isFree);
    if (y !== undefined) {
      written.push({ x, y, half });
      pen.fillStyle = colour;
      pen.strokeText(text, x, y);
      pen.fillText(text, x, y);
    }
  }
}
