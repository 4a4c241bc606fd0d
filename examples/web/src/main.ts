import { type Client, connect, optionsFromURL } from "hindsight-client";
import type { Game } from "../public/hindsight-client/game";
import { Controls } from "./controls";
import { report, say } from "./hud";
import { View } from "./view";

const canvas = document.querySelector("canvas") as HTMLCanvasElement;
const controls = new Controls(canvas);
const options = optionsFromURL();
let spawnedAt = -1;

// Otherwise a fault in a frame would leave the picture frozen, with no word of why.
addEventListener("error", ({ message }) => say("status", message), { once: true });

try {
  const view = await View.load(canvas);
  play(await connect<Game>(options), view);
} catch (error) {
  say("status", `Could not start: ${error instanceof Error ? error.message : error}`);
}

function play(client: Client<Game>, view: View): void {
  client.set({ hitboxes: controls.hitboxes });
  const frame = client.update(controls.input());
  if (options.bot) {
    controls.yaw = frame.input.yaw;
  } else if (frame.self && frame.self.since !== spawnedAt) {
    spawnedAt = frame.self.since;
    controls.yaw = Math.atan2(-frame.self.position.y, -frame.self.position.x); // towards the middle of the yard
  }
  // The camera follows the mouse, not the avatar, so looking around waits for no tick.
  const aim = controls.aim();
  if (controls.firing()) {
    const trace = frame.trace(aim);
    if (frame.shoot(aim)) {
      view.addSpark(trace);
    }
  }
  view.draw(frame, aim);
  report(client, frame);
  if (!frame.ended) {
    requestAnimationFrame(() => play(client, view));
  }
}
