// Finding shots by words. A name means the shooter unless "at" comes before it, and a number means the shot's.

/** @typedef {(shot: Shot) => boolean} Test */

/** @param {Shot} shot */
function targetsOf(shot) {
  return [...new Set([shot.target, ...allHits(shot).map((hit) => hit.target)])].flatMap((name) =>
    name ? [name.toLowerCase()] : [],
  );
}

/** Longest first, so that a name is not taken for another that starts it. @param {string[]} names */
function longestFirst(names) {
  return [...new Set(names)].filter(Boolean).sort((a, b) => b.length - a.length);
}

const shooterNames = longestFirst(data.shots.map((shot) => shot.shooter.toLowerCase()));
const targetNames = longestFirst(data.shots.flatMap(targetsOf));

/** A word may be the start of a longer one, but a number is whole: perfect-1 is not perfect-10.
 * @param {string} text @param {string} word */
function hasWord(text, word) {
  for (let at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
    const startsInside = /^[a-z0-9]{2}/.test((text[at - 1] ?? " ") + word[0]);
    const endsInside = /^\d\d/.test(word.slice(-1) + (text[at + word.length] ?? ""));
    if (!startsInside && !endsInside) return true;
  }
  return false;
}

/** All that is said of a shot, but for whom it was at. @param {Shot} shot */
function searchedText(shot) {
  const sentences = [shot, ...(shot.impacts ?? [])]
    .map((record) => record.why)
    .join(" ")
    .toLowerCase();
  const withoutTargets = longestFirst(targetsOf(shot)).reduce((text, name) => text.replaceAll(name, " "), sentences);
  const parts = allHits(shot).map((hit) => hit.part);
  return [
    shot.shooter,
    shot.verdict,
    shot.reason,
    shot.room,
    shot.weapon,
    shot.time?.replace("T", " "),
    ...parts,
    withoutTargets,
  ]
    .join(" ")
    .toLowerCase();
}

/** Takes the first term of a query. @param {string} query @returns {[Test, string]} its test, and the text that it took */
function readTerm(query) {
  const wholeName = (/** @type {string[]} */ names, /** @type {string} */ text) =>
    names.find((name) => text.startsWith(name) && !/\S/.test(text[name.length] ?? ""));
  const shooter = wholeName(shooterNames, query);
  if (shooter) return [(shot) => shot.shooter.toLowerCase() === shooter, shooter];

  const at = query.match(/^at\s+(?=\S)/)?.[0];
  if (at) {
    const rest = query.slice(at.length);
    const target = wholeName(targetNames, rest);
    if (target) return [(shot) => targetsOf(shot).includes(target), at + target];
    const [word] = rest.split(/\s/);
    return [(shot) => targetsOf(shot).some((name) => hasWord(name, word)), at + word];
  }

  const [word] = query.split(/\s|(?<=.)(?=#)/);
  if (/^#?\d+$/.test(word)) return [(shot) => shot.shot === Number(word.replace("#", "")), word];
  return [(shot) => word === "#" || hasWord(searchedText(shot), word), word];
}

/** @param {string} text @returns {Test} */
function readQuery(text) {
  /** @type {Test[]} */
  const tests = [];
  for (let query = text.toLowerCase().trim(); query; ) {
    const [test, taken] = readTerm(query);
    tests.push(test);
    query = query.slice(taken.length).trimStart();
  }
  return (shot) => tests.every((test) => test(shot));
}
