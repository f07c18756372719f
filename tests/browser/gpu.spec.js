/* global engine, failure */
import { button, expect, test, write } from './site.js';

const warps = (page) => page.locator('.warp');
const kernel = (page, name) => page.locator('.gpu-kernels tr', { has: page.getByText(name, { exact: true }) });

const sumOn = (page, gpuKernel, op = 'sum') => page.evaluate(async ({ gpuKernel, op }) => {
  globalThis.ones ??= await engine.upload(new Float32Array(1 << 16).fill(1));
  const sums = engine.reduce(globalThis.ones, { op, shape: [256, 256], axes: [0], backend: 'webgpu', gpuKernel });
  return sums.then(({ values }) => values[255], () => failure(sums));
}, { gpuKernel, op });

/** Has the worker note the calls that it makes to WebGPU, and gives a function that takes the notes so far. */
async function watch(worker) {
  await worker.evaluate(() => {
    globalThis.calls = [];
    const watched = [[GPUDevice, 'createBuffer'], [GPUDevice, 'createBindGroup'], [GPUDevice, 'createShaderModule'], [GPUQueue, 'submit'], [GPUQueue, 'onSubmittedWorkDone'], [GPUBuffer, 'mapAsync']];
    for (const [{ prototype }, name] of watched) {
      const real = prototype[name];
      prototype[name] = function (first, ...rest) {
        globalThis.calls.push(first?.code ?? (first?.length === 0 ? 'nudge' : name));
        return real.call(this, ...(first === undefined ? [] : [first, ...rest]));
      };
    }
  });
  return () => worker.evaluate(() => globalThis.calls.splice(0));
}

test('each kernel is its own shader, and a second run is one submit and one wait', async ({ page, start }) => {
  const calls = await watch(await start());
  for (const [gpuKernel, comment] of [['thread_per_output', "loops over one output's"], ['block_per_output', 'as libnd4j does'], ['stridelab', 'The fastest loop is kept']]) {
    expect(await sumOn(page, gpuKernel)).toBe(256);
    expect((await calls()).join()).toContain(comment);
    expect(await sumOn(page, gpuKernel)).toBe(256);
    expect(await calls()).toEqual(['submit', 'mapAsync']);
  }
  expect(await sumOn(page, 'warp')).toMatch(/^invalid_argument: .*"warp"/);
});

test("a shader that the driver refuses is unsupported, with the compiler's words, and the device goes on", async ({ page, start }) => {
  const worker = await start();
  await worker.evaluate(() => {
    const { createShaderModule } = GPUDevice.prototype;
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      return createShaderModule.call(this, { code: code.replace('return finish_square_root(bits);', 'return nonsense;') });
    };
  });
  expect(await sumOn(page, 'stridelab', 'norm2')).toMatch(/^unsupported: the GPU's driver refused a shader: .*nonsense/s);
  expect(await sumOn(page, 'stridelab')).toBe(256);
});

test('an adapter that is not offered at the first request is found at the second', async ({ page, origin }) => {
  await page.goto(`${origin}/blank`);
  const found = await page.evaluate(async () => {
    const { requestAdapter } = navigator.gpu;
    let asked = 0;
    navigator.gpu.requestAdapter = async (options) => (asked++ === 0 ? null : requestAdapter.call(navigator.gpu, options));
    return (await import('/some/folder/engine/adapter.js')).findAdapter();
  });
  expect(found).toEqual({ adapter: expect.stringContaining('swiftshader'), softwareAdapter: true });
});

test('in Firefox the device is nudged during a wait, and only then', async ({ page, start }) => {
  const worker = await start();
  const calls = await watch(worker);
  await worker.evaluate(() => {
    Object.defineProperty(navigator, 'userAgent', { value: 'Firefox/150' });
    const { mapAsync } = GPUBuffer.prototype;
    GPUBuffer.prototype.mapAsync = async function (...all) {
      const mapped = mapAsync.apply(this, all);
      globalThis.calls.length = 0;
      while (!globalThis.calls.includes('nudge')) await new Promise((done) => setTimeout(done));
      return mapped;
    };
  });
  expect(await sumOn(page, 'stridelab')).toBe(256);
  await calls();
  await page.waitForTimeout(100);
  expect(await calls()).toEqual([]);
});

test('a visitor sees which kernel suits columns and which rows, walks one, and races them', async ({ page, open }) => {
  await open('');
  await write(page, 'x = torch.randn(512, 512)\ns = x.sum(dim=0)');
  await button(page, 'GPU').click();
  await expect(page.locator('h1')).toHaveText('A block for each output fetches 8× the bytes that it reads.');
  await expect(warps(page)).toHaveText([/32 sectors, 12.5% used.*512 slots apart/, /4 sectors, 100% used.*All 512 threads/, /16 sectors, 100% used/]);
  await page.getByRole('button', { name: 'Step forward' }).click();
  await expect(warps(page).nth(1)).toContainText('slot 512');
  await write(page, 'x = torch.randn(512, 512)\ns = x.sum(dim=1)');
  await expect(page.locator('h1')).toHaveText('A thread for each output fetches 8× the bytes that it reads.');
  await page.reload();
  await warps(page).first().getByRole('button', { name: 'Walk it' }).click();
  await expect(page).toHaveURL(/gpu_kernel=block_per_output/);
  await expect(page.locator('.walk')).toContainText('Tree');
  await button(page, 'Race it').click();
  await expect(button(page, 'Run again')).toBeVisible({ timeout: 120_000 });
  await expect(page.locator('.say')).toContainText(/for each output is .* for each output\..*32 sectors.*says? nothing about a real GPU/);
  for (const name of ['thread_per_output', 'block_per_output', 'stridelab']) await expect(kernel(page, name)).toContainText(/\d [mµ]s.*×✓/);
  await expect(page.locator('.gpu-kernels')).toContainText(/by timestamp queries.*ceiling [\d.]+ GB\/s/);
});

test('a transposing copy is drawn with its tile and without', async ({ page, open }) => {
  await open('shape=8,8&strides=1,8&kind=copy&walker=webgpu&show=warps');
  await expect(warps(page)).toHaveText([/no tile.*32 sectors/, /with a tile.*4 sectors, 100% used/]);
  await warps(page).first().getByRole('button', { name: 'Walk it' }).click();
  await expect(page).toHaveURL(/off=plain_run,tiling/);
});

test('Test this GPU names what a driver refuses, in a report that can be copied and that a reload keeps', async ({ page, open, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const started = page.waitForEvent('worker', (worker) => worker.url().endsWith('engine/worker.js'));
  await open('tab=race');
  await button(page, 'Test this GPU').click();
  await (await started).evaluate(() => {
    const [{ createShaderModule }, accepted] = [GPUDevice.prototype, new Set()];
    GPUDevice.prototype.createShaderModule = function ({ code }) {
      if (accepted.size < 4) accepted.add(code);
      return createShaderModule.call(this, { code: accepted.has(code) ? code : 'const refused = nonsense;' });
    };
  });
  await expect(button(page, 'Copy the report')).toBeVisible({ timeout: 150_000 });
  await page.reload();
  await button(page, 'Copy the report').click();
  const report = await page.evaluate(() => navigator.clipboard.readText());
  expect(report).toMatch(/swiftshader.*\n[1-9]\d? of 4\d\d cases agree.*\n- [^\n]*nonsense.*The benchmark did not run/s);
});
