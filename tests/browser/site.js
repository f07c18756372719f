import { test as base, expect } from '@playwright/test';
import { serve } from '../../tools/server.js';

const served = (isolated) => [
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async ({}, use) => {
    const server = await serve({ '/some/folder/': 'dist' }, { isolated });
    await use(server.origin);
    server.close();
  },
  { scope: 'worker' },
];

export const test = base.extend({
  origin: served(true),
  unisolatedOrigin: served(false),

  /** Opens the playground at a fragment. Any script error, or any request to another host, fails the test. */
  async open({ page, origin }, use) {
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (message) => message.type() === 'error' && problems.push(message.text()));
    page.on('request', (request) => /^https?:\/\/(?!127\.0\.0\.1)/.test(request.url()) && problems.push(request.url()));
    await use(async (fragment = 'v=1', at = origin) => {
      await page.goto('about:blank');
      await page.goto(`${at}/some/folder/#${fragment}`);
      await expect(page.locator('main')).toBeAttached();
    });
    expect(problems).toEqual([]);
  },

  /** Starts an engine on an empty page as `engine`, with `failure(promise)` to see why a call was refused. */
  async start({ page, origin }, use) {
    await use(async (options = { threads: 3 }, at = origin) => {
      await page.goto(`${at}/blank`);
      const started = page.waitForEvent('worker');
      await page.evaluate(async (options) => {
        globalThis.createEngine = (await import('/some/folder/engine/stridelab.js')).createEngine;
        globalThis.engine = await globalThis.createEngine(options);
        globalThis.failure = (promise) => promise.then(() => 'accepted', (error) => `${error.code}: ${error.message}`);
      }, options);
      return started;
    });
  },
});

export const button = (page, name) => page.getByRole('button', { name, exact: true });
export const field = (page, name) => page.getByRole('textbox', { name, exact: true });

/** Replaces the code, as selecting all of it and pasting does. */
export async function write(page, code) {
  await page.mouse.move(5, 5);
  await page.locator('.cm-content').focus();
  await page.keyboard.press('Control+a');
  await page.keyboard.insertText(code);
}

export { expect };
