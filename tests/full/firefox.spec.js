// Playwright drives only its own build of Firefox, so Puppeteer drives the system's, over WebDriver BiDi.
import { execFileSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';
import { expect, test } from '../browser/site.js';

test('Explore, Learn, a file and every CPU backend work in Firefox, on a host with no headers', async ({ unisolatedOrigin }) => {
  const executablePath = process.env.FIREFOX ?? execFileSync('which', ['firefox-esr']).toString().trim();
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath, defaultViewport: { width: 1440, height: 900 } });
  try {
    const [page, errors] = [await browser.newPage(), []];
    page.on('pageerror', (error) => errors.push(error.message));
    // The page may be reloading, to come under its service worker.
    const shown = (selector) => expect.poll(() => page.$$eval(selector, (all) => all.map((each) => each.textContent).join('\n')).catch(() => ''));
    const go = (fragment) => page.evaluate((fragment) => { location.hash = fragment; }, fragment);

    await page.goto(`${unisolatedOrigin}/some/folder/#step=24`, { waitUntil: 'domcontentloaded' });
    await shown('.plan').toContain('24 ≠ 8 × 1 stays apart');
    await page.keyboard.press('ArrowRight');
    await shown('h1').toBe('The inner wheel is full, so it carries: back 7, then forward 24.');
    await page.screenshot({ path: test.info().outputPath('explore.png') });

    await go('lesson=3');
    await shown('h1').toBe('A transpose moves no data');
    await page.click('.choices button:nth-child(2)');
    await shown('.verdict').toContain('Why not 7?');
    await page.screenshot({ path: test.info().outputPath('learn.png') });

    await (await page.$('input[type=file]')).uploadFile('tests/cases/files/fortran.npy');
    await shown('.notice').toContain('(4, 4, 4) of f64');

    await go('tab=race&shape=1024,1024&axes=0');
    await page.locator('.start button').click();
    await shown('.start button').toBe('Run again');
    for (const backend of ['naive', 'odometer', 'simd', 'threads']) await shown('.bars tbody tr').toMatch(new RegExp(`^${backend}.*\\d [mµ]s.*(✓|reference)`, 'm'));
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
  }
});
