/** @import { Options } from "./index.js" */

import { Client } from "./client.js";
import { keptLevel } from "./levels.js";
import { load } from "./module.js";
import { Port } from "./port.js";
import { Scenery } from "./scenery.js";
import { keepSeat, takeSeat } from "./seat.js";

/** @param {Options} options */
export async function connect({ assets, onProgress, server, ...options } = {}) {
  const module = await load(assets, onProgress);
  server = new URL(server || module.server || ".", document.baseURI).href;

  const port = new Port(module);
  const key = `hindsight ${JSON.stringify([server, options.room ?? "", options.name ?? ""])}`;
  await port.dial({ ...options, level: await keptLevel(server), ...takeSeat(key), server });

  const life = new AbortController();
  keepSeat(key, () => port.ask("welcome", "welcome"), life.signal);
  return new Client(port, new Scenery(port, server), life);
}

/** @returns {Options} */
export function optionsFromURL() {
  const query = new URLSearchParams(location.search);
  const given = ["name", "room", "bot", "transport"].filter((key) => query.get(key));
  return Object.fromEntries(given.map((key) => [key, query.get(key)]));
}
