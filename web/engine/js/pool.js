// Loads the engine's build with threads, and starts its pool.

const START_MS = 20_000;
/** In pages of 64 KiB. The module's data and stack take less than this. */
const FIRST_PAGES = 64;
/** A shared memory reserves its maximum at once, and iOS refuses to reserve 4 GiB. */
const MAXIMUM_PAGES = [65536, 32768, 16384];

/** Firefox collects a worker that nothing refers to, even while it runs. @type {Worker[]} */
const helpers = [];

function sharedMemory() {
  for (const maximum of MAXIMUM_PAGES) {
    try {
      return new WebAssembly.Memory({ initial: FIRST_PAGES, maximum, shared: true });
    } catch {
      // The next size may do.
    }
  }
  throw new Error('the browser refuses 1 GiB of shared memory');
}

/**
 * @param {{ module: WebAssembly.Module, memory: WebAssembly.Memory, channel: string }} instance
 * @returns {Promise<unknown>}
 */
function startHelper(instance) {
  return new Promise((resolve, reject) => {
    const helper = new Worker(new URL('pool-thread.js', import.meta.url), { type: 'module', name: 'stridelab pool' });
    helpers.push(helper);
    helper.onmessage = ({ data: failure }) => (failure ? reject(new Error(failure)) : resolve(undefined));
    helper.onerror = (event) => {
      event.preventDefault();
      reject(new Error(event.message || "a worker may not start another here; check the page's worker-src"));
    };
    helper.postMessage(instance);
    setTimeout(() => reject(new Error(`no answer within ${START_MS} ms`)), START_MS);
  });
}

/**
 * @param {number} threads including this worker
 * @param {string} channel where a thread that fails says so
 * @returns {Promise<any>} the module that wasm-bindgen generates at build time
 */
export async function loadWithThreads(threads, channel) {
  const wasm = await import(new URL('threads/stridelab_engine.js', import.meta.url).href);
  await wasm.default({ memory: sharedMemory() });
  if (threads > 1) {
    const [module, memory] = wasm.moduleAndMemory();
    await Promise.all(Array.from({ length: threads - 1 }, () => startHelper({ module, memory, channel })));
    wasm.buildPool(threads - 1);
  }
  return wasm;
}
