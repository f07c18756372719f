// The page's one connection to the engine.
import { whyNotIsolated } from './hosting.js';

/** @typedef {Awaited<ReturnType<typeof import('../../engine/js/connection.js').connect>>} Connection */

/** @type {Promise<Connection> | undefined} */
let connecting;

/** @returns {Promise<Connection>} */
async function connect() {
  const module = await import(new URL('engine/connection.js', document.baseURI).href);
  return module.connect({}, whyNotIsolated());
}

/** The engine loads on first use, and afresh after it has been lost. */
function engine() {
  /** @param {Connection} known */
  const ifAlive = (known) => (known.checkAlive(), known);
  connecting = connecting?.then(ifAlive).catch(connect) ?? connect();
  return connecting;
}

export async function engineCapabilities() {
  return (await engine()).capabilities;
}

/**
 * @param {string} method
 * @param {{ bytes?: Uint8Array<ArrayBuffer> }} request
 * @param {AbortSignal | undefined} signal
 * @param {((done: number) => void) | undefined} onProgress
 */
export async function callEngine(method, request, signal, onProgress) {
  return (await engine()).call(method, request, { signal, onProgress, transfer: request.bytes && [request.bytes.buffer] });
}

/** A lost engine has taken its buffers with it. @param {string} buffer */
export function freeBuffer(buffer) {
  connecting?.then((connection) => connection.call('free', { buffer })).catch(() => {});
}
