import type { Frame, Trace, Vec3 } from "hindsight-client";
import * as THREE from "three";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import robotURL from "../art/robot.glb?url";
import yardURL from "../art/yard.glb?url";
import type { Game } from "../public/hindsight-client/game";
import { toThree } from "./axes";
import { Figure } from "./figure";

const sparkTime = 250; // milliseconds
const sparkShape = new THREE.OctahedronGeometry(0.12);
const sparkPaint = new THREE.MeshBasicMaterial({ color: 0xffee88 });

export class View {
  #renderer: THREE.WebGLRenderer;
  #scene = new THREE.Scene();
  #camera = new THREE.PerspectiveCamera(70, 1, 0.1, 100);
  #robot: GLTF;
  #figures = new Map<number, Figure>();

  /** Loads the same two files that the server plays on. */
  static async load(canvas: HTMLCanvasElement): Promise<View> {
    const loader = new GLTFLoader();
    const [yard, robot] = await Promise.all([loader.loadAsync(yardURL), loader.loadAsync(robotURL)]);
    return new View(canvas, yard, robot);
  }

  private constructor(canvas: HTMLCanvasElement, yard: GLTF, robot: GLTF) {
    this.#renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.#renderer.shadowMap.enabled = true;
    this.#robot = robot;
    for (const file of [yard, robot]) {
      file.scene.traverse((part) => {
        part.castShadow = part.receiveShadow = true;
      });
    }
    const sun = new THREE.DirectionalLight(0xfff2dd, 2.2);
    sun.position.set(-14, 20, 9);
    sun.castShadow = true;
    sun.shadow.mapSize.set(2048, 2048);
    Object.assign(sun.shadow.camera, { left: -25, right: 25, top: 25, bottom: -25 });
    this.#scene.background = new THREE.Color(0x8ec5f0);
    this.#scene.add(yard.scene, sun, new THREE.HemisphereLight(0xcfe6ff, 0xd9b98a, 1.7));

    new ResizeObserver(() => {
      this.#renderer.setDrawingBufferSize(canvas.clientWidth, canvas.clientHeight, devicePixelRatio);
      this.#camera.aspect = canvas.clientWidth / canvas.clientHeight;
      this.#camera.updateProjectionMatrix();
    }).observe(canvas);
  }

  /** Marks where a shot ended. */
  addSpark({ rays }: Trace): void {
    for (const { origin, dir, range } of rays) {
      const spark = new THREE.Mesh(sparkShape, sparkPaint);
      spark.position.copy(toThree(origin)).addScaledVector(toThree(dir), range);
      this.#scene.add(spark);
      setTimeout(() => spark.removeFromParent(), sparkTime);
    }
  }

  draw(frame: Frame<Game>, aim: Vec3): void {
    const others = frame.entities.filter((entity) => entity !== frame.self);
    for (const [id, figure] of this.#figures) {
      if (!others.some((entity) => entity.id === id)) {
        figure.release();
        this.#figures.delete(id);
      }
    }
    for (const entity of others) {
      const figure = this.#figures.get(entity.id) ?? new Figure(this.#robot);
      if (!figure.parent) {
        this.#figures.set(entity.id, figure);
        this.#scene.add(figure);
      }
      figure.show(entity);
    }
    // The eye is the muzzle, so a shot goes where the crosshair is.
    this.#camera.position.copy(toThree(frame.muzzle));
    this.#camera.lookAt(toThree(aim).add(this.#camera.position));
    this.#renderer.render(this.#scene, this.#camera);
  }
}
