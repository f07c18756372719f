// Owns the wasm module, its thread pool, the GPU device and the uploaded buffers. web/protocol has the messages.
import { findAdapter, nudgingDevice } from './adapter.js';
import { loadWithThreads } from './pool.js';

/**
 * @typedef {import('./connection.js').Capabilities} Capabilities
 * @typedef {{ free(): void, share(): WasmBuffer, read(): Promise<ArrayBufferView>, write(request: Request): void,
 *   touch(): void, window(): Uint8Array | undefined, length: number }} WasmBuffer
 * @typedef {{ cancelled: boolean, pause(done: number): Promise<boolean> }} Call
 * @typedef {Record<string, any>} Request
 */

const GPU_CONTENDERS = /^webgpu|_per_output$|^stridelab$/;

/** The module that wasm-bindgen generates at build time. @type {any} */
let wasm;
/** @type {Capabilities} */
const capabilities = { backends: ['naive', 'odometer', 'simd'], threads: 1, missing: {} };
/** @type {Map<string, WasmBuffer>} */
const buffers = new Map();
/** @type {Map<number, Call>} */
const calls = new Map();
/** It is part of every buffer's id, so that an id from a lost engine names nothing in the next. */
let engineName = '';
let buffersMade = 0;
/** GPU runs take turns, so that they share one device and one upload. */
const inGpuTurn = newQueue();
/** So do uses of a file, because they share one reader. */
const inFileTurn = newQueue();
/** Only the file that was used last stays open. @type {{ token: unknown, file: any } | undefined} */
let opened;

/** @type {Record<string, (request: Request, call: Call) => unknown>} */
const methods = {
  async start({ threads, whyNoThreads, name }) {
    if (navigator.locks) {
      await new Promise((held) => navigator.locks.request(name, () => new Promise(() => held(undefined))).catch(held));
    }
    engineName = name;
    const [loaded, adapter] = await Promise.all([threads ? loadWithThreads(threads, name) : loadWithoutThreads(), findAdapter()]);
    wasm = loaded;
    wasm.reportPanicsTo(name);
    if (threads) {
      capabilities.threads = threads;
      capabilities.backends.push('threads');
    } else capabilities.missing.threads = whyNoThreads;
    if (typeof adapter === 'string') capabilities.missing.webgpu = adapter;
    else Object.assign(capabilities, adapter).backends.push('webgpu');
    return capabilities;
  },

  upload({ dtype, bytes }) {
    try {
      return keep(wasm.Buffer.upload(dtype, bytes));
    } finally {
      // Gives the memory back now rather than at some later garbage collection.
      bytes.buffer.transfer?.(0);
    }
  },

  async generate(request, call) {
    return keep(await wasm.Buffer.generate(request, request.given ? bufferWith(request.given).share() : undefined, call), call);
  },

  open: (request) => withFile(request, (file) => file.entries()),
  load: ({ file, place }, call) => withFile(file, async (source) => call.cancelled || keep(await source.load(place, call), call)),
  download: async ({ buffer }) => ({ values: await bufferWith(buffer).read() }),
  touch: ({ buffer }) => bufferWith(buffer).touch(),
  parseLayout: async (request) => (await loadReader()).parseLayout(request),
  readCode: async (request) => (await loadReader()).readCode(request),
  applyView: async (request) => (await loadReader()).applyView(request),

  write(request) {
    const buffer = bufferWith(request.buffer);
    buffer.write(request);
    request.bytes.buffer.transfer?.(0);
    return { window: buffer.window() };
  },

  free({ buffer }) {
    buffers.get(buffer)?.free();
    buffers.delete(buffer);
  },

  plan: (request) => wasm.plan(request, capabilities.threads),
  planZip: (request) => wasm.planZip(request),

  async run(request, call) {
    const backend = request.backend ?? (capabilities.missing.threads ? 'simd' : 'threads');
    const { kept, ...reply } = (await run(wasm.run, backend, { ...request, backend }, call)) ?? {};
    return kept ? { ...reply, ...keep(kept, call) } : reply;
  },

  measure: (request, call) => run(wasm.measure, GPU_CONTENDERS.test(request.contender) ? 'webgpu' : request.contender, request, call),
  gpuCeiling: (_, call) => onGpu(() => wasm.gpuCeiling(call)),
  testGpu: (_, call) => onGpu(() => wasm.testGpu(call)),
};

/** The module that reads text, which most callers never need. @type {Promise<any> | undefined} */
let reader;

