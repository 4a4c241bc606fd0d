// Keys and mouse. Keys go by their place, so WASD is the same shape on every layout.
import { byId } from "./dom.js";
import { camera } from "./pen.js";

const launcher = 1;
const zoomStep = 1.2;

/** @type {Set<string>} */
const held = new Set();
/** Keys pressed since the last request, so that a tap between two paints still counts. @type {Set<string>} */
const tapped = new Set();

/** @param {string[]} codes */
const down = (...codes) => codes.some((code) => held.has(code) || tapped.has(code));

export const controls = {
  /** In pixels from the canvas's corner. @type {[number, number]} */
  pointer: [0, 0],
  weapon: 0,
  /** The weapon whose button is held. @type {number | undefined} */
  trigger: undefined,

  take() {
    const keys = {
      move: [
        Number(down("KeyD", "ArrowRight")) - Number(down("KeyA", "ArrowLeft")),
        Number(down("KeyW", "ArrowUp")) - Number(down("KeyS", "ArrowDown")),
      ],
      run: down("ShiftLeft", "ShiftRight"), crouch: down("KeyC"), jump: down("Space"),
      weapon: controls.trigger ?? controls.weapon,
    };
    tapped.clear();
    return keys;
  },
};

/** @param {KeyboardEvent} event */
function press(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  // Space belongs to a switch or a button that was reached with Tab.
  if (event.code === "Space" && event.target !== document.body) return;
  if (event.code === "Space" || event.code.startsWith("Arrow")) event.preventDefault();
  if (event.key === "+" || event.key === "=") camera.zoomBy(zoomStep);
  if (event.key === "-") camera.zoomBy(1 / zoomStep);
  held.add(event.code);
  if (event.repeat) return;
  tapped.add(event.code);
  for (const control of document.querySelectorAll("[data-key]")) {
    if (control instanceof HTMLElement && control.dataset.key === event.code) control.click();
  }
}

/** @param {(weapon: number) => void} fire called at once on a click */
export function listen(fire) {
  const canvas = byId("arena");
  /** @param {PointerEvent} event */
  const track = (event) => {
    const box = canvas.getBoundingClientRect();
    controls.pointer = [event.clientX - box.left, event.clientY - box.top];
    if (event.buttons === 0) controls.trigger = undefined;
  };
  const release = () => (controls.trigger = undefined);
  addEventListener("pointermove", track);
  addEventListener("pointerup", release);
  addEventListener("pointercancel", release);
  canvas.addEventListener("pointerdown", (event) => {
    track(event);
    controls.trigger = event.button === 2 ? launcher : controls.weapon;
    fire(controls.trigger);
  });
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  addEventListener("keydown", press);
  addEventListener("keyup", (event) => held.delete(event.code));
  addEventListener("blur", () => {
    held.clear();
    release();
  });
  // A switch that kept the focus after a click would take the next jump as a toggle.
  addEventListener("click", (event) => {
    if (event.detail > 0) setTimeout(() => /** @type {HTMLElement | null} */ (document.activeElement)?.blur());
  });
}
