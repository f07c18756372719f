// A caller's typed arrays and files, as bytes for the worker.
import { refusal } from './connection.js';

/** @import { DType, Values } from './stridelab.js' */

const MAX_BYTES = 2 ** 30;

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

/** @param {ArrayBufferView} data */
const classOf = (data) => Object.prototype.toString.call(data).slice('[object '.length, -1);

/**
 * @param {ArrayBufferView} data
 * @param {DType | undefined} given
 * @returns {DType}
 */
export function dtypeOf(data, given) {
  if (!ArrayBuffer.isView(data)) throw refusal('invalid_argument', 'the data must be a typed array or a DataView');
  const className = classOf(data);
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
export function copyOf({ buffer, byteOffset, byteLength }) {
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
export function blobOf(file) {
  if (file instanceof Blob) return file;
  if (!ArrayBuffer.isView(file)) throw refusal('invalid_argument', 'the file must be a Blob or a Uint8Array');
  // A blob takes a copy of its own, but not of shared memory.
  return new Blob([file.buffer instanceof ArrayBuffer ? /** @type {Uint8Array<ArrayBuffer>} */ (file) : copyOf(file)]);
}

/** @param {DType} dtype */
export const sizeOf = (dtype) => Number(dtype.match(/\d+/) ?? 8) / 8;

/**
 * Copies the data straight into a buffer's shared memory. It says no to whatever the worker should refuse.
 * @param {Uint8Array} window
 * @param {ArrayBufferView} data
 * @param {number} offset
 * @param {number} size of an element
 */
export function writeThrough(window, { buffer, byteOffset, byteLength }, offset, size) {
  const isWhole = Number.isInteger(offset) && offset >= 0 && byteLength > 0 && byteLength % size === 0;
  if (!isWhole || offset * size + byteLength > window.length) return false;
  window.set(new Uint8Array(buffer, byteOffset, byteLength), offset * size);
  return true;
}

/**
 * Copies a result into the caller's array, which stays as it was if it does not fit.
 * @param {Values} out
 * @param {Values} values
 */
export function fill(out, values) {
  if (DTYPE_OF_CLASS[classOf(out)] !== DTYPE_OF_CLASS[classOf(values)] || out.length !== values.length) {
    throw refusal('invalid_argument', `the result needs ${classOf(values)}(${values.length}), but out is ${classOf(out)}(${out.length})`);
  }
  if (values.length > 0) new Uint8Array(out.buffer, out.byteOffset, out.byteLength).set(new Uint8Array(values.buffer));
}
