// The list of shots and its filters. The address holds them and the chosen shot, and is what a reload, Back or a link restores.

const rowsAtOnce = 200;
const search = /** @type {HTMLInputElement} */ (byId("search"));
const list = byId("list");

/** @type {Shot[]} */
let matching = [];
let chosen = -1;

/** @typedef {{value: string, label: string, test: Test}} Option its value names it in the address */

/** @type {(value: string, label: string, test: Test) => Option} */
const option = (value, label, test) => ({ value, label, test });

/** @param {"shooter" | "weapon"} key */
function optionsOf(key) {
  const names = [...new Set(data.shots.flatMap((shot) => shot[key] || []))].sort(
    new Intl.Collator("en", { numeric: true }).compare,
  );
  return [
    option("", `Every ${key}`, () => true),
    ...names.map((name) => option(name, name, (shot) => shot[key] === name)),
  ];
}

/** @param {Shot} shot */
function landedAHit(shot) {
  return shot.impacts?.some((impact) => impact.verdict === "hit") ?? false;
}

function verdictOptions() {
  const launches = [
    option("launched", "Launches", (s) => s.verdict === "launched"),
    option("launch-hit", "Launches that hit", landedAHit),
  ];
  const serverKnows = [
    option("granted", "Hits granted by rewind", (s) => s.granted === true),
    option("behind-cover", "Hits behind cover", (s) => s.behindCover),
    option("stopped", "Misses stopped by cover", (s) => s.stopped === true),
    option(
      "timestamp",
      "Timestamp would differ",
      (s) => s.timestamp !== undefined && s.timestamp !== s.verdict && s.reason !== "reported",
    ),
  ];
  return [
    option("", "Every verdict", () => true),
    option("hit", "Hits", (s) => s.verdict === "hit"),
    option("miss", "Misses", (s) => s.verdict === "miss"),
    option("refused", "Refusals", (s) => s.verdict === "refused"),
    ...(data.summary.launches > 0 ? launches : []),
    ...(data.fromServer ? serverKnows : []),
    ...data.summary.reasons.map((o) =>
      option(
        `${o.verdict}.${o.reason}`,
        `${o.verdict}: ${o.reason}`,
        (s) => s.verdict === o.verdict && s.reason === o.reason,
      ),
    ),
  ];
}

const menus = Object.entries({
  shooter: optionsOf("shooter"),
  weapon: optionsOf("weapon"),
  verdict: verdictOptions(),
}).map(([key, options]) => ({ key, options, control: /** @type {HTMLSelectElement} */ (byId(`by-${key}`)) }));

function applyFilters() {
  const tests = [...menus.map((menu) => menu.options[menu.control.selectedIndex].test), readQuery(search.value)];
  matching = data.shots.filter((shot) => tests.every((test) => test(shot)));
  const keys = matching.length > 1 ? " ↑ and ↓ step through them." : "";
  byId("matches").textContent =
    data.shots.length > 0 ? `${grouped(matching.length)} of ${counted(data.shots.length, "listed shot")}.${keys}` : "";
  list.replaceChildren();
  list.scrollTop = 0;
  addRows();
}

// Rows are made as they are scrolled to, since thousands at once would make typing lag.
function addRows() {
  const start = list.children.length;
  list.append(
    ...matching.slice(start, start + rowsAtOnce).map((shot, i) => {
      const detail =
        shot.verdict !== "launched" ? shot.reason : landedAHit(shot) ? "hit" : shot.impacts ? "no hit" : "";
      const row = element(
        "button",
        "row",
        element("span", "", shot.time?.match(/\d\d:\d\d:\d\d/)?.[0] ?? ""),
        nameLabel(shot.shooter, ` #${shot.shot}`),
        element("span", "", element("b", shot.verdict, shot.verdict), " ", element("small", "", detail)),
        element("span", "", milliseconds(shot.rewind)),
      );
      row.tabIndex = start + i === 0 ? 0 : -1;
      row.addEventListener("click", () => {
        choose(start + i);
        remember(true);
      });
      return row;
    }),
  );
}

