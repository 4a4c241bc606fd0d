// Draws the level and the hitboxes with WebGL. Every shape is one of two unit solids, stretched into place.

import { add, anglesOf, axes, between, extent, rotate, scale, sub } from "./space.js";

/**
 * @typedef {import("./api.js").Shape} Shape
 * @typedef {import("./space.js").Vec} Vec
 * @typedef {{shape: Shape, tint: Vec, ghost?: boolean, through?: number}} Solid
 *   through is how strongly it shows where something hides it.
 * @typedef {{array: WebGLVertexArrayObject, buffer: WebGLBuffer, count: number}} Model
 */

const vertexShader = `#version 300 es
layout(location = 0) in vec4 corner; // w is 1 at a capsule's far end
uniform mat3 stretch, view;
uniform vec3 origin, along, eye;
uniform vec2 zoom;
out vec3 place, outward;
void main() {
  outward = stretch * corner.xyz;
  place = origin + outward + corner.w * along;
  vec3 seen = (place - eye) * view;
  gl_Position = vec4(seen.xy * zoom, seen.z - 0.1, seen.z);
}`;

const fragmentShader = `#version 300 es
precision highp float;
in vec3 place, outward;
uniform vec3 eye, sky, clearTo;
uniform vec4 tint;
uniform bool isRound, isLevel;
out vec4 colour;
void main() {
  vec3 normal = normalize(isRound ? outward : cross(dFdx(place), dFdy(place)));
  float away = distance(place, eye), facing = abs(dot(normal, (eye - place) / away));
  float light = 0.6 + 0.42 * dot(normal, vec3(0.52, 0.3, 0.8)) + 0.14 * facing;
  if (isLevel) {
    vec3 fine = fwidth(place) + 1e-5, off = abs(fract(place - 0.5) - 0.5) / fine + 9.0 * step(0.8, abs(normal));
    light *= 1.0 + 0.22 * (1.0 - min(min(min(off.x, off.y), off.z), 1.0)) * (1.0 - min(3.0 * length(fine), 1.0));
    vec3 line = clearTo - eye;
    float share = dot(place - eye, line) / max(dot(line, line), 1e-6);
    bool isFloor = abs(normal.z) > 0.6 && place.z < clearTo.z;
    if (!isFloor && share > 0.0 && share < 0.85) discard;
  }
  float opacity = tint.a < 1.0 ? tint.a * (1.7 - 1.2 * facing) : 1.0;
  colour = vec4(mix(sky, tint.rgb * light, exp(-away * (isLevel ? 0.005 : 0.001))), opacity);
}`;

/** @type {Vec} */
const sky = [0.075, 0.1, 0.15];

/** A sphere that is cut at its equator, with a band between the halves. */
function capsuleCorners() {
  const [around, rings] = [16, 5];
  /** @param {number} ring @param {number} step */
  const corner = (ring, step) => {
    const far = ring > rings ? 1 : 0;
    return [...axes((2 * Math.PI * step) / around, (((ring - far) / rings - 1) * Math.PI) / 2).ahead, far];
  };
  return Array.from({ length: (2 * rings + 1) * around }, (_, i) =>
    quad((u, v) => corner(Math.floor(i / around) + v, (i % around) + u)),
  ).flat();
}

function boxCorners() {
  return [0, 1, 2].flatMap((axis) =>
    [-1, 1].flatMap((side) =>
      quad((u, v) => {
        const face = [side, side * (2 * u - 1), 2 * v - 1];
        return [face[axis], face[(axis + 1) % 3], face[(axis + 2) % 3], 0];
      }),
    ),
  );
}

/** Two triangles, anticlockwise. @param {(u: number, v: number) => number[]} at */
function quad(at) {
  return [at(0, 0), at(1, 0), at(1, 1), at(0, 0), at(1, 1), at(0, 1)].flat();
}

