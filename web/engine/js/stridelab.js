// The public interface, as stridelab.d.ts declares it.
import { blobOf, copyOf, dtypeOf, fill, sizeOf, writeThrough } from './bytes.js';
import { connect, refusal } from './connection.js';
import { destinationOf, foldOf, viewOf } from './spellings.js';

/** @import { Buffer, DType, Engine, Entry, Operand, RunOptions, Values } from './stridelab.js' */

const LONGEST_TEXT = 1e6;

/**
 * @param {{ threads?: number, baseUrl?: string | URL, inline?: boolean }} [options]
 * @returns {Promise<Engine>}
 */
export async function createEngine(options) {
  const connection = await connect(options ?? {});
  const { backends, threads, adapter, softwareAdapter } = connection.capabilities;
  /** @type {WeakMap<Buffer, string>} */
  const ids = new WeakMap();
  /** A buffer's own bytes in shared memory, or a mark while a write may be moving them. @type {WeakMap<Buffer, Uint8Array | symbol>} */
  const windows = new WeakMap();
  let filesOpened = 0;
  /** Carries results for `out` from the worker, and is used again because its pages are already touched. @type {Uint8Array | undefined} */
  let shuttle;

  /** @param {Buffer} buffer */
  function idOf(buffer) {
    connection.checkAlive();
    const id = ids.get(buffer);
    if (id === undefined) throw refusal('invalid_argument', 'the buffer has been freed, or is not from this engine');
    return id;
  }

  /**
   * @param {DType} dtype
   * @param {{ id: string, length: number, window?: Uint8Array }} stored
   */
  function handle(dtype, { id, length, window }) {
    const buffer = Object.freeze({ dtype, length });
    ids.set(buffer, id);
    if (window) windows.set(buffer, window);
    return buffer;
  }

  /**
   * @param {Buffer[]} inputs
   * @param {object} request
   * @param {RunOptions & { keep?: boolean, out?: Values }} options
   */
  async function run(inputs, request, { threads, backend, gpuKernel, keep, out, signal }) {
    const [buffer, second] = inputs.map(idOf);
    const whole = { ...request, buffer, second, threads, backend, gpuKernel, keep };
    if (out !== undefined && out !== null) return runInto(out, whole, signal);
    const { id, length, window, ...result } = await connection.call('run', whole, { signal });
    return id ? { ...result, buffer: handle(result.dtype, { id, length, window }) } : result;
  }

  /**
   * @param {Values} out
   * @param {{ keep?: boolean }} request
   * @param {AbortSignal} [signal]
   */
  async function runInto(out, request, signal) {
    if (!ArrayBuffer.isView(out)) throw refusal('invalid_argument', 'out must be a typed array');
    if (request.keep) throw refusal('invalid_argument', 'a result is either kept or put in out; give only one');
    const into = shuttle?.length === out.byteLength ? shuttle : undefined;
    shuttle = undefined;
    const result = await connection.call('run', { ...request, into }, { signal, transfer: into ? [into.buffer] : [] });
    fill(out, result.values);
    shuttle = new Uint8Array(result.values.buffer);
    return { ...result, values: out };
  }

  /**
   * @param {object} request
   * @param {Entry} entry
   * @param {{ signal?: AbortSignal, onProgress?(fraction: number): void }} options
   */
  async function load(request, { dtype = 'u8', shape }, { signal, onProgress }) {
    if (onProgress && typeof onProgress !== 'function') throw refusal('invalid_argument', 'onProgress must be a function');
    const bytes = shape.reduce((product, size) => product * size, sizeOf(dtype));
    const stored = await connection.call('load', request, { signal, onProgress: onProgress && ((done) => onProgress(done / bytes)) });
    try {
      onProgress?.(1);
    } catch (error) {
      await connection.call('free', { buffer: stored.id });
      throw error;
    }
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
      const entries = (await connection.call('open', source)).map(withViewSpread);
      return entries.map((entry, place) => ({ ...entry, load: (options) => load({ file: source, place }, entry, options ?? {}) }));
    },

    async free(buffer) {
      const id = idOf(buffer);
      ids.delete(buffer);
      await connection.call('free', { buffer: id });
    },

    async reduce(buffer, reduction) {
      const view = viewOf(checked(reduction));
      const { keepdims, ...fold } = foldOf(reduction);
      return run([buffer], { job: { view, ...fold }, keepdims }, reduction);
    },

    /** @param {Operand} x @param {any} [given] */
    async copy(x, given) {
      const options = checked(given ?? {});
      const view = viewOf(checked(x, 'x'));
      if (options.reduce) throw refusal('invalid_argument', 'copy takes no reduce; call reduce on the view itself');
      return run([x.buffer], { job: { view, destination: destinationOf(options, [x.shape]) } }, options);
    },

    /** @param {Operand} x @param {Operand} y @param {any} options */
    async combine(x, y, options) {
      const inputs = { view: viewOf(checked(x, 'x')), second: { op: checked(options).op, view: viewOf(checked(y, 'y')) } };
      const destination = destinationOf(options, [x.shape, y.shape]);
      if (options.reduce === undefined || options.reduce === null) return run([x.buffer, y.buffer], { job: { ...inputs, destination } }, options);
      if (destination.outStrides || destination.dtype) {
        throw refusal('invalid_argument', 'a reduction decides the type and the order of its result, so reduce takes neither dtype nor outStrides');
      }
      const shape = x.shape?.length < y.shape?.length ? y.shape : x.shape;
      const { keepdims, ...fold } = foldOf({ ...checked(options.reduce, 'reduce'), shape });
      return run([x.buffer, y.buffer], { job: { ...inputs, ...fold }, keepdims }, options);
    },

    async read(buffer) {
      return (await connection.call('download', { buffer: idOf(buffer) })).values;
    },

    async write(buffer, data, offset) {
      const id = idOf(buffer);
      dtypeOf(data, buffer.dtype);
      const window = windows.get(buffer);
      // A call that is under way must not see the new data.
      if (window instanceof Uint8Array && connection.isIdle && writeThrough(window, data, offset ?? 0, sizeOf(buffer.dtype))) {
        return connection.tell('touch', { buffer: id });
      }
      const [bytes, mark] = [copyOf(data), Symbol()];
      windows.set(buffer, mark);
      const written = await connection.call('write', { buffer: id, bytes, offset }, { transfer: [bytes.buffer] });
      if (windows.get(buffer) === mark) windows.set(buffer, written.window);
    },

    async planZip(request) {
      const { planner, x, y } = checked(request);
      const second = y === undefined || y === null ? undefined : { op: 'add', view: viewOf(checked(y, 'y')) };
      const { outStrides } = destinationOf(request, [checked(x, 'x').shape, y?.shape ?? []]);
      return connection.call('planZip', { job: { view: viewOf(x), second, destination: { outStrides } }, planner });
    },

    async plan(request) {
      const { threads, planner, dtype, order } = checked(request);
      const { op, axes } = foldOf(request);
      // Here `order` is libnd4j's label, which moves no element.
      return connection.call('plan', { job: { view: viewOf(request, null), op: op ?? 'sum', axes }, threads, planner, dtype, order });
    },

    async readCode(text) {
      /** @type {{ arrays: any[], stops: { line: number, message: string, raises: boolean }[] }} */
      const { arrays, stops } = await connection.call('readCode', { text: short(text) });
      const raised = stops.find(({ raises }) => raises);
      return {
        arrays: Object.fromEntries(arrays.map(({ name, ...array }) => [name, withViewSpread(array)])),
        ...(raised && { raises: { line: raised.line, message: raised.message } }),
        skipped: stops.filter(({ raises }) => !raises).map(({ line, message }) => ({ line, reason: message })),
      };
    },

    async parseLayout(text) {
      return withViewSpread(await connection.call('parseLayout', { text: short(text) }));
    },

    async applyView(view, expression) {
      return withViewSpread(await connection.call('applyView', { view: viewOf(checked(view)), expression: short(expression) }));
    },

    async close() {
      connection.close();
    },
  };
}

/**
 * The worker keeps a view's fields together, where the interface has them beside the others.
 * @param {{ view: object }} reply
 * @returns {any}
 */
function withViewSpread({ view, ...rest }) {
  return { ...rest, ...view };
}

/**
 * The worker would refuse a long text too, but only once it had been copied there.
 * @param {string} text
 */
function short(text) {
  if (typeof text === 'string' && text.length > LONGEST_TEXT) {
    throw refusal('too_large', `the text has ${text.length} characters; the limit is 1 MB`);
  }
  return text;
}

/**
 * @template T
 * @param {T} request
 */
function checked(request, name = 'the request') {
  if (typeof request !== 'object' || request === null) {
    throw refusal('invalid_argument', `${name} must be an object, not ${request === null ? null : typeof request}`);
  }
  return request;
}
