// The chosen shot: its sentence, pictures and figures.

/** @param {Shot} shot */
function shotName(shot) {
  return `${shot.shooter} #${shot.shot}`;
}

/** @type {Shot | undefined} */
let shown;

/** @param {Shot | undefined} shot @param {string} whenNone */
function showShot(shot, whenNone) {
  if (shot && shot === shown) return; // painting a level at each key would make typing lag
  shown = shot;
  const scene = shot && readScene(shot);
  byId("pictures").hidden = !scene;
  byId("above").replaceChildren(...(scene ? fromAbove(scene) : []));
  byId("eye").replaceChildren(...(scene ? fromTheEye(scene) : []));
  byId("legend").replaceChildren(...(scene ? legend(scene) : []));
  byId("chosen-title").textContent = shot ? printable(shotName(shot)) : "No shot";
  byId("why").textContent = printable(shot ? story(shot) : whenNone);
  byId("remedy").textContent = shot?.remedy ?? "";
  linkToReplay(shot);
  byId("facts").replaceChildren(...(shot ? facts(shot, scene ?? null) : []));
  const hits = shot ? allHits(shot) : [];
  byId("hits").replaceChildren(...(hits.length > 1 ? [hitTable(hits)] : []));
}

/** @param {Shot | undefined} shot */
function linkToReplay(shot) {
  byId("replay").hidden = !shot?.recording || !data.viewer;
  if (!shot?.recording || !data.viewer) return;
  const link = new URL(data.viewer);
  link.hash = new URLSearchParams({ file: shot.recording, shooter: shot.shooter, shot: `${shot.shot}` }).toString();
  byId("replay-link").setAttribute("href", link.href);
  byId("replay-file").textContent = printable(shot.recording);
}

/** @param {Shot} shot */
function story(shot) {
  if (shot.verdict !== "launched") return shot.why;
  const hits = (shot.impacts ?? []).filter((impact) => impact.verdict === "hit");
  const ending = hits.length > 0 ? hits : (shot.impacts ?? []).slice(0, 1);
  return [shot.why, ...ending.map((impact) => impact.why), ending.length > 0 ? "" : "The log has no impact for it."]
    .join(" ")
    .trim();
}

/** One row for each part of each target. @param {Hit[]} hits */
function hitTable(hits) {
  const rows = hits.flatMap((hit) => {
    const alike = hits.filter((other) => other.target === hit.target && other.part === hit.part);
    const damage = alike.reduce((sum, other) => sum + (other.damage ?? 0), 0);
    return alike[0] === hit ? [[hit.target, hit.part ?? "", grouped(alike.length), grouped(damage)]] : [];
  });
  return table(["Target", "Part", "Hits", "Damage"], rows);
}

/** Names only what is drawn. @param {Scene} scene */
function legend(scene) {
  /** @type {[string, string, boolean][]} */
  const keys = [
    [
      "ray",
      scene.radius > 0 ? "sweep" : scene.rays.length > 1 ? "pellets" : scene.rays.length > 0 ? "ray" : "aim",
      true,
    ],
    ["mark", "hit", scene.hitPoints.length > 0],
    ["impact", "impact", scene.impacts.length > 0],
    ["judged", "target as judged", scene.judged.length > 0],
    ["present", "target at present", scene.present.length > 0],
    ["wall", "level", scene.walls.length + scene.triangles.length > 0],
    [
      "cover",
      scene.hidden ? "cover that hides it now" : "cover that stopped it",
      scene.coverPoint !== null || scene.cover.length > 0,
    ],
  ];
  return keys.flatMap(([key, name, isDrawn]) => (isDrawn ? [element("span", `key-${key}`, name)] : []));
}

/** Says why a picture lacks some of the level. @param {Shot} shot @param {Scene} scene */
function levelCaveat(shot, scene) {
  if (data.levelCut && (shot.level !== undefined || shot.map === undefined))
    return "too large for this page; some may be missing";
  if (shot.level !== undefined && !data.patches?.some((patch) => patch.level === shot.level))
    return "its triangles are not in this log";
  if (scene.partial) return "its smallest triangles are left out";
  return shot.map === undefined && shot.level === undefined ? "not in this log" : "";
}

/** @param {Shot} shot @param {Scene | null} scene */
function facts(shot, scene) {
  const judgedByGame = shot.reason === "reported";
  const verdicts = judgedByGame ? {} : { "By timestamp": shot.timestamp, "No rewind": shot.present };
  const moved = scene?.present.length ? span(scene.present[0].a, scene.judged[0].a) : null;
  const details = {
    Rewind: milliseconds(shot.rewind),
    "Round trip": milliseconds(shot.rtt),
    "Target moved": moved === null ? "" : `${moved.toFixed(2)} m`,
    Weapon: shot.weapon,
    Room: shot.room,
    "Sweep radius": scene?.radius ? `${scene.radius.toFixed(2)} m` : "",
    Picture: scene ? "" : data.fromServer ? "no ray in this record" : "needs the server's log",
    Level: scene ? levelCaveat(shot, scene) : "",
    Cover: scene && shot.behindCover && !scene.coverPoint ? "not in this log; it may be a door" : "",
  };
  return [
    fact(judgedByGame ? "The game" : "Hindsight", shot.verdict, shot.verdict),
    ...Object.entries(verdicts).flatMap(([term, verdict]) => (verdict ? [fact(term, verdict, verdict)] : [])),
    ...Object.entries(details).flatMap(([term, value]) => (value ? [fact(term, "", value)] : [])),
  ];
}
