// The demo's choice of link. Any other server has no such route, and the buttons stay hidden.

import { byId, element, setText } from "../dom.js";

/** @typedef {{ link: string, links: { name: string, summary: string }[] }} Links */

/** @param {string} [choice] */
export async function showLinks(choice) {
  /** @type {Links} */
  let state;
  try {
    state = await (await fetch("hindsight/link", choice ? { method: "POST", body: choice } : {})).json();
  } catch {
    return;
  }
  const { link, links } = state;
  const inUse = links.findIndex(({ name }) => name === link);
  byId("link").hidden = false;
  setText(byId("link-about"), `Each way: ${links[inUse]?.summary.replace(/^.*?: /, "")}`);
  const buttons = links.map(({ name, summary }, i) => {
    const button = Object.assign(element("button", "", name), { title: summary, ariaPressed: `${i === inUse}` });
    button.onclick = () => showLinks(name);
    if (i === (inUse + 1) % links.length) {
      button.dataset.key = "KeyL";
    }
    return button;
  });
  byId("links").replaceChildren(...buttons);
}
