// What the server said of each shot, and what it would have said with no rewind.

/** @import { Entity, Frame, News, Shot, Verdict } from "../types.js" */

import { strikesIn } from "../aim.js";
import { byId, element, post, setText } from "../dom.js";
import { nameOf } from "../rules.js";

/** @typedef {{ rewound: Entity | null, present: Entity | null, unrewound: "hit" | "miss" }} Judged */

const maxOpenShots = 256;
const maxLines = 5;
/** A miss by more than this, in metres, was meant for nobody. */
const nearMiss = 1;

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

export class Verdicts {
  /** @type {Map<number, Shot>} */
  #open = new Map();
  #counts = { hit: 0, miss: 0, refused: 0, compared: 0, rescued: 0 };
  /** @type {Map<string, number>} */
  #refused = new Map();
  /** @type {Map<string, { line: Element, count: number, keep: () => void }>} */
  #lines = new Map();

  /**
   * @param {Frame} frame
   * @param {News} news
   * @returns {Judged[]}
   */
  note(frame, { shots, verdicts, impacts, notices }) {
    if (notices.includes("joined_afresh")) {
      this.#open.clear();
    }
    for (const shot of shots) {
      this.#open.set(shot.shot, shot);
      if (this.#open.size > maxOpenShots) {
        this.#open.delete(Math.min(...this.#open.keys()));
      }
      if (shot.hits.length > 0) {
        flash("struck");
      }
    }
    const judged = verdicts.flatMap((verdict) => this.#judge(frame, verdict));
    for (const impact of impacts) {
      this.#tellOfRocket(frame, impact);
    }
    if (verdicts.length + impacts.length > 0) {
      this.#showTotals();
    }
    return judged;
  }

  /**
   * @param {Frame} frame
   * @param {Verdict} verdict
   * @returns {Judged[]}
   */
  #judge(frame, { shot: number, outcome, reason, target, part, cover }) {
    const shot = this.#open.get(number);
    this.#open.delete(number);
    if (outcome === "launched") {
      return [];
    }
    this.#counts[outcome]++;
    if (outcome === "refused") {
      const why = refusals[reason] ?? `the server did not believe its frame (${reason})`;
      this.#refused.set(why, (this.#refused.get(why) ?? 0) + 1);
      this.#say("refused", why);
      return [];
    }
    const unrewound = shot && (strikesIn(shot, frame.newest()) ? "hit" : "miss");
    const aside = unrewound && unrewound !== outcome ? `no rewind: ${unrewound}` : "";
    const near = shot?.target && (outcome === "hit" || shot.gap <= nearMiss) ? shot.target : null;
    if (outcome === "hit") {
      flash("confirmed");
      this.#say("hit", `${nameOf(frame, target)}, ${reason === "target_gone" ? "already down" : part}`, aside);
    } else if (near) {
      this.#say("miss", `${reason === "blocked" ? "cover hid" : "wide of"} ${nameOf(frame, near.id)}`, aside);
    } else {
      this.#say("miss", cover ? `into the ${cover}` : "nobody there", aside);
    }
    if (!unrewound) {
      return [];
    }
    this.#counts.compared += Number(outcome === "hit");
    this.#counts.rescued += Number(outcome === "hit" && unrewound === "miss");
    return [{ rewound: near, present: frame.newest().entities.find(({ id }) => id === near?.id) ?? null, unrewound }];
  }

  /**
   * @param {Frame} frame
   * @param {Verdict} impact
   */
  #tellOfRocket(frame, { outcome, hits }) {
    this.#counts[outcome === "hit" ? "hit" : "miss"]++;
    if (outcome !== "hit") {
      this.#say("miss", "the rocket caught nobody");
      return;
    }
    flash("confirmed");
    for (const { target, part, damage } of hits) {
      this.#say("hit", `${nameOf(frame, target)}, ${part === "blast" ? "blast" : "rocket"} for ${damage}`);
    }
  }

  /**
   * A line that is still up is counted again, so that a burst does not push the others out.
   * @param {"hit" | "miss" | "refused"} outcome
   * @param {string} text
   * @param {string} aside
   */
  #say(outcome, text, aside = "") {
    for (const [key, { line }] of this.#lines) {
      if (!line.isConnected) {
        this.#lines.delete(key);
      }
    }
    const key = [outcome, text, aside].join("\n");
    const shown = this.#lines.get(key);
    if (shown) {
      shown.keep();
      setText(shown.line.children[1], `×${++shown.count}`);
      return;
    }
    const line = element("li", "", element("b", outcome, outcome), element("i", ""), element("span", "", text));
    line.append(element("em", "unrewound", aside));
    this.#lines.set(key, { line, count: 1, keep: post(byId("verdicts"), line, maxLines) });
  }

  /** These stay, so no verdict goes unseen. */
  #showTotals() {
    const { hit, miss, refused, compared, rescued } = this.#counts;
    setText(byId("hits"), `${hit}`);
    setText(byId("misses"), `${miss}`);
    setText(byId("refusals"), `${refused}`);
    setText(byId("rescued"), compared > 0 ? `With no rewind, ${rescued} of ${compared} hits would have missed` : "");
    byId("reasons").replaceChildren(
      ...[...this.#refused].map(([why, count]) => element("li", "", `${count} refused: ${why}`)),
    );
  }
}

/** @param {string} marker */
function flash(marker) {
  for (const running of byId(marker).getAnimations()) {
    running.cancel();
  }
  byId(marker).animate({ opacity: [1, 1, 0], scale: [1.3, 1, 1] }, 320);
}
