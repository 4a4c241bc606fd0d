// The words and gauges around the arena.
import { controls } from "./controls.js";
import { byId, colours, element, setText } from "./dom.js";
import { nearMiss } from "./effects.js";

/** @import {Body, GameEvent, Picture, Setup, Verdict} from "./protocol.js" */

const scoreLines = 6, feedLines = 4, feedMs = 5000, noticeMs = 3000, verdictMs = 5000, lowHealth = 30;

/** @type {Record<string, string>} */
const notices = {
  link_too_slow: "The link is too slow for the server’s rewind limit, so shots will be refused.",
  frame_too_old: "That click was on a frame too old to fire from.",
  reconnected: "Reconnected.",
  joined_afresh: "The server no longer knew you, so you have joined as a new player.",
  backlog: "Too many shots are waiting for the server.",
};

/** @type {Record<string, string>} */
const refusals = {
  too_old: "it arrived past the server’s rewind limit",
  backdated: "the frame had been on screen too long",
  drift: "lost snapshots had drawn the target too far from its path",
  muzzle_far: "the server had you somewhere else",
  muzzle_blocked: "the server had you behind a wall",
  shooter_dead: "you were already down",
  weapon_not_ready: "the weapon was not ready",
};

/** @type {Setup} */
let setup;
let notice = { text: "", until: 0 };
let lastHealth = 0, lastScores = "", explained = false, verdictTimer = 0;

/** @param {string} text @param {boolean} hasReason a reason outlasts the failed retries after it */
export function setOffline(text, hasReason = true) {
  if (hasReason || !explained) setText(byId("banner"), text);
  explained ||= hasReason;
}

/** @param {Setup} given @param {(link: string) => void} changeLink */
export function setUp(given, changeLink) {
  setup = given;
  explained = false;
  document.title = `${setup.name} · Hindsight arena`;
  byId("links").replaceChildren(...setup.links.map(({ name, about }) =>
    Object.assign(element("button", "", name), { title: about, onclick: () => changeLink(name) })));
  byId("weapons").replaceChildren(...setup.weapons.map(({ name }, i) => {
    const button = element("button", "", element("kbd", "", `${i + 1}`), name, element("i", ""));
    button.dataset.key = `Digit${i + 1}`;
    button.onclick = () => (controls.weapon = i);
    return button;
  }));
}

/** @param {Verdict} verdict */
function explain({ outcome, reason, part, damage, gap, rewound, present }) {
  if (outcome === "refused") return `${refusals[reason] ?? "the server did not believe its frame"} (${reason})`;
  const name = rewound?.name || "a target";
  if (outcome === "miss") {
    if (damage > 0) return `but the swing caught someone, for ${damage}`;
    if (reason === "blocked") return `cover stood in front of ${name}`;
    return rewound && gap > 0 && gap <= nearMiss ? `${gap.toFixed(2)} m wide of ${name}` : "nobody was in reach of the shot";
  }
  if (reason === "target_gone") return `${name} in the ${part}, but it was already down`;
  const moved = rewound && present ? Math.hypot(...present.at.map((value, axis) => value - rewound.at[axis])) : 0;
  return `${name} in the ${part}${moved >= 0.05 ? `, rewound ${moved.toFixed(1)} m to where you saw it` : ""}`;
}

/** @param {GameEvent} event */
export function announce({ verdict, kill, fired, notice: name }) {
  if (verdict) {
    byId("verdict").replaceChildren(element("b", verdict.outcome, verdict.outcome), " ", explain(verdict));
    clearTimeout(verdictTimer);
    verdictTimer = setTimeout(() => byId("verdict").replaceChildren(), verdictMs);
  }
  if (name && notices[name]) notice = { text: notices[name], until: performance.now() + noticeMs };
  if (fired) {
    const i = setup.weapons.findIndex((weapon) => weapon.name === fired.weapon);
    byId("weapons").children[i].lastElementChild?.animate({ scale: ["1 1", "0 1"] }, setup.weapons[i].cooldownMs);
  }
  if (kill) {
    const feed = byId("feed");
    const entry = element("li", kill.mine ? "mine" : "", kill.killer || "someone", element("small", "", kill.weapon), kill.victim || "target");
    feed.append(entry);
    if (feed.children.length > feedLines) feed.firstElementChild?.remove();
    setTimeout(() => entry.remove(), feedMs);
  }
}

/** @param {Body[]} bodies */
function showScores(bodies) {
  const lines = bodies.filter((body) => body.name)
    .map(({ name = "", score = 0, kind }) => ({ name, score, mine: kind === "self" }))
    .sort((a, b) => b.score - a.score || a.name.localeCompare(b.name))
    .filter(({ mine }, place) => mine || place < scoreLines);
  const scores = JSON.stringify(lines);
  if (scores === lastScores) return;
  lastScores = scores;
  byId("scores").replaceChildren(...lines.map(({ name, score, mine }) =>
    element("li", mine ? "mine" : "", element("span", "", name), element("b", "", `${score}`))));
}

/** @param {number} health */
function showHealth(health) {
  if (health === lastHealth) return;
  if (health < lastHealth) byId("health").animate({ backgroundColor: colours.player, offset: 0 }, 400);
  lastHealth = health;
  setText(byId("health-value"), `${health}`);
  byId("health-bar").style.width = `${health}%`;
  byId("health").classList.toggle("low", health <= lowHealth);
}

/** @param {string} group @param {number} chosen */
function choose(group, chosen) {
  [...byId(group).children].forEach((button, i) => {
    if (button.ariaPressed !== `${i === chosen}`) button.ariaPressed = `${i === chosen}`;
  });
}

/** @param {Picture} picture @param {number} now */
export function show({ bodies, link, stalled }, now) {
  const self = bodies.find((body) => body.kind === "self");
  showHealth(self?.health ?? 0);
  showScores(bodies);
  const chosen = setup.links.findIndex(({ name }) => name === link);
  choose("links", chosen);
  choose("weapons", controls.weapon);
  setText(byId("link-about"), chosen < 0 ? "" : `Each way: ${setup.links[chosen].about.replace(/^.*?: /, "")}`);

  let banner = now < notice.until ? notice.text : "";
  if (stalled) banner = "Nothing is coming from the server. Still trying…";
  else if (!self) banner = "Joining…";
  else if (self.health === 0) banner = "You are down. Back in a moment…";
  setText(byId("banner"), banner);
}
