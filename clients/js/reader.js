/** @import { Layout } from "./layout.js" */

/** @typedef {(view: DataView, base: number, at: number) => unknown} Reader `base` is where the buffer starts. */

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });
const shortText = 32;
/** For what a frame has most of. */
const shortcuts = new Map([
  ["Vec3", readVec3],
  ["Quat", readQuat],
]);

/**
 * Returns a function that makes plain objects of a flat value. They share no memory with the buffer.
 * @param {Layout} type
 * @returns {Reader}
 */
export function readerOf(type) {
  switch (type.kind) {
    case "bool":
      return (view, _, at) => view.getUint8(at) !== 0;
    case "i32":
      return (view, _, at) => view.getInt32(at, true);
    case "enum":
      return (view, _, at) => type.names[view.getInt32(at, true)];
    case "count":
      return (view, _, at) => view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
    case "i64":
      return (view, _, at) => view.getBigInt64(at, true);
    case "u64":
      return (view, _, at) => view.getBigUint64(at, true);
    case "f32":
      return (view, _, at) => view.getFloat32(at, true);
    case "f64":
      return (view, _, at) => view.getFloat64(at, true);
    case "text":
      return readText;
    case "bytes":
      return (view, base, at) => new Uint8Array(copySpan(view, base, at, 1));
    case "list":
      return listReader(type.item);
    case "struct":
      return shortcuts.get(type.name) ?? structReader(type.fields);
    case "variant":
      return variantReader(type.fields);
  }
}

/** @type {Reader} */
function readVec3(view, _, at) {
  return { x: view.getFloat64(at, true), y: view.getFloat64(at + 8, true), z: view.getFloat64(at + 16, true) };
}

/** @type {Reader} */
function readQuat(view, _, at) {
  const [x, y, z] = [view.getFloat64(at, true), view.getFloat64(at + 8, true), view.getFloat64(at + 16, true)];
  return { x, y, z, w: view.getFloat64(at + 24, true) };
}

/** @type {Reader} */
function readText(view, base, at) {
  const start = base + view.getUint32(at, true);
  const length = view.getUint32(at + 4, true);
  // A frame has hundreds of short names, for which a TextDecoder is slow to call.
  let text = "";
  while (length <= shortText && text.length < length && view.getUint8(start + text.length) < 0x80) {
    text += String.fromCharCode(view.getUint8(start + text.length));
  }
  return text.length === length ? text : utf8.decode(copySpan(view, base, at, 1));
}

/**
 * @param {DataView} view
 * @param {number} base
 * @param {number} at
 * @param {number} itemSize
 */
function copySpan(view, base, at, itemSize) {
  const start = view.byteOffset + base + view.getUint32(at, true);
  return view.buffer.slice(start, start + itemSize * view.getUint32(at + 4, true));
}

/**
 * @param {Layout} item
 * @returns {Reader}
 */
function listReader(item) {
  if (item.kind === "f32") {
    return (view, base, at) => new Float32Array(copySpan(view, base, at, item.size));
  }
  const read = readerOf(item);
  return (view, base, at) => {
    const start = base + view.getUint32(at, true);
    const count = view.getUint32(at + 4, true);
    const items = [];
    for (let i = 0; i < count; i++) {
      items.push(read(view, base, start + i * item.size));
    }
    return items;
  };
}

/**
 * @param {import("./layout.js").Field[]} fields
 * @returns {Reader}
 */
function structReader(fields) {
  const parts = fields.map(({ name, offset, type }) => ({ name, offset, read: readerOf(type) }));
  /** @type {Record<string, unknown>} */
  const blank = Object.fromEntries(fields.map(({ name }) => [name, null]));
  return (view, base, at) => {
    const value = { ...blank };
    for (const { name, offset, read } of parts) {
      value[name] = read(view, base, at + offset);
    }
    return value;
  };
}

/**
 * @param {import("./layout.js").Field[]} cases
 * @returns {Reader}
 */
function variantReader(cases) {
  const readers = cases.map(({ name, type }) => ({ name, read: readerOf(type) }));
  return (view, base, at) => {
    const chosen = readers[view.getUint32(at + 4, true)];
    return { name: chosen?.name, value: chosen?.read(view, base, base + view.getUint32(at, true)) };
  };
}
