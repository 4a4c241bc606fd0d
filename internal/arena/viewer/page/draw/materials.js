import { paint } from "./solids.js";

/** A material takes the first of these that its name starts with, in any case. */
const known = Object.entries({
  paving: paint("#b9ae98", "paving"),
  tile: paint("#a59a84", "paving"),
  brick: paint("#b06f55", "brick"),
  concrete: paint("#c9c6be", "concrete"),
  metal: paint("#6a7785", "metal"),
  trim: paint("#f2b93b"),
  crate: paint("#6b8050", "crate"),
  red: paint("#cf4239", "concrete"),
  blue: paint("#3576d2", "concrete"),
  wood: paint("#c08f52", "wood"),
  glass: paint("#a8dcec", "glass", 0.22),
});

const others = ["#b8b2a6", "#a3adb5", "#b9a48c", "#9fae9a", "#b39d98", "#c6c0ae"].map((hex) => paint(hex, "concrete"));

/** @param {string} material */
export function paintOf(material) {
  const name = material.toLowerCase();
  const sum = [...name].reduce((total, letter) => total + letter.charCodeAt(0), 0);
  return known.find(([start]) => name.startsWith(start))?.[1] ?? others[sum % others.length];
}
