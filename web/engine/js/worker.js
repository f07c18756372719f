// Owns the wasm module, its thread pool, the GPU device and the uploaded buffers.

/**
 * @typedef {import('./connection.js').Capabilities} Capabilities
 * @typedef {{ free(): void, share(): WasmBuffer, bytes(): Uint8Array, length: number }} WasmBuffer
 * @typedef {{ cancelled: boolean, pause(done: number): Promise<boolean> }} Call
 * @typedef {Record<string, any>} Request
 */

const POOL_START_MS = 20_000;

/** The module that wasm-bindgen generates at build time. @type {any} */
let wasm;
/** The one for pastes, views and export. @type {Promise<any> | undefined} */
let text;
/** @type {Capabilities} */
const capabilities = { backends: ['naive', 'odometer', 'simd'], threads: 1, missing: {} };
/** @type {Map<number, WasmBuffer>} */
const buffers = new Map();
/** @type {Map<number, Call>} */
const calls = new Map();
let lastBuffer = 0;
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
    await Promise.all([loadWasm(threads, name), findAdapter()]);
    if (threads) {
      capabilities.threads = threads;
      capabilities.backends.push('threads');
    } else capabilities.missing.threads = whyNoThreads;
    if (!capabilities.missing.webgpu) capabilities.backends.push('webgpu');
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
  load: (request, call) => withFile(request, async (file) => call.cancelled || keep(await file.load(request.place, call), call)),
  download: ({ buffer }) => ({ values: bufferWith(buffer).bytes() }),
  readPaste: async (request) => (await loadText()).readPaste(request),
  applyView: async (request) => (await loadText()).applyView(request),
  exportCode: async (request) => (await loadText()).exportCode(request),

  free({ buffer }) {
    buffers.get(buffer)?.free();
    buffers.delete(buffer);
  },

  plan: (request) => wasm.plan({ ...request, threads: request.threads ?? capabilities.threads }),

  reduce(request, call) {
    const backend = request.backend ?? (capabilities.missing.threads ? 'simd' : 'threads');
    return run(wasm.reduce, backend, { ...request, backend }, call);
  },

  measure: (request, call) => run(wasm.measure, request.contender, request, call),
};

/**
 * @param {number | undefined} threads
 * @param {string} name
 */
async function loadWasm(threads, name) {
  wasm = await import(`./${threads ? 'threads' : 'single'}/stridelab_engine.js`);
  await wasm.default();
  wasm.reportPanicsTo(name);
  // This worker is one of the threads.
  if (!threads || threads === 1) return;
  await new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error(`no answer within ${POOL_START_MS} ms`)), POOL_START_MS);
    wasm.initThreadPool(threads - 1).then(resolve, reject);
  });
}

function loadText() {
  text ??= import(new URL('text/stridelab_text.js', import.meta.url).href)
    .then(async (module) => (await module.default(), module))
    .catch((error) => {
      text = undefined;
      throw { code: 'unsupported', message: `the engine's text module did not load: ${error}` };
    });
  return text;
}

async function findAdapter() {
  const gpu = Reflect.get(navigator, 'gpu');
  const adapter = await gpu?.requestAdapter({ powerPreference: 'high-performance' }).catch(() => null);
  if (!adapter) {
    capabilities.missing.webgpu = gpu
      ? 'the browser offers no adapter; turn on hardware acceleration, or WebGPU in its flags'
      : 'this browser has no WebGPU here; it needs a recent browser, and https or localhost';
    return;
  }
  const { vendor, architecture, description, isFallbackAdapter } = adapter.info ?? {};
  capabilities.adapter = description || [vendor, architecture].filter(Boolean).join(' ') || 'unnamed adapter';
  capabilities.softwareAdapter = Boolean(isFallbackAdapter) || /swiftshader|llvmpipe|warp/i.test(`${architecture} ${description}`);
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

/** @param {number} id */
function bufferWith(id) {
  const buffer = buffers.get(id);
  if (!buffer) throw { code: 'invalid_argument', message: 'the buffer has been freed' };
  return buffer;
}

/**
 * @param {WasmBuffer} buffer
 * @param {Call} [call]
 */
function keep(buffer, call) {
  if (call?.cancelled) return buffer.free();
  buffers.set(++lastBuffer, buffer);
  return { id: lastBuffer, length: buffer.length };
}

/**
 * @param {(buffer: WasmBuffer, request: Request, call: Call) => unknown} work
 * @param {string} backend
 * @param {Request} request
 * @param {Call} call
 */
function run(work, backend, request, call) {
  if (Object.hasOwn(capabilities.missing, backend)) {
    throw { code: 'unsupported', message: `there is no ${backend} backend: ${capabilities.missing[backend]}` };
  }
  const buffer = bufferWith(request.buffer).share();
  const start = () => (call.cancelled ? buffer.free() : work(buffer, { ...request, pool: capabilities.threads }, call));
  return backend === 'webgpu' ? inGpuTurn(start) : start();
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

onmessage = async ({ data: { id, method, request, reportsProgress } }) => {
  if (method === 'cancel') {
    const call = calls.get(id);
    if (call) call.cancelled = true;
    return;
  }
  /** @type {Call} */
  const call = {
    cancelled: false,
    async pause(done) {
      if (reportsProgress) postMessage({ id, done });
      await nextTask();
      return !call.cancelled;
    },
  };
  calls.set(id, call);
  try {
    const result = /** @type {{ values?: ArrayBufferView<ArrayBuffer> } | undefined} */ (await methods[method](request, call));
    postMessage({ id, result }, { transfer: ArrayBuffer.isView(result?.values) ? [result.values.buffer] : [] });
  } catch (error) {
    // Refusals are plain objects. A real exception may have left the wasm module in any state.
    const fatal = { code: 'engine_lost', message: `the engine's worker failed: ${error}` };
    postMessage({ id, error: error instanceof Error ? fatal : error });
  } finally {
    calls.delete(id);
  }
};

onunhandledrejection = ({ reason }) => reportError(reason);
