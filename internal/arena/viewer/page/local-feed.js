// A native client, over a socket on loopback. The other end is protocol.go.

/** @import { Ending, Entity, Feed, Frame, Input, Mesh, News, Vec3 } from "./types.js" */

import { noNews } from "./news.js";

/**
 * @typedef {{ entities: Entity[], self: number }} SentScene
 * @typedef {{ name: string, positions: string }} Surface
 * @typedef {Pick<Frame, "player" | "following" | "roster" | "loading" | "reconnecting" | "stats" | "transport">} Plain
 * @typedef {Plain & { number: number, scene: SentScene, newest: SentScene, killCam: SentScene | null, level?: Surface[], news: Partial<News> }} Picture
 */

const silentAfter = 1500;
const redialEvery = 1000;
const goingAway = 1001;
const replaced = 4000;
/** Bounds each kind of news that waits while the page draws nothing. */
const maxNews = 1024;

/**
 * @param {(share: number) => void} _onProgress
 * @returns {Promise<Feed>}
 */
export async function openFeed(_onProgress) {
  return new LocalFeed();
}

/** @implements {Feed} */
class LocalFeed {
  /** @type {Ending | null} */
  ended = null;
  #socket = this.#dial();
  /** @type {number | undefined} when the page first asked for the picture that it is waiting for */
  #askedAt;
  #news = noNews();
  /** @type {Mesh | null} */
  #mesh = null;
  /** @type {Frame | null} */
  #frame = null;
  #number = 0;

  constructor() {
    // A key that is held as the tab is hidden must not run the player on.
    document.addEventListener("visibilitychange", () => this.#send({ halt: true }));
  }

  get trouble() {
    const silence = this.#askedAt === undefined ? 0 : performance.now() - this.#askedAt;
    return silence < silentAfter
      ? ""
      : `The client program has not answered for ${Math.round(silence / 1000)} s. Is it stopped or suspended?`;
  }

  /**
   * @param {Input} input
   * @param {{ interpolation: boolean, coasting: boolean }} switches
   */
  update(input, { interpolation, coasting }) {
    // A shot must come before any word of a later frame, so the next is asked for once this one has been drawn.
    queueMicrotask(() => this.#send({ next: { input, noInterpolation: !interpolation, noCoasting: !coasting } }));
    this.#askedAt ??= performance.now();
    return this.#frame;
  }

  /**
   * @param {Vec3} aim
   * @param {number} weapon
   */
  shoot(aim, weapon) {
    this.#send({ fire: { aim, weapon } });
  }

  /** @param {number} player */
  follow(player) {
    this.#send({ follow: player });
  }

  takeNews() {
    const news = this.#news;
    this.#news = noNews();
    return news;
  }

  /** @param {object} request */
  #send(request) {
    // Nothing piles up for a program that is suspended.
    if (this.#socket.readyState === WebSocket.OPEN && this.#socket.bufferedAmount < 4096) {
      this.#socket.send(JSON.stringify({ shown: this.#number, ...request }));
    }
  }

  #dial() {
    const socket = new WebSocket(`ws://${location.host}/play`);
    socket.onmessage = ({ data }) => this.#receive(JSON.parse(data));
    socket.onclose = ({ code, reason }) => {
      if (code === replaced) {
        this.ended = { cause: "replaced", detail: "" };
      } else if (code === goingAway) {
        this.ended = { cause: reason ? "failed" : "shutdown", detail: reason };
      } else {
        setTimeout(() => {
          this.#socket = this.#dial();
        }, redialEvery);
      }
    };
    return socket;
  }

  /** @param {Picture} picture */
  #receive({ number, scene, newest, killCam, level, news, ...plain }) {
    this.#askedAt = undefined;
    this.#number = number;
    if (level) {
      this.#mesh = meshOf(level);
    }
    this.#frame = {
      ...plain,
      ...sceneOf(scene),
      killCam: killCam && sceneOf(killCam),
      mesh: this.#mesh,
      bot: null,
      newest: () => sceneOf(newest),
    };
    for (const [kind, items] of Object.entries(news)) {
      /** @type {unknown[]} */
      const list = Reflect.get(this.#news, kind);
      list.push(...items);
      list.splice(0, list.length - maxNews);
    }
  }
}

/** @param {SentScene} scene */
function sceneOf({ entities, self }) {
  return { entities, self: entities.find(({ id }) => id === self) ?? null };
}

/**
 * @param {Surface[]} surfaces
 * @returns {Mesh | null}
 */
function meshOf(surfaces) {
  const triangleBytes = 9 * 4;
  const packed = surfaces.map(({ positions }) => atob(positions));
  let next = 0;
  const materials = surfaces.map(({ name }, i) => {
    const run = { name, first: next, count: packed[i].length / triangleBytes };
    next += run.count;
    return run;
  });
  const bytes = Uint8Array.from(packed.join(""), (byte) => byte.charCodeAt(0));
  return next > 0 ? { materials, positions: new Float32Array(bytes.buffer) } : null;
}
