/** @import * as api from "./index.js" */
/** @import { FlatFrame } from "./client.js" */

import { HindsightError } from "./error.js";
import { load } from "./module.js";
import { Port } from "./port.js";
import { Scenery } from "./scenery.js";

/** Bounds the time between two updates, in milliseconds, so that a hidden tab comes back to where it was. */
const longestFrame = 1000;

/**
 * @param {ArrayBuffer | Uint8Array} recording
 * @param {Pick<api.Options, "assets" | "onProgress">} options
 */
export async function openReplay(recording, { assets, onProgress } = {}) {
  const bytes = recording instanceof ArrayBuffer ? new Uint8Array(recording) : recording;
  if (!(bytes instanceof Uint8Array)) {
    throw invalid("a recording must be an ArrayBuffer or a Uint8Array");
  }
  const port = new Port(await load(assets, onProgress));
  await port.open(bytes);
  return new Replay(port);
}

/** @implements {api.Replay} */
class Replay {
  /** @type {Port | null} */
  #portUntilClosed;
  #scenery;
  #controls = { speed: 1, viewer: 0, hitboxes: false };
  /** @type {number | undefined} */
  #updatedAt;

  /** @param {Port} port */
  constructor(port) {
    this.#portUntilClosed = port;
    this.#scenery = new Scenery(port);
    /** @type {api.Recording} */
    this.recording = port.ask("recording", "recording");
  }

  get speed() {
    return this.#controls.speed;
  }

  set speed(speed) {
    this.#control({ speed });
  }

  get viewer() {
    return this.#controls.viewer;
  }

  set viewer(viewer) {
    this.#control({ viewer });
  }

  get hitboxes() {
    return this.#controls.hitboxes;
  }

  set hitboxes(hitboxes) {
    this.#control({ hitboxes });
  }

  /** @returns {number} */
  get time() {
    return this.#port.ask("place", "duration");
  }

  /** @param {number} [elapsed] */
  update(elapsed) {
    const now = performance.now();
    elapsed ??= Math.min(now - (this.#updatedAt ?? now), longestFrame);
    /** @type {FlatFrame} */
    const flat = this.#port.ask("update", "frame", this.#duration(elapsed, "elapsed"));
    const { levelNumber, connecting: _, scene, ...plain } = flat;
    this.#updatedAt = now;
    /** @type {api.Frame} */
    const frame = {
      ...plain,
      level: this.#scenery.level(levelNumber),
      ...this.#scenery.scene(scene),
      killCam: null,
      ended: null,
      unfired: "",
      shoot() {
        frame.unfired = "closed";
        return 0;
      },
      trace: traceNothing,
    };
    return frame;
  }

  /** @param {number} time */
  seek(time) {
    this.#tell("seek", this.#duration(time, "time"));
  }

  /** @param {number} frames */
  step(frames) {
    if (!Number.isSafeInteger(frames)) {
      throw invalid("frames must be a whole number");
    }
    this.speed = 0;
    this.#tell("step", null, frames);
  }

  close() {
    this.#portUntilClosed?.attempt("close", null);
    this.#portUntilClosed = null;
  }

  get #port() {
    if (!this.#portUntilClosed) {
      throw invalid("the replay is closed");
    }
    return this.#portUntilClosed;
  }

  /** @param {Partial<Pick<api.Replay, "speed" | "viewer" | "hitboxes">>} change */
  #control(change) {
    const all = { ...this.#controls, ...change };
    this.#tell("control", this.#port.flatten(this.#port.layout("controls"), all, "replay"));
    this.#controls = all;
  }

  /**
   * @param {number} value which must be given, since the writer would take its absence for zero
   * @param {string} name
   */
  #duration(value, name) {
    return this.#port.flatten(this.#port.layout("duration"), value ?? null, name);
  }

  /** @param {Parameters<Port["attempt"]>} call */
  #tell(...call) {
    const result = this.#port.attempt(...call);
    if (result instanceof HindsightError) {
      throw result;
    }
  }
}

/** @returns {api.Trace} */
function traceNothing() {
  const nothing = { target: 0, part: "", distance: 0, gap: 0, covered: false, cover: "" };
  return { outcome: "miss", reason: "no_target", ...nothing, rays: [], hits: [] };
}

/** @param {string} detail */
function invalid(detail) {
  return new HindsightError({ cause: "invalid", detail });
}
