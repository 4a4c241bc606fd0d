export { connect, optionsFromURL } from "./connect.js";
export { HindsightError } from "./error.js";
export { openReplay } from "./replay.js";
