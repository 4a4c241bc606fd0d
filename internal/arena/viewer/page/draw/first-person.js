// Draws a stage through the player's eyes, with WebGL 2.

/** @import { Camera, Mesh, Solid, Stage, Vec3 } from "../types.js" */

import { fit } from "../dom.js";
import { anglesOf, axesOf, clamp, distance, dot, scale, sub, vec, zero } from "../vec.js";
import { Batch, cube, faceted, Program, sphere } from "./gl.js";
import { paintOf } from "./materials.js";
import * as glsl from "./shaders.js";
import { finishes, Model, paint } from "./solids.js";

const [near, far] = [0.08, 3000];
/** Shadows are cast this far around the camera, in metres. */
const shadowReach = 44;
const sunAxes = axesOf(anglesOf(glsl.sun).yaw, anglesOf(glsl.sun).pitch);
const plain = paint("#9aa58c", "grid");
/** Frames that take longer, in milliseconds, are drawn with fewer pixels. */
const slowFrame = 36;

/** @param {Pick<Solid, "finish">} solid */
const isClear = ({ finish }) => finish >= finishes.glass;

export class FirstPerson {
  #gl;
  #canvas;
  #programs;
  #shapes;
  #shadows;
  /** @type {{ mesh: Mesh | null, solid: Batch[], clear: Batch[] } | undefined} */
  #level;
  #size = { width: 1, height: 1 };
  #shadowSide;
  /** The share of the screen's pixels, along a side, that are drawn. */
  #sharpness;
  #pace = { drawnAt: 0, spent: 0, frames: 0 };

