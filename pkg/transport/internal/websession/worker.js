// One connection to a server, for dial_js.go. The page sends an Order, then frames that each begin with
// their lane, and null to end. It is sent News.

/** @typedef {{server: string, page: string, transport: string, protocol: number}} Order */
/** @typedef {[number, Uint8Array] | ["connected" | "refused" | "impossible" | "ended", string]} News */
/** @typedef {{host: string, port: number, hashes: string[], pass: string}} Directions */
/** @typedef {Uint8Array<ArrayBuffer>} Bytes */
/** @typedef {{name: string, start(): void, send(lane: number, frame: Bytes): void}} Carrier */

const datagramLane = 3;
// WebSocket joins the race this long after the order, and no sooner than this after the directions.
const fallbackMs = 2000;
const headStartMs = 1000;
const mostUnsentDatagrams = 32;

/** @type {Map<string, () => void>} */
const closers = new Map();
/** @type {Carrier | undefined} */
let carrier;

/** @param {News} message */
const report = (message) => postMessage(message);
/** @param {Uint8Array} frame */
const arrived = (frame) => report([performance.now(), frame]);
/** @param {unknown} error */
const ended = (error) => report(["ended", error instanceof Error ? error.message : String(error)]);

/** @param {MessageEvent<Order | Bytes | null>} event */
self.onmessage = ({ data }) => {
  if (data instanceof Uint8Array) {
    carrier?.send(data[0] ?? 0, data.subarray(1));
  } else if (data) {
    connect(data).catch(ended);
  } else {
    for (const closeCarrier of closers.values()) closeCarrier();
    // A worker that ends at once takes its connection with it before the server is told.
    setTimeout(() => close(), 1000);
  }
};

/** @param {Order} order */
async function connect(order) {
  const began = performance.now();
  const server = absolute(order.server || ".", order.page);
  if (!server || !/^https?:$/.test(server.protocol)) {
    return report([
      "impossible",
      `in a browser the server's address is the http or https URL of its --web, not "${order.server}"`,
    ]);
  }
  const hasTransport = typeof WebTransport === "function";
  if (order.transport === "webtransport" && !hasTransport) {
    return report(["impossible", "this page has no WebTransport, which needs https or localhost"]);
  }
  const base = `${server.origin}${server.pathname.replace(/\/$/, "")}/hindsight`;
  const query = `?protocol=${order.protocol}`;

  // Asked even for WebSocket, whose failures a browser does not explain.
  const answer = await fetch(`${base}/connect`, { method: "POST" }).catch(() => {
    throw new Error("no answer; check that the server runs there, and that an https page is given an https server");
  });
  if (answer.status === 403) return report(["refused", (await answer.text()).trim()]);
  if (!answer.ok || answer.headers.get("Content-Type") !== "application/json") {
    throw new Error(`the answer was HTTP status ${answer.status}; give the address that the server's --web serves`);
  }
  /** @type {Directions} */
  const directions = await answer.json();

  const socket = () => openSocket(`${base.replace("http", "ws")}/socket${query}`);
  if (order.transport === "websocket" || !hasTransport) {
    carrier = await socket();
  } else if (order.transport === "webtransport") {
    carrier = await openTransport(directions, server.hostname, query);
  } else {
    const wait = Math.max(began + fallbackMs - performance.now(), headStartMs);
    carrier = await withFallback(openTransport(directions, server.hostname, query), socket, wait);
  }
  for (const [name, closeCarrier] of closers) {
    if (name !== carrier.name) closeCarrier();
  }
  report(["connected", carrier.name]);
  carrier.start();
}

/**
 * @param {string} address
 * @param {string} page
 */
function absolute(address, page) {
  try {
    return new URL(address, page);
  } catch {
    return undefined;
  }
}

/**
 * @param {Promise<Carrier>} first
 * @param {() => Promise<Carrier>} second is tried once the first has failed, or has had its time
 * @param {number} waitMs
 */
async function withFallback(first, second, waitMs) {
  /** @type {Promise<undefined>} */
  const late = new Promise((resolve) => setTimeout(resolve, waitMs));
  const early = await Promise.race([first.catch(() => undefined), late]);
  return (
    early ??
    Promise.any([first, second()]).catch((/** @type {AggregateError} */ all) => {
      throw new Error(all.errors.map((error) => error.message).join("; "));
    })
  );
}

