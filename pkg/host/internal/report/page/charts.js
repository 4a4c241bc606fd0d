// The totals and the charts. They cover every shot in the logs, listed or not.

const serverOnly = "These figures come from the shots in a server's log, and there are none here.";

/** @param {string} id @param {HTMLElement[]} rows @param {string} whenEmpty */
function fill(id, rows, whenEmpty) {
  byId(id).replaceChildren(...(rows.length > 0 ? rows : [element("p", "hint", whenEmpty)]));
}

/** @param {Record<string, number>} parts counts by legend key @param {number} whole @param {string} figure */
function bar(parts, whole, figure) {
  const track = element("div", "track");
  for (const [key, count] of Object.entries(parts)) {
    if (count === 0) continue;
    const piece = element("i", "key-" + key);
    piece.style.width = `${(100 * count) / whole}%`;
    piece.title = `${key}: ${grouped(count)} of ${grouped(whole)}`;
    track.append(piece);
  }
  return element("div", "bar", track, figure);
}

/** @param {string} name @param {string} detail @param {...HTMLElement} bars */
function group(name, detail, ...bars) {
  const title = element("b", "", name);
  title.title = printable(name);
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
  if (s.server_shots > 0) {
    byId("totals").append(
      total("Granted by rewind", "", s.hits_granted_by_rewind, `${percent(s.hits_granted_by_rewind, s.hits)} of hits`),
      total("Behind cover", "", s.hits_behind_cover, `${percent(s.hits_behind_cover, s.hits)} of hits`),
    );
  }
  byId("notes").append(...s.notes.map((note) => element("li", "", note)));
}

/** @param {Summary} s */
function showRates(s) {
  const kinds = s.kinds.map((row) => methodGroup(row.kind, row));
  fill("methods", kinds.length > 1 ? [methodGroup("All shooters", s.methods), ...kinds] : kinds, serverOnly);
  fill("round-trips", s.round_trips.map((row) =>
    methodGroup(row.below_ms ? `${row.from_ms} to ${row.below_ms} ms` : `${row.from_ms} ms or more`, row)), serverOnly);
  fill("shooters", s.shooters.map((row) =>
    group(row.shooter, `${counted(row.shots, "shot")}, ${grouped(row.refused)} refused`,
      bar({ hit: row.hits, miss: row.misses, refused: row.refused }, row.shots, percent(row.hits, row.shots)))), "No shots.");
  fill("refusals", s.reasons.filter((row) => row.verdict === "refused").map((row) =>
    group(row.reason, row.meaning, bar({ refused: row.shots }, s.refused, grouped(row.shots)))), "No shot was refused.");
}

/** @param {Summary} s */
function showRewinds(s) {
  const p = s.rewind_ms;
  if (!p) return fill("rewinds", [], serverOnly);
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
showRewinds(data.summary);
