import { button, expect, field, test, write } from './site.js';

const at = (code, rest = '') => `v=2&code=${encodeURIComponent(code)}${rest}`;
const codeIn = (page) => page.evaluate(() => new URLSearchParams(location.hash.slice(1)).get('code'));
const headline = (page) => page.locator('h1');

async function editor(page) {
  await page.mouse.move(5, 5);
  await page.locator('.cm-content').waitFor();
  return field(page, 'Code');
}

test('the first page has three lines with their facts, and folds the rest away', async ({ page, open }) => {
  await open('');
  await expect(page.locator('.facts')).toHaveText([/\(2, 3, 4\) strides \(12, 4, 1\)/, /\(12, 1, 4\) · a view/, /reads 24, writes 4/]);
  await expect(page.locator('.plan')).toContainText('3 axes become 2 loops');
  await expect(button(page, 'Race it')).toBeInViewport();
  await expect(field(page, 'Seed')).toBeHidden();
  await page.getByText('Type and values').click();
  await expect(field(page, 'Seed')).toBeVisible();
  await editor(page);
  await page.locator('.facts').nth(1).click();
  await expect(headline(page)).toHaveText('A transpose swaps the strides, and moves no data.');
  await expect(page.locator('g[style*="--from"]').first()).toBeAttached();
  await button(page, '[::-1]').click();
  await expect(headline(page)).toContainText('A negative stride');
});

test('the editor undoes, indents and keeps its keys, and Back undoes a stretch of typing', async ({ page, open }) => {
  await open('');
  await (await editor(page)).click();
  await page.keyboard.press('Control+End');
  await page.keyboard.type('\nm = x.max(');
  await expect(page.locator('.stopped')).toBeVisible();
  await expect(page.locator('main .drawing').first()).toBeVisible();
  await page.keyboard.type('axis = 2)');
  await expect(headline(page)).toContainText('Each of 6 outputs is the max of 4');
  await page.keyboard.press('ArrowLeft');
  await expect(button(page, 'Play')).toBeVisible();
  await page.keyboard.press('Tab');
  await expect.poll(() => codeIn(page)).toMatch(/\n +m = x/);
  await page.keyboard.press('Control+z');
  await expect.poll(() => codeIn(page)).toMatch(/\nm = x/);
  await page.goBack();
  await expect(page.locator('.cm-line')).toHaveCount(3);
});

test('typing in any line leaves the others as they are', async ({ page, open }) => {
  await open('');
  await editor(page);
  for (const line of [0, 1, 2]) {
    await page.locator('.cm-line').nth(line).click();
    await page.keyboard.press('End');
    await page.keyboard.type(' # a\n# b');
    await page.keyboard.press('Shift+Home');
    await page.keyboard.press('Backspace');
    await page.keyboard.press('Backspace');
  }
  await expect.poll(() => codeIn(page)).toBe('x = np.arange(24).reshape(2, 3, 4) # a\ny = x.transpose(0, 2, 1) # a\ns = x.sum(axis=(0, 1)) # a');
});

test('the picture of one error gives way to that of the next', async ({ page, open }) => {
  await open(at('y = torch.ones(2, 3).T\ny.view(6)'));
  await expect(page.locator('main .drawing').first()).toContainText('+3');
  await write(page, 'np.ones((3, 4)) - np.ones(3)');
  await expect(page.locator('main .drawing')).toContainText('clash');
  await expect(page.locator('main .drawing')).not.toContainText('+3');
});

test('Tab passes through the editor, and text typed before it has loaded is kept', async ({ page, open }) => {
  let release;
  const held = new Promise((done) => (release = done));
  await page.route('**/codemirror.js', (route) => held.then(() => route.continue()));
  await open('');
  await field(page, 'Code').fill('a = np.ones((5, 7))');
  await expect(page.locator('.facts')).toHaveText([/\(5, 7\)/]);
  release();
  await expect(page.locator('.cm-content')).toBeFocused();
  await page.keyboard.press('Tab');
  await expect(page.locator('.cm-content')).not.toBeFocused();
  await expect(page.locator('.cm-line')).toHaveText(['a = np.ones((5, 7))']);
});

test('code past the limit is refused, and stays in the editor', async ({ page, open }) => {
  await open('');
  await write(page, `# ${'x '.repeat(40_000)}`);
  await expect(page.getByRole('alert')).toContainText('64 KB');
  await expect(page.locator('.cm-line').first()).toContainText('x x x');
  await expect(headline(page)).toContainText('Each of 4 outputs');
});

