import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { button, expect, field, test } from './site.js';

const sample = (name) => fs.readFileSync(`tests/cases/files/${name}`);
const notice = (page) => page.locator('.banner');

/** Through the real clipboard, to whatever has the focus. */
async function paste(page, text) {
  await page.context().grantPermissions(['clipboard-write']);
  await page.evaluate((text) => navigator.clipboard.writeText(text), text);
  await page.keyboard.press('ControlOrMeta+V');
}

function drop(page, name, bytes, type = '') {
  return page.evaluate(([name, bytes, type]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name, { type }));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true, cancelable: true }));
  }, [name, [...bytes], type]);
}

async function saved(page, name) {
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByRole('dialog').getByRole('button', { name }).first().click()]);
  const file = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(file);
  return file;
}

const python = (code) => execFileSync('python3', ['-c', code], { cwd: test.info().outputDir, encoding: 'utf8' }).trim();
const cells = (page) => page.locator('.arr [data-at^=element] text');

test('an engineer pastes a layout, overrules the guess, and learns why NumPy is slow', async ({ page, open }) => {
  await open('shape=2,2&axes=0');
  await paste(page, 'x.shape, x.strides\n((4096, 4096), (16384, 4))');
  await expect(page).toHaveURL(/shape=4096,4096&strides=4096,1&offset=0&dtype=f32&op=argmax&axes=0/);
  await button(page, 'elements').click();
  await expect(page).toHaveURL(/strides=16384,4/);
  await button(page, 'bytes of f32').click();
  await expect(page).toHaveURL(/strides=4096,1/);
  await button(page, 'Why is it slow?').click();
  await expect(page.locator('.advice')).toContainText('first copies all 67 MB');
  await expect(page.getByLabel('Exported code')).toContainText('timeit.repeat');
  await button(page, 'PyTorch').click();
  await expect(page.locator('.advice')).toContainText('stride of 4096');
});

test('pasted values are drawn, and a link carries them', async ({ page, open }) => {
  await open();
  await field(page, 'Size of axis 0').focus();
  await paste(page, 'tensor([[1.5, -2.0, 3.0],\n        [4.0, 5.0, 6.0]])');
  await expect(cells(page)).toHaveText(['1.5', '−2', '3', '4', '5', '6']);
  await open(new URL(page.url()).hash.slice(1));
  await expect(cells(page)).toHaveText(['1.5', '−2', '3', '4', '5', '6']);
});

test('what cannot be read is refused with its reason, and the page keeps its state', async ({ page, open }) => {
  await open('shape=3,4&data=counting');
  const before = page.url();
  for (const [arrive, reason] of [
    [() => paste(page, 'array([0, 1, ..., 998, 999])'), 'cut short by ...'],
    [() => paste(page, '<img src=x onerror=alert(1)>'.repeat(100_000)), 'the limit is 1 MB'],
    [() => paste(page, '<b id=injected>what?</b>'), 'there is no shape in "<b id=injected>'],
    [() => paste(page, 'x.reshape(5, 2)'), '12 elements do not fit'],
    [() => drop(page, 'model.pkl', [0x80, 4, 0x95, 1, 2, 3, 4, 5, 6, 7]), 'pickle'],
    [() => drop(page, 'a.npy', sample('object.npy')), 'Python objects'],
    [() => drop(page, 'a.npy', sample('huge_claim.npy')), /cut short|2\^53/],
    [() => drop(page, 'a.safetensors', sample('truncated.safetensors')), /cut short|header claims/],
    [() => drop(page, 'a.safetensors', Buffer.from('version https://git-lfs.github.com/spec/v1\n')), 'Git LFS pointer'],
    [() => drop(page, 'a.tif', [0x49, 0x49, 0x2a, 0], 'image/tiff'), 'nor is it a picture that this browser can read'],
    [() => drop(page, 'a.png', [0x89, 0x50, 0x4e, 0x47], 'image/png'), 'the picture is damaged'],
  ]) {
    await arrive();
    await expect(page.getByRole('alert')).toContainText(reason);
  }
  await expect(cells(page)).toHaveCount(12);
  expect(page.url()).toBe(before);
});

test('a view expression shows each step, the axes that cannot merge, and the place of a mistake', async ({ page, open }) => {
  await open('shape=2,3&data=counting');
  const [view, steps] = [field(page, 'View expression'), page.locator('.steps li')];
  await view.pressSequentially('x.T.reshape(-1)');
  await view.press('Enter');
  await expect(steps).toHaveText([/shape +\(2, 3\)strides \(3, 1\)/, /\.T.*strides \(1, 3\).*no copy/, /Copies 6 elements: axis 0 cannot merge with axis 1/]);
  await expect(cells(page)).toHaveText(['0', '3', '1', '4', '2', '5']);
  await view.fill('x.t().view(6)');
  await expect(page.getByRole('alert')).toContainText('at character 6, view never copies');
  await expect(steps.locator('.mark')).toHaveText(['3', '2', '1', '3', '.view(6)']);
  await page.reload();
  await expect(view).toHaveValue('x.T.reshape(-1)');
  await expect(cells(page)).toHaveText(['0', '3', '1', '4', '2', '5']);
});

