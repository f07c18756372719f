// How long Explore takes from an edit or a step until the new picture is laid out.
import { median, printTable } from './report.js';

/** @import { Bench } from './run.js' */

const LAYOUTS = {
  'the opening example': 'v=2',
  'rank 4': 'v=1',
  'rank 8': 'shape=2,2,2,2,2,2,2,2&axes=1,4,5',
  '4096 × 4096': 'shape=4096,4096&axes=0&step=900',
  'a trillion elements': 'shape=1000000,1000,1000&axes=0,2&step=900',
  'rank 32': `shape=${Array(32).fill(2)}&axes=3,30`,
};
/** A first visit spends this long compiling and filling the offline cache, on the same cores. */
const SETTLE_MS = 1500;
const WALKERS = ['naive', 'odometer', 'simd', 'threads', 'webgpu'];

/** Runs in the page. Each time covers the script, the styles and the layout, but not the wait for the next frame. */
async function timeChanges() {
  const size = /** @type {HTMLInputElement} */ (document.querySelector('[aria-label="Size of axis 0"]'));
  const first = Number(size.value);
  /** @param {(round: number) => void} change */
  const time = async (change) => {
    const times = [];
    for (let round = 0; round < 21; round++) {
      await new Promise(requestAnimationFrame);
      await new Promise((wake) => setTimeout(wake));
      const began = performance.now();
      change(round);
      // Leptos applies a change in microtasks, each of which may queue more.
      for (let turn = 0; turn < 100; turn++) await Promise.resolve();
      document.body.getBoundingClientRect();
      times.push(performance.now() - began);
    }
    return times;
  };
  const steps = await time(() => document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true })));
  const edits = await time((round) => {
    size.value = String(first + 1 - (round % 2));
    size.dispatchEvent(new Event('input', { bubbles: true }));
  });
  return { steps, edits };
}

/** @param {Bench} bench */
export async function repaint(bench) {
  const rows = [];
  for (const [name, address] of Object.entries(LAYOUTS)) {
    const row = [name];
    for (const walker of WALKERS) {
      const page = await bench.visit(`/site/#${address}&walker=${walker}`);
      await page.waitForSelector('.walk svg');
      await page.waitForTimeout(SETTLE_MS);
      const { steps, edits } = await page.evaluate(timeChanges);
      row.push(`${median(edits).toFixed(1)} / ${median(steps).toFixed(1)}`);
    }
    rows.push(row);
  }
  printTable(['ms for an edit / a step', ...WALKERS], rows);
}
