// Touch controls: a stick under the left thumb, looking under the right, and buttons.

/** @import { Controls } from "./controls.js" */

import { byId } from "./dom.js";
import { boxOf } from "./switches.js";

/** How far the stick goes, in pixels. */
const reach = 48;
/** A finger has less room than a mouse. */
const lookGain = 2.2;

/** @param {Controls} controls */
export function listenForTouch(controls) {
  /** @param {boolean} touch */
  const show = (touch) => document.body.classList.toggle("touch", touch);
  show(matchMedia("(pointer: coarse)").matches);
  // Not as it comes down, or the layout would move a button from under it.
  addEventListener("pointerup", (event) => show(event.pointerType === "touch"), { capture: true });

  /** @type {(from: PointerEvent, to: PointerEvent) => void} */
  const look = (from, to) => controls.turn(lookGain * (to.x - from.x), lookGain * (to.y - from.y));

  onFinger(byId("field"), (down) => {
    if (!boxOf("above").checked) {
      return { move: look };
    }
    controls.pointer = { x: down.x, y: down.y };
    controls.pullTrigger();
    return {
      move(_, { x, y }) {
        controls.pointer = { x, y };
      },
      end: () => controls.releaseTrigger(),
    };
  });
  onFinger(byId("stick"), (down) => ({
    move: (_, to) => push(controls, to.x - down.x, to.y - down.y),
    end: () => push(controls, 0, 0),
  }));
  onFinger(byId("fire"), () => {
    controls.pullTrigger();
    return { move: look, end: () => controls.releaseTrigger() };
  });
  for (const button of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-holds]"))) {
    const code = button.dataset.holds ?? "";
    onFinger(button, () => {
      controls.press(code);
      return { end: () => controls.release(code) };
    });
  }
}

/**
 * @param {Controls} controls
 * @param {number} right
 * @param {number} down
 */
function push(controls, right, down) {
  const limit = Math.max(Math.hypot(right, down), reach);
  controls.stick = { right: right / limit, forward: -down / limit };
  byId("knob").style.translate = `${(reach * right) / limit}px ${(reach * down) / limit}px`;
}

/**
 * Follows each finger that comes down on an element, wherever it goes.
 * @param {HTMLElement} target
 * @param {(down: PointerEvent) => { move?: (from: PointerEvent, to: PointerEvent) => void, end?: () => void }} begin
 */
function onFinger(target, begin) {
  target.addEventListener("pointerdown", (down) => {
    if (down.pointerType === "mouse" && target.id === "field") {
      return;
    }
    down.preventDefault(); // or the browser adds a mouse's events
    const { move, end } = begin(down);
    const lifted = new AbortController();
    let last = down;
    /** @param {PointerEvent} event */
    const follow = (event) => {
      if (event.pointerId !== down.pointerId) {
        return;
      }
      if (event.type === "pointermove") {
        move?.(last, event);
        last = event;
      } else {
        lifted.abort();
        end?.();
      }
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"])) {
      addEventListener(type, follow, { signal: lifted.signal });
    }
  });
}
