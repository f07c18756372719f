// Layouts that nobody tuned for, and a new frame each time.
import { geometricMean, percent, printTable, times } from './report.js';

/** @import { Bench } from './run.js' */

const BYTES = 48 << 20;
const LAYOUTS = 30;
const SIZES = [2, 3, 4, 6, 7, 9, 14, 16, 19, 24, 32, 48, 64, 80, 128, 197, 256, 384, 512, 1000, 2048, 4096];
const OPS = ['argmax', 'max', 'mean', 'sum'];
const ELEMENT_BYTES = { f32: 4, f64: 8, f16: 2, bf16: 2, u8: 1 };

/** @typedef {(count: number) => number} Below a seeded source of whole numbers */
/** @typedef {{ share: number, name: string, lead?: number }} Measured */

/** @param {number[]} sizes */
const product = (sizes) => sizes.reduce((a, b) => a * b, 1);

/**
 * Up to five axes, with about this many elements.
 * @param {Below} below
 * @param {number} elements
 * @returns {number[]}
 */
function randomShape(below, elements) {
  const shape = Array.from({ length: 1 + below(4) }, () => SIZES[below(SIZES.length)]);
  shape.splice(below(shape.length + 1), 0, Math.floor(elements / product(shape)));
  return product(shape) < elements * 0.9 ? randomShape(below, elements) : shape;
}

/**
 * A gapless view, in C order unless it is given a source of random numbers.
 * @param {number[]} shape
 * @param {Below} [below]
 */
function dense(shape, below) {
  const order = shape.map((_, axis) => [below?.(100) ?? 0, axis]).sort((a, b) => a[0] - b[0]).map(([, axis]) => axis);
  return { shape, strides: shape.map((_, axis) => product(order.slice(order.indexOf(axis) + 1).map((inner) => shape[inner]))) };
}

/** @param {{ shape: number[], strides: number[] }} view */
const spelled = ({ shape, strides }) => `(${shape.join(', ')}) : (${strides.join(', ')})`;

/**
 * One in three is permuted. Each output has at least eight elements.
 * @param {Below} below
 * @param {number} elements
 * @returns {{ shape: number[], strides: number[], axes: number[] }}
 */
function randomReduction(below, elements) {
  const shape = randomShape(below, elements);
  const axes = [...shape.keys()].filter(() => below(2));
  if (product(axes.map((axis) => shape[axis])) < 8) return randomReduction(below, elements);
  return { ...dense(shape, below(3) ? undefined : below), axes };
}

/**
 * A view that is not in C order already.
 * @param {Below} below
 * @param {number} elements
 * @returns {{ shape: number[], strides: number[] }}
 */
function randomPermutation(below, elements) {
  const view = dense(randomShape(below, elements), below);
  return spelled(view) === spelled(dense(view.shape)) ? randomPermutation(below, elements) : view;
}

/** @typedef {{ call: Awaited<ReturnType<Bench['open']>>, below: Below, size: number, count: number }} Trial */

/**
 * @param {Trial} trial
 * @returns {Promise<Measured>}
 */
async function reduction({ call, below, size, count }) {
  const job = { op: OPS[count % OPS.length], ...randomReduction(below, BYTES / size) };
  const [read, ms] = await call('time', [{ contender: 'bandwidth' }, { contender: 'threads', ...job }], 2);
  const [simd, odometer] = await call('time', [{ contender: 'simd', ...job }, { contender: 'odometer', ...job }], 1);
  const name = `${job.op} of ${spelled(job)} over ${job.axes.join(', ')}`;
  return { share: (read / ms) * ((product(job.shape) * size) / BYTES), name, lead: odometer / simd };
}

/**
 * @param {Trial} trial
 * @param {object} job
 * @param {number} moved the elements that it reads and writes
 */
async function shareOfCopy({ call, size }, job, moved) {
  const [plain, ms] = await call('time', [{ contender: 'plain_copy' }, { contender: 'threads', job: { ...job, destination: {} } }], 2);
  return (plain / ms) * ((moved * size) / (2 * BYTES));
}

/** @param {Trial} trial */
async function copy(trial) {
  const view = randomPermutation(trial.below, BYTES / trial.size);
  return { share: await shareOfCopy(trial, { view }, 2 * product(view.shape)), name: spelled(view) };
}

/**
 * The second input is permuted one time in three, and else broadcast.
 * @param {Trial} trial
 */
async function combination(trial) {
  const { below } = trial;
  const shape = randomShape(below, BYTES / trial.size);
  const [x, y] = [dense(shape, below(3) ? undefined : below), below(3) ? dense(shape.map((size) => (below(2) ? size : 1))) : dense(shape, below)];
  const share = await shareOfCopy(trial, { view: x, second: { op: 'multiply', view: y } }, 2 * product(shape) + product(y.shape));
  return { share, name: `${spelled(x)} × ${spelled(y)}` };
}

/** @type {[(trial: Trial) => Promise<Measured>, (keyof ELEMENT_BYTES)[]][]} */
const FAMILIES = [[reduction, ['f32', 'f64', 'f16', 'bf16', 'u8']], [copy, ['f32', 'f16', 'u8']], [combination, ['f32']]];

/**
 * SEED chooses other layouts, and VERBOSE prints each.
 * @param {Bench} bench
 */
export async function random(bench) {
  let state = Number(process.env.SEED ?? 1);
  /** @type {Below} */
  const below = (count) => ((state = (Math.imul(state, 1664525) + 1013904223) >>> 0) >>> 8) % count;
  const call = await bench.open('engine');
  await call('start', bench.threads);
  const rows = [];
  for (const [measure, dtypes] of FAMILIES) {
    if (measure === combination) await call('loadSecond', BYTES / ELEMENT_BYTES.f32);
    for (const dtype of dtypes) {
      const [size, measured] = [ELEMENT_BYTES[dtype], /** @type {Measured[]} */ ([])];
      await call('load', dtype, BYTES / size, 'random');
      for (let count = 0; count < LAYOUTS; count++) {
        measured.push(await measure({ call, below, size, count }));
        if (process.env.VERBOSE) console.log(percent(measured[count].share), dtype, measured[count].name, measured[count].lead?.toFixed(2) ?? '');
      }
      const [worst] = measured.sort((a, b) => a.share - b.share);
      const lead = worst.lead ? times(Math.min(...measured.map(({ lead }) => lead ?? Infinity))) : '';
      rows.push([`${dtype} ${measure.name}`, percent(geometricMean(measured.map(({ share }) => share))), percent(worst.share), lead, worst.name]);
    }
  }
  printTable(['share of the limit', 'mean', 'worst', 'least lead over `odometer`', 'the worst'], rows);
}

/** @param {Bench} bench */
export async function frames(bench) {
  const call = await bench.open('frames');
  const rows = [];
  for (const shape of [[256, 256, 6], [257, 257, 21], [21, 513, 513], [4, 720, 1280], [720, 1280, 19]]) {
    const axis = shape.indexOf(Math.min(...shape));
    const [plain, fresh, reused] = await call('time', shape, axis);
    rows.push([`(${shape.join(', ')}) over ${axis}`, plain, fresh, reused, times(plain / reused)]);
  }
  printTable(['argmax, ms', 'plain loop', 'Stridelab', 'with `out`', 'lead'], rows);
}
