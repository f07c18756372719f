// Runs one request of js/reader.js, which ends this worker to cancel it.
import { sample } from './timer.js';

/** The module that wasm-bindgen generates at build time. @type {Promise<any>} */
const loading = import(new URL('stridelab_reader.js', import.meta.url).href).then((module) => module.default().then(() => module));

/** @param {any} reader */
const timerOn = (reader) => ({
  /**
   * @param {number} line
   * @param {Uint8Array} bytes
   * @param {Uint8Array} image
   */
  time(line, bytes, image) {
    const module = new WebAssembly.Module(bytes.slice());
    const imports = WebAssembly.Module.imports(module).map(({ name }, place) => [name, reader.imported.bind(null, place)]);
    const { run, memory } = /** @type {{ run(): number, memory: WebAssembly.Memory }} */ (
      new WebAssembly.Instance(module, { env: Object.fromEntries(imports) }).exports
    );
    const slots = new Uint8Array(memory.buffer, 0, image.length);
    slots.set(image);
    postMessage({ running: line });
    const ending = run();
    postMessage({ running: undefined });
    const result = slots.slice();
    const times = ending === 0 ? sample(run, () => slots.set(image)) : [0, 0, 0, 0];
    image.set(result);
    return Float64Array.of(ending, ...times);
  },
});

onmessage = async ({ data: { method, values } }) => {
  try {
    const reader = await loading;
    postMessage({ result: reader[method](...values, timerOn(reader)) });
  } catch (error) {
    postMessage({ error: error instanceof Error ? { code: 'unsupported', message: `its worker failed: ${error}` } : error });
  }
};