export class Painter {
  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2", { alpha: false, preserveDrawingBuffer: true });
    if (!gl) throw new Error("This browser has no WebGL 2, so the level and the hitboxes are not drawn.");
    this.gl = gl;
    this.canvas = canvas;
    const program = gl.createProgram();
    for (const kind of [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER]) {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, kind === gl.VERTEX_SHADER ? vertexShader : fragmentShader);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw new Error(`WebGL: ${gl.getProgramInfoLog(program)}`);
    gl.useProgram(program);
    const names = "stretch view origin along eye zoom sky clearTo tint isRound isLevel".split(" ");
    this.uniforms = Object.fromEntries(names.map((name) => [name, gl.getUniformLocation(program, name)]));
    gl.uniform3fv(this.uniforms.sky, sky);
    gl.blendFunc(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA);
    for (const feature of [gl.BLEND, gl.DEPTH_TEST]) gl.enable(feature);
    this.capsule = this.#model(new Float32Array(capsuleCorners()), 4);
    this.box = this.#model(new Float32Array(boxCorners()), 4);
    this.mesh = this.#model(new Float32Array(), 3);
    /** @type {Shape[]} */
    this.walls = [];
    this.floor = 0;
  }

  /** @param {Float32Array} corners @param {number} width @returns {Model} */
  #model(corners, width) {
    const { gl } = this;
    const [array, buffer] = [gl.createVertexArray(), gl.createBuffer()];
    gl.bindVertexArray(array);
    gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
    gl.bufferData(gl.ARRAY_BUFFER, corners, gl.STATIC_DRAW);
    gl.enableVertexAttribArray(0);
    gl.vertexAttribPointer(0, width, gl.FLOAT, false, 0, 0);
    return { array, buffer, count: corners.length / width };
  }

  /** @param {import("./api.js").Level} level */
  setLevel({ walls, triangles }) {
    this.gl.deleteBuffer(this.mesh.buffer);
    this.gl.deleteVertexArray(this.mesh.array);
    this.mesh = this.#model(triangles, 3);
    this.walls = walls;
    this.floor = Math.min(extent(walls.map((wall) => wall.a)).low[2], 0);
    for (let z = 2; z < triangles.length; z += 3) this.floor = Math.min(this.floor, triangles[z]);
  }

  clear() {
    const { gl, canvas } = this;
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((n) => Math.round(n * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.disable(gl.SCISSOR_TEST);
    gl.clearColor(0.047, 0.063, 0.094, 1);
    gl.clear(gl.COLOR_BUFFER_BIT);
  }

  /** @param {DOMRect} box within the canvas @param {import("./space.js").Camera} camera @param {Solid[]} solids */
  draw(box, camera, solids) {
    const { gl, uniforms } = this;
    const bottom = this.canvas.clientHeight - box.bottom;
    const [x, y, width, height] = [box.x, bottom, box.width, box.height].map((n) => Math.round(n * devicePixelRatio));
    gl.enable(gl.SCISSOR_TEST);
    gl.viewport(x, y, width, height);
    gl.scissor(x, y, width, height);
    gl.clearColor(...sky, 1);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    const { right, up, ahead } = axes(camera.yaw, camera.pitch);
    gl.uniformMatrix3fv(uniforms.view, false, [...right, ...up, ...ahead]);
    gl.uniform3fv(uniforms.eye, camera.eye);
    gl.uniform3fv(uniforms.clearTo, camera.clearTo ?? camera.eye);
    gl.uniform2f(uniforms.zoom, (camera.zoom * height) / width, camera.zoom);
    this.#drawLevel(camera.eye);

    gl.uniform1i(uniforms.isLevel, 0);
    gl.depthMask(false);
    gl.depthFunc(gl.GREATER);
    for (const { shape, tint, through } of solids) if (through) this.#drawShape(shape, [...tint, through]);
    gl.depthFunc(gl.LESS);
    gl.depthMask(true);
    for (const { shape, tint, ghost } of solids) if (!ghost) this.#drawShape(shape, [...tint, 1]);
    gl.depthMask(false);
    for (const { shape, tint, ghost } of solids) if (ghost) this.#drawShape(shape, [...tint, 0.22]);
  }

  /** @param {Vec} eye */
  #drawLevel([x, y]) {
    const { gl } = this;
    gl.uniform1i(this.uniforms.isLevel, 1);
    // The ground is only a backdrop, since a game may have none and go below it.
    gl.depthMask(false);
    const ground = { part: "", a: add([x, y, this.floor], [-500, -500, 0]), b: add([x, y, this.floor], [500, 500, 0]) };
    this.#drawShape(ground, [0.15, 0.19, 0.26, 1]);
    gl.depthMask(true);
    const stone = [0.36, 0.42, 0.53, 1];
    this.#drawModel(this.mesh, [0, 0, 0], [1, 0, 0, 0, 1, 0, 0, 0, 1], [0, 0, 0], stone);
    for (const wall of this.walls) this.#drawShape(wall, stone);
  }

  /** @param {Shape} shape @param {number[]} tint */
  #drawShape({ a, b, radius, turn = [0, 0, 0, 1] }, tint) {
    if (radius) {
      const { right, up, ahead } = axes(...anglesOf(sub(b, a)));
      const stretch = [up, right, ahead].flatMap((axis) => scale(axis, radius));
      this.#drawModel(this.capsule, a, stretch, sub(b, a), tint);
      return;
    }
    const [x, y, z] = scale(sub(b, a), 0.5);
    const stretch = [...rotate([x, 0, 0], turn), ...rotate([0, y, 0], turn), ...rotate([0, 0, z], turn)];
    this.#drawModel(this.box, between(a, b, 0.5), stretch, [0, 0, 0], tint);
  }

  /** @param {Model} model @param {Vec} origin @param {number[]} stretch @param {Vec} along @param {number[]} tint */
  #drawModel(model, origin, stretch, along, tint) {
    const { gl, uniforms } = this;
    gl.uniform3fv(uniforms.origin, origin);
    gl.uniformMatrix3fv(uniforms.stretch, false, stretch);
    gl.uniform3fv(uniforms.along, along);
    gl.uniform4fv(uniforms.tint, tint);
    gl.uniform1i(uniforms.isRound, Number(model === this.capsule));
    gl.bindVertexArray(model.array);
    gl.drawArrays(gl.TRIANGLES, 0, model.count);
  }
}
