/** @import * as api from "./index.js" */
/** @import { Field } from "./layout.js" */
/** @import { Port } from "./port.js" */
/** @import { FlatScene, Scenery } from "./scenery.js" */

import { HindsightError } from "./error.js";

/** How long the page may go without an update, in milliseconds, before the client makes its own. */
const idleAfter = 1000;
const idleEvery = 250;
const slowFrame = 50;
/** Bounds each kind of news that waits for the page to come back. The oldest goes first. */
const maxWaiting = 16384;
/** The parts of a frame that a page must not miss. Effects and corrections are of no use late. */
const news = /** @type {const} */ (["fired", "verdicts", "impacts", "messages", "notices"]);

/**
 * @typedef {Pick<api.Frame, (typeof news)[number]>} News
 * @typedef {Omit<api.Frame, keyof api.Scene | "shoot" | "trace" | "unfired" | "ended" | "level" | "killCam">} Plain
 * @typedef {Omit<api.KillCam, keyof api.Scene> & { scene: FlatScene }} FlatKillCam
 * @typedef {Plain & { scene: FlatScene, killCam: FlatKillCam[], ended: api.Failure, levelNumber: number, connecting: boolean }} FlatFrame
 */

/** @implements {api.Client} */
export class Client {
  #port;
  #scenery;
  #life;
  /** @type {api.Switches} */
  #switches = { noInterpolation: false, noCoasting: false, hitboxes: false };
  /** @type {api.Frame | null} the one that shots can be fired from */
  #frame = null;
  /** @type {object} */
  #input = {};
  #updatedAt = performance.now();
  /** @type {News | null} */
  #waiting = null;
  #lostNews = 0;
  /** @type {Promise<void> | undefined} */
  #closed;

