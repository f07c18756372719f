// The page's end of the worker's protocol. It is not promised: other pages use stridelab.js.

/**
 * @typedef {import('./stridelab.js').Engine['capabilities'] & { missing: Record<string, string> }} Capabilities
 * @typedef {{ signal?: AbortSignal, transfer?: Transferable[], onProgress?: (done: number) => void }} CallOptions
 * @typedef {{ resolve(value: any): void, reject(error: Error): void, onProgress?(done: number): void }} Pending
 */

const MAX_THREADS = 256;

let isClaimed = false;

/**
 * @param {string} code
 * @param {string} message
 */
export function refusal(code, message) {
  return Object.assign(new Error(message), { code });
}

/**
 * @param {{ threads?: number, baseUrl?: string | URL, inline?: boolean }} options
 * @param {string} [obstacle] why nothing else has supplied the isolation headers
 */
export async function connect({ threads = Math.min(navigator.hardwareConcurrency || 1, MAX_THREADS), baseUrl, inline }, obstacle) {
  if (!Number.isInteger(threads) || threads < 1 || threads > MAX_THREADS) {
    throw refusal('invalid_argument', `threads must be a whole number from 1 to ${MAX_THREADS}, not ${String(threads)}`);
  }
  const script = workerUrl(baseUrl);
  const Inline = inline ? await claimThisWorker(script) : undefined;
  const fresh = () => new Connection(script, Inline && new Inline());
  if (!globalThis.crossOriginIsolated) {
    return fresh().start({
      whyNoThreads:
        'the page is not cross-origin isolated; serve it with Cross-Origin-Opener-Policy: same-origin and ' +
        `Cross-Origin-Embedder-Policy: require-corp${obstacle ? `, because ${obstacle}` : ''}`,
    });
  }
  return fresh()
    .start({ threads })
    .catch((error) => fresh().start({ whyNoThreads: `the thread pool did not start: ${error.message}` }));
}

/**
 * @param {URL} script
 * @returns {Promise<new () => Worker>}
 */
async function claimThisWorker(script) {
  if ('document' in globalThis) throw refusal('unsupported', 'an inline engine would block the page; create it in a worker');
  // A thread can load the module and start its pool only once.
  if (isClaimed) throw refusal('unsupported', 'this worker has had an inline engine, and can have only one');
  isClaimed = true;
  const folder = new URL('.', script);
  const { InlineWorker } = await import(/* @vite-ignore */ /* webpackIgnore: true */ `${folder}inline.js`).catch((error) => {
    isClaimed = false;
    throw refusal('engine_lost', `the engine did not load from ${folder}: ${error}`);
  });
  return InlineWorker;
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

  /**
   * @param {URL} script
   * @param {Worker} [worker]
   */
  constructor(script, worker = new Worker(script, { type: 'module', name: 'stridelab' })) {
    this.#worker = worker;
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

  /** Whether every call has been answered or cancelled. */
  get isIdle() {
    return this.#pending.size === 0;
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
    /** @type {Promise<any>} */
    const answer = new Promise((resolve, reject) => this.#pending.set(id, { resolve, reject, onProgress }));
    try {
      this.#worker.postMessage({ id, method, request, reportsProgress: Boolean(onProgress) }, transfer);
    } catch (error) {
      this.#pending.delete(id);
      throw refusal('invalid_argument', `the request must be plain data: ${String(error).slice(0, 200)}`);
    }
    const cancel = () => {
      this.#worker.postMessage({ id, method: 'cancel' });
      this.#pending.get(id)?.reject(cancelled());
      this.#pending.delete(id);
    };
    signal?.addEventListener('abort', cancel);
    try {
      return await answer;
    } finally {
      this.#pending.delete(id);
      signal?.removeEventListener('abort', cancel);
    }
  }

  /**
   * Sends a message that cannot be refused. Later calls come after it, so nobody need wait for its answer.
   * @param {string} method
   * @param {object} request
   */
  tell(method, request) {
    this.#worker.postMessage({ id: ++this.#lastId, method, request });
  }

  close() {
    this.#lose('the engine was closed');
  }

  /** @param {{ id: number, done?: number, result?: { id?: string }, error?: { code: string, message: string } }} reply */
  #hear({ id, done, result, error }) {
    const pending = this.#pending.get(id);
    if (error?.code === 'engine_lost') this.#lose(error.message);
    else if (error) pending?.reject(refusal(error.code, error.message));
    else if (done !== undefined) pending?.onProgress?.(done);
    else if (pending) pending.resolve(result);
    // The call was cancelled too late for the worker to hear, and nobody else knows of this buffer.
    else if (result?.id) this.call('free', { buffer: result.id }).catch(() => {});
  }

  /** @param {string} why */
  #lose(why) {
    this.#whyLost ??= why;
    this.#worker.terminate();
    this.#panics.close();
    for (const { reject } of this.#pending.values()) reject(refusal('engine_lost', this.#whyLost));
  }
}
