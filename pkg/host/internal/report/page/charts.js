// The totals and the charts. They cover every shot in the logs, listed or not.

/** Why no shot is listed or counted. */
function noShots() {
  const s = data.summary;
  if (s.launches > 0) return "These logs have only launches, which are counted by weapon.";
  return s.unanswered > 0 ? "Shots were fired, but these logs have no verdict for any." : "These logs have no shots.";
}

/** Why a chart of judged shots is empty. @param {string} otherwise the cause if there are such shots */
function noneJudged(otherwise) {
  if (data.summary.shots === 0) return noShots();
  if (data.server.shots === 0) return "Only a server's log has these figures, and these shots are from clients' logs.";
  return data.server.refused === data.server.shots ? "Every shot was refused, so none was judged." : otherwise;
}

/** @param {string} id @param {HTMLElement[]} rows @param {string} whenEmpty */
function fill(id, rows, whenEmpty) {
  byId(id).replaceChildren(...(rows.length > 0 ? rows : [element("p", "hint", whenEmpty)]));
}

/** @param {Record<string, number>} parts counts by legend key @param {number} whole @param {string} figure */
function bar(parts, whole, figure) {
  const track = element("div", "track");
  for (const [key, count] of Object.entries(parts)) {
    if (count === 0) continue;
    const piece = element("i", `key-${key}`);
    piece.style.width = `${(100 * count) / whole}%`;
    piece.title = `${key}: ${grouped(count)} of ${grouped(whole)}`;
    track.append(piece);
  }
  return element("div", "bar", track, figure);
}

/** @param {string} name @param {string} detail @param {...HTMLElement} bars */
function group(name, detail, ...bars) {
  const title = element("b", "", nameLabel(name));
  return element("div", "group", element("div", "", title, element("small", "", detail)), element("div", "", ...bars));
}

/** @param {string} name @param {Methods} m */
function methodGroup(name, m) {
  const hits = { hindsight: m.hindsight_hits, timestamp: m.timestamp_hits, "no-rewind": m.no_rewind_hits };
  const bars = Object.entries(hits).map(([key, count]) => bar({ [key]: count }, m.judged, percent(count, m.judged)));
  return group(name, `${grouped(m.judged)} judged, ${grouped(m.refused)} refused`, ...bars);
}

/** @param {Summary} s */
function showTotals(s) {
  /** @param {string} term @param {string} className @param {number} n @param {string} detail */
  const total = (term, className, n, detail) => fact(term, className, grouped(n), element("small", "", detail));
  byId("totals").append(
    total("Shots", "", s.shots, "with a verdict"),
    total("Hit", "hit", s.hits, `${percent(s.hits, s.shots)} of shots`),
    total("Missed", "", s.misses, `${percent(s.misses, s.shots)} of shots`),
    total("Refused", s.refused > 0 ? "refused" : "", s.refused, `${percent(s.refused, s.shots)} of shots`),
  );
  if (s.launches > 0) {
    byId("totals").append(
      total(
        "Launched",
        "",
        s.launches,
        s.launches_that_hit !== null ? `${grouped(s.launches_that_hit)} of them hit` : "counted apart",
      ),
    );
  }
  const { hits } = data.server;
  if (hits > 0) {
    const ofHits = (/** @type {number} */ n) => `${percent(n, hits)} of ${hits < s.hits ? "the server's " : ""}hits`;
    byId("totals").append(
      total("Granted by rewind", "", s.hits_granted_by_rewind, ofHits(s.hits_granted_by_rewind)),
      total("Behind cover", "", s.hits_behind_cover, ofHits(s.hits_behind_cover)),
    );
  }
  byId("notes").append(...s.notes.map((note) => element("li", "", note)));
}

const notCompared = "No shot here has the other methods' verdicts, or the game judged them itself.";