  /**
   * Returns null where the browser has no WebGL 2.
   * @param {HTMLCanvasElement} canvas
   */
  static on(canvas) {
    const fast = canvas.getContext("webgl2", { alpha: false, failIfMajorPerformanceCaveat: true });
    const gl = fast ?? canvas.getContext("webgl2", { alpha: false, antialias: false });
    return gl && new FirstPerson(canvas, gl, fast !== null);
  }

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {WebGL2RenderingContext} gl
   * @param {boolean} accelerated whether there is a graphics card
   */
  constructor(canvas, gl, accelerated) {
    this.#shadowSide = accelerated ? 2048 : 768;
    this.#sharpness = accelerated ? 1 : 0.6;
    this.#gl = gl;
    this.#canvas = canvas;
    this.#programs = {
      solid: new Program(gl, glsl.solidVertex, glsl.solidFragment),
      depth: new Program(gl, glsl.solidVertex, glsl.depthFragment),
      sky: new Program(gl, glsl.skyVertex, glsl.skyFragment),
    };
    this.#shapes = { box: new Batch(gl, cube()), round: new Batch(gl, sphere()) };
    this.#shadows = shadowMap(gl, this.#shadowSide);
    gl.depthFunc(gl.LEQUAL);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * @param {Stage} stage
   * @param {number} now
   */
  draw(stage, now) {
    const gl = this.#gl;
    this.#keepPace(now);
    this.#size = fit(this.#canvas, Math.min(devicePixelRatio, 2) * this.#sharpness);
    const level = this.#load(stage.mesh);
    const sunProjection = fromTheSun(stage.camera.eye, this.#shadowSide);
    this.#fill(stage.solids.filter((solid) => !isClear(solid)));

    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(true);
    gl.disable(gl.BLEND);
    gl.bindFramebuffer(gl.FRAMEBUFFER, this.#shadows);
    gl.viewport(0, 0, this.#shadowSide, this.#shadowSide);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#programs.depth.use();
    gl.uniformMatrix4fv(this.#programs.depth.uniform("projection"), true, sunProjection);
    this.#drawLevel(stage.mesh ? level.solid : []);
    this.#drawFilled();

    gl.bindFramebuffer(gl.FRAMEBUFFER, null);
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#light(stage, sunProjection);
    this.#drawLevel(level.solid);
    this.#drawSky(stage.camera, now);
    if (!stage.mesh) {
      gl.clear(gl.DEPTH_BUFFER_BIT); // the open plain stops no shot, so it hides nobody
    }
    this.#programs.solid.use();
    this.#drawFilled();

    gl.enable(gl.BLEND);
    gl.depthMask(false);
    this.#drawLevel(level.clear);
    this.#fill(stage.solids.filter(isClear));
    this.#drawFilled();
    gl.disable(gl.DEPTH_TEST);
    this.#fill(stage.overlays);
    this.#drawFilled();

    gl.enable(gl.DEPTH_TEST);
    gl.depthMask(true);
    gl.clear(gl.DEPTH_BUFFER_BIT);
    this.#fill(stage.hand);
    this.#drawFilled();
  }

  /**
   * Returns where a point is on the page, or null if it is behind the camera.
   * @param {Camera} camera
   * @param {Vec3} point
   */
  toScreen(camera, point) {
    const { right, above, forward } = this.#lens(camera);
    const offset = sub(point, camera.eye);
    const depth = dot(offset, forward);
    /** @param {Vec3} edge */
    const share = (edge) => dot(offset, edge) / dot(edge, edge) / depth / 2;
    return depth > near
      ? { x: this.#size.width * (0.5 + share(right)), y: this.#size.height * (0.5 - share(above)) }
      : null;
  }

  /**
   * Returns the vectors from the middle of the picture to its edges, a metre ahead.
   * @param {Camera} camera
   */
  #lens({ yaw, pitch }) {
    const [forward, left, up] = axesOf(yaw, pitch);
    const aspect = this.#size.width / Math.max(this.#size.height, 1);
    const across = clamp(0.62 * aspect, 0.55, 1.25);
    return { forward, right: scale(left, -across), above: scale(up, across / aspect) };
  }

  /** @param {number} now */
  #keepPace(now) {
    const pace = this.#pace;
    pace.spent += Math.min(now - pace.drawnAt, 200); // more is likely a hidden tab, or the other camera
    pace.drawnAt = now;
    if (++pace.frames > 3 && pace.spent > 700) {
      const each = pace.spent / pace.frames;
      const change = each > slowFrame ? 0.8 : each < slowFrame / 2 ? 1.1 : 1;
      this.#sharpness = clamp(this.#sharpness * change, 0.35, 1);
      this.#pace = { drawnAt: now, spent: 0, frames: 0 };
    }
  }

  /** @param {Mesh | null} mesh */
  #load(mesh) {
    if (this.#level?.mesh === mesh) {
      return this.#level;
    }
    for (const batch of [...(this.#level?.solid ?? []), ...(this.#level?.clear ?? [])]) {
      batch.free();
    }
    this.#level = { mesh, solid: [], clear: [] };
    const surfaces = mesh?.materials.map(({ name, first, count }) => ({
      coat: paintOf(name),
      positions: mesh.positions.subarray(9 * first, 9 * (first + count)),
    }));
    for (const { coat, positions } of surfaces ?? [{ coat: plain, positions: openPlain() }]) {
      const inPlace = new Model(zero).box([0, 0, 0], [2, 2, 2], coat);
      this.#level[isClear(coat) ? "clear" : "solid"].push(new Batch(this.#gl, faceted(positions)).fill([inPlace]));
    }
    return this.#level;
  }

  /**
   * @param {Stage} stage
   * @param {number[]} sunProjection
   */
  #light({ camera, lights }, sunProjection) {
    const [gl, program, { eye }] = [this.#gl, this.#programs.solid, camera];
    const { right, above, forward } = this.#lens(camera);
    const depth = (far + near) / (far - near);
    program.use();
    gl.uniformMatrix4fv(program.uniform("projection"), true, [
      ...row(scale(right, 1 / dot(right, right)), eye),
      ...row(scale(above, 1 / dot(above, above)), eye),
      ...row(scale(forward, depth), eye, -near * (depth + 1)),
      ...row(forward, eye),
    ]);
    gl.uniformMatrix4fv(program.uniform("sunProjection"), true, sunProjection);
    gl.uniform1f(program.uniform("shadowTexel"), (2 * shadowReach) / this.#shadowSide);
    gl.uniform3f(program.uniform("eye"), eye.x, eye.y, eye.z);
    const nearest = lights.toSorted((a, b) => distance(a.at, eye) - distance(b.at, eye));
    const lit = Array.from(
      { length: glsl.maxLights },
      (_, i) => nearest[i] ?? { at: zero, power: 0, colour: [0, 0, 0] },
    );
    gl.uniform4fv(
      program.uniform("lights"),
      lit.flatMap(({ at, power }) => [at.x, at.y, at.z, power]),
    );
    gl.uniform3fv(
      program.uniform("lightColours"),
      lit.flatMap(({ colour }) => colour),
    );
  }

  /**
   * @param {Camera} camera
   * @param {number} now
   */
  #drawSky(camera, now) {
    const [gl, program] = [this.#gl, this.#programs.sky];
    const { right, above, forward } = this.#lens(camera);
    const view = [right, above, forward].flatMap(({ x, y, z }) => [x, y, z]);
    program.use();
    gl.uniformMatrix3fv(program.uniform("view"), false, view);
    gl.uniform1f(program.uniform("seconds"), now / 1000);
    gl.bindVertexArray(null);
    gl.drawArrays(gl.TRIANGLES, 0, 3);
  }

  /** @param {Batch[]} batches whose triangles stop shots from both sides, and so are seen from both */
  #drawLevel(batches) {
    this.#gl.disable(this.#gl.CULL_FACE);
    for (const batch of batches) {
      batch.draw();
    }
  }

  /** @param {Solid[]} solids */
  #fill(solids) {
    this.#shapes.box.fill(solids.filter(({ round }) => !round));
    this.#shapes.round.fill(solids.filter(({ round }) => round));
  }

  #drawFilled() {
    this.#gl.enable(this.#gl.CULL_FACE);
    this.#shapes.box.draw();
    this.#shapes.round.draw();
  }
}

/**
 * Returns a matrix's row that measures along an axis from a point.
 * @param {Vec3} axis
 * @param {Vec3} from
 */
function row(axis, from, plus = 0) {
  return [axis.x, axis.y, axis.z, plus - dot(axis, from)];
}

/**
 * @param {Vec3} centre
 * @param {number} shadowSide
 */
function fromTheSun(centre, shadowSide) {
  const [towards, left, up] = sunAxes;
  /** @param {Vec3} axis It moves by whole texels, so that shadows' edges do not crawl. */
  const sideways = (axis) => {
    const [x, y, z, offset] = row(scale(axis, 1 / shadowReach), centre);
    return [x, y, z, Math.round((offset * shadowSide) / 2) / (shadowSide / 2)];
  };
  return [...sideways(left), ...sideways(up), ...row(scale(towards, -1 / 150), centre), ...row(zero, zero, 1)];
}

/**
 * @param {WebGL2RenderingContext} gl
 * @param {number} shadowSide
 */
function shadowMap(gl, shadowSide) {
  const texture = gl.createTexture();
  gl.bindTexture(gl.TEXTURE_2D, texture);
  gl.texStorage2D(gl.TEXTURE_2D, 1, gl.DEPTH_COMPONENT16, shadowSide, shadowSide);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl.LINEAR);
  gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_COMPARE_MODE, gl.COMPARE_REF_TO_TEXTURE);
  const target = gl.createFramebuffer();
  gl.bindFramebuffer(gl.FRAMEBUFFER, target);
  gl.framebufferTexture2D(gl.FRAMEBUFFER, gl.DEPTH_ATTACHMENT, gl.TEXTURE_2D, texture, 0);
  return target;
}

function openPlain() {
  const corners = [vec(-1, -1, 0), vec(1, -1, 0), vec(1, 1, 0), vec(-1, 1, 0)];
  return Float32Array.from([0, 1, 2, 0, 2, 3].flatMap((i) => [1100 * corners[i].x, 1100 * corners[i].y, 0]));
}
