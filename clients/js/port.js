/** @import { Failure } from "./index.js" */
/** @import { Layout } from "./layout.js" */
/** @import { Begin, Call, Module } from "./module.js" */

import { HindsightError } from "./error.js";
import { readerOf } from "./reader.js";
import { Writer } from "./writer.js";

/** One connection or replay inside the game's client, which takes and returns plain values. */
export class Port {
  #module;
  #writer = new Writer();
  #readers;
  #view;
  /** @type {Call | undefined} */
  #call;

  /** @param {Module} module */
  constructor(module) {
    this.#module = module;
    this.#view = new DataView(module.memory.buffer);
    this.#readers = new Map(module.description.types.map(({ name, type }) => [name, readerOf(type)]));
    this.description = module.description;
  }

  /** @param {object} options */
  dial(options) {
    return this.#begin(this.#module.dial, this.flatten(this.layout("options"), options, "options"));
  }

  /** @param {Uint8Array} recording */
  open(recording) {
    return this.#begin(this.#module.open, recording);
  }

  /**
   * @param {Begin} begin
   * @param {Uint8Array} request
   * @returns {Promise<void>}
   */
  #begin(begin, request) {
    return new Promise((resolve, reject) => {
      begin(request, (result) => {
        if (typeof result === "number") {
          reject(this.#failure(result));
        } else {
          this.#call = result;
          resolve();
        }
      });
    });
  }

  /** @param {string} name */
  layout(name) {
    const found = this.description.types.find((field) => field.name === name);
    if (!found) {
      throw new HindsightError({ cause: "invalid", detail: `the game's client has no ${name}; build it again` });
    }
    return found.type;
  }

  /** @param {string} name of a struct or a variant */
  fields(name) {
    const layout = this.layout(name);
    return "fields" in layout ? layout.fields : [];
  }

  /**
   * @param {Layout} type
   * @param {unknown} value
   * @param {string} path
   */
  flatten(type, value, path) {
    return this.#writer.write(type, value, path);
  }

  /**
   * Returns the call's number, or its failure.
   * @param {Parameters<Call>} call
   */
  attempt(...call) {
    let result;
    try {
      result = this.#call?.(...call);
    } catch {
      // Go's runtime throws once its program has ended.
    }
    if (typeof result !== "number") {
      throw new HindsightError({
        cause: "panicked",
        detail: "the game's Go code has panicked; the console has the stack",
      });
    }
    return result < 0 ? this.#failure(result) : result;
  }

  /**
   * Returns the call's reply, which has the named layout, or throws its failure.
   * @template T
   * @param {string} name
   * @param {string} layout
   * @param {Uint8Array | null} request
   * @param {number} [last]
   * @returns {T}
   */
  ask(name, layout, request = null, last = undefined) {
    const result = this.attempt(name, request, last);
    if (result instanceof HindsightError) {
      throw result;
    }
    return this.#read(layout, result);
  }

  /** @param {number} result */
  #failure(result) {
    return new HindsightError(/** @type {Failure} */ (this.#read("failure", -result)));
  }

  /**
   * @template T
   * @param {string} layout
   * @param {number} address
   * @returns {T}
   */
  #read(layout, address) {
    // The buffer is replaced whenever the memory grows.
    if (this.#view.buffer !== this.#module.memory.buffer) {
      this.#view = new DataView(this.#module.memory.buffer);
    }
    return /** @type {T} */ (this.#readers.get(layout)?.(this.#view, address, address));
  }
}
