// Geometry of shots that the page works out for itself. None of it decides a verdict.

/** @import { Entity, Scene, Shape, Shot, Vec3 } from "./types.js" */

import { blastRadius, eyeOf, isEnemy, launcher, weapons } from "./rules.js";
import { along, between, distance, dot, flat, length, shareNearest, sub, unit, vec } from "./vec.js";

/** How near the line of fire a figure must stand to set the shot's height, in metres. */
const lane = 0.6;
/** How far a ray that ended in a body is followed on, for one that has since stepped back. */
const followThrough = 3;

/**
 * Gives a height to a pointer that is seen from above. It never changes the bearing.
 * @param {Entity[]} entities
 * @param {Entity} self
 * @param {Vec3} pointer
 * @param {number} weapon
 * @returns {Vec3}
 */
export function aimFromAbove(entities, self, pointer, weapon) {
  const eye = eyeOf(self);
  const reach = Math.max(distance(flat(eye), pointer), 0.01);
  const bearing = unit(sub(pointer, flat(eye)));
  /** @type {(ahead: number, height: number) => Vec3} */
  const towards = (ahead, height) => along(vec(0, 0, height - eye.z), bearing, ahead);

  let aim = weapon === launcher && reach > blastRadius ? towards(reach, self.position.z) : bearing;
  let [top, nearest] = [Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  for (const entity of entities.filter((other) => isEnemy(other, self))) {
    const offset = flat(sub(entity.position, eye));
    const ahead = dot(offset, bearing);
    const inLane = ahead > 0 && length(along(offset, bearing, -ahead)) <= lane;
    for (const shape of entity.hitboxes) {
      // The highest part under the pointer is the one that is drawn there.
      const axis = axisOver(shape, pointer);
      if (distance(flat(axis), pointer) <= shape.radius && axis.z + shape.radius > top) {
        [top, nearest, aim] = [axis.z + shape.radius, 0, towards(reach, axis.z)];
      }
      if (inLane && shape.part === "torso" && ahead < nearest) {
        [nearest, aim] = [ahead, towards(ahead, shape.b.z)];
      }
    }
  }
  return aim;
}

/**
 * @param {Shape} shape
 * @param {Vec3} point
 */
function axisOver({ a, b, radius }, point) {
  const [upper, lower] = a.z > b.z ? [a, b] : [b, a];
  const covered = distance(flat(upper), point) <= radius;
  return covered ? upper : between(upper, lower, shareNearest(flat(upper), flat(lower), point));
}

/**
 * Reports whether a shot meets an enemy in a scene. In the newest snapshot, as the verdict arrives, that is about
 * what a server with no rewind would have said. The rays are the shot's own, so they stop at the same walls.
 * @param {Shot} shot
 * @param {Scene} scene
 */
export function strikesIn({ rays, hits, weapon }, { entities, self }) {
  const shapes = entities.filter((entity) => isEnemy(entity, self)).flatMap((entity) => entity.hitboxes);
  const { radius } = weapons[weapon];
  return rays.some(({ origin, dir, range }, pellet) => {
    const goesOn = radius === 0 && hits.some((hit) => hit.pellet === pellet);
    const end = along(origin, dir, goesOn ? range + followThrough : range);
    return shapes.some((shape) => gapBetween(origin, end, shape) <= shape.radius + radius);
  });
}

/**
 * @param {Vec3} from
 * @param {Vec3} to
 * @param {Shape} shape
 */
function gapBetween(from, to, { a, b }) {
  const dir = unit(sub(to, from));
  /** @param {Vec3} point as seen along the ray */
  const across = (point) => along(point, dir, -dot(sub(point, from), dir));
  const onAxis = between(a, b, shareNearest(across(a), across(b), from));
  return distance(onAxis, between(from, to, shareNearest(from, to, onAxis)));
}
