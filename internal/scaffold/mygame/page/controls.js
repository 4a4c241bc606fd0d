/** The keys and the pointer, as they are now. */
export class Controls {
  /** @type {Set<string>} */
  #keys = new Set();
  #pointer = { x: 0, y: 0 };
  #held = false;
  #clicked = false;

  /** @param {HTMLElement} surface */
  constructor(surface) {
    // By code, so that the keys are in the same place on any layout.
    addEventListener("keydown", (event) => this.#keys.add(event.code));
    addEventListener("keyup", (event) => this.#keys.delete(event.code));
    addEventListener("blur", () => this.#keys.clear());

    surface.addEventListener("pointerdown", (event) => {
      surface.setPointerCapture(event.pointerId);
      this.#pointer = { x: event.offsetX, y: event.offsetY };
      this.#held = this.#clicked = event.button === 0;
    });
    surface.addEventListener("pointermove", (event) => {
      this.#pointer = { x: event.offsetX, y: event.offsetY };
    });
    surface.addEventListener("lostpointercapture", () => {
      this.#held = false;
    });
  }

  /** Returns the direction to run in, or zero. */
  move() {
    /** @param {string[]} codes */
    const down = (...codes) => Number(codes.some((code) => this.#keys.has(code)));
    return {
      x: down("KeyD", "ArrowRight") - down("KeyA", "ArrowLeft"),
      y: down("KeyW", "ArrowUp") - down("KeyS", "ArrowDown"),
      z: 0,
    };
  }

  /** Returns where the pointer is while it is held, and once for a click that fell between two frames. */
  firingAt() {
    const firing = this.#held || this.#clicked;
    this.#clicked = false;
    return firing ? this.#pointer : null;
  }
}
