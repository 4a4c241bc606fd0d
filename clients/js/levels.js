// The last level that was downloaded is kept for the next visit. That is only a saving, so a browser that has
// no such storage, or no room in it, goes without.

const storage = "hindsight-levels";

/**
 * @param {string} server
 * @returns {Promise<Uint8Array | undefined>}
 */
export async function keptLevel(server) {
  try {
    const kept = await (await caches.open(storage)).match(server);
    return kept && new Uint8Array(await kept.arrayBuffer());
  } catch {
    return undefined;
  }
}

/**
 * @param {string} server
 * @param {Uint8Array<ArrayBuffer>} encoded
 */
export async function keepLevel(server, encoded) {
  try {
    await (await caches.open(storage)).put(server, new Response(encoded));
  } catch {
    // The next visit downloads it again.
  }
}
