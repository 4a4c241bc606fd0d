/** @import { Camera, Entity, Feed, Frame, Scene } from "./types.js" */
/** @import { Switches } from "./switches.js" */

import { aimFromAbove } from "./aim.js";
import { Controls } from "./controls.js";
import { byId } from "./dom.js";
import { openFeed } from "./feed.js";
import { showGear } from "./hud/gear.js";
import { showLinks } from "./hud/links.js";
import { showNet } from "./hud/netgraph.js";
import { showScores } from "./hud/scores.js";
import { say, sayEnded, showStatus } from "./hud/status.js";
import { Verdicts } from "./hud/verdicts.js";
import { timeToPaint } from "./pace.js";
import { eyeOf, isAlive, lookOf } from "./rules.js";
import { readSwitches, restoreSwitches } from "./switches.js";
import { listenForTouch } from "./touch.js";
import { anglesOf, direction, flat, scale, vec, wrapped } from "./vec.js";
import { View } from "./view.js";

restoreSwitches();
export const controls = new Controls();
export const view = new View();
const verdicts = new Verdicts();
/** @type {{ frame: Frame | null, camera: Camera }} what is on screen */
export const shown = { frame: null, camera: { eye: vec(0, 0, 1.7), yaw: 0, pitch: 0 } };
let bornAt = -1;
/** The player has skipped the kill cam of this death. */
let skipping = false;

listenForTouch(controls);
offerHelp();
showLinks();
openFeed((share) => say("Loading the game…", share)).then(play, stop);

/** @param {Feed} feed */
function play(feed) {
  requestAnimationFrame((now) => {
    try {
      step(feed, now);
    } catch (error) {
      stop(error);
      throw error;
    }
    if (feed.ended) {
      sayEnded(feed.ended);
    } else {
      play(feed);
    }
  });
}

/** @param {unknown} error */
function stop(error) {
  sayEnded({ cause: "failed", detail: error instanceof Error ? error.message : String(error) });
}

/**
 * @param {Feed} feed
 * @param {number} now
 */
function step(feed, now) {
  const switches = readSwitches();
  document.body.classList.toggle("above", switches.above);
  const wishes = controls.takeInput(switches.above ? Math.PI / 2 : controls.yaw);
  const last = shown.frame;
  skipping = last?.self?.state.health === 0 && (skipping || wishes.jump);
  if (last && !last.self && wishes.jump) {
    feed.follow(nextPlayer(last));
  }
  const frame = feed.update({ ...wishes, killCam: !skipping }, switches);
  if (!frame) {
    say(feed.trouble || "Joining…");
    return;
  }
  const camera = look(frame, sceneToShow(frame, switches), switches);
  // Before drawing, so that the shot is on its way while a slow frame is drawn.
  if (controls.firing() && frame.self && !frame.bot && !frame.killCam) {
    feed.shoot(direction(camera.yaw, camera.pitch), wishes.weapon);
  }
  const news = feed.takeNews();
  if (news.shots.length > 0) {
    controls.fired();
  }
  Object.assign(shown, { frame, camera });

  const scene = sceneToShow(frame, switches); // again, with what the shot has launched
  view.note(frame, scene.self, news, verdicts.note(frame, news), camera, now);
  if (!frame.bot || timeToPaint(now)) {
    view.draw(frame, scene, camera, switches, now);
  }
  showGear(frame.self ?? scene.self);
  showScores(frame, news, controls.holds("Tab") || feed.ended !== null);
  showNet(frame, now);
  showStatus(feed, frame, news, now);
}

/**
 * Its `self` is the one whose eyes to look through.
 * @param {Frame} frame
 * @param {Switches} switches
 * @returns {Scene}
 */
function sceneToShow({ killCam, entities, self, following, newest }, { prediction }) {
  if (self) {
    return killCam ?? { entities, self: prediction ? self : (newest().self ?? self) };
  }
  return {
    entities,
    self: entities.find(({ owner, state }) => state.kind === "player" && owner === following) ?? null,
  };
}

/** @param {Frame} frame */
function nextPlayer({ roster, following }) {
  const players = roster.map(({ owner }) => owner).filter((owner) => owner !== 0);
  return players[(players.indexOf(following) + 1) % players.length] ?? 0;
}

/**
 * A player's direction is the mouse's own, and never waits for the client or the server.
 * @param {Frame} frame
 * @param {Scene} scene
 * @param {Switches} switches
 * @returns {Camera}
 */
function look(frame, { self }, switches) {
  view.above.zoom = controls.zoom;
  if (!self) {
    return shown.camera;
  }
  const eye = eyeOf(self);
  if (frame.killCam || !frame.self) {
    return { eye, ...lookOf(self) };
  }
  faceTheMiddleOnSpawning(frame.self);
  if (frame.bot) {
    controls.yaw += 0.4 * wrapped(frame.bot.yaw - controls.yaw);
    controls.pitch += 0.4 * wrapped(frame.bot.pitch - controls.pitch);
  } else if (switches.above && controls.pointer) {
    const pointer = view.above.toWorld({ ...shown.camera, eye }, controls.pointer);
    Object.assign(controls, anglesOf(aimFromAbove(frame.entities, frame.self, pointer, controls.weapon)));
  }
  return { eye, yaw: controls.yaw, pitch: controls.pitch };
}

/** @param {Entity} self */
function faceTheMiddleOnSpawning(self) {
  if (isAlive(self) && self.since !== bornAt) {
    bornAt = self.since;
    Object.assign(controls, anglesOf(scale(flat(self.position), -1)));
  }
}

function offerHelp() {
  const help = /** @type {HTMLDialogElement} */ (byId("help"));
  byId("ask").onclick = () => {
    document.exitPointerLock?.();
    help.showModal();
  };
  byId("start").onclick = () => {
    help.close();
    controls.lock();
  };
  byId("again").onclick = () => location.reload();
  const query = new URLSearchParams(location.search);
  if (query.has("bot") || query.has("spectate")) {
    document.body.classList.add("watching");
  } else {
    help.showModal();
  }
}
