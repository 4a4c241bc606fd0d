/** @returns {import("./types.js").News} */
export function noNews() {
  return { shots: [], effects: [], verdicts: [], impacts: [], kills: [], notices: [] };
}