function loadReader() {
  reader ??= import(new URL('reader/stridelab_reader.js', import.meta.url).href)
    .then((module) => module.default().then(() => module))
    .catch((error) => {
      reader = undefined;
      throw { code: 'unsupported', message: `the reader of text did not load: ${error}` };
    });
  return reader;
}

async function loadWithoutThreads() {
  const module = await import(new URL('single/stridelab_engine.js', import.meta.url).href);
  await module.default();
  return module;
}

/**
 * @param {Request} request
 * @param {(file: any) => unknown} use
 */
function withFile({ blob, token }, use) {
  return inFileTurn(() => {
    if (!opened || opened.token !== token) {
      const file = new wasm.OpenFile(blob);
      opened?.file.free();
      opened = { token, file };
    }
    return use(opened.file);
  });
}

/** @param {string} id */
function bufferWith(id) {
  const buffer = buffers.get(id);
  if (!buffer) throw { code: 'invalid_argument', message: 'the buffer has been freed, or was lost with an earlier engine' };
  return buffer;
}

/**
 * @param {WasmBuffer} buffer
 * @param {Call} [call]
 */
function keep(buffer, call) {
  if (call?.cancelled) return buffer.free();
  const id = `${engineName} ${++buffersMade}`;
  buffers.set(id, buffer);
  return { id, length: buffer.length, window: buffer.window() };
}

/**
 * @param {(first: WasmBuffer, second: WasmBuffer | undefined, request: Request, pool: number, call: Call) => unknown} work
 * @param {string} backend
 * @param {Request} request
 * @param {Call} call
 * @returns {any}
 */
function run(work, backend, request, call) {
  checkPresent(backend);
  const inputs = [request.buffer, ...(request.second ? [request.second] : [])].map(bufferWith).map((buffer) => buffer.share());
  const start = () =>
    call.cancelled ? inputs.forEach((buffer) => buffer.free()) : work(inputs[0], inputs[1], request, capabilities.threads, call);
  return backend === 'webgpu' ? onGpu(start) : start();
}

/** @param {string} backend */
function checkPresent(backend) {
  if (Object.hasOwn(capabilities.missing, backend)) {
    throw { code: 'unsupported', message: `there is no ${backend} backend: ${capabilities.missing[backend]}` };
  }
}

/** @param {() => unknown} work */
function onGpu(work) {
  checkPresent('webgpu');
  return inGpuTurn(() => nudgingDevice(work));
}

/** @returns {(work: () => unknown) => Promise<unknown>} what starts its work once all earlier work has settled */
function newQueue() {
  /** @type {Promise<unknown>} */
  let last = Promise.resolve();
  return (work) => {
    const outcome = last.then(work);
    // Not the outcome itself, which would keep a large result alive.
    last = Promise.allSettled([outcome]).then(() => {});
    return outcome;
  };
}

// Only a new task lets a waiting message in; promises and scheduler.yield() do not, and timers are slowed down.
const { port1: sleeper, port2: waker } = new MessageChannel();
/** @type {((value: unknown) => void)[]} */
const sleeping = [];
sleeper.onmessage = () => sleeping.shift()?.(undefined);

function nextTask() {
  waker.postMessage(null);
  return new Promise((wake) => sleeping.push(wake));
}

/**
 * Takes one message, and posts its progress and its answer.
 * @param {{ id: number, method: string, request: Request, reportsProgress?: boolean }} message
 * @param {(reply: any, transfer?: Transferable[]) => void} post
 */
export async function serve({ id, method, request, reportsProgress }, post) {
  if (method === 'cancel') {
    const call = calls.get(id);
    if (call) call.cancelled = true;
    return;
  }
  /** @type {Call} */
  const call = {
    cancelled: false,
    async pause(done) {
      if (reportsProgress) post({ id, done });
      await nextTask();
      return !call.cancelled;
    },
  };
  calls.set(id, call);
  try {
    const result = /** @type {{ values?: ArrayBufferView<ArrayBuffer> } | undefined} */ (await methods[method](request, call));
    post({ id, result }, ArrayBuffer.isView(result?.values) ? [result.values.buffer] : []);
  } catch (error) {
    // Refusals are plain objects. A real exception may have left the wasm module in any state.
    const fatal = { code: 'engine_lost', message: `the engine's worker failed: ${error}` };
    post({ id, error: error instanceof Error ? fatal : error });
  } finally {
    calls.delete(id);
  }
}

/** Stops every call and frees every buffer, where there is no worker to end. */
export function clear() {
  for (const call of calls.values()) call.cancelled = true;
  for (const buffer of buffers.values()) buffer.free();
  buffers.clear();
}
