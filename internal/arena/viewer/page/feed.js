// The client as WebAssembly. `client --view` serves local-feed.js under this file's name.

/** @import { Game } from "./hindsight-client/game.js" */
/** @import * as api from "./hindsight-client/index.js" */
/** @import { Ending, Feed, Frame, Input, Vec3 } from "./types.js" */

import { connect, optionsFromURL } from "./hindsight-client/index.js";
import { noNews } from "./news.js";
import { direction } from "./vec.js";

/**
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Feed>}
 */
export async function openFeed(onProgress) {
  const options = optionsFromURL();
  const spectator = new URLSearchParams(location.search).has("spectate");
  const name = options.name ?? options.bot ?? (spectator ? "spectator" : "player");
  return new WasmFeed(await connect({ ...options, name, spectator, onProgress }), Boolean(options.bot));
}

/** @implements {Feed} */
class WasmFeed {
  trouble = "";
  /** @type {Ending | null} */
  ended = null;
  #client;
  #isBot;
  #news = noNews();
  /** @type {api.Frame<Game> | undefined} */
  #frame;

  /**
   * @param {api.Client<Game>} client
   * @param {boolean} isBot
   */
  constructor(client, isBot) {
    this.#client = client;
    this.#isBot = isBot;
  }

  /**
   * @param {Input} input
   * @param {{ interpolation: boolean, coasting: boolean }} switches
   * @returns {Frame}
   */
  update(input, { interpolation, coasting }) {
    const client = this.#client;
    client.set({ hitboxes: true, noInterpolation: !interpolation, noCoasting: !coasting });
    if (!input.killCam && this.#frame?.killCam) {
      client.skipKillCam();
    }
    const frame = client.update(input);
    this.#frame = frame;
    this.ended = frame.ended;

    const news = this.#news;
    news.effects.push(...(frame.killCam ?? frame).effects);
    news.verdicts.push(...frame.verdicts);
    news.impacts.push(...frame.impacts);
    news.notices.push(...frame.notices);
    news.kills.push(...frame.messages.flatMap((message) => (message.name === "killed" ? [message.value] : [])));
    // A bot faces where it fired. Older shots are from while the tab was hidden.
    const fired = frame.fired.at(-1);
    if (fired) {
      const { yaw, pitch, weapon } = frame.input;
      this.#record(fired.shot, weapon, frame.trace(direction(yaw, pitch), weapon));
    }

    /** @type {api.Scene<Game> | undefined} */
    let newest;
    const { player, killCam, roster, loading, reconnecting } = frame;
    return {
      // A shot changes these two.
      get entities() {
        return frame.entities;
      },
      get self() {
        return frame.self;
      },
      player,
      following: frame.viewpoint.follow,
      killCam,
      roster,
      loading,
      reconnecting,
      mesh: frame.level.mesh,
      stats: client.stats(),
      transport: client.transport,
      bot: this.#isBot ? frame.input : null,
      newest: () => (newest ??= client.newest()),
    };
  }

  /**
   * @param {Vec3} aim
   * @param {number} weapon
   */
  shoot(aim, weapon) {
    const trace = this.#frame?.trace(aim, weapon);
    const shot = this.#frame?.shoot(aim, weapon);
    if (shot && trace) {
      this.#record(shot, weapon, trace);
    } else if (this.#frame?.unfired === "backlog") {
      this.#news.notices.push("backlog");
    }
  }

  /** @param {number} player */
  follow(player) {
    this.#client.send("follow", { player });
  }

  takeNews() {
    const news = this.#news;
    this.#news = noNews();
    return news;
  }

  /**
   * @param {number} shot
   * @param {number} weapon
   * @param {api.Trace} trace
   */
  #record(shot, weapon, { rays, hits, gap, target }) {
    const drawn = this.#frame?.entities.find(({ id }) => id === target) ?? null;
    this.#news.shots.push({ shot, weapon, rays, hits, gap, target: drawn });
  }
}
