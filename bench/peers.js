// The engine beside five other browser libraries, on the same data in the same browser.
import fs from 'node:fs';
import { drawChart } from './chart.js';
import { geometricMean, printTable, times } from './report.js';

/** @import { Bench } from './run.js' */

export const ZIP_CONTENDERS = { stridelab: 'Stridelab', tfjs: 'TensorFlow.js', onnxruntime: 'ONNX Runtime Web', 'jax-js': 'jax-js', 'numpy-ts': 'numpy-ts' };
const CONTENDERS = { ...ZIP_CONTENDERS, litert: 'LiteRT.js' };
const ROUNDS = 2;

/** @param {Bench} bench */
export async function peers(bench) {
  const workloads = fs.readFileSync(new URL('workloads.jsonl', import.meta.url), 'utf8').trim().split('\n');
  /** @type {{ name: string, op: string }[]} */
  const jobs = workloads.map((line) => JSON.parse(line)).flatMap((job) => job.ops.map((/** @type {string} */ op) => ({ ...job, op })));
  const rows = jobs.map(({ name, op }) => ({ name: `${name} ${op}`, times: Object.keys(CONTENDERS).map(() => Infinity) }));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [column, contender] of Object.keys(CONTENDERS).entries()) {
      const call = await bench.open('peers');
      await call('start', contender, bench.threads);
      for (const [place, job] of jobs.entries()) {
        const { ms, wrong } = await call('time', job);
        if (wrong && column === 0) throw new Error(`${rows[place].name} is wrong: ${wrong}`);
        if (wrong) console.error(`${contender}, ${rows[place].name}: ${wrong}`);
        rows[place].times[column] = Math.min(rows[place].times[column], ms);
      }
    }
  }
  const leads = rows.map(({ times: [own, ...others] }) => Math.min(...others) / own);
  printTable(['ms', ...Object.values(CONTENDERS), 'lead'], rows.map((row, place) => [row.name, ...row.times, times(leads[place])]));
  const mean = geometricMean(leads);
  console.log(`The lead over each row's fastest peer has a geometric mean of ${times(mean)}; the least is ${times(Math.min(...leads))}.`);
  fs.writeFileSync('target/peers.svg', drawChart(rows));
  console.log('The chart is in target/peers.svg.');
}