  /**
   * @param {Port} port
   * @param {Scenery} scenery
   * @param {AbortController} life which the client ends when its connection has
   */
  constructor(port, scenery, life) {
    this.#port = port;
    this.#scenery = scenery;
    this.#life = life;
    this.weapons = port.description.weapons;
    this.bots = port.description.bots;

    const timer = setInterval(() => this.#idle(), idleEvery);
    life.signal.addEventListener("abort", () => clearInterval(timer));
    // A key that is held as the tab is hidden must not run the player on.
    document.addEventListener("visibilitychange", () => this.#idle(), { signal: life.signal });
  }

  /** @returns {api.Welcome} */
  get welcome() {
    const { player, tag, transport, tick, renderDelay, maxRewind } = /** @type {api.Welcome} */ (
      this.#port.ask("welcome", "welcome")
    );
    return { player, tag, transport, tick, renderDelay, maxRewind };
  }

  get transport() {
    return this.welcome.transport;
  }

  /** @param {object} input */
  update(input = {}) {
    const { scene, killCam, ended, ...plain } = this.#advance(input);
    this.#input = plain.input;
    this.#updatedAt = performance.now();
    /** @type {api.Frame} */
    const frame = {
      ...plain,
      ...this.#scenery.scene(scene),
      ...(this.#waiting && this.#gather(plain)),
      killCam: killCam.map(({ scene, ...rest }) => ({ ...rest, ...this.#scenery.scene(scene) }))[0] ?? null,
      ended: ended.cause ? ended : null,
      unfired: "",
      shoot: (aim, weapon) => this.#shoot(frame, aim, weapon),
      trace: (aim, weapon) => this.#trace(frame, aim, weapon),
    };
    this.#waiting = null;
    this.#frame = frame;
    return frame;
  }

  /**
   * @param {string} name
   * @param {object} value
   */
  send(name, value) {
    const messages = this.#port.fields("message");
    const message = messages.find((field) => field.name === name);
    if (!message) {
      const known = messages.map((field) => field.name).join(", ") || "none";
      throw new HindsightError({ cause: "invalid", detail: `there is no message "${name}"; the game has: ${known}` });
    }
    const request = this.#port.flatten(message.type, value, name);
    return !(unlessInvalid(this.#port.attempt("send", request, messages.indexOf(message))) instanceof HindsightError);
  }

  /** @param {Partial<api.Switches>} switches */
  set(switches) {
    const all = { ...this.#switches, ...switches };
    unlessInvalid(this.#port.attempt("switches", this.#port.flatten(this.#port.layout("switches"), all, "switches")));
    this.#switches = all;
  }

  skipKillCam() {
    this.#port.attempt("skipKillCam", null);
  }

  stats() {
    /** @type {api.ClientStats} */
    const stats = this.#port.ask("stats", "stats");
    stats.droppedEvents += this.#lostNews;
    return stats;
  }

  newest() {
    return this.#scenery.scene(this.#port.ask("newest", "scene"));
  }

  /**
   * @param {Pick<api.Ray, "origin" | "dir">} ray
   * @param {string | number} [weapon]
   * @returns {api.Trace}
   */
  traceNewest({ origin, dir }, weapon) {
    return this.#port.ask("traceNewest", "trace", this.#aim(dir, weapon, origin));
  }

  close() {
    this.#life.abort();
    this.#closed ??= new Promise((resolve) => this.#port.attempt("close", null, () => resolve()));
    return this.#closed;
  }

  /** @param {object} input */
  #advance(input) {
    const request = this.#port.flatten(this.#port.layout("input"), input, "input");
    /** @type {FlatFrame} */
    const { levelNumber, connecting: _, ...flat } = this.#port.ask("update", "frame", request);
    this.#frame = null;
    if (flat.ended.cause) {
      this.#life.abort();
    }
    return { ...flat, level: this.#scenery.level(levelNumber) };
  }

  /** Keeps the connection going while the page draws nothing. The player stands still, facing the same way. */
  #idle() {
    if (!document.hidden && performance.now() - this.#updatedAt < idleAfter) {
      return;
    }
    try {
      this.#advanceUnseen((field) => field.lasting);
    } catch (error) {
      this.#life.abort();
      throw error;
    }
  }

  /**
   * Makes an update that the page did not ask for, and keeps its news for the next that it does.
   * @param {(field: Field) => boolean} repeats says which fields of the last input hold
   */
  #advanceUnseen(repeats) {
    const held = this.#port.fields("input").filter(repeats);
    const flat = this.#advance(Object.fromEntries(held.map(({ name }) => [name, Reflect.get(this.#input, name)])));
    this.#waiting = this.#gather(flat);
    return flat;
  }

  /** Reports whether the last frame has waited so long that the server would not rewind to it. */
  #isTooOld() {
    const age = performance.now() - this.#updatedAt;
    if (age < slowFrame) {
      return false;
    }
    const { rtt, jitter, renderDelay } = this.stats();
    return age + rtt + 2 * jitter + renderDelay + slowFrame > this.welcome.maxRewind;
  }

  /**
   * Adds a frame's news to what is waiting.
   * @param {News} frame
   * @returns {News}
   */
  #gather(frame) {
    const all = this.#waiting ?? { fired: [], verdicts: [], impacts: [], messages: [], notices: [] };
    for (const kind of news) {
      /** @type {unknown[]} */
      const list = all[kind];
      list.push(...frame[kind]);
      this.#lostNews += list.splice(0, list.length - maxWaiting).length;
    }
    return all;
  }

  /**
   * @param {api.Frame} frame
   * @param {api.Vec3} aim
   * @param {string | number} [weapon]
   */
  #shoot(frame, aim, weapon) {
    if (frame !== this.#frame) {
      frame.unfired = "old_frame";
      return 0;
    }
    if (this.#isTooOld()) {
      const { time, muzzle, level, scene } = this.#advanceUnseen((field) => !field.press);
      this.#frame = Object.assign(frame, this.#scenery.scene(scene), { time, muzzle, level });
      this.#updatedAt = performance.now();
    }
    const shot = unlessInvalid(this.#port.attempt("shoot", this.#aim(aim, weapon)));
    if (shot instanceof HindsightError) {
      frame.unfired = /** @type {api.Frame["unfired"]} */ (shot.cause);
      return 0;
    }
    // The shot may have spent a round or launched something, which this frame shows already.
    Object.assign(frame, this.#scenery.scene(this.#port.ask("redrawn", "scene")), { unfired: "" });
    return shot;
  }

  /**
   * @param {api.Frame} frame
   * @param {api.Vec3} aim
   * @param {string | number} [weapon]
   * @returns {api.Trace}
   */
  #trace(frame, aim, weapon) {
    if (this.#frame && frame !== this.#frame) {
      throw new HindsightError({ cause: "invalid", detail: "only the newest frame can be traced" });
    }
    return this.#port.ask("trace", "trace", this.#aim(aim, weapon));
  }

  /**
   * @param {api.Vec3} dir
   * @param {string | number} weapon
   * @param {api.Vec3} [origin]
   */
  #aim(dir, weapon = 0, origin = undefined) {
    if (typeof weapon === "string" && !this.weapons.includes(weapon)) {
      const detail = `there is no weapon "${weapon}"; the game has: ${this.weapons.join(", ")}`;
      throw new HindsightError({ cause: "invalid", detail });
    }
    const index = typeof weapon === "string" ? this.weapons.indexOf(weapon) : weapon;
    return this.#port.flatten(this.#port.layout("aim"), { weapon: index, origin, dir }, "aim");
  }
}

/**
 * Throws a failure that is the caller's mistake. The link's are to be expected, and are returned.
 * @param {number | HindsightError} result
 */
function unlessInvalid(result) {
  if (result instanceof HindsightError && result.cause === "invalid") {
    throw result;
  }
  return result;
}