test('a tensor is chosen from a dropped file, raced, and left behind by a link', async ({ page, open }) => {
  await open();
  await drop(page, 'model.safetensors', sample('model.safetensors'));
  await expect(page.locator('.entries li')).toHaveCount(4);
  await button(page, 'layer.0.weight').click();
  await expect(notice(page)).toContainText('(2, 3, 2) of f32');
  await expect(cells(page)).toHaveCount(12);
  const values = await cells(page).allTextContents();
  await button(page, 'Export').click();
  expect(python(`import numpy; print(numpy.load('${await saved(page, 'Save result.npy')}').shape)`)).toBe('()');
  await button(page, 'Close').click();
  await page.goBack();
  await page.goForward();
  await expect(cells(page)).toHaveText(values);

  await page.reload();
  await expect(notice(page)).toContainText('A link cannot carry layer.0.weight of model.safetensors');
  await button(page, 'Open it again').click();
  await page.locator('dialog input[type=file]').setInputFiles('tests/cases/files/model.safetensors');
  await button(page, 'layer.0.weight').click();
  await expect(cells(page)).toHaveText(values);
  await page.evaluate(() => { location.hash += '&tab=race&race_size=0'; });
  await button(page, 'Run').click();
  await expect(page.locator('.bars tr', { hasText: 'threads' })).toContainText('✓');
});

test('a reduced picture is shown as a picture', async ({ page, open }) => {
  await open();
  // A BMP of two pixels, blue first. Only the browser reads this kind.
  const header = new Uint32Array([62, 0, 54, 40, 2, 1, 0x180001, 0, 8, 0, 0, 0, 0]);
  await drop(page, 'two.bmp', [0x42, 0x4d, ...new Uint8Array(header.buffer), 0, 30, 240, 60, 0, 0, 0, 0], 'image/bmp');
  await expect(notice(page)).toContainText('the colours that the browser shows');
  const pixels = () => page.getByRole('img', { name: 'The result as a picture' }).evaluate((canvas) => [...canvas.getContext('2d').getImageData(0, 0, 2, 1).data]);
  await expect.poll(pixels).toEqual([90, 90, 90, 255, 20, 20, 20, 255]);
  await button(page, 'reduce axis 2').click();
  await button(page, 'keep axis 1').click();
  await expect.poll(pixels).toEqual([120, 15, 30, 255, 120, 15, 30, 255]);
});

test('a picture arrives as the numbers in its file', async ({ page, open }) => {
  for (const name of ['half_transparent.png', 'grey16.png', 'turned.jpg', 'lossy.webp', 'palette.png']) {
    await open();
    await drop(page, name, fs.readFileSync(`tests/cases/pictures/${name}`));
    await expect(notice(page)).toContainText(`Opened ${name}`);
    await page.evaluate(() => { location.hash += '&op=max&axes='; });
    await button(page, 'Export').click();
    const [ours, pillows] = [await saved(page, 'Save result.npy'), fs.realpathSync(`tests/cases/pictures/${name.split('.')[0]}.npy`)];
    expect(python(`import numpy as np; print(np.array_equal(np.load('${ours}'), np.load('${pillows}')))`), name).toBe('True');
  }
});

test('another file of the same name opens as it is, and never stands in for the first', async ({ page, open }) => {
  await open();
  await drop(page, 'a.npy', sample('fortran.npy'));
  await expect(page).toHaveURL(/shape=4,4,4.*dtype=f64/);
  await page.reload();
  await expect(notice(page)).toContainText('A link cannot carry a.npy');
  await drop(page, 'a.npy', sample('descr_long_name.npy'));
  await expect(page).toHaveURL(/shape=2,3&.*dtype=f32/);
  await page.goBack();
  await expect(notice(page)).toContainText('A link cannot carry a.npy');
});

test('a link from before files had ids offers its layout for a file of that name', async ({ page, open }) => {
  await open('shape=6&file=a.npy');
  await drop(page, 'a.npy', sample('descr_long_name.npy'));
  await expect(page).toHaveURL(/shape=2,3&/);
  const values = await cells(page).allTextContents();
  await button(page, "Use the link's layout").click();
  await expect(page).toHaveURL(/shape=6&.*file_id=/);
  await expect(cells(page)).toHaveText(values);
});

