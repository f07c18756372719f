/* global engine, failure */
import { button, expect, field, test } from './site.js';

const BACKENDS = ['naive', 'odometer', 'simd', 'threads', 'webgpu'];
const headline = (page) => page.getByRole('heading', { level: 1 });

test('every backend copies, combines and fuses, and any other can take up what it keeps', async ({ page, start }) => {
  await start();
  const results = await page.evaluate(async (backends) => {
    const x = { buffer: await engine.upload(Float32Array.of(1, 2, 3, 4, 5, 6)), shape: [3, 2], strides: [1, 3] };
    const y = { buffer: await engine.upload(Float32Array.of(10, 20)), shape: [2] };
    const found = [];
    for (const [place, backend] of backends.entries()) {
      const kept = await engine.combine(x, y, { op: 'add', backend, keep: true });
      const next = { backend: backends.at(place - 1) };
      const results = [
        await engine.copy(x, { backend, dtype: 'bf16', outStrides: [3, 1] }),
        await engine.copy({ ...kept, strides: [2, 1] }, { ...next, order: 'F' }),
        await engine.combine(x, y, { op: 'multiply', backend, reduce: { op: 'sum', dim: -1, keepdim: true } }),
        await engine.reduce(kept.buffer, { op: 'argmax', shape: [6], ...next }),
      ];
      const sum = await engine.reduce(kept.buffer, { op: 'sum', shape: [6], backend, keep: true });
      found.push([kept.backend, kept.values, ...results.map(({ shape, values }) => `${values.constructor.name} (${shape}) ${values}`), `${await engine.read(sum.buffer)}`]);
    }
    return found;
  }, BACKENDS);
  const expected = [
    'Uint16Array (3,2) 16256,16512,0,16384,16544,0,16448,16576',
    'Float32Array (3,2) 11,12,13,24,25,26',
    'Float32Array (3,1) 90,120,150',
    'Int32Array () 5',
    '111',
  ];
  expect(results).toEqual(BACKENDS.map((backend) => [backend, undefined, ...expected]));
});

for (const isolated of [true, false]) {
  test(`a write is seen by later calls and not by earlier ones, ${isolated ? 'with' : 'without'} shared memory`, async ({ page, start, origin, unisolatedOrigin }) => {
    await start({ threads: 2 }, isolated ? origin : unisolatedOrigin);
    const sums = await page.evaluate(async () => {
      const length = 1 << 20;
      const uploaded = await engine.upload(new Float32Array(length).fill(1));
      const onGpu = (await engine.copy({ buffer: uploaded, shape: [length] }, { backend: 'webgpu', keep: true })).buffer;
      const sums = [];
      for (const buffer of [uploaded, onGpu]) {
        const sum = async (backend) => (await engine.reduce(buffer, { op: 'sum', shape: [length], backend })).values[0] - length;
        const before = ['naive', 'webgpu'].map(sum);
        const writes = [engine.write(buffer, Float32Array.of(3), 5), engine.write(buffer, Float32Array.of(2, 2), length - 2)];
        sums.push(...(await Promise.all([...before, sum('webgpu'), sum('simd')])));
        await Promise.all(writes);
        for (const value of [11, 21]) {
          const frame = Float32Array.of(value);
          const written = engine.write(buffer, frame);
          frame.fill(NaN);
          await written;
          sums.push(await sum('webgpu'), await sum('simd'));
        }
      }
      return sums;
    });
    expect(sums).toEqual(Array(2).fill([0, 0, 4, 4, 14, 14, 24, 24]).flat());
  });
}

