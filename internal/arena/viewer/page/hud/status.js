// The banner, which says why the game is not simply going on.

/** @import { Ending, Feed, Frame, News } from "../types.js" */

import { byId, setText } from "../dom.js";
import { nameOf } from "../rules.js";

const [noticeLife, stalledAfter] = [4000, 1200];

/** @type {Record<string, string>} */
const notices = {
  link_too_slow: "The link is too slow for the server’s rewind limit, so shots will be refused.",
  frame_too_old: "That click was on a frame too old to fire from.",
  reconnected: "Reconnected.",
  joined_afresh: "The server no longer knew you, so you have joined as a new player.",
  backlog: "Too many shots are waiting for the server.",
  level_failed: "The level did not load.",
};

/** @type {Record<string, string>} */
const endings = {
  shutdown: "The match is over. Thanks for playing.",
  quit: "You have left the match.",
  replaced: "You are playing in another tab now.",
};

let notice = { text: "", until: 0 };
let heard = { snapshots: -1, at: 0 };

/**
 * @param {string} text
 * @param {number} [share] of a download
 */
export function say(text, share) {
  const progress = /** @type {HTMLProgressElement} */ (byId("progress"));
  byId("banner").hidden = text === "";
  setText(byId("status"), share === undefined ? text : `${text} ${Math.round(100 * share)}%`);
  progress.hidden = share === undefined;
  progress.value = share ?? 0;
}

/** @param {Ending} ending */
export function sayEnded({ cause, detail }) {
  say(endings[cause] ?? `The game has stopped: ${detail || cause}`);
  byId("again").hidden = cause === "shutdown";
  document.body.classList.add("ended");
  document.querySelector("dialog")?.close();
  document.exitPointerLock?.();
}

/**
 * @param {Feed} feed
 * @param {Frame} frame
 * @param {News} news
 * @param {number} now
 */
export function showStatus(feed, frame, news, now) {
  const latest = news.notices.findLast((name) => name in notices);
  notice = latest ? { text: notices[latest], until: now + noticeLife } : notice;
  heard = frame.stats.snapshots === heard.snapshots ? heard : { snapshots: frame.stats.snapshots, at: now };

  const watched = frame.roster.find(({ owner }) => owner !== 0 && owner === frame.following);
  byId("skip").hidden = !frame.killCam;
  byId("next").hidden = !watched || Boolean(frame.self);
  document.body.classList.toggle("kill-cam", Boolean(frame.killCam));

  if (feed.trouble) {
    say(feed.trouble);
  } else if (frame.reconnecting) {
    say("The connection is lost. Reconnecting…");
  } else if (frame.loading) {
    say("Loading the level…", frame.stats.loaded);
  } else if (now - heard.at > stalledAfter) {
    say(`Nothing has come from the server for ${Math.round((now - heard.at) / 1000)} s. Still trying…`);
  } else if (frame.killCam?.self) {
    say(`Kill cam: what ${nameOf(frame, frame.killCam.self.id)} saw`);
  } else if (watched && !frame.self) {
    say(`Watching ${nameOf(frame, watched.id)}`);
  } else if (!frame.self && frame.stats.snapshots > 0 && !frame.roster.some(({ state }) => state.kind === "player")) {
    say("Nobody is playing yet.");
  } else if (!frame.self) {
    say("Joining…");
  } else if (frame.self.state.health === 0) {
    say(frame.self.state.deaths > 0 ? "You are down. Back in a moment…" : "Joining…");
  } else {
    say(now < notice.until ? notice.text : "");
  }
}