/** @param {number} index among the matching shots @param {string} whenNone */
function choose(index, whenNone = data.shots.length > 0 ? "No listed shot matches." : noShots()) {
  chosen = index;
  while (list.children.length <= index && index < matching.length) addRows();
  const row = list.children[index];
  list.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (row instanceof HTMLElement) {
    list.querySelector('[tabindex="0"]')?.setAttribute("tabindex", "-1");
    row.setAttribute("aria-current", "true");
    row.tabIndex = 0;
    // scrollIntoView would move the page too.
    list.scrollTop = Math.min(
      Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight),
      row.offsetTop,
    );
  }
  showShot(matching[index], whenNone);
}

/** Runs reuse names, so several listed shots may have one. @param {string} name */
function shotsNamed(name) {
  return data.shots.filter((shot) => shotName(shot) === name);
}

/** Writes the filters and the shot to the address. @param {boolean} isStep whether Back should undo it */
function remember(isStep) {
  const shot = matching[chosen];
  const run = shot ? shotsNamed(shotName(shot)).indexOf(shot) : 0;
  const state = [
    ["search", search.value],
    ...menus.map((menu) => [menu.key, menu.options[menu.control.selectedIndex].value]),
    ["shot", shot ? shotName(shot) : ""],
    ["run", run > 0 ? String(run + 1) : ""],
  ];
  const address = `#${new URLSearchParams(state.filter(([, value]) => value))}`;
  if (address !== location.hash) history[isStep ? "pushState" : "replaceState"](null, "", address);
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1));
  const name = state.get("shot");
  const shot = name === null ? undefined : shotsNamed(name)[Number(state.get("run") ?? 1) - 1];
  setFilters(state);
  // An edited address may name a shot that its filters leave out.
  if (shot && !matching.includes(shot)) setFilters(new URLSearchParams());
  if (name === null) choose(0);
  else if (shot) choose(matching.indexOf(shot));
  else choose(-1, `The address names ${name}, which this page does not list.`);
}

/** @param {URLSearchParams} state */
function setFilters(state) {
  search.value = state.get("search") ?? "";
  for (const { key, options, control } of menus) {
    control.selectedIndex = Math.max(
      options.findIndex((o) => o.value === state.get(key)),
      0,
    );
  }
  applyFilters();
}

function sayWhatIsLeftOut() {
  const missing = data.summary.shots + data.summary.launches - data.shots.length;
  if (missing <= 0) return;
  const sentences = [`The list leaves out ${counted(missing, "shot")}, which the totals include.`];
  if (data.thinned.length > 0) {
    const samples = data.thinned.map(
      (c) =>
        `${grouped(c.listed)} of ${grouped(c.shots)} ${c.verdict} (${c.reason}${c.behindCover ? ", behind cover" : ""})`,
    );
    sentences.push(`To keep this file small it holds a random ${samples.join(", ")}, and all the rest.`);
  }
  const clientOnly = missing - data.thinned.reduce((sum, c) => sum + c.shots - c.listed, 0);
  if (clientOnly > 0) sentences.push(`It omits the ${grouped(clientOnly)} that only a client logged.`);
  byId("left-out").textContent = printable(sentences.join(" "));
}

/** Keeps the chosen shot if it still matches. @param {boolean} isStep */
function filtersChanged(isStep) {
  const before = matching[chosen];
  applyFilters();
  choose(Math.max(matching.indexOf(before), 0));
  remember(isStep);
}

list.addEventListener("scroll", () => {
  if (list.scrollTop + 3 * list.clientHeight > list.scrollHeight) addRows();
});
list.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  if (!matching[chosen + step]) return;
  choose(chosen + step);
  /** @type {HTMLElement} */ (list.children[chosen]).focus();
});
// Browsers limit how often the address may change, and a held key would pass that.
list.addEventListener("keyup", (event) => {
  if (event.key.startsWith("Arrow")) remember(false);
});
for (const { options, control } of menus) {
  control.append(...options.map((o) => element("option", "", o.label)));
  control.hidden = options.length === 1;
  control.addEventListener("change", () => filtersChanged(true));
}
// A search is one step for Back, however many keys it takes.
let typing = false;
search.addEventListener("input", () => {
  filtersChanged(!typing);
  typing = true;
});
search.addEventListener("blur", () => {
  typing = false;
});
addEventListener("popstate", () => {
  typing = false;
  restore();
});
byId("rewind-heading").hidden = !data.fromServer;
sayWhatIsLeftOut();
restore();
