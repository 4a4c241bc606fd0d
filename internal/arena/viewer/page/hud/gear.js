// Health, weapons and ammunition.

/** @import { Entity } from "../types.js" */

import { byId, element, setText } from "../dom.js";
import { countOf, medkit, weapons } from "../rules.js";

const lowHealth = 30;
let lastHealth = 0;

const buttons = weapons.map(({ name }, i) => {
  const button = element("button", "", element("kbd", "", `${i + 1}`), element("span", "", name), element("b", ""));
  button.dataset.holds = `Digit${i + 1}`;
  return button;
});
byId("weapons").append(...buttons);

/** @param {Entity | null} self */
export function showGear(self) {
  byId("gear").hidden = !self;
  if (!self) {
    return;
  }
  const { health, weapon, reload, endless } = self.state;
  if (health < lastHealth) {
    byId("hurt").animate({ opacity: [0.9, 0] }, 500);
  }
  lastHealth = health;
  setText(byId("health"), `${health}`);
  byId("health-bar").style.width = `${health}%`;
  byId("health-bar").classList.toggle("low", health <= lowHealth);
  const kits = countOf(self, medkit);
  byId("medkits").hidden = kits === 0;
  setText(byId("medkit-count"), `${kits}`);

  for (const [i, button] of buttons.entries()) {
    const { rounds } = weapons[i];
    const left = endless || rounds === 0 ? "∞" : `${countOf(self, i)} / ${rounds}`;
    setText(button.children[2], i === weapon && reload > 0 ? "reloading" : left);
    if (button.ariaPressed !== `${i === weapon}`) {
      button.ariaPressed = `${i === weapon}`;
    }
  }
}
