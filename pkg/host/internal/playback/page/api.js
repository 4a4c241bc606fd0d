// What the program answers. Times are milliseconds since the match began.

/**
 * @typedef {import("./space.js").Vec} Vec
 * @typedef {"refused" | "hit" | "miss" | "launched"} Verdict
 * @typedef {{name: string, room: string, started: string, start_ms: number, end_ms: number}} Listing
 * @typedef {{id: number, player: string, spectator: boolean, joined_ms: number, left_ms: number}} Person
 * @typedef {{room: string, start_ms: number, end_ms: number, tick_ms: number, players: number, shots: number,
 *   launches: number, levels: string[], roster: Person[], marks: number[],
 *   damage: {offset: number, after_ms: number, detail: string}[]}} Summary
 * @typedef {{time: number, decided: number, player: number, shot: number, verdict: Verdict, impact: boolean}} Mark
 * @typedef {{part: string, a: Vec, b: Vec, radius?: number, turn?: number[], cover?: boolean}} Shape
 * @typedef {{id: number, owner: number, pos: Vec, shapes?: Shape[], eye?: Vec, aim?: [number, number],
 *   coasting?: boolean}} Figure
 * @typedef {{time: number, verdict: Verdict, origin: Vec, dir: Vec, reach: number, impact?: boolean}} Tracer
 * @typedef {{time: number, drawn: number, level: string, figures: Figure[], tracers?: Tracer[],
 *   fields?: {name: string, value: number}[]}} Scene
 * @typedef {Tracer & {reason: string, meaning: string, weapon: string, cover: string, target: number, victim: number,
 *   covered: boolean,
 *   hits: {target: number, part: string, damage: number}[],
 *   shooters: Scene, victims: Scene | null, truth: Scene}} Evidence
 * @typedef {{key: string, walls: Shape[], triangles: Float32Array}} Level
 */

/** In the order that the marks number them. @type {Verdict[]} */
export const verdicts = ["refused", "hit", "miss", "launched"];

/** @param {string} what @param {Record<string, string | number>} query */
async function ask(what, query) {
  const words = new URLSearchParams(Object.entries(query).map(([name, value]) => [name, `${value}`]));
  const answer = await fetch(`api/${what}?${words}`).catch(() => {
    throw new Error("The program that serves this page has stopped. Start it again, and reload.");
  });
  if (!answer.ok) throw new Error(`${query.file ?? what}: ${await answer.text()}`);
  return answer;
}

/** @returns {Promise<Listing[]>} */
export async function listFiles() {
  return (await ask("files", {})).json();
}

/** One file. */
export class Recording {
  /** @param {string} file */
  static async open(file) {
    return new Recording(file, await (await ask("summary", { file })).json());
  }

  /** @param {string} file @param {Summary} summary */
  constructor(file, summary) {
    this.file = file;
    this.summary = summary;
    this.people = new Map(summary.roster.map((person) => [person.id, person]));
    /** In order of time. @type {Mark[]} */
    this.marks = [];
    for (let i = 0; i < summary.marks.length; i += 6) {
      const [time, decided, player, shot, verdict, impact] = summary.marks.slice(i, i + 6);
      this.marks.push({ time, decided, player, shot, verdict: verdicts[verdict], impact: impact === 1 });
    }
    summary.marks = [];
  }

  /** @param {number} player */
  tag(player) {
    return this.people.get(player)?.player ?? `player ${player}`;
  }

  /** Is 0 for nobody. @param {string} tag */
  id(tag) {
    return this.summary.roster.find((person) => person.player === tag)?.id ?? 0;
  }

  /** A screen of 0 is the truth. The player's fields come with it.
   * @param {{t: number, screen: number, player?: number, step?: number}} query @returns {Promise<Scene>} */
  async scene(query) {
    return (await ask("scene", { file: this.file, ...query })).json();
  }

  /** @param {Mark} mark @returns {Promise<Evidence>} */
  async evidence({ decided, player, shot, impact }) {
    return (await ask("shot", { file: this.file, decided, player, shot, impact: Number(impact) })).json();
  }

  /** @param {number} t @returns {Promise<Level>} */
  async level(t) {
    const [walls, mesh] = await Promise.all(["walls", "mesh"].map((what) => ask(what, { file: this.file, t })));
    return { ...(await walls.json()), triangles: new Float32Array(await mesh.arrayBuffer()) };
  }
}

/** How many marks are at or before a time. @param {Mark[]} marks @param {number} time */
export function marksUpTo(marks, time) {
  let [low, high] = [0, marks.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (marks[middle].time <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}
