/** @import { Field, Layout } from "./layout.js" */

import { HindsightError } from "./error.js";

const utf8 = new TextEncoder();

/** Flattens values for the game's client, and names the first part of one that does not fit its type. */
export class Writer {
  #bytes = new Uint8Array(256);
  #view = new DataView(this.#bytes.buffer);
  #length = 0;

  /**
   * Returns the flat form, which is valid until the next call. What is undefined is zero.
   * @param {Layout} type
   * @param {unknown} value
   * @param {string} path what an error calls the value
   */
  write(type, value, path) {
    this.#bytes.fill(0, 0, this.#length);
    this.#length = 0;
    this.#put(type, this.#reserve(type.size, type.align), value, path);
    return this.#bytes.subarray(0, this.#length);
  }

  /**
   * @param {number} size
   * @param {number} align
   */
  #reserve(size, align) {
    const at = Math.ceil(this.#length / align) * align;
    if (at + size > this.#bytes.length) {
      const larger = new Uint8Array(2 * (at + size));
      larger.set(this.#bytes);
      this.#bytes = larger;
      this.#view = new DataView(larger.buffer);
    }
    this.#length = at + size;
    return at;
  }

  /**
   * @param {Layout} type
   * @param {number} at
   * @param {unknown} value
   * @param {string} path
   */
  #put(type, at, value, path) {
    if (value === undefined) {
      return;
    }
    switch (type.kind) {
      case "bool":
        must(typeof value === "boolean", path, "true or false");
        this.#view.setUint8(at, Number(value));
        break;
      case "i32":
        must(typeof value === "number" && (value | 0) === value, path, "a whole number");
        this.#view.setInt32(at, value, true);
        break;
      case "enum":
        must(typeof value === "string" && type.names.includes(value), path, `one of ${type.names.join(", ")}`);
        this.#view.setInt32(at, type.names.indexOf(value), true);
        break;
      case "count":
        must(typeof value === "number" && Number.isSafeInteger(value), path, "a whole number");
        this.#view.setBigInt64(at, BigInt(value), true);
        break;
      case "i64":
      case "u64": {
        const wrap = type.kind === "i64" ? BigInt.asIntN : BigInt.asUintN;
        must(typeof value === "bigint" && wrap(64, value) === value, path, `a bigint that fits a ${type.kind}`);
        this.#view.setBigUint64(at, value, true);
        break;
      }
      case "f64":
        must(typeof value === "number" && Number.isFinite(value), path, "a finite number");
        this.#view.setFloat64(at, value, true);
        break;
      case "text":
        must(typeof value === "string", path, "a string");
        this.#putBytes(at, utf8.encode(value));
        break;
      case "bytes":
        must(value instanceof Uint8Array, path, "a Uint8Array");
        this.#putBytes(at, value);
        break;
      case "list":
        must(Array.isArray(value), path, "an array");
        this.#putItems(type.item, at, value, path);
        break;
      default:
        must(type.kind === "struct" && typeof value === "object" && value !== null, path, "an object");
        this.#putFields(type.name, type.fields, at, value, path);
    }
  }

  /**
   * @param {string} typeName
   * @param {Field[]} fields
   * @param {number} at
   * @param {object} value
   * @param {string} path
   */
  #putFields(typeName, fields, at, value, path) {
    // A graphics library's vector has more to it than its numbers. Anywhere else a stranger is a misspelling.
    const foreign = typeName === "Vec3" || typeName === "Quat";
    for (const key of foreign ? [] : Object.keys(value)) {
      if (!fields.some(({ name }) => name === key)) {
        const known = fields.map(({ name }) => name).join(", ");
        throw new HindsightError({ cause: "invalid", detail: `${path} has no field "${key}"; it has: ${known}` });
      }
    }
    for (const { name, offset, type } of fields) {
      const given = foreign || Object.hasOwn(value, name) ? Reflect.get(value, name) : undefined;
      this.#put(type, at + offset, given, `${path}.${name}`);
    }
  }

  /**
   * @param {Layout} item
   * @param {number} at
   * @param {unknown[]} items
   * @param {string} path
   */
  #putItems(item, at, items, path) {
    const start = this.#putSpan(at, items.length, item.size, item.align);
    items.forEach((value, i) => {
      this.#put(item, start + i * item.size, value, `${path}[${i}]`);
    });
  }

  /**
   * @param {number} at
   * @param {Uint8Array} bytes
   */
  #putBytes(at, bytes) {
    const start = this.#putSpan(at, bytes.length, 1, 1);
    this.#bytes.set(bytes, start);
  }

  /**
   * @param {number} at
   * @param {number} count
   * @param {number} size
   * @param {number} align
   */
  #putSpan(at, count, size, align) {
    const start = this.#reserve(count * size, align);
    this.#view.setUint32(at, start, true);
    this.#view.setUint32(at + 4, count, true);
    return start;
  }
}

/**
 * @param {boolean} holds
 * @param {string} path
 * @param {string} wanted
 * @returns {asserts holds}
 */
function must(holds, path, wanted) {
  if (!holds) {
    throw new HindsightError({ cause: "invalid", detail: `${path} must be ${wanted}` });
  }
}
