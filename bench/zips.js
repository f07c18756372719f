// Copies and combinations, beside four of the libraries that the reductions are timed against.
import { ZIP_CONTENDERS } from './peers.js';
import { geometricMean, printTable, times } from './report.js';

/** @import { Bench } from './run.js' */

/** Each x is about 48 MiB of f32. @type {Record<string, import('./page/zips.js').Zip>} */
const WORKLOADS = {
  'transpose': { base: [3072, 4096], perm: [1, 0] },
  'NCHW to NHWC': { base: [16, 64, 112, 112], perm: [0, 2, 3, 1] },
  'HWC to CHW': { base: [2048, 2048, 3], perm: [2, 0, 1] },
  'split heads': { base: [32, 512, 12, 64], perm: [0, 2, 1, 3] },
  'times a row': { base: [3072, 4096], y: [4096] },
  'times a column': { base: [125_000, 100], y: [125_000, 1] },
  'times a colour': { base: [2048, 2048, 3], y: [3] },
  'transposed times plain': { base: [3072, 4096], perm: [1, 0], y: [4096, 3072] },
  'dot of each row': { base: [16_384, 768], y: [16_384, 768], axes: [1] },
};

/** @param {Bench} bench */
export async function zips(bench) {
  const columns = { kept: 'Stridelab, kept', ...ZIP_CONTENDERS };
  const rows = Object.entries(WORKLOADS).map(([name, zip]) => ({ name, zip, times: /** @type {number[]} */ ([]) }));
  for (const contender of Object.keys(columns)) {
    const call = await bench.open('zips');
    await call('start', contender, bench.threads);
    for (const row of rows) {
      const { ms, wrong } = await call('time', contender, row.zip);
      if (wrong && contender === 'stridelab') throw new Error(`${row.name} is wrong: ${wrong}`);
      if (wrong) console.error(`${contender}, ${row.name}: ${wrong}`);
      row.times.push(ms);
    }
  }
  const leads = rows.map(({ times: [, own, ...others] }) => Math.min(...others) / own);
  printTable(['ms', ...Object.values(columns), 'lead'], rows.map((row, place) => [row.name, ...row.times, times(leads[place])]));
  const mean = geometricMean(leads);
  console.log(`The lead over each row's fastest peer has a geometric mean of ${times(mean)}; the least is ${times(Math.min(...leads))}.`);
}
