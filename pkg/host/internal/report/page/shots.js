// The list of shots, its filters, and the chosen shot.

const rowsAtOnce = 200;
const search = /** @type {HTMLInputElement} */ (byId("search"));
const byShooter = /** @type {HTMLSelectElement} */ (byId("by-shooter"));
const byOutcome = /** @type {HTMLSelectElement} */ (byId("by-outcome"));
const list = byId("list");

/** @type {Shot[]} */
let matching = [];

/** @typedef {[string, (shot: Shot) => boolean]} Filter a name and its test */

/** @type {Filter[]} */
const shooterFilters = [
  ["Every shooter", () => true],
  ...[...new Set(data.shots.map((s) => s.shooter))].sort(new Intl.Collator("en", { numeric: true }).compare)
    .map((name) => /** @type {Filter} */ ([name, (s) => s.shooter === name])),
];

/** @type {Filter[]} */
const outcomeFilters = [
  ["Every verdict", () => true],
  ["Hits", (s) => s.verdict === "hit"],
  ["Misses", (s) => s.verdict === "miss"],
  ["Refusals", (s) => s.verdict === "refused"],
  ["Hits granted by rewind", (s) => s.verdict === "hit" && s.present === "miss"],
  ["Hits behind cover", (s) => s.behindCover],
  ["Timestamp would differ", (s) => s.timestamp !== undefined && s.timestamp !== s.verdict],
  ...data.summary.reasons.map((o) =>
    /** @type {Filter} */ ([`${o.verdict}: ${o.reason}`, (s) => s.verdict === o.verdict && s.reason === o.reason])),
];

/** @param {Shot} shot */
function shotName(shot) {
  return `${shot.shooter} #${shot.shot}`;
}

/** Every word must occur, and "#12" matches that shot alone, not #120. @param {Shot} shot @param {string[]} words */
function hasWords(shot, words) {
  const text = [shotName(shot), shot.verdict, shot.reason, shot.room, shot.weapon, shot.time, shot.why].join(" ").toLowerCase();
  return words.every((word) => (/^#\d+$/.test(word) ? word === `#${shot.shot}` : text.includes(word)));
}

function applyFilters() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  matching = data.shots
    .filter(shooterFilters[byShooter.selectedIndex][1])
    .filter(outcomeFilters[byOutcome.selectedIndex][1])
    .filter((shot) => hasWords(shot, words));
  byId("matches").textContent = `${grouped(matching.length)} of ${counted(data.shots.length, "listed shot")}. ↑ and ↓ step through them.`;
  list.replaceChildren();
  list.scrollTop = 0;
  addRows();
  choose(0);
}

// Rows are made as they are scrolled to, since thousands at once would make typing lag.
function addRows() {
  const start = list.children.length;
  list.append(...matching.slice(start, start + rowsAtOnce).map((shot, i) => {
    const row = element("button", "row",
      element("span", "", shot.time?.match(/\d\d:\d\d:\d\d/)?.[0] ?? ""),
      element("span", "", shotName(shot)),
      element("span", "", element("b", shot.verdict, shot.verdict), " ", element("small", "", shot.reason)),
      element("span", "", milliseconds(shot.rewind)));
    row.tabIndex = -1;
    row.addEventListener("click", () => choose(start + i));
    return row;
  }));
}

/** @param {number} index among the matching shots */
function choose(index) {
  const before = list.querySelector("[aria-current]");
  before?.removeAttribute("aria-current");
  before?.setAttribute("tabindex", "-1");
  list.children[index]?.setAttribute("aria-current", "true");
  list.children[index]?.setAttribute("tabindex", "0");
  showShot(matching[index]);
}

/** @param {Shot | undefined} shot */
function showShot(shot) {
  const scene = shot && readScene(shot);
  byId("pictures").hidden = !scene;
  byId("above").replaceChildren(...(scene ? fromAbove(scene) : []));
  byId("eye").replaceChildren(...(scene ? fromTheEye(scene) : []));
  byId("chosen-title").textContent = shot ? printable(shotName(shot)) : "";
  byId("why").textContent = shot ? printable(shot.why) : "No listed shot matches.";
  byId("facts").replaceChildren(...(shot ? facts(shot, scene ?? null) : []));
}

/** @param {Shot} shot @param {Scene | null} scene */
function facts(shot, scene) {
  const verdicts = { Hindsight: shot.verdict, "By timestamp": shot.timestamp, "No rewind": shot.present };
  const moved = scene?.present.length ? Math.hypot(...sub(scene.present[0].a, scene.judged[0].a)) : null;
  const details = {
    Rewind: milliseconds(shot.rewind), "Round trip": milliseconds(shot.rtt),
    "Target moved": moved === null ? "" : `${moved.toFixed(2)} m`,
    Weapon: shot.weapon, Room: shot.room,
    Picture: scene ? "" : data.fromServer ? "no ray in this record" : "needs the server's log",
    Walls: scene && shot.map === undefined ? "not known" : "",
  };
  return [
    ...Object.entries(verdicts).flatMap(([term, verdict]) => (verdict ? [fact(term, verdict, verdict)] : [])),
    ...Object.entries(details).flatMap(([term, value]) => (value ? [fact(term, "", value)] : [])),
  ];
}

function sayWhatIsLeftOut() {
  const missing = data.summary.shots - data.shots.length;
  if (missing <= 0) return;
  const sentences = [`The list leaves out ${counted(missing, "shot")}, which the totals include.`];
  if (data.thinned.length > 0) {
    const samples = data.thinned.map((c) =>
      `${grouped(c.listed)} of ${grouped(c.shots)} ${c.verdict} (${c.reason}${c.behindCover ? ", behind cover" : ""})`);
    sentences.push(`To keep this file small it holds a random ${samples.join(", ")}, and all the rest.`);
  }
  const clientOnly = data.summary.shots - data.summary.server_shots;
  if (data.fromServer && clientOnly > 0) sentences.push(`It omits the ${grouped(clientOnly)} that only a client logged.`);
  byId("left-out").textContent = printable(sentences.join(" "));
}

list.addEventListener("scroll", () => {
  if (list.scrollTop + 3 * list.clientHeight > list.scrollHeight) addRows();
});
list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const index = [...list.children].findIndex((row) => row.hasAttribute("aria-current")) + step;
  if (index === list.children.length) addRows();
  const row = list.children[index];
  if (!(row instanceof HTMLElement)) return;
  choose(index);
  row.focus();
});
byShooter.append(...shooterFilters.map(([name]) => element("option", "", name)));
byOutcome.append(...outcomeFilters.map(([name]) => element("option", "", name)));
for (const control of [search, byShooter, byOutcome]) control.addEventListener("input", applyFilters);
sayWhatIsLeftOut();
applyFilters();