test('a student pastes a view that fails, sees why, and takes a way out', async ({ page, open }) => {
  await open('');
  await page.evaluate((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    document.body.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
  }, '>>> x = torch.arange(6).view(2, 3)\r\n>>> x.transpose(0, 1).view(6)  # <b>why</b>\r\n');
  await expect(headline(page)).toContainText('view fails');
  await expect(page.locator('.say')).toContainText('+3, −2, +3');
  await expect(page.locator('.source b', { hasText: 'why' })).toHaveCount(0);
  await button(page, 'x.transpose(0, 1).reshape(6)').click();
  await expect(headline(page)).toContainText('48 bytes go to a new buffer');
  await page.getByRole('group', { name: 'Call to draw' }).getByRole('button').first().click();
  await expect(headline(page)).toContainText('A transpose');
});

test('an engineer gives a shape, applies the advice, and races the line', async ({ page, open }) => {
  await open('');
  await write(page, 'labels = logits.argmax(1)');
  await page.getByLabel('What shape is logits?').fill('big');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toBeVisible();
  await page.getByLabel('What shape is logits?').fill('(1, 21, 513, 513)');
  await page.keyboard.press('Enter');
  await expect(page.locator('.counsel')).toContainText('Line 2: PyTorch');
  await button(page, 'logits.max(1).indices').click();
  expect(await codeIn(page)).toContain('labels = logits.max(1).indices');
  await button(page, 'Race it').click();
  await expect(headline(page)).toContainText(/wins, [\d.]+× as fast as the odometer/, { timeout: 90_000 });
  await expect(page.locator('.say')).toContainText('The odometer jumps 1 MiB at each step');
  await button(page, 'simd').click();
  await expect(button(page, 'Vectors')).toHaveAttribute('aria-pressed', 'true');
});

test('a teacher shows broadcasting on a projector, with all of it in view', async ({ page, open }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await open('');
  await page.getByRole('combobox', { name: 'Examples' }).first().selectOption('How does broadcasting work?');
  await expect(headline(page)).toHaveText('z is x + b: a stride of 0 reads b 3 times.');
  for (const part of ['.lined-up', '.arr .drawing', '.mem .drawing']) await expect(page.locator(part)).toBeInViewport({ ratio: 1 });
  await button(page, 'Picture').click();
  await expect(page.locator('.arr')).toContainText('411');
  await expect(button(page, 'Play')).toBeHidden();
});

test('the builder rewrites the code where it can, and says so where it cannot', async ({ page, open }) => {
  await open('');
  await button(page, 'reduce axis 0').click();
  await field(page, 'Size of axis 2').fill('5');
  await page.keyboard.press('Enter');
  await expect.poll(() => codeIn(page)).toMatch(/arange\(30\)\.reshape\(2, 3, 5\)[^]*sum\(axis=1\)/);
  await field(page, 'Stride of axis 0').fill('40');
  await page.keyboard.press('Enter');
  await expect(page.locator('.source')).toContainText(/as_strided[^]*Back undoes it/);
  await page.goBack();
  await expect(page.locator('.source')).toContainText('y = x.transpose');
});

test('two lines race each other, and the result outlasts a reload', async ({ page, open }) => {
  await open(at('x = np.ones((512, 512), np.float32)\na = x.sum(0)\nb = x.T.copy().sum(1)', '&tab=race'));
  await page.getByRole('combobox', { name: 'Line to race it against' }).selectOption('2: a = x.sum(0)');
  await button(page, 'Run').click();
  await expect(headline(page)).toContainText('On the odometer,', { timeout: 60_000 });
  await expect(page.locator('.say')).toContainText('in line 2 it jumps 2 KiB at each step');
  const times = await page.locator('.duel table').innerText();
  expect(times.match(/\d (ms|µs)/g)).toHaveLength(6);
  await page.reload();
  await expect(page.locator('.duel table')).toHaveText(times, { useInnerText: true });
});

test('a sweep over the stride reaches from neighbours to pages', async ({ page, open }) => {
  await open('tab=race&sweep=stride');
  await button(page, 'Sweep').click();
  await expect(page.locator('.sweep circle')).toHaveCount(2 * 13, { timeout: 90_000 });
  await expect(page.locator('.sweep')).toContainText(/4 B[^]*4 KiB/);
});

test('the engine reads code too', async ({ page, start }) => {
  await start();
  const reading = await page.evaluate(() => globalThis.engine.readCode('x = np.zeros((2, 3))\ny = x.T'));
  expect(reading.arrays.y).toMatchObject({ shape: [3, 2], strides: [1, 3] });
});
