import type { Vec3 } from "hindsight-client";
import { Vector3 } from "three";

/** Hindsight has z up, and three.js, like glTF, has y up. */
export function toThree({ x, y, z }: Vec3): Vector3 {
  return new Vector3(x, z, -y);
}
