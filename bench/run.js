// Runs the benchmarks named on the command line, or all of them, on the site in dist/.
import os from 'node:os';
import { chromium } from '@playwright/test';
import { launchOptions } from '../tools/chromium.js';
import { serve } from '../tools/server.js';
import { kinds, scaling, shapes, sweep } from './engine.js';
import { loops } from './loops.js';
import { peers } from './peers.js';
import { frames, random } from './random.js';
import { repaint } from './repaint.js';
import { zips } from './zips.js';

/**
 * @typedef {object} Bench
 * @property {number} threads
 * @property {(path: string) => Promise<import('@playwright/test').Page>} visit Closes the last page and opens another.
 * @property {(script: string) => Promise<(name: string, ...values: unknown[]) => Promise<any>>} open
 *   Opens a fresh page, and gives a way to call the exports of one of the scripts in bench/page.
 */

/** Another of Chromium's processes keeps a core busy for part of this time after a window opens. */
const NEW_WINDOW_MS = 1500;

/** @type {Record<string, (bench: Bench) => Promise<void>>} */
const PARTS = { peers, zips, random, frames, sweep, shapes, kinds, scaling, repaint, loops };
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = chosen.find((part) => !Object.hasOwn(PARTS, part));
if (unknown) {
  console.error(`There is no benchmark "${unknown}"; choose from ${Object.keys(PARTS).join(', ')}, or native, gpu or advice alone.`);
  process.exit(2);
}

const server = await serve({ '/site/': process.env.SITE ?? 'dist', '/npm/': 'bench/node_modules', '/page/': 'bench/page', '/app/': 'web/app/js' });
const browser = await chromium.launch(launchOptions({ webgpu: false }));

/** @type {Bench} */
const bench = {
  threads: os.availableParallelism(),

  async visit(path) {
    await Promise.all(browser.contexts().map((context) => context.close()));
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    await page.goto(server.origin + path);
    return page;
  },

  async open(script) {
    const page = await bench.visit('/blank');
    await page.waitForTimeout(NEW_WINDOW_MS);
    return (name, ...values) =>
      page.evaluate(async ({ url, name, values }) => (await import(url))[name](...values), { url: `/page/${script}.js`, name, values });
  },
};

console.log(`${os.cpus()[0].model}, ${bench.threads} threads, Chromium ${browser.version()}`);
try {
  for (const part of chosen) await PARTS[part](bench);
} finally {
  await browser.close();
  server.close();
}
