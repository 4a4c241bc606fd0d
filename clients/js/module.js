/** @import { Description } from "./layout.js" */

import { HindsightError } from "./error.js";

/** The version of the description that this package reads. */
const version = 1;

/**
 * @typedef {(name: string, request: Uint8Array | null, last?: number | (() => void)) => number | undefined} Call
 * @typedef {(request: Uint8Array, done: (result: Call | number) => void) => void} Begin
 * @typedef {{ description: Description, dial: Begin, open: Begin, memory: WebAssembly.Memory, server: string }} Module
 * @typedef {{ fault: string } | { description: string, dial: Begin, open: Begin }} Started
 * @typedef {{ env: Record<string, string>, importObject: WebAssembly.Imports, run(i: WebAssembly.Instance): Promise<void> }} Runtime
 */

/** @type {Map<string, Promise<Module>>} */
const modules = new Map();

/**
 * Downloads and starts a game's client, once for each page.
 * @param {string | URL} assets
 * @param {(share: number) => void} onProgress
 */
export function load(assets = "hindsight-client/", onProgress = () => {}) {
  const folder = new URL(String(assets).replace(/\/?$/, "/"), document.baseURI);
  let module = modules.get(folder.href);
  if (!module) {
    module = start(folder, onProgress).catch((error) => {
      modules.delete(folder.href);
      const detail = `the game's client did not load from ${folder}: ${error instanceof Error ? error.message : error}`;
      throw error instanceof HindsightError ? error : new HindsightError({ cause: "download", detail });
    });
    modules.set(folder.href, module);
  }
  return module;
}

/**
 * @param {URL} folder
 * @param {(share: number) => void} onProgress
 * @returns {Promise<Module>}
 */
async function start(folder, onProgress) {
  /** @type {{ hash: string, bytes: number, server: string }} */
  const build = await (await get(new URL("game.json", folder), "no-cache")).json();
  // With the hash in their addresses, no cache can pair one build's runtime with another's code.
  const [code] = await Promise.all([
    download(new URL(`game.wasm.gz?${build.hash}`, folder), (bytes) => onProgress(Math.min(bytes / build.bytes, 1))),
    import(/* @vite-ignore */ /* webpackIgnore: true */ new URL(`wasm_exec.js?${build.hash}`, folder).href),
  ]);
  /** @type {Runtime} */
  const go = new (Reflect.get(globalThis, "Go"))();
  const { instance } = await WebAssembly.instantiate(code, go.importObject);
  const started = await run(go, instance, `hindsightStarted${Math.random()}`);
  if ("fault" in started) {
    throw new HindsightError({ cause: "invalid", detail: started.fault });
  }
  /** @type {Description} */
  const description = JSON.parse(started.description);
  if (description.version !== version) {
    throw new Error("it is from another version of Hindsight than this package; build both from one");
  }
  const memory = /** @type {WebAssembly.Memory} */ (instance.exports.mem);
  return { description, dial: started.dial, open: started.open, memory, server: build.server };
}

/**
 * @param {Runtime} go
 * @param {WebAssembly.Instance} instance
 * @param {string} callback a name for the global function through which the client reports
 * @returns {Promise<Started>}
 */
function run(go, instance, callback) {
  return new Promise((resolve, reject) => {
    Reflect.set(globalThis, callback, resolve);
    go.env = { HINDSIGHT_STARTED: callback };
    go.run(instance).then(() => reject(new Error("its main function ended before bind.Program's Main ran")), reject);
  }).finally(() => Reflect.deleteProperty(globalThis, callback));
}

/**
 * @param {URL} url
 * @param {RequestCache} cache
 */
async function get(url, cache = "default") {
  const response = await fetch(url, { cache });
  if (!response.ok) {
    throw new Error(`${url.pathname}: status ${response.status}`);
  }
  return response;
}

/**
 * Unpacks the code here, so that a host need not be set up to compress it.
 * @param {URL} url
 * @param {(bytes: number) => void} onBytes
 */
async function download(url, onBytes) {
  let bytes = 0;
  const counter = new TransformStream({
    transform(chunk, stream) {
      bytes += chunk.length;
      onBytes(bytes);
      stream.enqueue(chunk);
    },
  });
  const blob = await new Response((await get(url)).body?.pipeThrough(counter)).blob();
  // Some hosts declare a .gz file as compressed, and the browser has then unpacked it.
  const [first] = new Uint8Array(await blob.slice(0, 1).arrayBuffer());
  return new Response(first === 0x1f ? blob.stream().pipeThrough(new DecompressionStream("gzip")) : blob).arrayBuffer();
}
