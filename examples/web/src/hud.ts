import type { Client, Frame } from "hindsight-client";
import type { Game } from "../public/hindsight-client/game";

const feedLines = 4;
let feed: string[] = [];

export function say(id: string, text: string): void {
  const element = document.getElementById(id);
  if (element && element.textContent !== text) {
    element.textContent = text; // never as HTML: it has players' names
  }
}

export function report(client: Client<Game>, frame: Frame<Game>): void {
  feed = [
    ...feed,
    ...frame.messages.map(({ value }) => `${value.by} hit ${value.who} in the ${value.part}`),
    ...frame.verdicts.filter(({ outcome }) => outcome === "refused").map(({ reason }) => `Shot refused: ${reason}`),
  ].slice(-feedLines);
  say("feed", feed.join("\n"));

  const players = frame.entities.filter(({ owner }) => owner !== 0).sort((a, b) => b.state.score - a.state.score);
  say("scores", players.map(({ state }) => `${state.name}: ${state.score}`).join("\n"));

  if (frame.ended) {
    say("status", `The game is over (${frame.ended.detail}). Reload to join again.`);
  } else if (frame.reconnecting) {
    say("status", "The connection is lost. Reconnecting…");
  } else {
    say("status", `${client.transport} · ${Math.round(client.stats().rtt)} ms round trip`);
  }
}
