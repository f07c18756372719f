import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import AxeBuilder from '@axe-core/playwright';
import { expect, test } from './site.js';

const AWKWARD = [
  'shape=&axes=',
  'shape=3,0&axes=0',
  'shape=0,3&axes=0&op=mean',
  'shape=2,2,2,2,2,2,2,2&axes=1,4,5',
  `shape=${Array(32).fill(2)}&axes=3,30`,
  'shape=3,4&strides=-4,-1&axes=0',
  'shape=4,5&strides=0,1&axes=0',
  'shape=6,3&strides=1,1&axes=1',
  'shape=2,2&strides=1000000000,1&axes=0',
  'shape=1000000,1000,1000&axes=0,2',
  'shape=9007199254740992',
  'shape=3000,1,64&y_shape=3000,64&kind=fused&axes=2',
  'shape=2,2,2,2,2,2,2,2&kind=copy&out_strides=1,2,4,8,16,32,64,1000000',
];

test('the first load is at most 1.1 MB gzipped, and leaves the engine alone', async ({ page, open }) => {
  const paths = new Set();
  page.on('request', (request) => paths.add(new URL(request.url()).pathname.replace('/some/folder/', '') || 'index.html'));
  await open('');
  await page.evaluate(() => document.fonts.ready);
  expect([...paths].filter((path) => /^(engine|pictures|editor)\//.test(path))).toEqual([]);
  expect([...paths].reduce((total, path) => total + gzipSync(fs.readFileSync(`dist/${path}`)).length, 0)).toBeLessThan(1_100_000);
});

for (const colorScheme of ['light', 'dark']) {
  test(`the ${colorScheme} theme passes WCAG AA`, async ({ page, open }) => {
    test.slow();
    await page.emulateMedia({ colorScheme });
    for (const address of ['', `v=2&code=${encodeURIComponent('x = torch.ones(2, 3)\nx.T.view(-1)')}`, 'v=2&line=2', `v=2&step=3&code=${encodeURIComponent('x = np.ones(4)\nfor i in range(4):\n  x[i] += i')}`, 'show=cache&step=9&cache=64,8,64', 'step=25', 'walker=webgpu&step=4', 'walker=webgpu&show=warps', 'show=compare', 'tab=race', 'tab=learn', 'lesson=14', 'lesson=22&part=4', ...['course', 'slides', 'hand_ins'].map((desk) => `lesson=3&desk=${desk}`), 'view=x.T.reshape(-1)&file=a.npy', 'axes=9', 'shape=3,4&kind=combine&step=8', AWKWARD[3]]) {
      await open(address);
      await expect(page.getByText('Loading the lessons…')).toHaveCount(0);
      const { violations } = await new AxeBuilder({ page }).withTags(['wcag2a', 'wcag2aa']).analyze();
      expect(violations.map(({ id, nodes }) => `${id} at ${nodes[0].target} in ${address}`)).toEqual([]);
    }
  });
}

for (const width of [390, 820, 1440]) {
  test(`awkward layouts fit ${width} pixels on every walker`, async ({ page, open }) => {
    await page.setViewportSize({ width, height: 900 });
    await open();
    for (const address of AWKWARD.flatMap((layout) => ['naive', 'odometer', 'simd', 'threads', 'webgpu', 'webgpu&show=warps', 'webgpu&gpu_kernel=block_per_output'].map((walker) => `${layout}&walker=${walker}&step=7`))) {
      const seen = await page.evaluate(async (address) => {
        location.hash = address;
        await new Promise((done) => addEventListener('hashchange', done, { once: true }));
        // A new walker may change the panels' widths, which takes a frame to be observed and another to be drawn.
        for (let frame = 0; frame < 4; frame++) await new Promise(requestAnimationFrame);
        const spills = [...document.querySelectorAll('.drawing svg')].filter((svg) => svg.getBBox().x + svg.getBBox().width > svg.parentElement.clientWidth + 14);
        return {
          spills: spills.map((svg) => svg.parentElement.ariaLabel),
          alert: document.querySelector('[role=alert]')?.textContent,
          sideways: document.documentElement.scrollWidth > innerWidth,
          crowded: document.querySelectorAll('*').length > 4000,
        };
      }, address);
      expect.soft(seen, address).toEqual({ spills: [], alert: undefined, sideways: false, crowded: false });
    }
  });
}

test('a small laptop shows the essentials at once, with Plan and the code behind tabs', async ({ page, open }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await open();
  for (const part of ['h1', '.arr .drawing', '.mem .drawing', '[aria-label=Play]']) await expect(page.locator(part)).toBeInViewport({ ratio: 1 });
  await page.getByRole('button', { name: 'Code' }).click();
  await expect(page.locator('.code')).toBeInViewport();
});

test('a small laptop shows the whole of every walker', async ({ page, open }) => {
  for (const height of [650, 768]) {
    await page.setViewportSize({ width: 1366, height });
    for (const walker of ['naive', 'odometer', 'simd', 'threads', 'webgpu']) {
      await open(`walker=${walker}&step=6`);
      for (const part of ['.walk', '.arr', '.mem']) await expect(page.locator(`${part} .drawing`)).toBeInViewport({ ratio: 1 });
    }
  }
});

test('chosen panels fill a projector', async ({ page, open }) => {
  for (const [width, height] of [[1280, 720], [1920, 1080]]) {
    await page.setViewportSize({ width, height });
    await open('panels=array,memory');
    await expect(page.locator('.mem .drawing')).toBeInViewport({ ratio: 1 });
    const [memory, footer] = [await page.locator('.mem').boundingBox(), await page.locator('footer').boundingBox()];
    expect(footer.y - memory.y - memory.height).toBeLessThan(height / 10);
  }
});

test('each output stays inside its cell', async ({ page, open }) => {
  for (const address of ['shape=6,12&axes=0&op=mean', 'shape=6,24&axes=0&op=sum', 'shape=4,16&axes=0&op=prod', 'shape=3,20&axes=0&op=all']) {
    await open(`${address}&step=999`);
    await expect(page.locator('[data-at^=output] text').last()).not.toHaveText('–');
    const margins = await page.locator('[data-at^=output]').evaluateAll((cells) =>
      cells.map((cell) => cell.firstChild.getBBox().width - cell.lastChild.getBBox().width));
    expect(Math.min(...margins), address).toBeGreaterThan(4);
  }
});

test.describe('on a phone', () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true });

  test('the header keeps its tools, and the outputs that the text names are drawn', async ({ page, open }) => {
    await open('shape=6,16&axes=0&step=16');
    for (const name of ['Copy link', 'Advice', 'Start here']) await expect(page.locator('header').getByText(name)).toBeInViewport();
    await expect(page.locator('.say')).toContainText('outputs 5, 6, 7, 8');
    for (const output of [5, 6, 7, 8]) await expect(page.locator(`[data-at="output ${output}"]`)).toBeVisible();
  });

  test('Next brings the new part of a lesson into view', async ({ page, open }) => {
    await open('lesson=1');
    for (const shown of ['.task h2', '.task h2', '.task h2', '.lesson h1']) {
      await page.getByRole('button', { name: /^Next( lesson)?$/ }).tap();
      await expect(page.locator(shown)).toBeInViewport({ ratio: 1 });
    }
  });

  test('a tap selects, and the builder is a sheet with steppers that leaves the array in view', async ({ page, open }) => {
    await open();
    await page.locator('.arr [data-at^="element 43 "]').tap();
    await expect(page.locator('.formula')).toContainText('= 43');
    await page.getByRole('button', { name: 'Edit' }).tap();
    await page.getByRole('button', { name: 'Decrease Size of axis 1' }).tap();
    await expect(page).toHaveURL(/shape=2,2,2,4/);
    const [array, sheet] = [await page.locator('.arr').boundingBox(), await page.locator('aside').boundingBox()];
    expect(array.y).toBeGreaterThanOrEqual(0);
    expect(array.y + array.height).toBeLessThan(sheet.y);
  });
});

test('a drawing that was patched is the same as one drawn afresh', async ({ page, open }) => {
  const drawings = () => page.locator('.drawing').evaluateAll((all) => all.map((drawing) => drawing.innerHTML));
  await open();
  for (const address of ['step=25', 'shape=3,3,2,4&names=%22%3E%26,a%3D&step=9', 'shape=5,17&axes=1&off=&step=4', 'shape=4,5&strides=0,-1&axes=0&op=var&step=6']) {
    await page.evaluate(async (address) => {
      location.hash = address;
      await new Promise((done) => addEventListener('hashchange', done, { once: true }));
    }, address);
    await page.keyboard.press('ArrowRight');
    await expect(page).toHaveURL(/offset=/);
    const patched = await drawings();
    await page.reload();
    await expect.poll(drawings).toEqual(patched);
  }
});
