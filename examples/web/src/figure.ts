import type { Entity, Shape } from "hindsight-client";
import { AnimationMixer, CapsuleGeometry, Group, Mesh, MeshBasicMaterial, type Object3D, Vector3 } from "three";
import type { GLTF } from "three/addons/loaders/GLTFLoader.js";
import { clone } from "three/addons/utils/SkeletonUtils.js";
import type { Game } from "../public/hindsight-client/game";
import { toThree } from "./axes";

const wire = new MeshBasicMaterial({ color: 0x00ffaa, wireframe: true });
const up = new Vector3(0, 1, 0);

/** A robot, posed from the same fields as its hitboxes, so that what is drawn is what can be hit. */
export class Figure extends Group {
  #model: Object3D;
  #mixer: AnimationMixer;
  #clipLength: number;
  #outlines: Mesh[] = [];

  constructor(robot: GLTF) {
    super();
    this.#model = clone(robot.scene);
    this.add(this.#model);
    this.#mixer = new AnimationMixer(this.#model);
    this.#mixer.clipAction(robot.animations[0]).play();
    this.#clipLength = robot.animations[0].duration;
  }

  show({ position, state, hitboxes }: Entity<Game>): void {
    this.#model.position.copy(toThree(position));
    this.#model.rotation.y = state.yaw + Math.PI / 2; // the file's robot faces +z, and yaw 0 is +x
    this.#mixer.setTime((1 + state["pose.phase"] / (2 * Math.PI)) * this.#clipLength);

    for (const outline of this.#outlines) {
      outline.visible = hitboxes.length > 0;
    }
    hitboxes.forEach((shape, i) => {
      this.#outline(shape, i);
    });
  }

  release(): void {
    this.removeFromParent();
    for (const outline of this.#outlines) {
      outline.geometry.dispose();
    }
  }

  #outline(shape: Shape, index: number): void {
    const [a, b] = [toThree(shape.a), toThree(shape.b)];
    if (!this.#outlines[index]) {
      this.#outlines[index] = new Mesh(new CapsuleGeometry(shape.radius, a.distanceTo(b), 2, 6), wire);
      this.add(this.#outlines[index]);
    }
    this.#outlines[index].position.lerpVectors(a, b, 0.5);
    this.#outlines[index].quaternion.setFromUnitVectors(up, a.equals(b) ? up : b.sub(a).normalize());
  }
}
