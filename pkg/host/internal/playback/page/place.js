// The address holds the moment, so that a reload, Back and a shared link all return to it.

const start = {
  file: "",
  /** In milliseconds. It is negative for the file's start. */
  t: -1,
  player: "",
  camera: "free",
  show: "truth",
  /** The free camera's x, y, z, yaw and pitch. */
  from: "",
  /** The open shot, and for one of its impacts the time of that. */
  shooter: "",
  shot: 0,
  impact: 0,
  /** The filters of the list. */
  by: "",
  only: "",
};

/** @typedef {typeof start} Place */

/** @returns {Place} */
export function readPlace() {
  const given = new URLSearchParams(location.hash.slice(1));
  const entries = Object.entries(start).map(([name, otherwise]) => {
    const text = given.get(name);
    if (typeof otherwise === "string") return [name, text ?? otherwise];
    return [name, text && Number.isFinite(Number(text)) ? Number(text) : otherwise];
  });
  return Object.fromEntries(entries);
}

/** With remember, Back returns to the place before. @param {Place} place @param {boolean} remember */
export function writePlace(place, remember) {
  const changed = Object.entries(place).filter(([name, value]) => value !== start[/** @type {keyof Place} */ (name)]);
  const hash = `#${new URLSearchParams(changed.map(([name, value]) => [name, `${value}`]))}`;
  if (hash === location.hash) return;
  if (remember) history.pushState(null, "", hash);
  else history.replaceState(null, "", hash);
}
