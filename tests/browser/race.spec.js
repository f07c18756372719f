import fs from 'node:fs';
import { expect, test } from './site.js';

const button = (page, name) => page.getByRole('button', { name, exact: true });
const row = (page, backend) => page.locator('.bars tr', { has: page.getByText(backend, { exact: true }) });

async function race(page) {
  await page.getByRole('button', { name: /^Run/ }).click();
  await expect(button(page, 'Cancel')).toBeVisible();
  await expect(button(page, 'Run again')).toBeVisible({ timeout: 150_000 });
}

async function savedCsv(page) {
  const [saving] = await Promise.all([page.waitForEvent('download'), button(page, 'Save as CSV').click()]);
  return fs.readFileSync(await saving.path(), 'utf8').trim().split('\r\n');
}

test('the opening example grows to 16 million elements, and every bar is timed and checked', async ({ page, open }) => {
  await open();
  await button(page, 'Race').click();
  await expect(page.locator('aside')).toContainText('16.8M elements, from (2,3,2,4)');
  await race(page);
  for (const backend of ['naive', 'odometer', 'simd', 'threads', 'copy_first']) await expect(row(page, backend)).toContainText(/\d [mµ]s.*×✓/);
  await expect(row(page, 'webgpu')).toContainText(/software adapter.*(✓|time budget)/);
  await expect(row(page, 'webgpu_upload')).toContainText(/sent each run.*(✓|time budget)/);
  await expect(page.locator('.ceiling').first()).toContainText(/ceiling [\d.]+ GB\/s/);
});

test('without blocked summation the error is shown, and races can be pinned and saved', async ({ page, open }) => {
  await open('tab=race&shape=100000&op=sum&dtype=f16&data=ties');
  await race(page);
  await expect(page.locator('.phases')).toContainText(/upload [\d.]+ [mµ]s.*kernel.*read-back.*swiftshader.*Compiling shaders took/);
  await button(page, 'Pin this race').click();
  await page.getByRole('switch', { name: 'Blocked summation' }).click();
  await expect(page.locator('.say')).toContainText('The settings have changed');
  await race(page);
  // The f16 total stalls at 4096, of about 100,000.
  await expect(row(page, 'naive')).toContainText('error 9.6e-1');
  await expect(page.locator('.pins li')).toHaveCount(2);

  const [header, ...lines] = await savedCsv(page);
  expect(header).toMatch(/^op,dtype,shape,.*,adapter,software_adapter,browser,settings$/);
  expect(lines).toHaveLength(14);
  expect(lines[0]).toMatch(/^sum,f16,"\[100000\]","\[1\]","\[0\]","blocked_sum",naive,\d.*,false,.*swiftshader.*Chrome/);
});

test('locked axes keep their size, and a trillion elements shrink to what can run', async ({ page, open }) => {
  await open('tab=race&shape=4,4,3&axes=2');
  await page.getByRole('checkbox', { name: 'Lock the size of axis 2' }).check();
  await expect(page.locator('.sizes tbody tr').nth(2)).toHaveText('axis 231');
  await open('tab=race&shape=1000000,1000,1000');
  await expect(page.getByRole('combobox', { name: 'Elements to race' })).toHaveValue('Shrink to 16.8M');
  await page.getByRole('combobox', { name: 'Elements to race' }).selectOption({ index: 0 });
  await button(page, 'Run').click();
  await expect(page.getByRole('alert')).toContainText('the view has 1000000000000 elements');
});

test('a backend that cannot run says why', async ({ page, open }) => {
  await open('tab=race&shape=300,300&dtype=i16');
  await race(page);
  await expect(row(page, 'webgpu')).toContainText('not i16');
});

test('a slow run keeps to its time budget, and Cancel keeps what was measured', async ({ page, open }) => {
  await open('tab=race&shape=40000,50000&strides=0,0&op=norm_p');
  await button(page, 'Run').click();
  await expect(row(page, 'naive')).toContainText('Stopped at its time budget', { timeout: 60_000 });
  await button(page, 'Cancel').click();
  await expect(page.getByRole('status')).toContainText('Cancelled');
  await expect(row(page, 'naive')).toContainText('% done');
});

