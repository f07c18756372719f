// The public interface, as stridelab.d.ts declares it.
import { connect, refusal } from './connection.js';

/** @import { Buffer, DType, Engine, Entry } from './stridelab.js' */

const MAX_BYTES = 2 ** 30;
const VIEW_KEYS = ['shape', 'strides', 'offset'];
const SHARED_KEYS = [...VIEW_KEYS, 'axes', 'op', 'threads'];

/** @type {Record<string, DType>} */
const DTYPE_OF_CLASS = {
  Float16Array: 'f16',
  Float32Array: 'f32',
  Float64Array: 'f64',
  Int8Array: 'i8',
  Int16Array: 'i16',
  Int32Array: 'i32',
  BigInt64Array: 'i64',
  Uint8Array: 'u8',
  Uint8ClampedArray: 'u8',
  Uint16Array: 'u16',
  Uint32Array: 'u32',
  BigUint64Array: 'u64',
};

/**
 * @param {{ threads?: number, baseUrl?: string | URL }} [options]
 * @returns {Promise<Engine>}
 */
export async function createEngine(options) {
  const connection = await connect(options ?? {});
  const { backends, threads, adapter, softwareAdapter } = connection.capabilities;
  /** @type {WeakMap<Buffer, number>} */
  const ids = new WeakMap();
  let filesOpened = 0;

  /** @param {Buffer} buffer */
  function idOf(buffer) {
    connection.checkAlive();
    const id = ids.get(buffer);
    if (id === undefined) throw refusal('invalid_argument', 'the buffer has been freed, or is not from this engine');
    return id;
  }

  /**
   * @param {DType} dtype
   * @param {{ id: number, length: number }} stored
   */
  function handle(dtype, { id, length }) {
    const buffer = Object.freeze({ dtype, length });
    ids.set(buffer, id);
    return buffer;
  }

  /**
   * @param {object} request
   * @param {Entry} entry
   * @param {{ signal?: AbortSignal, onProgress?(fraction: number): void }} options
   */
  async function load(request, { dtype = 'u8', shape }, { signal, onProgress }) {
    if (onProgress && typeof onProgress !== 'function') throw refusal('invalid_argument', 'onProgress must be a function');
    const bytes = shape.reduce((product, size) => product * size, Number(dtype.match(/\d+/) ?? 8) / 8);
    const stored = await connection.call('load', request, { signal, onProgress: onProgress && ((done) => onProgress(done / bytes)) });
    onProgress?.(1);
    return handle(dtype, stored);
  }

  return {
    capabilities: Object.freeze({ backends, threads, ...(adapter === undefined ? {} : { adapter, softwareAdapter }) }),

    async upload(data, given) {
      const dtype = dtypeOf(data, given);
      const bytes = copyOf(data);
      return handle(dtype, await connection.call('upload', { dtype, bytes }, { transfer: [bytes.buffer] }));
    },

    async open(file) {
      const source = { blob: blobOf(file), token: ++filesOpened };
      /** @type {Entry[]} */
      const entries = await connection.call('open', source);
      return entries.map((entry, place) => ({ ...entry, load: (options) => load({ ...source, place }, entry, options ?? {}) }));
    },

    async free(buffer) {
      const id = idOf(buffer);
      ids.delete(buffer);
      await connection.call('free', { buffer: id });
    },

    async reduce(buffer, reduction) {
      const request = { ...pick(reduction, [...SHARED_KEYS, 'params', 'keepdims', 'backend']), buffer: idOf(buffer) };
      return connection.call('reduce', request, { signal: reduction.signal });
    },

    async plan(request) {
      return connection.call('plan', pick(request, [...SHARED_KEYS, 'planner', 'dtype', 'order']));
    },

    async parseLayout(text) {
      const { shape, strides, offset, dtype, guess } = await connection.call('readPaste', { text });
      return { shape, strides, offset, ...(dtype && { dtype }), guess };
    },

    async applyView(view, expression) {
      return connection.call('applyView', { ...pick(view, VIEW_KEYS), expression });
    },

    async close() {
      connection.close();
    },
  };
}

/**
 * @param {object} request
 * @param {string[]} keys
 */
function pick(request, keys) {
  if (typeof request !== 'object' || request === null) {
    throw refusal('invalid_argument', `the request must be an object, not ${request === null ? null : typeof request}`);
  }
  return Object.fromEntries(keys.map((key) => [key, Reflect.get(request, key)]));
}

/**
 * @param {ArrayBufferView} data
 * @param {DType | undefined} given
 * @returns {DType}
 */
function dtypeOf(data, given) {
  if (!ArrayBuffer.isView(data)) throw refusal('invalid_argument', 'the data must be a typed array or a DataView');
  const className = Object.prototype.toString.call(data).slice('[object '.length, -1);
  const own = DTYPE_OF_CLASS[className];
  if (given === undefined || given === null) {
    if (own) return own;
    throw refusal('invalid_argument', `a ${className} has no element type, so dtype must be given`);
  }
  if (typeof given !== 'string') throw refusal('invalid_argument', `dtype must be a name, not a ${typeof given}`);
  // Bytes may stand for anything, and 16-bit words for the two short floats. Anything else is a mix-up.
  const raw = !own || own === 'u8' || (own === 'u16' && (given === 'f16' || given === 'bf16'));
  if (raw || own === given) return given;
  throw refusal('invalid_argument', `a ${className} holds ${own}, not ${given.slice(0, 40)}`);
}

/** @param {ArrayBufferView} data */
function copyOf({ buffer, byteOffset, byteLength }) {
  if (byteLength > MAX_BYTES) {
    throw refusal('too_large', `the data takes ${byteLength} bytes; the limit is 1 GiB (${MAX_BYTES})`);
  }
  try {
    return new Uint8Array(buffer, byteOffset, byteLength).slice();
  } catch (error) {
    if (error instanceof RangeError) throw refusal('too_large', `there is no memory left for ${byteLength} bytes`);
    throw refusal('invalid_argument', 'the data has been detached or transferred');
  }
}

/** @param {Uint8Array | Blob} file */
function blobOf(file) {
  if (file instanceof Blob) return file;
  if (!ArrayBuffer.isView(file)) throw refusal('invalid_argument', 'the file must be a Blob or a Uint8Array');
  // A blob takes a copy of its own, but not of shared memory.
  return new Blob([file.buffer instanceof ArrayBuffer ? /** @type {Uint8Array<ArrayBuffer>} */ (file) : copyOf(file)]);
}
