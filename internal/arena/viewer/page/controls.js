// Keys and mouse. The touch controls act through the same object.

/** @import { Input } from "./types.js" */

import { byId } from "./dom.js";
import { launcher, weapons } from "./rules.js";
import { boxOf } from "./switches.js";
import { clamp, wrapped } from "./vec.js";

const radiansPerPixel = 0.0024;
const maxPitch = 1.5;
/** How long a click waits for its weapon to be in hand, in milliseconds. */
const clickPatience = 250;
/** Bits of MouseEvent.buttons. */
const [leftButton, rightButton] = [1, 2];
/** @type {Record<string, "jump" | "reload" | "heal">} */
const presses = { Space: "jump", KeyR: "reload", KeyE: "heal" };

export class Controls {
  yaw = 0;
  pitch = 0;
  /** Pixels to a metre, from above. */
  zoom = 26;
  /** @type {{ x: number, y: number } | null} where the mouse or the aiming finger is */
  pointer = null;
  stick = { right: 0, forward: 0 };
  /** @type {Set<string>} */
  #held = new Set();
  /** @type {Set<string>} */
  #pressed = new Set();
  #chosen = 0;
  /** @type {number[]} the buttons that are down; the latest wins */
  #triggers = [];
  /** @type {{ button: number, until: number } | null} a click that has not been fired yet */
  #click = null;
  #lockRefused = false;
  #scrolledAt = 0;
  #field = byId("field");

  constructor() {
    addEventListener("keydown", (event) => this.#keyDown(event));
    addEventListener("keyup", (event) => this.release(event.code));
    addEventListener("blur", () => this.#letGo());
    addEventListener("contextmenu", (event) => event.preventDefault());
    // Unlike pointer events, these come for a second button too.
    this.#field.addEventListener("mousedown", (event) => this.#mouseDown(event));
    addEventListener("mouseup", (event) => this.#keepTriggers(event.buttons));
    addEventListener("mousemove", (event) => this.#mouseMove(event));
    this.#field.addEventListener("wheel", (event) => this.#scroll(event), { passive: true });
    document.addEventListener("pointerlockchange", () => {
      document.body.classList.toggle("locked", document.pointerLockElement !== null);
      this.releaseTrigger();
    });
    boxOf("above").addEventListener("change", () => document.exitPointerLock?.());
  }

  get weapon() {
    return (this.#triggers.at(-1) ?? this.#click?.button) === rightButton ? launcher : this.#chosen;
  }

  /** @param {string} code */
  holds(code) {
    return this.#held.has(code);
  }

  /** @param {string} code of a key, or of the touch button that stands for it */
  press(code) {
    this.#held.add(code);
    this.#pressed.add(presses[code] ?? code);
    const number = Number(code.match(/^Digit(\d)$/)?.[1]);
    if (number >= 1 && number <= weapons.length) {
      this.#chosen = number - 1;
      this.#triggers = this.#triggers.map(() => leftButton);
    } else if (code === "Minus" || code === "Equal") {
      this.zoom = clamp(this.zoom * (code === "Equal" ? 1.25 : 0.8), 4, 80);
    }
  }

  /** @param {string} code */
  release(code) {
    this.#held.delete(code);
  }

  /**
   * @param {number} right
   * @param {number} down in pixels
   */
  turn(right, down) {
    this.yaw = wrapped(this.yaw - right * radiansPerPixel);
    this.pitch = clamp(this.pitch - down * radiansPerPixel, -maxPitch, maxPitch);
  }

  pullTrigger(button = leftButton) {
    this.#triggers = [...this.#triggers.filter((other) => other !== button), button];
    this.#click = { button, until: Number.POSITIVE_INFINITY };
  }

  releaseTrigger() {
    this.#triggers = [];
  }

  /** Reports whether to fire in this frame. A click counts however short it was, and however slow the frames are. */
  firing() {
    const now = performance.now();
    if (this.#click && now > this.#click.until) {
      this.#click = null;
    } else if (this.#click) {
      this.#click.until = Math.min(this.#click.until, now + clickPatience);
    }
    return this.#triggers.length > 0 || this.#click !== null;
  }

  fired() {
    this.#click = null;
  }

  /**
   * @param {number} heading the yaw that forward means
   * @returns {Omit<Input, "killCam">}
   */
  takeInput(heading) {
    /** @param {string[]} codes */
    const any = (...codes) => Number(codes.some((code) => this.#held.has(code) || this.#pressed.has(code)));
    const forward = this.stick.forward + any("KeyW", "ArrowUp") - any("KeyS", "ArrowDown");
    const right = this.stick.right + any("KeyD", "ArrowRight") - any("KeyA", "ArrowLeft");
    const speed = Math.max(Math.hypot(forward, right), 1);
    const input = {
      "move.x": clamp((forward * Math.cos(heading) + right * Math.sin(heading)) / speed, -1, 1),
      "move.y": clamp((forward * Math.sin(heading) - right * Math.cos(heading)) / speed, -1, 1),
      yaw: this.yaw,
      pitch: this.pitch,
      // No key for it: Firefox opens its menu at Shift with a right click, whatever a page says.
      run: true,
      crouch: this.#held.has("KeyC"),
      weapon: this.weapon,
      jump: this.#pressed.has("jump"),
      reload: this.#pressed.has("reload"),
      heal: this.#pressed.has("heal"),
    };
    this.#pressed.clear();
    return input;
  }

  /** Takes the mouse for looking. Where the browser refuses, dragging looks instead. */
  async lock() {
    if (boxOf("above").checked || document.body.classList.contains("touch")) {
      return;
    }
    try {
      await this.#field.requestPointerLock();
      this.#lockRefused = false;
    } catch {
      this.#lockRefused = true;
    }
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) {
      return;
    }
    // These are the game's, so they never move the focus or press what has it.
    if (/^(Tab|Space|Arrow)/.test(event.code)) {
      event.preventDefault();
      /** @type {HTMLElement | null} */ (document.activeElement)?.blur();
    }
    if (!event.repeat) {
      this.press(event.code);
      /** @type {HTMLElement | null} */ (document.querySelector(`[data-key="${CSS.escape(event.code)}"]`))?.click();
    }
  }

  /** @param {MouseEvent} event */
  #mouseDown(event) {
    const needsLock = !boxOf("above").checked && !document.pointerLockElement;
    if (needsLock) {
      this.lock();
    }
    this.pointer = { x: event.clientX, y: event.clientY };
    if ((!needsLock || this.#lockRefused) && (event.button === 0 || event.button === 2)) {
      this.pullTrigger(event.button === 0 ? leftButton : rightButton);
    }
  }

  /** @param {MouseEvent} event */
  #mouseMove(event) {
    this.pointer = { x: event.clientX, y: event.clientY };
    if (document.pointerLockElement || (this.#lockRefused && event.buttons)) {
      this.turn(event.movementX, event.movementY);
    }
  }

  /** @param {number} buttons */
  #keepTriggers(buttons) {
    this.#triggers = buttons ? this.#triggers.filter((button) => button & buttons) : [];
  }

  /** @param {WheelEvent} event */
  #scroll({ deltaY, timeStamp }) {
    // A touchpad sends dozens for one gesture.
    if (timeStamp - this.#scrolledAt > 150) {
      this.#scrolledAt = timeStamp;
      this.#chosen = (this.#chosen + Math.sign(deltaY) + weapons.length) % weapons.length;
    }
  }

  #letGo() {
    this.#held.clear();
    this.releaseTrigger();
  }
}
