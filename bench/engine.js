// The engine against itself: over layouts, data, types, sizes and threads.
import { median, percent, printTable, times } from './report.js';

/** @import { Bench } from './run.js' */

const SQUARE = { shape: [4096, 4096] };
const DIRECTIONS = { rows: [1], columns: [0] };

/** Layouts near the planner's thresholds. Each spans 64 MiB of f32, or a little less. */
const AWKWARD = [
  { name: 'channels last', shape: [5_592_405, 3], axes: [1] },
  { name: 'classes last', shape: [798_915, 21], axes: [1] },
  { name: 'short rows', shape: [167_772, 100], axes: [1] },
  { name: 'pooled sequences', shape: [873, 64, 300], axes: [1] },
  { name: 'few channels', shape: [10_699, 8, 196], axes: [0, 2] },
  { name: 'odd rank 5', shape: [190, 30, 60, 7, 7], axes: [1, 3] },
  { name: 'shallow rank 5', shape: [1426, 4, 60, 7, 7], axes: [1, 3] },
  { name: 'small tiles', shape: [24_966, 96, 7], axes: [1] },
  { name: 'without alpha', shape: [4_194_304, 3], strides: [4, 1], axes: [0] },
  { name: 'every third', shape: [3289, 1700], strides: [5100, 3], axes: [1] },
];

/**
 * Sizes that are no powers of two, short loops and gaps.
 * @param {Bench} bench
 */
export async function shapes(bench) {
  const ops = ['argmax', 'sum', 'mean'];
  const call = await bench.open('engine');
  await call('start', bench.threads);
  await call('load', 'f32', 2 ** 24, 'random');
  const rows = [];
  for (const { name, ...layout } of AWKWARD) {
    /** @type {number[]} */
    const [read, ...measured] = await call('time', [{ contender: 'bandwidth' }, ...ops.map((op) => ({ contender: 'threads', op, ...layout }))]);
    rows.push([name, `(${layout.shape.join(', ')})`, layout.axes.join(', '), ...measured.map((ms) => `${ms.toFixed(1)} (${percent(read / ms)})`)]);
  }
  printTable(['ms (share of read)', 'shape', 'axes', ...ops], rows);
}

/**
 * libnd4j's own sweep: every subset of the axes, in both orders.
 * @param {Bench} bench
 */
export async function sweep(bench) {
  const shape = [8, 32, 64, 32, 64];
  const orders = { C: undefined, F: shape.map((_, axis) => shape.slice(0, axis).reduce((a, b) => a * b, 1)) };
  const call = await bench.open('engine');
  await call('start', bench.threads);
  await call('load', 'f32', 2 ** 25, 'random');
  const rows = [];
  const all = [];
  for (const [order, strides] of Object.entries(orders)) {
    for (const op of ['argmax', 'sum']) {
      const subsets = Array.from({ length: 31 }, (_, set) => [0, 1, 2, 3, 4].filter((axis) => ((set + 1) >> axis) & 1));
      const requests = subsets.map((axes) => ({ contender: 'threads', op, shape, strides, axes, budget: { batch: 5, total: 50, run: 20_000 } }));
      /** @type {number[]} */
      const [first, ...rest] = await call('time', [{ contender: 'bandwidth' }, ...requests, { contender: 'bandwidth' }], 2);
      const read = Math.min(first, rest.pop() ?? first);
      const shares = rest.map((ms) => read / ms);
      if (process.env.VERBOSE) console.log(order, op, shares.map((share, at) => `${subsets[at].join('')}:${percent(share)}`).join(' '));
      const worst = Math.min(...shares);
      rows.push([`${order} order`, op, 2 ** 27 / read / 1e6, percent(median(shares)), percent(worst), subsets[shares.indexOf(worst)].join(', ')]);
      all.push(...shares);
    }
  }
  rows.push(['all', '', '', percent(median(all)), percent(Math.min(...all)), '']);
  printTable(['(8, 32, 64, 32, 64)', 'op', 'read GB/s', 'median', 'worst', 'axes of the worst'], rows);
}

/**
 * Unkind data, the other element types, and the variance.
 * @param {Bench} bench
 */
export async function kinds(bench) {
  const call = await bench.open('engine');
  await call('start', bench.threads);
  const jobs = ['argmax', 'sum'].flatMap((op) => Object.entries(DIRECTIONS).map(([name, axes]) => ({ name: `${name} ${op}`, op, axes })));
  const names = jobs.map(({ name }) => name);
  /** @type {(contender: string, op?: string) => object[]} */
  const requests = (contender, op) => jobs.map((job) => ({ ...SQUARE, contender, op: op ?? job.op, axes: job.axes }));

  await call('load', 'f32', 2 ** 24, 'random');
  /** @type {number[]} */
  const random = await call('time', [...requests('simd'), ...requests('simd', 'var').slice(2)]);
  const rows = [['random, ms', ...random.slice(0, 4)], ['`var` in place of `sum`', '', '', times(random[4] / random[2]), times(random[5] / random[3])]];
  for (const kind of ['rising', 'falling', 'constant', 'nan']) {
    await call('load', 'f32', 2 ** 24, kind);
    /** @type {number[]} */
    const measured = await call('time', requests('simd'));
    rows.push([kind === 'nan' ? '1% NaN' : kind, ...measured.map((ms, place) => times(ms / random[place]))]);
  }
  printTable(['time of `simd`, f32', ...names], rows);

  const typeRows = [];
  for (const dtype of ['f16', 'bf16', 'f64', 'u8', 'i32']) {
    await call('load', dtype, 2 ** 24, 'random');
    /** @type {number[]} */
    const [read, ...measured] = await call('time', [{ contender: 'bandwidth', threads: 1 }, ...requests('simd'), ...requests('odometer')], 2);
    typeRows.push([dtype, ...jobs.map((_, place) => `${times(measured[place + 4] / measured[place])} (${percent(read / measured[place])})`)]);
  }
  printTable(['`simd` over `odometer` (share of one thread’s read bandwidth)', ...names], typeRows);
}

/**
 * Threads against one thread from tiny to large, and the cost of a call.
 * @param {Bench} bench
 */
export async function scaling(bench) {
  const call = await bench.open('engine');
  await call('start', bench.threads);
  const rows = [];
  for (const height of [1, 10, 100, 300, 1000, 1100, 2000, 20_000, 200_000]) {
    await call('load', 'f32', height * 1000, 'random');
    const requests = Object.values(DIRECTIONS).flatMap((axes) =>
      ['simd', 'threads'].map((contender) => ({ contender, op: 'argmax', shape: [height, 1000], axes })),
    );
    /** @type {number[]} */
    const [read, ...measured] = await call('time', [{ contender: 'bandwidth' }, ...requests]);
    /** @param {number} at */
    const cells = (at) => [measured[at + 1], times(measured[at] / measured[at + 1]), percent(read / measured[at + 1])];
    rows.push([`${height} × 1000`, ...cells(0), ...cells(2)]);
  }
  printTable(['f32 argmax on `threads`', 'rows, ms', 'over `simd`', 'of read', 'columns, ms', 'over `simd`', 'of read'], rows);
  console.log(`A tiny reduction returns through the JavaScript interface in ${(await call('timeTinyCall')).toFixed(2)} ms.`);
}
