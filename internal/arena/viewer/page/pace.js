// A bot reads the client's frames and not the screen. So where painting is slow, it need not hold up every one.

/** In milliseconds. */
const [slowFrame, longestRest] = [40, 1500];
/** The share of the time that slow painting may take. */
const budget = 0.2;

let [askedAt, paintedAt, slowest] = [0, 0, 0];

/** @param {number} now */
export function timeToPaint(now) {
  // A graphics driver's work delays a later frame than the one that asked for it.
  slowest = Math.max(slowest, now - askedAt);
  askedAt = now;
  if (slowest > slowFrame && now - paintedAt < Math.min(slowest / budget, longestRest)) {
    return false;
  }
  [paintedAt, slowest] = [now, slowest / 2];
  return true;
}
