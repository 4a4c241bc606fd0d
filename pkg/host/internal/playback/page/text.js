// The recording's text only ever becomes a text node, an attribute's value or paint, never markup.

/** @template {HTMLElement} [T=HTMLElement] @param {string} id @param {new () => T} [_kind] */
export function byId(id, _kind) {
  return /** @type {T} */ (document.getElementById(id));
}

/** Spells out control characters and direction marks, which could make one name pass for another.
 * @param {string} text */
export function printable(text) {
  return text.replace(/[\p{Cc}\p{Bidi_Control}]/gu, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Leaves an element alone if it has the text, so that a screen reader does not hear it again.
 * @param {Element} element @param {string} text */
export function say(element, text) {
  if (element.textContent !== printable(text)) element.textContent = printable(text);
}

/** @param {string} tag @param {string} className @param {string} text */
export function element(tag, className, text) {
  return Object.assign(document.createElement(tag), { className, textContent: printable(text) });
}

/** As 1:02.5, or 1:01:02.5. @param {number} ms @param {number} [decimals] */
export function clock(ms, decimals = 1) {
  const parts = Math.floor(ms / 10 ** (3 - decimals)) / 10 ** decimals;
  const [hours, minutes] = [Math.floor(parts / 3600), Math.floor(parts / 60) % 60];
  const seconds = (parts % 60).toFixed(decimals).padStart(decimals > 0 ? 3 + decimals : 2, "0");
  return hours > 0 ? `${hours}:${`${minutes}`.padStart(2, "0")}:${seconds}` : `${minutes}:${seconds}`;
}

/** @param {number} n @param {string} thing */
export function counted(n, thing) {
  return `${n.toLocaleString("en")} ${thing}${n === 1 ? "" : "s"}`;
}

/** Gives a canvas as many pixels as it covers, and returns it blank, measured in CSS pixels.
 * @param {HTMLCanvasElement} canvas */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  return { pen, width, height };
}

const style = getComputedStyle(document.documentElement);

/** One of the style sheet's. @param {string} name */
export const colour = (name) => style.getPropertyValue(`--${name}`);
