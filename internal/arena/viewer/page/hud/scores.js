// The teams' score, the scoreboard and the kill feed.

/** @import { Frame, News } from "../types.js" */

import { byId, element, post, setText } from "../dom.js";
import { listingOf, nameOf, weapons } from "../rules.js";

const [feedLines, boardLines] = [4, 10];
let shownRows = "";

/**
 * @param {Frame} frame
 * @param {News} news
 * @param {boolean} wanted whether the whole board is
 */
export function showScores(frame, { kills }, wanted) {
  const totals = frame.roster.find(({ state }) => state.kind === "scoreboard")?.state;
  if (totals) {
    setText(byId("red-score"), `${totals.red}`);
    setText(byId("blue-score"), `${totals.blue}`);
  }
  const team = frame.self?.state.team;
  setText(byId("side"), frame.self ? `${nameOf(frame, frame.self.id)} on ${team}` : "");

  /** @param {number} id */
  const person = (id) => element("b", listingOf(frame, id)?.state.team ?? "none", nameOf(frame, id));
  for (const { killer, victim, weapon } of kills) {
    post(
      byId("feed"),
      element("li", "", person(killer), element("small", "", weapons[weapon].name), person(victim)),
      feedLines,
    );
  }

  byId("board").hidden = !wanted;
  if (wanted) {
    fillBoard(frame);
  }
}

/** @param {Frame} frame */
function fillBoard(frame) {
  const rows = ["red", "blue"].map((team) =>
    frame.roster
      .filter(({ state }) => state.kind === "player" && state.team === team)
      .sort((a, b) => b.state.kills - a.state.kills || a.state.deaths - b.state.deaths || a.id - b.id)
      .filter(({ id }, place) => place < boardLines || id === frame.self?.id)
      .map(({ id, state }) => ({ mine: id === frame.self?.id, cells: [nameOf(frame, id), state.kills, state.deaths] })),
  );
  if (shownRows === JSON.stringify(rows)) {
    return;
  }
  shownRows = JSON.stringify(rows);
  for (const [i, id] of ["red-rows", "blue-rows"].entries()) {
    const lines = rows[i].map(({ mine, cells }) =>
      element("tr", mine ? "mine" : "", ...cells.map((cell) => element("td", "", `${cell}`))),
    );
    byId(id).replaceChildren(...lines);
  }
}
