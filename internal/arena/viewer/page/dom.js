/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** Reports whether a switch is on. @param {string} id */
export const on = (id) => /** @type {HTMLInputElement} */ (byId(id)).checked;

/**
 * Makes an element. Strings become text, never markup.
 * @param {string} tag @param {string} className @param {(Node | string)[]} children
 */
export function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves the layout alone when nothing has changed. @param {HTMLElement} node @param {string} text */
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

const style = getComputedStyle(document.documentElement);

/** The style sheet's colours, for the canvas. @type {Record<string, string>} */
export const colours = Object.fromEntries(
  ["page", "text", "faint", "self", "player", "target", "ray", "judged", "present", "ghost", "raw"]
    .map((name) => [name, style.getPropertyValue(`--${name}`).trim()]));