test('a bad zip is refused with its numbers, and the next call works', async ({ page, start }) => {
  await start();
  const outcomes = await page.evaluate(async () => {
    const [buffer, bytes] = [await engine.upload(new Float32Array(12)), await engine.upload(new Uint8Array(12))];
    const view = (shape, strides) => ({ buffer, shape, strides });
    const [x, add] = [view([3, 4]), { op: 'add' }];
    return Promise.all([
      engine.combine(x, view([3]), add),
      engine.combine(view([1e6, 1], [0, 0]), view([1e6], [0]), add),
      engine.combine(x, { buffer: bytes, shape: [4] }, add),
      engine.combine(x, x, { op: 'power' }),
      engine.combine(x, x, { ...add, alpha: 2 }),
      engine.combine(x, x, { ...add, dtype: 'f64' }),
      engine.combine(x, x, { ...add, reduce: { op: 'sum' }, outStrides: [1] }),
      engine.combine(x, undefined, add),
      engine.copy(x, { outStrides: [3, 1] }),
      engine.copy(x, { dtype: 'i32', backend: 'webgpu' }),
      engine.copy({ shape: [3] }),
      engine.write(buffer, new Float32Array(3), 10),
      engine.write(buffer, new Float64Array(1)),
      engine.planZip({ planner: 'pytorch', x: { shape: [3], strides: [-1] } }),
      engine.combine(x, x, add),
    ].map(failure));
  });
  const expected = [
    /^shape_mismatch: .*x has 4 and y has 3.*\nx 3 4\ny – 3$/,
    /^too_large: .*\[1000000, 1000000\]/,
    /^invalid_argument: x is f32 but y is u8; copy one/,
    /^invalid_argument: unknown op "power"/,
    /^invalid_argument: .*alpha/,
    /^invalid_argument: add gives f32, not f64/,
    /^invalid_argument: .*outStrides/,
    /^invalid_argument: y must be an object/,
    /^invalid_argument: .*at least 4/,
    /^unsupported: .*not i32/,
    /^invalid_argument: .*buffer/,
    /^out_of_bounds: 3 elements from offset 10/,
    /^invalid_argument: .*f64, not f32/,
    /^unsupported: .*negative/,
    /^accepted$/,
  ];
  expect(outcomes).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

test('planZip gives each planner’s loops', async ({ page, start }) => {
  await start();
  const plans = await page.evaluate(() => {
    const request = { x: { shape: [3, 4], strides: [1, 3] }, y: { shape: [] } };
    return Promise.all([{ ...request, planner: 'numpy' }, request, { x: request.x, planner: 'libnd4j', outStrides: [1, 3] }].map(engine.planZip));
  });
  expect(plans).toEqual([
    { shape: [3, 4], outStrides: [1, 3], loops: [{ size: 12, strides: [1, 0, 1] }] },
    { shape: [3, 4], outStrides: [4, 1], loops: [{ size: 3, strides: [1, 0, 4] }, { size: 4, strides: [3, 0, 1] }] },
    { shape: [3, 4], outStrides: [1, 3], loops: [{ size: 3, strides: [1, 1] }, { size: 4, strides: [3, 3] }] },
  ]);
});

test('a newcomer builds a broadcast, watches y start again, and is shown a clash', async ({ page, open }) => {
  await open('shape=3,4&data=counting');
  await page.getByRole('combobox', { name: 'Kind' }).selectOption('Combine with y');
  await expect(page.locator('.arr')).toContainText('y, stretched');
  await expect(page.locator('.arr .repeat')).toHaveCount(8);
  await expect(page.locator('.plan')).toContainText('0 ≠ 4 × 1 y keeps the loops apart');
  await button(page, 'Next carry').click();
  await expect(headline(page)).toHaveText('The row ends: x and z move on, and y starts again.');
  await expect(page.locator('.mem')).toContainText(/−3, \+4.*−3, \+0.*−3, \+4/);
  await field(page, 'Shape of y').fill('3');
  await expect(page.getByRole('alert')).toContainText('x has 4 and y has 3');
  await field(page, 'Shape of y').fill('3 × 1');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/kind=combine&y_shape=3,1/);
  await field(page, 'Size of axis 0').fill('5');
  await page.keyboard.press('Enter');
  await page.reload();
  await expect(field(page, 'Shape of y')).toHaveValue('(5, 1)');
});

for (const walker of BACKENDS) {
  test(`${walker} walks a transpose into the right slots`, async ({ page, open }) => {
    await open(`shape=4,5&strides=1,4&data=counting&kind=copy&walker=${walker}&step=999`);
    const cells = await page.locator('.mem [data-at] text').allTextContents();
    expect(cells.slice(20).join(' ')).toBe('0 4 8 12 16 1 5 9 13 17 2 6 10 14 18 3 7 11 15 19');
  });
}

test('a copy races against a plain copy, and a fused reduction against two steps', async ({ page, open }) => {
  const race = async (address, contenders) => {
    await open(`tab=race&race_size=65536&${address}`);
    await button(page, /^Run/).click();
    await expect(button(page, 'Cancel')).toBeVisible();
    await expect(button(page, 'Run again')).toBeVisible({ timeout: 150_000 });
    await expect(page.locator('.bars .check')).toHaveText([...contenders, 'webgpu_upload', 'stridelab'].map(() => '✓'));
  };
  await race('shape=8,8&strides=1,8&kind=copy', BACKENDS);
  await expect(page.locator('.bars').first()).toContainText('the ceiling is a plain copy');
  await expect(page.getByRole('switch', { name: 'Tiling' })).toBeVisible();
  await race('shape=2,1,4&locked=2&y_shape=2,4&kind=fused&combine=subtract&op=norm2&axes=2', [...BACKENDS, 'two_steps']);
  await expect(page.locator('.say')).toContainText(/In two steps it takes .*, and a temporary of 262kB/);
});

test('a combination has advice, code in every language, and a result to save', async ({ page, open }) => {
  await open('shape=300,3&kind=combine&combine=maximum');
  await button(page, 'Advice').first().click();
  await expect(page.getByRole('dialog')).toContainText('inner loop is only 3 long');
  await page.keyboard.press('Escape');
  await button(page, 'Export').first().click();
  for (const [language, code] of Object.entries({ NumPy: 'np.maximum(x, y)', PyTorch: 'torch.maximum(x, y)', C: 'z[i0 * 3 + i1] = combine(', WGSL: 'combine_maximum(x, y)' })) {
    await button(page, language).click();
    await expect(page.getByRole('dialog').locator('pre')).toContainText(code);
  }
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save result.npy').click()]);
  const [chunk] = await (await download.createReadStream()).toArray();
  expect([chunk.includes('(300, 3)'), chunk.length]).toEqual([true, 128 + 900 * 4]);
});