test('if the worker dies, the page keeps its state and the next race works', async ({ page, open }) => {
  await open('tab=race&shape=900,900&axes=0&dtype=u8');
  const started = page.waitForEvent('worker');
  await button(page, 'Run').click();
  const worker = await started;
  await expect(page.locator('.progress')).toContainText('Timing');
  await worker.evaluate(() => self.close()).catch(() => {});
  await expect(page.getByRole('alert')).toContainText('worker has died');
  await race(page);
  await expect(row(page, 'threads')).toContainText('✓');
  await expect(page.locator('aside')).toContainText('argmax over axis 0 of u8');
});

test('the three sweeps draw their charts', async ({ page, open }) => {
  await open('tab=race&shape=16,64,64&axes=0&dtype=u8');
  const expected = { Size: /1k.*16.8M.*naive/s, Axes: /012.*odometer/s, Threads: /threads/ };
  for (const [sweep, labels] of Object.entries(expected)) {
    await button(page, sweep).click();
    await button(page, 'Sweep').click();
    await expect(button(page, 'Cancel')).toBeVisible();
    await expect(button(page, 'Run')).toBeVisible({ timeout: 100_000 });
    await expect(page.locator('.sweep svg')).toContainText(labels);
    await expect(page.locator('.sweep svg circle.now').first()).toBeVisible();
  }
  await page.reload();
  const swept = (await savedCsv(page)).map((line) => line.match(/,(size|axes|threads),,/)?.[1]);
  expect(new Set(swept)).toEqual(new Set([undefined, 'size', 'axes', 'threads']));
  await expect(page.locator('.sweep')).not.toContainText('The settings have changed');
  await page.getByRole('switch', { name: 'Squashing' }).click();
  await expect(page.locator('.sweep')).toContainText('The settings have changed since this sweep, which is of argmax over 0 of u8');
});

test('prod of the default data gets a tick on every result', async ({ page, open }) => {
  await open('tab=race&op=prod&race_size=1048576');
  await race(page);
  await expect(page.locator('.bars .check')).toHaveText(Array(7).fill('✓'));
});

test('a finished race survives Cancel, a reload and a second tab, and each tab adds to the pins', async ({ page, open, context }) => {
  await open('tab=race&shape=300,300&op=sum&dtype=i16');
  await race(page);
  const finished = await page.locator('.bars tbody').first().innerText();
  await page.getByRole('combobox', { name: 'Elements to race' }).selectOption('Grow to 67.1M');
  await button(page, 'Run').click();
  await expect(page.locator('.progress')).toContainText('Timing');
  await button(page, 'Cancel').click();
  await expect(page.getByRole('status')).toContainText('Cancelled');
  await expect.poll(() => page.locator('.bars tbody').first().innerText()).toBe(finished);

  const second = await context.newPage();
  await second.goto(page.url().replace(/#.*/, '#tab=race&shape=300,300&strides=1,300&op=sum&dtype=i16'));
  await expect.poll(() => second.locator('.bars tbody').first().innerText()).toBe(finished);
  await race(second);
  await button(second, 'Pin this race').click();
  await page.reload();
  await expect.poll(() => page.locator('.bars tbody').first().innerText()).toBe(finished);
  await button(page, 'Pin this race').click();
  for (const tab of [page, second]) await expect(tab.locator('.pins li')).toHaveText([/strides \(1,300\)/, /strides \(300,1\)/]);
});

test("the lesson on sums races with blocking off, and its error shows", async ({ page, open }) => {
  await open('lesson=13&part=4');
  await button(page, 'Race it').click();
  await race(page);
  for (const backend of ['naive', 'odometer', 'simd', 'threads']) await expect(row(page, backend)).toContainText(/error \d/);
  await expect(row(page, 'naive')).toContainText(/error [\d.]+e-[123]$/);
});