/** @param {Summary} s */
function showRates(s) {
  const kinds = s.methods.judged > 0 ? s.kinds.map((row) => methodGroup(row.kind, row)) : [];
  fill(
    "methods",
    kinds.length > 1 ? [methodGroup("All shooters", s.methods), ...kinds] : kinds,
    noneJudged(notCompared),
  );
  fill(
    "shooters",
    s.shooters.map((row) =>
      group(
        row.shooter,
        `${counted(row.shots, "shot")}, ${grouped(row.refused)} refused`,
        bar({ hit: row.hits, miss: row.misses, refused: row.refused }, row.shots, percent(row.hits, row.shots)),
      ),
    ),
    noShots(),
  );
  fill(
    "refusals",
    s.reasons
      .filter((row) => row.verdict === "refused")
      .flatMap((row) => [
        group(row.reason, row.meaning, bar({ refused: row.shots }, s.refused, grouped(row.shots))),
        element("p", "hint remedy", row.remedy ?? ""),
      ]),
    s.shots + s.launches > 0 ? "No shot was refused." : noShots(),
  );
}

/** Aim and weapon matter more than lag, so each pair has a chart of its own. @param {Summary} s */
function showRoundTrips(s) {
  const charts = s.round_trips_by_kind.flatMap(({ kind, weapon, round_trips }) => [
    element("h3", "", nameLabel(kind, weapon && `, ${weapon}`)),
    ...round_trips.map((row) =>
      methodGroup(row.below_ms ? `${row.from_ms} to ${row.below_ms} ms` : `${row.from_ms} ms or more`, row),
    ),
  ]);
  fill(
    "round-trips",
    s.methods.judged > 0 ? charts : [],
    noneJudged(s.methods.judged > 0 ? "These records have no rtt_ms." : notCompared),
  );
}

/** @param {Summary} s */
function showWeapons(s) {
  const rows = s.weapons.map((w) => {
    const untold = w.no_impact > 0 && w.no_impact === w.launches;
    const known = (/** @type {string} */ figure) => (untold ? "–" : figure);
    return [
      w.weapon || "(unnamed)",
      grouped(w.shots),
      known(grouped(w.hits)),
      known(grouped(w.misses)),
      grouped(w.refused),
      w.launches > 0 ? grouped(w.no_impact) : "",
      known(percent(w.hits, w.shots)),
      known(grouped(w.damage)),
    ];
  });
  const head = ["Weapon", "Shots", "Hits", "Misses", "Refused", "No impact", "Hit rate", "Damage"];
  fill(
    "weapons",
    rows.length > 0 ? [table(head, rows)] : [],
    s.shots + s.launches > 0 ? "Only a server's log names the weapons." : noShots(),
  );
  byId("weapons-hint").hidden = !s.weapons.some((w) => w.launches > 0);
}

/** @param {Summary} s */
function showRewinds(s) {
  const p = s.rewind_ms;
  if (!p) return fill("rewinds", [], noneJudged("These records have no rewind_ms."));
  const { from, step, counts } = data.rewinds;
  const tallest = Math.max(...counts);
  const columns = counts.map((count, i) => {
    const column = element("i", "");
    column.style.height = `${count > 0 ? Math.max((100 * count) / tallest, 1) : 0}%`;
    column.title = `${from + i * step} to ${from + (i + 1) * step} ms: ${counted(count, "shot")}`;
    return column;
  });
  const ticks = [0, 0.5, 1].map((along) => element("span", "", milliseconds(from + along * step * counts.length)));
  const figures = Object.entries({ Least: p.min, Median: p.p50, "90th percentile": p.p90, "99th": p.p99, Most: p.max });
  byId("rewinds").append(
    element("div", "histogram", ...columns),
    element("div", "axis", ...ticks),
    element("dl", "figures", ...figures.map(([term, ms]) => fact(term, "", milliseconds(ms)))),
  );
}

showTotals(data.summary);
showRates(data.summary);
showRoundTrips(data.summary);
showWeapons(data.summary);
showRewinds(data.summary);
