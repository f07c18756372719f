// A compiled loop beside the same loop in Rust, both in WebAssembly.
import fs from 'node:fs';
import { printTable } from './report.js';

/** @import { Bench } from './run.js' */

/**
 * Runs in the page.
 * @param {{ bytes: number[], n: number, index: string }} request
 */
async function timeBoth({ bytes, n, index }) {
  const code = `x = torch.rand(${n}, ${n})\ntotal = 0.0\nfor i in range(${n}):\n    for j in range(${n}):\n        total += x[${index}]`;
  // The page's own client finds the reader's worker from the document's base.
  document.head.append(Object.assign(document.createElement('base'), { href: '/site/' }));
  const { askReader } = await import(`${location.origin}/app/reader.js`);
  const [{ timed }] = JSON.parse(await askReader('race', [code], new AbortController().signal, 10_000));
  const { fill, sum } = /** @type {any} */ ((await WebAssembly.instantiate(Uint8Array.from(bytes))).instance.exports);
  fill(n);
  const { sample } = await import(`${location.origin}/site/engine/reader/timer.js`);
  sum(n, 0);
  return [timed.median, sample(() => sum(n, index === 'j, i'), () => {})[0]];
}

/** @param {Bench} bench */
export async function loops(bench) {
  const bytes = [...fs.readFileSync('target/plain_sum.wasm')];
  const rows = [];
  for (const n of [512, 2000]) {
    for (const index of ['i, j', 'j, i']) {
      const [own, rust] = await (await bench.visit('/blank')).evaluate(timeBoth, { bytes, n, index });
      rows.push([`${n} × ${n}, \`x[${index}]\``, own.toFixed(2), rust.toFixed(2), `${(own / rust).toFixed(2)}×`]);
    }
  }
  printTable(['sum of f32', 'compiled, ms', 'Rust, ms', 'ratio'], rows);
}