test('a paste starts no engine, is reduced whole, and is never padded out', async ({ page, open }) => {
  const said = [];
  page.on('console', (message) => said.push(message.text()));
  await open('shape=3,4&axes=0');
  await paste(page, '[[1,2,3],[4,5,6]]');
  await expect(page).toHaveURL(/shape=2,3&.*axes=0,1/);
  expect([page.workers(), said]).toEqual([[], []]);
  await field(page, 'Size of axis 0').fill('4');
  await expect(page.getByRole('alert')).toContainText('needs 12 slots, but your own array has 6 values');
  await button(page, 'Forget').click();
  await field(page, 'Size of axis 0').fill('5');
  await expect(cells(page)).toHaveCount(15);
});

test('exported code, its buffer and the exported result agree', async ({ page, open }) => {
  await open('shape=40,30&dtype=f16&op=argmax&view=x.T.copy()[::-2]&axes=0&keepdims=1');
  await button(page, 'Export').click();
  for (const name of ['Save reduce.py', 'Save buffer.npy', 'Save result.npy']) await saved(page, name);
  const compared = python("import numpy, runpy; ours = numpy.load('result.npy'); print(ours.shape, ours.dtype, (runpy.run_path('reduce.py')['result'] == ours).all())");
  expect(compared.split('\n').at(-1)).toBe('(1, 40) int32 True');
  await button(page, 'C').click();
  await saved(page, 'Save reduce.c');
  expect(execFileSync('sh', ['-c', 'cc reduce.c -lm && ./a.out'], { cwd: test.info().outputDir, encoding: 'utf8' }).trim())
    .toBe(python("import numpy; print(*numpy.load('result.npy')[0], sep='\\n')"));
  await button(page, 'WGSL').click();
  await expect(page.getByLabel('Exported code')).toContainText('@compute');
});

test('an exported picture stands alone, and names stay text in it', async ({ page, open }) => {
  await open('shape=2,3&data=counting&names=%3Cb%3E%26');
  await button(page, 'Export').click();
  const svg = fs.readFileSync(await saved(page, /^Array$/), 'utf8');
  expect(svg).not.toMatch(/class=|var\(|oklch/);
  const texts = await page.evaluate((svg) => [...new DOMParser().parseFromString(svg, 'image/svg+xml').querySelectorAll('text')].map((text) => text.textContent), svg);
  expect(texts).toEqual(expect.arrayContaining(['<b>& (0)', '5', 'Output']));
});

test('the engine reads pastes, views and files, with progress and cancelling', async ({ page, start }) => {
  await start();
  const seen = await page.evaluate(async (npz) => {
    const { engine, failure } = globalThis;
    const header = new TextEncoder().encode(JSON.stringify({
      odd: { dtype: 'F8_E5M2', shape: [1], data_offsets: [0, 1] },
      large: { dtype: 'U8', shape: [2e8], data_offsets: [1, 2e8 + 1] },
    }));
    const [large, odd] = await engine.open(new Blob([new BigUint64Array([BigInt(header.length)]), header, new Uint8Array(2e8 + 1).fill(1)]));
    const [fractions, abort] = [[], new AbortController()];
    const cancelled = await failure(large.load({ signal: abort.signal, onProgress: () => abort.abort() }));
    const [buffer, entries] = await Promise.all([large.load({ onProgress: (fraction) => fractions.push(fraction) }), engine.open(new Uint8Array(npz))]);
    return {
      layout: await engine.parseLayout('(12, 9) (-72, 8)'),
      view: await engine.applyView({ shape: [3, 4] }, 'x.T[::-1]'),
      sum: String((await engine.reduce(buffer, { ...large, op: 'sum' })).values),
      progress: fractions.length > 1 && fractions.every((fraction, at) => fraction > 0 && fraction >= (fractions[at - 1] ?? 0)) && fractions.at(-1),
      loaded: (await Promise.all(entries.map((entry) => entry.load()))).map(({ dtype }) => dtype).sort(),
      refusals: [cancelled, ...await Promise.all([odd.load(), engine.open('text'), engine.parseLayout(7), engine.applyView({ shape: [2] }, 'x[')].map(failure))],
      marked: odd.unsupported,
    };
  }, [...sample('compressed.npz')]);
  expect(seen).toEqual({
    layout: { shape: [12, 9], strides: [-9, 1], offset: 99, guess: true },
    view: { shape: [4, 3], strides: [-1, 4], offset: 3, copied: false },
    sum: '200000000',
    progress: 1,
    loaded: ['bool', 'f16', 'f32', 'u8'],
    refusals: ['cancelled', 'unsupported', 'invalid_argument', 'invalid_argument', 'parse_error'].map((code) => expect.stringMatching(`^${code}: `)),
    marked: expect.stringMatching(/"F8_E5M2" is not supported: it holds 8-bit floats/),
  });
});
