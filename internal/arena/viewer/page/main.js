// Each paint draws the newest frame and asks the client for the next.
import { controls, listen } from "./controls.js";
import { on } from "./dom.js";
import { addEffect, drawEffects } from "./effects.js";
import * as hud from "./hud.js";
import { addSample } from "./netgraph.js";
import { camera, toWorld } from "./pen.js";
import { replaced } from "./protocol.js";
import { drawLabels, drawScene, setWalls } from "./scene.js";

/** @import {Picture} from "./protocol.js" */

const retryMs = 1000;

/** The frame on screen. @type {Picture | undefined} */
export let shown;
/** @type {Picture | undefined} */
let newest;
/** @type {WebSocket} */
let socket;

function connect() {
  socket = new WebSocket(`ws://${location.host}/play`);
  socket.onmessage = (message) => receive(JSON.parse(message.data));
  socket.onclose = ({ code, reason }) => {
    newest = undefined;
    if (code === replaced) {
      hud.setOffline("The game is open in another tab. Reload to play here.");
      return;
    }
    hud.setOffline(`The client has stopped${reason && ` (${reason})`}. Waiting for it to start again.`, Boolean(reason));
    setTimeout(connect, retryMs);
  };
}

/** @param {Picture} picture */
function receive(picture) {
  newest = picture;
  if (picture.setup) {
    setWalls(picture.setup.walls);
    hud.setUp(picture.setup, (link) => send({ link }));
  }
  for (const event of picture.events ?? []) {
    addEffect(event);
    hud.announce(event);
    if (event.net) addSample(event.net);
  }
}

/**
 * Sends the controls, with the frame on screen and the place in it that is under the pointer.
 * @param {{next?: boolean, fire?: number, link?: string}} wish
 */
function send(wish) {
  if (socket.readyState !== WebSocket.OPEN) return;
  socket.send(JSON.stringify({
    ...wish, ...controls.take(), shown: (newest && shown?.number) ?? 0, pointer: toWorld(controls.pointer),
    noInterpolation: !on("interpolation"), noCoasting: !on("coasting"), noPrediction: !on("prediction"), snapshot: on("snapshot"),
  }));
}

/** @param {number} now */
function paint(now) {
  requestAnimationFrame(paint);
  // A held button fires from what has been on screen, before the next frame replaces it.
  if (controls.trigger !== undefined && shown) send({ fire: controls.trigger });
  if (newest) {
    shown = newest;
    camera.follow(shown.bodies.find((body) => body.kind === "self")?.at, now);
    drawScene(shown, now);
    drawEffects(now);
    drawLabels(shown);
    hud.show(shown, now);
  }
  send({ next: true });
}

listen((fire) => send({ fire }));
connect();
requestAnimationFrame(paint);
