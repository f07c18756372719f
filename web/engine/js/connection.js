// The page's end of the worker's protocol. It is not promised: other pages use stridelab.js.

/**
 * @typedef {import('./stridelab.js').Engine['capabilities'] & { missing: Record<string, string> }} Capabilities
 * @typedef {{ signal?: AbortSignal, transfer?: Transferable[], onProgress?: (done: number) => void }} CallOptions
 * @typedef {{ resolve(value: any): void, reject(error: Error): void, onProgress?(done: number): void }} Pending
 */

const MAX_THREADS = 256;

/**
 * @param {string} code
 * @param {string} message
 */
export function refusal(code, message) {
  return Object.assign(new Error(message), { code });
}

/**
 * @param {{ threads?: number, baseUrl?: string | URL }} options
 * @param {string} [obstacle] why nothing else has supplied the isolation headers
 */
export async function connect({ threads = Math.min(navigator.hardwareConcurrency || 1, MAX_THREADS), baseUrl }, obstacle) {
  if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
    throw refusal('invalid_argument', `threads must be a whole number from 1 to ${MAX_THREADS}, not ${String(threads)}`);
  }
  const script = workerUrl(baseUrl);
  if (!globalThis.crossOriginIsolated) {
    return new Connection(script).start({
      whyNoThreads:
        'the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: same-origin and ' +
        `Cross-Origin-Embedder-Policy: require-corp${obstacle ? `, because ${obstacle}` : ''}`,
    });
  }
  return new Connection(script)
    .start({ threads })
    .catch((error) => new Connection(script).start({ whyNoThreads: `the thread pool did not start: ${error.message}` }));
}

/** @param {string | URL | undefined} baseUrl */
function workerUrl(baseUrl) {
  try {
    const folder = baseUrl === undefined ? import.meta.url : new URL(String(baseUrl).replace(/([^/])$/, '$1/'), location.href);
    const script = new URL('worker.js', folder);
    if (script.origin === location.origin) return script;
  } catch {
    // Not a URL at all, which gets the same advice.
  }
  throw refusal('invalid_argument', `the engine's files must be in a folder of ${location.origin}; set baseUrl to it`);
}

class Connection {
  /** @type {Capabilities} */
  capabilities = { backends: [], threads: 1, missing: {} };
  /** @type {Map<number, Pending>} */
  #pending = new Map();
  #lastId = 0;
  /** @type {string | undefined} */
  #whyLost;
  #name = `stridelab-${Math.random()}`;
  #panics = new BroadcastChannel(this.#name);
  #worker;

  /** @param {URL} script */
  constructor(script) {
    this.#worker = new Worker(script, { type: 'module', name: 'stridelab' });
    this.#worker.onmessage = ({ data }) => this.#hear(data);
    this.#worker.onerror = (event) => this.#lose(`the engine's worker failed: ${event.message ?? `${script} did not load`}`);
    this.#panics.onmessage = ({ data }) => this.#lose(`the engine's worker failed: ${data}`);
  }

  /** @param {{ threads?: number, whyNoThreads?: string }} options */
  async start(options) {
    try {
      this.capabilities = await this.call('start', { ...options, name: this.#name });
    } catch (error) {
      this.close();
      throw error;
    }
    // A worker that is killed sends no event, but it does let go of its lock.
    navigator.locks?.request(this.#name, () => this.#lose("the engine's worker has died")).catch(() => {});
    return this;
  }

  checkAlive() {
    if (this.#whyLost) throw refusal('engine_lost', this.#whyLost);
  }

  /**
   * @param {string} method
   * @param {object} request
   * @param {CallOptions} [options]
   * @returns {Promise<any>}
   */
  async call(method, request, { signal, transfer = [], onProgress } = {}) {
    this.checkAlive();
    if (signal && !(signal instanceof AbortSignal)) throw refusal('invalid_argument', 'signal must be an AbortSignal');
    const cancelled = () => refusal('cancelled', 'the run was cancelled');
    if (signal?.aborted) throw cancelled();
    const id = ++this.#lastId;
    try {
      this.#worker.postMessage({ id, method, request, reportsProgress: Boolean(onProgress) }, transfer);
    } catch (error) {
      throw refusal('invalid_argument', `the request must be plain data: ${String(error).slice(0, 200)}`);
    }
    const cancel = () => {
      this.#worker.postMessage({ id, method: 'cancel' });
      this.#pending.get(id)?.reject(cancelled());
    };
    signal?.addEventListener('abort', cancel);
    try {
      return await new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject, onProgress }));
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  close() {
    this.#lose('the engine was closed');
  }

  /** @param {{ id: number, done?: number, result?: unknown, error?: { code: string, message: string } }} reply */
  #hear({ id, done, result, error }) {
    const pending = this.#pending.get(id);
    if (error?.code === 'engine_lost') this.#lose(error.message);
    else if (error) pending?.reject(refusal(error.code, error.message));
    else if (done !== undefined) pending?.onProgress?.(done);
    else pending?.resolve(result);
  }

  /** @param {string} why */
  #lose(why) {
    this.#whyLost ??= why;
    this.#worker.terminate();
    this.#panics.close();
    for (const { reject } of this.#pending.values()) reject(refusal('engine_lost', this.#whyLost));
  }
}
