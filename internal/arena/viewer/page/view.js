// Turns frames into pictures, through either camera.

/** @import { Camera, Entity, Frame, News, Scene, Stage, Vec3 } from "./types.js" */
/** @import { Judged } from "./hud/verdicts.js" */
/** @import { Switches } from "./switches.js" */

import { byId, canvasById } from "./dom.js";
import { Above } from "./draw/above.js";
import { Effects } from "./draw/effects.js";
import { FirstPerson } from "./draw/first-person.js";
import { Hand } from "./draw/hand.js";
import { drawLabels } from "./draw/labels.js";
import { addEntity, outline } from "./draw/models.js";
import { paint } from "./draw/solids.js";
import { eyeOf, isAlive, isEnemy, nameOf, teamColours } from "./rules.js";
import { boxOf } from "./switches.js";
import { along, between, distance, up, vec } from "./vec.js";

/** @typedef {{ at: Vec3, text: string, colour: string }} Tag */

const maxDrawn = 256;
const maxNames = 32;
/** How long a verdict's hitboxes stay, in milliseconds. */
const verdictLife = 1500;
/** The panel's legend has the same colours. */
const colours = { ghost: "#ffffff", snapshot: "#c9a2ff", rewound: "#3dffb0", present: "#ff5fd2" };

export class View {
  above = new Above(canvasById("map"));
  /** @type {FirstPerson | null} */
  #firstPerson = null;
  #effects = new Effects();
  #hand = new Hand();
  /** @type {Entity[]} */
  #living = [];
  /** @type {(Judged & { at: number }) | undefined} */
  #judged;

  constructor() {
    const canvas = canvasById("world");
    const start = () => this.#use(FirstPerson.on(canvas));
    canvas.addEventListener("webglcontextrestored", start);
    canvas.addEventListener("webglcontextlost", (event) => {
      event.preventDefault(); // which asks for it back
      this.#use(null);
    });
    start();
  }

  /**
   * @param {Frame} frame
   * @param {Entity | null} self the one to look with
   * @param {News} news
   * @param {Judged[]} judged
   * @param {Camera} camera
   * @param {number} now
   */
  note(frame, self, news, judged, camera, now) {
    for (const shot of news.shots) {
      this.#hand.fire(now);
      this.#effects.shot(shot, Hand.muzzle(camera));
    }
    for (const { kind, pos, end, shooter } of news.effects) {
      if (kind === "blast") {
        this.#effects.blast(pos);
      } else if (shooter === self?.owner && shooter !== frame.player) {
        this.#hand.fire(now);
        this.#effects.tracer(Hand.muzzle(camera), end);
      } else if (shooter !== frame.player || frame.killCam) {
        const reach = Math.min(0.9 / distance(pos, end), 1);
        this.#effects.tracer(along(between(pos, end, reach), up, -0.2), end);
      }
    }
    const latest = judged.findLast(({ rewound }) => rewound);
    this.#judged = latest ? { ...latest, at: now } : this.#judged;
  }

  /**
   * @param {Frame} frame
   * @param {Scene} scene whose `self` is the one to look with
   * @param {Camera} camera
   * @param {Switches} switches
   * @param {number} now
   */
  draw(frame, scene, camera, switches, now) {
    const { self } = scene;
    const firstPerson = switches.above ? null : this.#firstPerson;
    /** @type {Stage} */
    const stage = { camera, mesh: frame.mesh, solids: [], overlays: [], hand: [], lights: [] };
    const others = nearest(scene, camera.eye);
    for (const entity of self && !firstPerson ? [self, ...others] : others) {
      addEntity(stage, entity, now);
    }
    if (self && firstPerson && isAlive(self)) {
      this.#hand.add(stage, self, now);
    }
    this.#mourn(others);
    this.#effects.add(stage, others, now);

    const tags = frame.killCam ? [] : this.#addOverlays(stage, frame, switches, now);
    // Through the eyes, a name would give an enemy away behind a wall.
    const named = [...(self && !firstPerson ? [self] : []), ...others].filter(
      (entity) => isAlive(entity) && entity.state.kind === "player" && !(firstPerson && self && isEnemy(entity, self)),
    );
    for (const entity of named.slice(0, maxNames)) {
      const text = nameOf(frame, entity.id) + (entity.coasting && !firstPerson ? " (coasting)" : "");
      tags.push({ at: overHead(entity), text, colour: teamColours[entity.state.team] });
    }

    const renderer = firstPerson ?? this.above;
    renderer.draw(stage, now);
    const labels = tags.flatMap(({ at, ...tag }) => {
      const place = renderer.toScreen(camera, firstPerson ? at : along(at, vec(0, 1, 0), 0.7));
      return place ? [{ ...place, ...tag }] : [];
    });
    drawLabels(canvasById("labels"), labels);
  }

  /**
   * @param {Stage} stage
   * @param {Frame} frame
   * @param {Switches} switches
   * @param {number} now
   */
  #addOverlays(stage, frame, switches, now) {
    /** @type {Tag[]} */
    const tags = [];
    /** @type {(entity: Entity | null, colour: string, text?: string, alpha?: number) => void} */
    const show = (entity, colour, text = "", alpha = 0.8) => {
      // From inside, an outline would fill the screen.
      if (entity && isAlive(entity) && (switches.above || distance(eyeOf(entity), stage.camera.eye) > 0.7)) {
        stage.overlays.push(...outline(entity, paint(colour, "outline", alpha)));
        tags.push(...(text ? [{ at: overHead(entity), text, colour }] : []));
      }
    };
    const judged = this.#judged;
    if (judged && now - judged.at < verdictLife) {
      const alpha = Math.min(3 * (1 - (now - judged.at) / verdictLife), 0.9);
      if (switches.hitboxes) {
        show(judged.rewound, colours.rewound, "as you saw it", alpha);
      }
      if (switches.unrewound) {
        show(judged.present, colours.present, `no rewind: ${judged.unrewound}`, alpha);
      }
    }
    if (switches.ghost) {
      show(switches.prediction ? frame.newest().self : frame.self, colours.ghost, "", 0.5);
    }
    if (switches.snapshot) {
      for (const entity of nearest(frame.newest(), stage.camera.eye)) {
        show(entity, colours.snapshot);
      }
    }
    return tags;
  }

  /** @param {Entity[]} entities */
  #mourn(entities) {
    const dead = new Set(entities.filter((entity) => !isAlive(entity)).map(({ id }) => id));
    for (const entity of this.#living.filter(({ id }) => dead.has(id))) {
      this.#effects.death(entity);
    }
    this.#living = entities.filter(isAlive);
  }

  /** @param {FirstPerson | null} renderer */
  #use(renderer) {
    this.#firstPerson = renderer;
    boxOf("above").disabled = !renderer;
    boxOf("above").checked ||= !renderer;
    byId("no-webgl").hidden = Boolean(renderer);
  }
}

/** @param {Entity} entity */
const overHead = (entity) => along(eyeOf(entity), up, 0.42);

/**
 * Returns as many of the others as are drawn, from the nearest.
 * @param {Scene} scene
 * @param {Vec3} eye
 */
function nearest({ entities, self }, eye) {
  const others = entities.filter(({ id }) => id !== self?.id);
  return others.sort((a, b) => distance(a.position, eye) - distance(b.position, eye)).slice(0, maxDrawn);
}
