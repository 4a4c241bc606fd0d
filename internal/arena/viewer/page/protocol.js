// The types of protocol.go. Distances are metres, with y up the screen.

/**
 * @typedef {[number, number, number]} Point
 * @typedef {number[]} Shape a capsule's two ends and its radius, or a box's two corners and 0
 * @typedef {{from: Point, to: Point}} Tracer
 * @typedef {Tracer & {weapon: string, struck: boolean}} Fired
 * @typedef {Tracer & {outcome: string, reason: string, part: string, damage: number, gap: number, rewound?: Body, present?: Body}} Verdict
 * @typedef {{killer: string, victim: string, weapon: string, mine: boolean}} Kill
 * @typedef {Record<"rtt" | "jitter" | "delay" | "loss" | "coasted" | "down" | "up" | "corrections", number>} Sample
 *
 * @typedef {object} Body
 * @property {string} id
 * @property {"self" | "player" | "target" | "door" | "rocket"} kind
 * @property {Point} at
 * @property {number} yaw
 * @property {Shape[]} shapes none for the dead; a figure's first is its head
 * @property {number} health
 * @property {number} [score]
 * @property {string} [name]
 * @property {boolean} [coasting]
 *
 * @typedef {object} GameEvent
 * @property {Tracer} [tracer]
 * @property {{at: Point, radius: number}} [blast]
 * @property {Fired} [fired]
 * @property {Verdict} [verdict]
 * @property {Kill} [kill]
 * @property {Point} [correction]
 * @property {string} [notice]
 * @property {Sample} [net]
 *
 * @typedef {object} Setup
 * @property {string} name
 * @property {Shape[]} walls
 * @property {{name: string, cooldownMs: number}[]} weapons
 * @property {{name: string, about: string}[]} links
 *
 * @typedef {object} Picture
 * @property {number} number
 * @property {Setup} [setup]
 * @property {string} [link]
 * @property {boolean} [stalled]
 * @property {Body[]} bodies
 * @property {Body[]} [snapshot]
 * @property {Body} [ghost]
 * @property {Body} [predicted]
 * @property {GameEvent[]} [events]
 */

/** The close code for a tab that a newer one has replaced. */
export const replaced = 4000;
