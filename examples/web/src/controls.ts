import type { Vec3 } from "hindsight-client";
import type { Input } from "../public/hindsight-client/game";

const radiansPerPixel = 0.0025;
const steepest = 1.5;

export class Controls {
  yaw = 0;
  hitboxes = false;
  #pitch = 0;
  #keys = new Set<string>();
  #held = false;
  // These last until a frame takes them, so that a tap between two frames counts.
  #clicked = false;
  #jumped = false;

  constructor(canvas: HTMLCanvasElement) {
    addEventListener("keydown", ({ code, repeat }) => {
      this.#keys.add(code);
      this.#jumped ||= code === "Space" && !repeat;
      this.hitboxes = this.hitboxes !== (code === "KeyH" && !repeat);
    });
    addEventListener("keyup", ({ code }) => this.#keys.delete(code));
    addEventListener("blur", () => this.#keys.clear());

    canvas.addEventListener("mousedown", ({ button }) => {
      if (document.pointerLockElement !== canvas) {
        canvas.requestPointerLock();
      } else if (button === 0) {
        this.#held = this.#clicked = true;
      }
    });
    addEventListener("mouseup", ({ button }) => {
      this.#held &&= button !== 0;
    });
    addEventListener("mousemove", ({ movementX, movementY }) => {
      if (document.pointerLockElement === canvas) {
        this.yaw -= movementX * radiansPerPixel;
        this.#pitch = Math.min(Math.max(this.#pitch - movementY * radiansPerPixel, -steepest), steepest);
      }
    });
  }

  input(): Input {
    const down = (code: string) => Number(this.#keys.has(code));
    const jump = this.#jumped;
    this.#jumped = false;
    return { forward: down("KeyW") - down("KeyS"), left: down("KeyA") - down("KeyD"), yaw: this.yaw, jump };
  }

  aim(): Vec3 {
    const level = Math.cos(this.#pitch);
    return { x: level * Math.cos(this.yaw), y: level * Math.sin(this.yaw), z: Math.sin(this.#pitch) };
  }

  firing(): boolean {
    const firing = this.#held || this.#clicked;
    this.#clicked = false;
    return firing;
  }
}
