// The page's state is a place. This fetches what the place names and draws it, one frame at a time.

import { listFiles, Recording } from "./api.js";
import { cameraFromText, cameraToText, fly, overview } from "./cameras.js";
import { describeFile, describeMoment, notify } from "./panels.js";
import { gripPanes, matchPicture, shotPictures } from "./pictures.js";
import { readPlace, writePlace } from "./place.js";
import { clamp } from "./space.js";
import { Stage } from "./stage.js";
import { Timeline } from "./timeline.js";

/**
 * @typedef {import("./api.js").Mark} Mark
 * @typedef {import("./api.js").Scene} Scene
 * @typedef {import("./place.js").Place} Place
 */

export const noShot = { shooter: "", shot: 0, impact: 0 };
/** Browsers limit how often the address may change. */
const saveAfter = 250;

/** Keeps the last thing that was made, for as long as the same one is asked for. @template T */
class Latest {
  #key = "";
  /** @type {T | undefined} */
  #value;

  /** @param {unknown[]} names @param {() => T | Promise<T>} make */
  async get(names, make) {
    const key = JSON.stringify(names);
    if (key !== this.#key) [this.#value, this.#key] = [await make(), key];
    return /** @type {T} */ (this.#value);
  }
}

export class Viewer {
  place = readPlace();
  playing = false;
  speed = 1;
  /** The keys that are down. @type {Set<string>} */
  keys = new Set();
  timeline = new Timeline(
    (mark) => this.openShot(mark),
    (t) => this.go({ t, ...noShot }),
  );
  /** @type {Recording | undefined} */
  recording;

  #stage = new Stage((error) => notify("drawing", error));
  #grips = gripPanes(() => this.redraw());
  /** @type {import("./api.js").Listing[]} */
  #files = [];
  /** @type {import("./space.js").Camera | undefined} */
  #free;
  #steps = 0;
  #stale = true;
  #saving = 0;
  #level = new Latest();
  #filtered = new Latest();
  /** @type {Latest<{scene: Scene, truth?: Scene}>} */
  #scenes = new Latest();
  /** @type {Latest<{mark: Mark, shot: import("./api.js").Evidence} | undefined>} */
  #shot = new Latest();

  redraw() {
    this.#stale = true;
  }

  /** Goes to a place that Back returns from. @param {Partial<Place>} change */
  go(change) {
    writePlace(this.place, false);
    this.#set(change);
    if (this.place.shooter) this.playing = false;
    writePlace(this.place, true);
  }

  /** Is for changes that come in streams. @param {Partial<Place>} change */
  slide(change) {
    this.#set(change);
    this.#saving ||= setTimeout(
      () => {
        this.#saving = 0;
        writePlace(this.place, false);
      },
      this.playing ? 4 * saveAfter : saveAfter,
    );
  }

  /** @param {Partial<Place>} change */
  #set(change) {
    if ("camera" in change || "shot" in change) for (const grip of Object.values(this.#grips)) grip.reset();
    this.place = { ...this.place, ...change };
    this.redraw();
  }

  /** Follows the address, once the user has changed it. */
  restore() {
    [this.playing, this.#free] = [false, undefined];
    this.#set(readPlace());
  }

  /** @param {Mark | undefined} mark */
  openShot(mark) {
    if (!mark || !this.recording) return;
    this.go({
      t: mark.time,
      shooter: this.recording.tag(mark.player),
      shot: mark.shot,
      impact: mark.impact ? mark.decided : 0,
    });
  }

  togglePlay() {
    if (this.place.shooter) this.go(noShot);
    this.playing = !this.playing;
    const atEnd = this.playing && this.speed > 0 && this.place.t >= (this.recording?.summary.end_ms ?? 0);
    this.slide(atEnd ? { t: -1 } : {});
    writePlace(this.place, false);
  }

  /** @param {number} frames */
  step(frames) {
    if (this.place.shooter) this.go(noShot);
    this.playing = false;
    this.#steps = clamp(this.#steps + frames, -64, 64);
    this.redraw();
  }

  async run() {
    for (let last = performance.now(); ; ) {
      const now = await new Promise(requestAnimationFrame);
      // A tab that was hidden goes on from where it was.
      const elapsed = clamp(now - last, 0, 500);
      last = now;
      if (!this.#stale && !this.playing && this.keys.size === 0) continue;
      this.#stale = false;
      try {
        await this.#frame(elapsed);
        notify("reading", "");
      } catch (error) {
        this.playing = false;
        notify("reading", error);
      }
    }
  }

  /** @param {number} elapsed */
  async #frame(elapsed) {
    const recording = await this.#openFile();
    const { start_ms: start, end_ms: end } = recording.summary;
    const t = clamp(Math.max(this.place.t, start) + (this.playing ? elapsed * this.speed : 0), start, end);
    if (this.playing) this.slide({ t: Math.round(t * 1000) / 1000 });
    if (t === (this.speed > 0 ? end : start)) this.playing = false;

    const { file, by, only, shooter, shot, impact } = this.place;
    await this.#filtered.get([file, by, only], () => {
      const player = recording.id(by);
      const marks = recording.marks.filter((m) => (!player || m.player === player) && (!only || m.verdict === only));
      this.timeline.setMarks(recording, marks);
    });
    const open = await this.#shot.get([file, shooter, shot, impact], () => this.#findShot(recording, this.place));
    if (file !== this.place.file) return;
    const scene = open ? await this.#drawShot(recording, open) : await this.#drawMatch(recording, t, elapsed);
    this.timeline.moveTo(scene.time, open?.mark);
    describeMoment(recording, this.place, this.playing, scene, open);
  }

  async #openFile() {
    if (this.recording && this.recording.file === this.place.file) return this.recording;
    this.#files = await listFiles();
    if (!this.place.file) this.slide({ file: this.#files[0]?.name ?? "" });
    const { file } = this.place;
    this.#free = undefined;
    describeFile(this.#files, file);
    this.#stage.draw([]);
    this.recording = undefined;
    this.recording = await Recording.open(file);
    describeFile(this.#files, file, this.recording);
    this.#filtered = new Latest();
    this.#shot = new Latest();
    return this.recording;
  }

  /** @param {Recording} recording @param {Place} place */
  async #findShot(recording, { shooter, shot, impact }) {
    notify("shot", "");
    if (!shooter) return undefined;
    const player = recording.id(shooter);
    const mark = recording.marks.find(
      (m) => m.player === player && m.shot === shot && (m.impact ? m.decided : 0) === impact,
    );
    if (mark) {
      this.slide({ t: mark.time });
      return { mark, shot: await recording.evidence(mark) };
    }
    // The log tells of a match's next file a moment late, so a report may name the one before.
    const { room, end_ms, tick_ms } = recording.summary;
    const next = this.#files.findLast((f) => f.room === room && Math.abs(f.start_ms - end_ms - tick_ms) < 1);
    if (next) this.slide({ file: next.name });
    else
      notify("shot", `Shot ${shot} of ${shooter} is not in this file. It may have been cut off, or not yet written.`);
    return undefined;
  }

  /** @param {Recording} recording @param {Scene} scene */
  async #loadLevel(recording, scene) {
    await this.#level.get([scene.level], async () => this.#stage.painter?.setLevel(await recording.level(scene.time)));
  }

  /** @param {Recording} recording @param {{mark: Mark, shot: import("./api.js").Evidence}} open */
  async #drawShot(recording, { mark, shot }) {
    await this.#loadLevel(recording, shot.truth);
    this.#stage.draw(shotPictures(recording, mark, shot, this.#grips));
    return shot.truth;
  }

  /** @param {Recording} recording @param {number} t @param {number} elapsed */
  async #drawMatch(recording, t, elapsed) {
    const { place } = this;
    const [player, step] = [recording.id(place.player), this.#steps];
    const screen = place.show === "screen" ? player : 0;
    this.#steps = 0;
    const shown = await this.#scenes.get([place.file, t, player, screen, step], async () => {
      const scene = await recording.scene({ t, screen, player, step });
      return { scene, truth: screen ? await recording.scene({ t: scene.time, screen: 0 }) : undefined };
    });
    if (step !== 0) this.slide({ t: shown.scene.time });
    await this.#loadLevel(recording, shown.scene);

    const camera = player && ["follow", "eye"].includes(place.camera) ? place.camera : "free";
    let free = this.#free ?? cameraFromText(place.from) ?? overview((shown.truth ?? shown.scene).figures);
    if (camera === "free") {
      const before = cameraToText(free);
      free = fly(free, this.#grips.match, this.keys, elapsed / 1000);
      if (cameraToText(free) !== before) this.slide({ from: cameraToText(free) });
    }
    // An empty scene gives no hint of where to look.
    if (shown.scene.figures.length > 0 || place.from) this.#free = free;
    this.#stage.draw([matchPicture(recording, shown, { player, camera }, this.#grips.match, free)]);
    return shown.scene;
  }
}
