/** @param {string} id */
export function byId(id) {
  const found = document.getElementById(id);
  if (!found) {
    throw new Error(`the page has no #${id}`);
  }
  return found;
}

/**
 * Strings become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * Leaves the page alone if the text is the same, as it is in most frames.
 * @param {Element} target
 * @param {string} text
 */
export function setText(target, text) {
  if (target.textContent !== text) {
    target.textContent = text;
  }
}

/**
 * Adds a line to a list for a while. The oldest go when it is full.
 * @param {Element} list
 * @param {Element} line
 * @param {number} limit
 * @returns {() => void} gives the line its whole time again
 */
export function post(list, line, limit) {
  let timer = 0;
  const keep = () => {
    clearTimeout(timer);
    timer = setTimeout(() => line.remove(), 6000);
  };
  list.append(line);
  while (list.children.length > limit) {
    list.firstElementChild?.remove();
  }
  keep();
  return keep;
}

/**
 * Gives a canvas as many pixels as it covers, and returns its size in the page's units.
 * @param {HTMLCanvasElement} canvas
 * @param {number} density
 */
export function fit(canvas, density) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const [across, down] = [width, height].map((side) => Math.max(Math.round(side * density), 1));
  if (canvas.width !== across || canvas.height !== down) {
    Object.assign(canvas, { width: across, height: down });
  }
  return { width, height };
}

/** @param {string} id */
export const canvasById = (id) => /** @type {HTMLCanvasElement} */ (byId(id));

/** @param {HTMLCanvasElement} canvas */
export const penOf = (canvas) => /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
