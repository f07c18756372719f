// Times one library on one copy or combination, from its own memory to a typed array in C order.
import { libraries, readOnce } from './libraries.js';
import { onnxModel } from './onnx.js';
import { makeData, timed } from './timing.js';

/**
 * x is `base` transposed by `perm`. With a `y`, the two are multiplied, and then summed over `axes` if there are any.
 * @typedef {{ base: number[], perm?: number[], y?: number[], axes?: number[] }} Zip
 * @typedef {(library: any, zip: Zip, x: Float32Array, y: Float32Array) => Promise<{ run(): any, free(): unknown }>} Prepare
 */

/** @param {number[]} sizes */
const product = (sizes) => sizes.reduce((a, b) => a * b, 1);

/** @param {Zip} zip */
function viewOf({ base, perm = [...base.keys()] }) {
  return { shape: perm.map((axis) => base[axis]), strides: perm.map((axis) => product(base.slice(axis + 1))) };
}

/** @type {(keep: boolean) => Prepare} */
const stridelab = (keep) => async (engine, zip, xData, yData) => {
  const [x, y] = [{ ...viewOf(zip), buffer: await engine.upload(xData) }, { shape: zip.y, buffer: await engine.upload(yData) }];
  const reduce = zip.axes && { op: 'sum', axes: zip.axes };
  const run = async () => {
    const { values, buffer } = await (zip.y ? engine.combine(x, y, { op: 'multiply', reduce, keep }) : engine.copy(x, { keep }));
    if (buffer) await engine.free(buffer);
    return values;
  };
  return { run, free: () => Promise.all([x, y].map(({ buffer }) => engine.free(buffer))) };
};

/** @type {Record<string, Prepare>} */
const contenders = {
  kept: stridelab(true),
  stridelab: stridelab(false),

  async tfjs(tf, zip, xData, yData) {
    const [x, y] = [tf.tensor(xData, zip.base), tf.tensor(yData, zip.y ?? [])];
    const run = () => readOnce(tf.tidy(() => {
      const viewed = zip.perm ? tf.transpose(x, zip.perm) : x;
      const made = zip.y ? tf.mul(viewed, y) : viewed;
      return zip.axes ? tf.sum(made, zip.axes) : made;
    }));
    return { run, free: () => tf.dispose([x, y]) };
  },

  async onnxruntime(ort, zip, x, y) {
    /** @type {any[]} */
    const steps = [
      zip.perm && ['Transpose', { perm: zip.perm }],
      zip.y && ['Mul', {}, { data: y, shape: zip.y }],
      zip.axes && ['ReduceSum', { keepdims: 0 }, zip.axes],
    ].filter(Boolean);
    // Optimisation is off because it would fold the whole constant graph into its answer.
    const session = await ort.InferenceSession.create(await onnxModel(x, zip.base, steps), { graphOptimizationLevel: 'disabled' });
    return { run: async () => Object.values(await session.run({}))[0].data, free: () => session.release() };
  },

  async 'jax-js'({ jit, numpy: np }, zip, xData, yData) {
    const [x, y] = [np.array(xData, { shape: zip.base }), np.array(yData, { shape: zip.y ?? [] })];
    const viewed = (/** @type {any} */ x) => (zip.perm ? x.transpose(zip.perm) : x);
    const combine = jit((/** @type {any} */ x, /** @type {any} */ y) => (zip.axes ? viewed(x).mul(y).sum(zip.axes) : viewed(x).mul(y)));
    return { run: () => (zip.y ? combine(x.ref, y.ref) : viewed(x.ref)).data(), free: () => [x, y].forEach((array) => array.dispose()) };
  },

  async 'numpy-ts'(np, zip, xData, yData) {
    const [x, y] = [np.zeros(zip.base, 'float32'), np.zeros(zip.y ?? [1], 'float32')];
    x.data.set(xData);
    y.data.set(yData);
    const run = () => {
      const viewed = zip.perm ? x.transpose(zip.perm) : x;
      const made = zip.y ? np.multiply(viewed, y) : np.ascontiguousarray(viewed);
      const result = zip.axes ? np.sum(made, zip.axes[0]) : made;
      const values = result.data.slice(0, result.size);
      for (const temporary of new Set([made, result])) temporary.dispose?.();
      return values;
    };
    return { run, free: () => [x, y].forEach((array) => array.dispose()) };
  },
};

/**
 * The result with this flat index, in double precision. y's axes are the last of x's, or of size 1.
 * @param {Zip} zip
 * @param {Float32Array} x
 * @param {Float32Array} y
 * @param {number} index
 */
function reference(zip, x, y, index) {
  const [{ shape, strides }, yShape] = [viewOf(zip), zip.y ?? []];
  /** @param {number} flat */
  const element = (flat) => {
    const at = shape.map((size, axis) => Math.floor(flat / product(shape.slice(axis + 1))) % size);
    const inY = yShape.reduce((offset, size, axis) => offset * size + (at[axis + shape.length - yShape.length] % size), 0);
    return x[at.reduce((offset, steps, axis) => offset + steps * strides[axis], 0)] * (zip.y ? y[inY] : 1);
  };
  // A workload reduces only its last axis.
  const terms = zip.axes ? shape[shape.length - 1] : 1;
  return Array.from({ length: terms }, (_, term) => element(index * terms + term)).reduce((a, b) => a + b);
}

/** @type {any} */
let library;

/**
 * @param {string} name
 * @param {number} threads
 */
export async function start(name, threads) {
  library = await libraries[name === 'kept' ? 'stridelab' : name](threads);
}

/**
 * @param {string} name
 * @param {Zip} zip
 */
export async function time(name, zip) {
  const [x, y] = [makeData(zip), makeData({ base: zip.y ?? [1] }).reverse()];
  const { run, free } = await contenders[name](library, zip, x, y);
  const { ms, got } = await timed(run);
  const places = got ? Array.from({ length: 200 }, (_, sample) => (sample * 104_729 + 1) % got.length) : [];
  const bad = places.find((at) => !(Math.abs(got[at] - reference(zip, x, y, at)) <= 1e-3 * got[at]));
  await free();
  return { ms, wrong: bad !== undefined && `${got[bad]} for ${reference(zip, x, y, bad)}` };
}
