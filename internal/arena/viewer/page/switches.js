// The page's checkboxes, which the browser remembers.

import { byId } from "./dom.js";

const storage = "hindsight-arena-switches";
const names = /** @type {const} */ ([
  "interpolation",
  "coasting",
  "prediction",
  "unrewound",
  "hitboxes",
  "ghost",
  "snapshot",
  "above",
  "panel",
]);

/** @typedef {Record<(typeof names)[number], boolean>} Switches */

/** @param {(typeof names)[number]} name */
export const boxOf = (name) => /** @type {HTMLInputElement} */ (byId(name));

export function readSwitches() {
  return /** @type {Switches} */ (Object.fromEntries(names.map((name) => [name, boxOf(name).checked])));
}

export function restoreSwitches() {
  /** @type {Partial<Switches>} */
  let kept = {};
  try {
    kept = { ...JSON.parse(localStorage.getItem(storage) ?? "{}") };
  } catch {
    // The page may not use storage, or that holds something else.
  }
  boxOf("panel").checked = innerWidth >= 1000;
  for (const name of names) {
    const box = boxOf(name);
    box.checked = Boolean(kept[name] ?? box.checked);
    box.addEventListener("change", () => {
      kept[name] = box.checked;
      try {
        localStorage.setItem(storage, JSON.stringify(kept));
      } catch {
        // The switch works, but is forgotten.
      }
    });
  }
}
