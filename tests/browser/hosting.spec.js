// The service worker, on hosts that set no headers.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { serve } from '../../tools/server.js';
import { button, expect, test } from './site.js';

const threadsRow = (page) => page.locator('.bars tr', { hasText: 'threads' });
const release = (page) => page.locator('meta[name=release]').getAttribute('content');
const cached = (page) => page.evaluate(async () => Promise.all((await caches.keys()).map(async (name) => (await (await caches.open(name)).keys()).length)));
const engineIsNew = (tab) => tab.evaluate(async () => (await (await fetch('engine/worker.js')).text()).includes('// new'));
const FILES = fs.readdirSync('dist', { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile()).length - 1;

function countLoads(page) {
  const loads = { count: 0 };
  page.on('request', (request) => { loads.count += Number(request.isNavigationRequest() && request.url().includes('/folder/')); });
  return loads;
}

async function race(page) {
  await page.evaluate(() => { location.hash = 'tab=race&shape=300,300&dtype=i16'; });
  await button(page, 'Run').click();
  await expect(button(page, 'Run again')).toBeVisible();
}

/** A copy of the site that a test may change, on a host of its own. */
async function host() {
  const folder = test.info().outputPath('site');
  fs.cpSync('dist', folder, { recursive: true });
  const append = (file, text) => fs.appendFileSync(`${folder}/${file}`, text);
  const stamp = () => execFileSync('bash', ['-c', 'source tools/install.sh && source tools/release.sh && stamp_release "$0"', folder]);
  return { ...await serve({ '/some/folder/': folder }, { isolated: false }), folder, append, stamp };
}

/** Opens a site and lets it be cached, and then puts a new release on its host. */
async function outdated(page, open) {
  const site = await host();
  await open('', site.origin);
  await expect.poll(() => cached(page)).toEqual([FILES]);
  const old = await release(page);
  site.append('engine/worker.js', '// new');
  site.stamp();
  return { site, old };
}

const update = (page) => page.evaluate(async () => {
  const registration = await navigator.serviceWorker.ready;
  await registration.update();
  const worker = registration.installing ?? registration.waiting;
  while (worker?.state === 'installing') await new Promise((changed) => { worker.onstatechange = changed; });
  return worker?.state;
});

test('threads run after one reload, and everything works offline afterwards', async ({ page, open }) => {
  const [site, loads] = [await host(), countLoads(page)];
  await open('shape=5,7', site.origin);
  expect([loads.count, await page.evaluate(() => crossOriginIsolated)]).toEqual([2, true]);
  await expect(page.locator('.mem')).toContainText('35 slots');
  await expect.poll(() => cached(page)).toEqual([FILES]);
  site.close();
  await open('lesson=2', site.origin);
  await expect(page.locator('.lesson h1')).toHaveText('Which way is axis 0?');
  await race(page);
  await expect(threadsRow(page)).toContainText('✓');
  expect(loads.count).toBe(3);
});

test('a host with the headers needs no reload', async ({ page, open }) => {
  const loads = countLoads(page);
  await open();
  await expect.poll(() => cached(page)).toEqual([FILES]);
  expect(loads.count).toBe(1);
});

test('a new release replaces the app and the engine together, and only when it is whole', async ({ page, open, context }) => {
  const { site, old } = await outdated(page, open);
  site.append('engine/connection.js', '// half uploaded');
  expect(await update(page)).toBe('redundant');
  site.stamp();
  expect(await update(page)).toBe('installed');

  const second = await context.newPage();
  await second.goto(page.url());
  await expect(second.locator('main')).toBeAttached();
  expect([await release(second), await engineIsNew(second), await engineIsNew(page)]).toEqual([old, false, false]);
  await second.close();

  await page.reload();
  await expect(page.locator('main')).toBeAttached();
  expect([await release(page) === old, await engineIsNew(page), await cached(page)]).toEqual([false, true, [FILES]]);
  site.close();
});

test('a new release takes over once the last tab has left', async ({ page, open }) => {
  const { site, old } = await outdated(page, open);
  expect(await update(page)).toBe('installed');

  // Chromium can leave a navigation unanswered if it begins just as the old worker is stopped.
  await page.goto(`${site.origin}/blank`);
  await expect.poll(() => page.evaluate(async () => {
    const { waiting, active } = await navigator.serviceWorker.getRegistration('/some/folder/');
    return !waiting && active.state;
  })).toBe('activated');
  await open('', site.origin);
  expect([await release(page) === old, await engineIsNew(page), await cached(page)]).toEqual([false, true, [FILES]]);
  site.close();
});

test('an unstamped build, as ./dev serve has, caches nothing and clears what a release left', async ({ page, open }) => {
  const site = await host();
  await open('', site.origin);
  fs.copyFileSync('web/service-worker/service-worker.js', `${site.folder}/service-worker.js`);
  fs.writeFileSync(`${site.folder}/index.html`, fs.readFileSync('dist/index.html', 'utf8').replace(/(name="release" content=")\w+/, '$1'));
  await expect.poll(() => cached(page)).toEqual([FILES]);
  await update(page);
  await expect.poll(() => cached(page)).toEqual([]);
  await open('', site.origin);
  expect([await release(page), await page.evaluate(() => navigator.serviceWorker.getRegistrations())]).toEqual(['', []]);
  site.close();
});

test.describe('where service workers are blocked', () => {
  test.use({ serviceWorkers: 'block' });

  test('the page runs on one thread and says why', async ({ page, open, unisolatedOrigin }) => {
    const loads = countLoads(page);
    await open('', unisolatedOrigin);
    await race(page);
    await expect(threadsRow(page)).toContainText(/Cross-Origin-Opener-Policy.*the service worker that adds them cannot run/);
    await expect(page.locator('.bars tr', { hasText: /^simd/ })).toContainText('✓');
    expect(loads.count).toBe(1);
  });
});

test('an embed on another site is live, registers nothing, never reloads and leaves Back alone', async ({ page, unisolatedOrigin }) => {
  const [other, loads] = [await serve({}, { isolated: false }), countLoads(page)];
  await page.addInitScript(() => {
    globalThis.registrations = [];
    ServiceWorkerContainer.prototype.register = async (script) => globalThis.registrations.push(script);
  });
  await page.goto(`${other.origin.replace('127.0.0.1', 'localhost')}/blank`);
  await page.setContent(`<iframe width="900" height="700" src="${unisolatedOrigin}/some/folder/#shape=3,4&axes=0&panels=array&embed=1"></iframe>`);
  const [frame, entries] = [page.frameLocator('iframe'), await page.evaluate(() => history.length)];
  const before = await frame.locator('h1').textContent();
  await frame.getByRole('button', { name: 'Step forward' }).click();
  await expect(frame.locator('h1')).not.toHaveText(before);
  await expect(frame.locator('header, aside, .mem')).toHaveCount(0);
  const registrations = await page.frames()[1].evaluate(() => globalThis.registrations);
  expect([registrations, loads.count, await page.evaluate(() => history.length)]).toEqual([[], 1, entries]);
  other.close();
});
