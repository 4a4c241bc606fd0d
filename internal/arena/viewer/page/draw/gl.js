// WebGL's plumbing: programs, and shapes that are drawn many at a time.

/** @import { Solid, Vec3 } from "../types.js" */

import { cross, sub, unit, vec } from "../vec.js";

/** The numbers in each of the vertex shader's inputs: two for a vertex, and then those for a solid. */
const [vertexInputs, solidInputs] = [
  [3, 4],
  [4, 3, 3, 3, 3, 4],
];
const [vertexSize, solidSize] = [7, 20];

export class Program {
  #gl;
  #program;
  /** @type {Map<string, WebGLUniformLocation | null>} */
  #uniforms = new Map();

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} vertex
   * @param {string} fragment
   */
  constructor(gl, vertex, fragment) {
    this.#gl = gl;
    this.#program = gl.createProgram();
    const shaders = [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].map((kind, i) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(kind));
      gl.shaderSource(shader, [vertex, fragment][i]);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
      return shader;
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS)) {
      const logs = [gl.getProgramInfoLog(this.#program), ...shaders.map((shader) => gl.getShaderInfoLog(shader))];
      throw new Error(`a shader did not compile: ${logs.join("\n")}`);
    }
  }

  use() {
    this.#gl.useProgram(this.#program);
  }

  /** @param {string} name */
  uniform(name) {
    if (!this.#uniforms.has(name)) {
      this.#uniforms.set(name, this.#gl.getUniformLocation(this.#program, name));
    }
    return this.#uniforms.get(name) ?? null;
  }
}

/** One shape, and the solids that have it. */
export class Batch {
  #gl;
  #array;
  #buffers;
  #vertices;
  #count = 0;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Float32Array} vertices
   */
  constructor(gl, vertices) {
    this.#gl = gl;
    this.#vertices = vertices.length / vertexSize;
    this.#array = gl.createVertexArray();
    gl.bindVertexArray(this.#array);
    let input = 0;
    this.#buffers = [vertexInputs, solidInputs].map((sizes, perSolid) => {
      const buffer = gl.createBuffer();
      gl.bindBuffer(gl.ARRAY_BUFFER, buffer);
      let offset = 0;
      for (const size of sizes) {
        gl.enableVertexAttribArray(input);
        gl.vertexAttribPointer(input, size, gl.FLOAT, false, 4 * (perSolid ? solidSize : vertexSize), 4 * offset);
        gl.vertexAttribDivisor(input++, perSolid);
        offset += size;
      }
      return buffer;
    });
    gl.bindBuffer(gl.ARRAY_BUFFER, this.#buffers[0]);
    gl.bufferData(gl.ARRAY_BUFFER, vertices, gl.STATIC_DRAW);
  }

  /** @param {Solid[]} solids */
  fill(solids) {
    const data = new Float32Array(solidSize * solids.length);
    let at = 0;
    /** @param {Vec3} v */
    const put = (v) => {
      data[at++] = v.x;
      data[at++] = v.y;
      data[at++] = v.z;
    };
    for (const { origin, finish, axes, stretch, colour, alpha } of solids) {
      put(origin);
      data[at++] = finish;
      axes.forEach(put);
      put(stretch);
      data.set(colour, at);
      data[at + 3] = alpha;
      at += 4;
    }
    this.#count = solids.length;
    this.#gl.bindBuffer(this.#gl.ARRAY_BUFFER, this.#buffers[1]);
    this.#gl.bufferData(this.#gl.ARRAY_BUFFER, data, this.#gl.DYNAMIC_DRAW);
    return this;
  }

  draw() {
    if (this.#count > 0) {
      this.#gl.bindVertexArray(this.#array);
      this.#gl.drawArraysInstanced(this.#gl.TRIANGLES, 0, this.#vertices, this.#count);
    }
  }

  free() {
    this.#gl.deleteVertexArray(this.#array);
    for (const buffer of this.#buffers) {
      this.#gl.deleteBuffer(buffer);
    }
  }
}

/** @param {ArrayLike<number>} positions nine numbers for each triangle */
export function faceted(positions) {
  const vertices = new Float32Array((positions.length / 3) * vertexSize);
  for (let at = 0; at < positions.length; at += 9) {
    const corners = [at, at + 3, at + 6].map((i) => vec(positions[i], positions[i + 1], positions[i + 2]));
    const normal = unit(cross(sub(corners[1], corners[0]), sub(corners[2], corners[0])));
    for (const [i, { x, y, z }] of corners.entries()) {
      vertices.set([x, y, z, normal.x, normal.y, normal.z], (at / 3 + i) * vertexSize);
    }
  }
  return vertices;
}

/** The corners of a square's two triangles, anticlockwise. */
const square = [0b00, 0b01, 0b11, 0b00, 0b11, 0b10].map((bits) => [bits & 1, bits >> 1]);

export function cube() {
  const positions = [];
  for (let face = 0; face < 6; face++) {
    const [axis, side] = [face % 3, face < 3 ? 1 : -1];
    for (const [u, v] of square) {
      const corner = [side, side * (2 * u - 1), 2 * v - 1];
      positions.push(...[0, 1, 2].map((i) => corner[(i + 3 - axis) % 3]));
    }
  }
  return faceted(positions);
}

/** Its equator is there twice, once for each half. */
export function sphere() {
  const [around, rings] = [12, 3];
  const vertices = [];
  for (let band = 0; band <= 2 * rings; band++) {
    for (let step = 0; step < around; step++) {
      for (const [u, v] of square) {
        const upper = Number(band + v > rings);
        const [turn, rise] = [(2 * Math.PI * (step + u)) / around, (Math.PI / 2) * ((band + v - upper) / rings - 1)];
        const corner = [Math.cos(turn) * Math.cos(rise), Math.sin(turn) * Math.cos(rise), Math.sin(rise)];
        vertices.push(...corner, ...corner, upper);
      }
    }
  }
  return new Float32Array(vertices);
}