/**
 * @param {string} url
 * @returns {Promise<Carrier>}
 */
function openSocket(url) {
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  closers.set("websocket", () => socket.close());
  return new Promise((resolve, reject) => {
    socket.onclose = () => reject(new Error("WebSocket failed: the server is busy, or a proxy does not pass it on"));
    socket.onopen = () =>
      resolve({
        name: "websocket",
        start() {
          socket.onmessage = ({ data }) => arrived(new Uint8Array(data));
          socket.onclose = () => ended("the WebSocket was closed");
        },
        send(_, frame) {
          if (socket.readyState === WebSocket.OPEN) socket.send(frame);
        },
      });
  });
}

/**
 * @param {Directions} directions
 * @param {string} pageHost
 * @param {string} query
 * @returns {Promise<Carrier>}
 */
async function openTransport({ host, port, hashes, pass }, pageHost, query) {
  const named = host.includes(":") ? `[${host}]` : host || pageHost;
  // A browser tries one of localhost's two addresses, and many a server has only this one.
  const address = `${named === "localhost" ? "127.0.0.1" : named}:${port}`;
  const session = new WebTransport(`https://${address}/hindsight/transport${query}&pass=${pass}`, {
    congestionControl: "low-latency",
    serverCertificateHashes: hashes.map((hex) => ({
      algorithm: "sha-256",
      value: Uint8Array.from(hex.match(/../g) ?? [], (pair) => Number.parseInt(pair, 16)),
    })),
  });
  closers.set("webtransport", () => session.close());
  const closed = session.closed.catch(() => undefined);
  await session.ready.catch(() => {
    throw new Error(`WebTransport failed: check that ${address} is open for UDP`);
  });

  /** @type {WebTransportDatagramDuplexStream & {createWritable?(): WritableStream}} */
  const datagrams = session.datagrams;
  datagrams.incomingHighWaterMark = 128;
  datagrams.outgoingHighWaterMark = mostUnsentDatagrams;
  datagrams.outgoingMaxAge = 250;
  const datagramWriter = (datagrams.createWritable?.() ?? datagrams.writable).getWriter();
  let unsentDatagrams = 0;
  /** @type {Promise<WritableStreamDefaultWriter>[]} */
  const lanes = [];
  const lost = () => ended("the WebTransport session was closed");
  return {
    name: "webtransport",
    start() {
      closed.then(lost);
      readEach(datagrams.readable, arrived).catch(lost);
      readEach(session.incomingUnidirectionalStreams, (stream) => readFrames(stream).catch(lost)).catch(lost);
    },
    send(lane, frame) {
      if (lane !== datagramLane) {
        const sized = new Uint8Array(2 + frame.length);
        sized.set([frame.length >> 8, frame.length & 0xff]);
        sized.set(frame, 2);
        lanes[lane] ??= session.createUnidirectionalStream().then((stream) => stream.getWriter());
        lanes[lane].then((writer) => writer.write(sized)).catch(lost);
      } else if (unsentDatagrams < mostUnsentDatagrams) {
        unsentDatagrams++;
        datagramWriter.write(frame).then(() => unsentDatagrams--, lost);
      }
    },
  };
}

/**
 * @template T
 * @param {ReadableStream<T>} stream
 * @param {(chunk: T) => void} take
 */
async function readEach(stream, take) {
  const reader = stream.getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) take(next.value);
}

/** @param {ReadableStream<Uint8Array>} stream has two bytes of length before each frame */
function readFrames(stream) {
  let unread = new Uint8Array();
  return readEach(stream, (chunk) => {
    const joined = new Uint8Array(unread.length + chunk.length);
    joined.set(unread);
    joined.set(chunk, unread.length);
    for (unread = joined; unread.length >= 2; ) {
      const end = 2 + new DataView(unread.buffer, unread.byteOffset).getUint16(0);
      if (unread.length < end) break;
      arrived(unread.slice(2, end));
      unread = unread.subarray(end);
    }
  });
}
