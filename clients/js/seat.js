// A page that is reloaded takes its player back. The secret for that is in the tab's storage only between
// the two pages, since a tab that is duplicated gets a copy, and would take the player from the first.

/** @typedef {{ resume: Uint8Array, lastShot: number }} Seat */

/**
 * Returns the seat that the page before left, if any, and forgets it.
 * @param {string} key
 * @returns {Partial<Seat>}
 */
export function takeSeat(key) {
  try {
    const kept = sessionStorage.getItem(key);
    sessionStorage.removeItem(key);
    /** @type {{ resume: number[], lastShot: number }} */
    const { resume, lastShot } = JSON.parse(kept ?? "");
    return { resume: Uint8Array.from(resume), lastShot: lastShot >>> 0 };
  } catch {
    return {}; // there is none, or the page may not use storage
  }
}

/**
 * Leaves the seat for the next page whenever this one goes, until the signal ends that.
 * @param {string} key
 * @param {() => Seat} seat
 * @param {AbortSignal} signal
 */
export function keepSeat(key, seat, signal) {
  const leave = () => {
    try {
      const { resume, lastShot } = seat();
      sessionStorage.setItem(key, JSON.stringify({ resume: [...resume], lastShot }));
    } catch {
      // The next page joins as a new player.
    }
  };
  addEventListener("pagehide", leave, { signal });
  addEventListener("pageshow", () => takeSeat(key), { signal });
}
