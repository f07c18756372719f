// Starts each library on the CPU.

/** The libraries are served at run time, and go untyped. @type {(path: string) => Promise<any>} */
const load = (path) => import(path);
/** @param {string} src */
const loadScript = (src) => new Promise((onload, onerror) =>
  document.head.append(Object.assign(document.createElement('script'), { src, onload, onerror })));

/** @type {Record<string, (threads?: number) => Promise<any>>} */
export const libraries = {
  async stridelab(threads) {
    const { createEngine } = await load('/site/engine/stridelab.js');
    return createEngine({ threads });
  },

  async tfjs(threads) {
    await loadScript('/npm/@tensorflow/tfjs-core/dist/tf-core.min.js');
    await loadScript('/npm/@tensorflow/tfjs-backend-wasm/dist/tf-backend-wasm.js');
    const tf = Reflect.get(globalThis, 'tf');
    tf.wasm.setWasmPaths('/npm/@tensorflow/tfjs-backend-wasm/dist/');
    tf.wasm.setThreadsCount(threads);
    if (!(await tf.setBackend('wasm'))) throw new Error('the wasm backend did not start');
    return tf;
  },

  async onnxruntime(threads) {
    const ort = await load('/npm/onnxruntime-web/dist/ort.wasm.min.mjs');
    ort.env.wasm.numThreads = threads;
    return ort;
  },

  async 'jax-js'() {
    const jax = await load('/npm/@jax-js/jax/dist/index.js');
    await jax.init('wasm');
    jax.defaultDevice('wasm');
    return jax;
  },

  async 'numpy-ts'() {
    const np = await load('/npm/numpy-ts/dist/numpy-ts.browser.js');
    np.configureWasm({ maxMemory: 1 << 30 });
    return np;
  },

  async litert(threads = 1) {
    // The package imports its loader by a bare name.
    const imports = { '@litertjs/wasm-utils': '/npm/@litertjs/wasm-utils/dist/index.js' };
    document.head.append(Object.assign(document.createElement('script'), { type: 'importmap', text: JSON.stringify({ imports }) }));
    const litert = await load('/npm/@litertjs/core/dist/index.js');
    await litert.loadLiteRt('/npm/@litertjs/core/wasm/', { threads: threads > 1 });
    return { ...litert, Builder: (await load('/npm/flatbuffers/mjs/flatbuffers.js')).Builder };
  },
};

/**
 * Reads a tensor of TensorFlow.js and frees it. Inside `tidy`, the values would be searched one by one for tensors.
 * @param {any} tensor
 */
export function readOnce(tensor) {
  const values = tensor.dataSync();
  tensor.dispose();
  return values;
}
