// Browsers and hosts that lack something, imitated in the one browser that the tests have.
/* global engine, failure */
import fs from 'node:fs';
import loadWabt from 'wabt';
import { serve } from '../../tools/server.js';
import { expect, test } from './site.js';

/** What Chrome 123, Firefox 128 and Safari 17.5 all have. Any other feature is off. */
const OLDEST_FEATURES = {
  bulk_memory: true, multi_value: true, mutable_globals: true, reference_types: true, sat_float_to_int: true,
  sign_extension: true, simd: true, threads: true,
};

/** Serves the site with some lines put in front of one of the engine's scripts. */
async function withPrelude(file, prelude) {
  const folder = test.info().outputPath('engine');
  fs.cpSync('dist/engine', folder, { recursive: true });
  fs.writeFileSync(`${folder}/${file}`, `(${prelude})();\n${fs.readFileSync(`${folder}/${file}`, 'utf8')}`);
  return serve({ '/some/folder/engine/': folder });
}

const sumOn = (page, backend) => page.evaluate(async (backend) => {
  const buffer = await engine.upload(new Float32Array(1 << 22).fill(1));
  return engine.reduce(buffer, { op: 'sum', shape: [1 << 22], backend }).then(({ values }) => values[0], ({ message }) => message);
}, backend);

test('every module uses only the features of the oldest browsers that the README names', async () => {
  const wabt = await loadWabt();
  const check = (bytes) => wabt.readWasm(bytes, { check: true, ...OLDEST_FEATURES }).validate(OLDEST_FEATURES);
  const modules = fs.readdirSync('dist', { recursive: true }).filter((name) => name.endsWith('.wasm'));
  expect(modules).toHaveLength(5);
  for (const name of modules) expect(() => check(new Uint8Array(fs.readFileSync(`dist/${name}`))), name).not.toThrow();
  for (const newer of ['(func return_call 0)', '(type (struct))', '(func v128.const i64x2 0 0 i32x4.relaxed_trunc_f32x4_s drop)']) {
    const { buffer } = wabt.parseWat('newer.wat', newer, { tail_call: true, gc: true, relaxed_simd: true }).toBinary({});
    expect(() => check(buffer), newer).toThrow();
  }
  for (const file of ['README.md', 'index.html', 'web/app/js/start.js']) {
    expect(fs.readFileSync(file, 'utf8')).toContain('Chrome or Edge 123, Firefox 128 or Safari 17.5');
  }
});

test('the styles use nothing that those browsers lack', () => {
  const styles = fs.readdirSync('web/app/styles').map((name) => fs.readFileSync(`web/app/styles/${name}`, 'utf8')).join('');
  expect(styles).not.toMatch(/\(from /);
  expect(styles.match(/ user-select/g)).toHaveLength(styles.match(/-webkit-user-select/g).length);
});

test('an older browser is told so plainly', async ({ page, origin }) => {
  await page.addInitScript(() => { CSS.supports = () => false; });
  await page.goto(`${origin}/some/folder/`);
  await expect(page.getByRole('alert')).toContainText('too old for Stridelab, which needs Chrome or Edge 123');
});

test('WebGPU starts where the newest limits are unknown', async ({ page, start }) => {
  const worker = await start();
  await worker.evaluate(() => {
    const { requestDevice } = GPUAdapter.prototype;
    GPUAdapter.prototype.requestDevice = async function (descriptor) {
      const unknown = Object.keys(descriptor.requiredLimits).find((name) => /In(Vertex|Fragment)Stage|PlusVertex/.test(name));
      if (unknown) throw new DOMException(`Limit '${unknown}' not recognized.`, 'OperationError');
      return requestDevice.call(this, descriptor);
    };
  });
  expect(await sumOn(page, 'webgpu')).toBe(1 << 22);
});

test('threads run where 4 GiB of shared memory is refused, as on iOS', async ({ page, start }) => {
  const site = await withPrelude('worker.js', () => {
    WebAssembly.Memory = class extends WebAssembly.Memory {
      constructor(size) {
        if (size.maximum > 16384) throw new RangeError('Out of memory');
        super(size);
      }
    };
  });
  await start({ threads: 2 }, site.origin);
  expect(await sumOn(page, 'threads').finally(site.close)).toBe(1 << 22);
});

test('the page and its threads run under a policy with no blob: and no inline script', async ({ page, start, open }) => {
  const headers = { 'content-security-policy': "script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'" };
  const site = await serve({ '/some/folder/': 'dist' }, { headers });
  await start({ threads: 2 }, site.origin);
  expect(await sumOn(page, 'threads')).toBe(1 << 22);
  await open('', site.origin);
  site.close();
});

test('if the pool cannot start, one thread runs and threads says why', async ({ page, start }) => {
  const site = await withPrelude('pool-thread.js', () => {
    throw new Error('no helpers here');
  });
  await start({ threads: 2 }, site.origin);
  expect(await sumOn(page, 'simd')).toBe(1 << 22);
  expect(await sumOn(page, 'threads').finally(site.close)).toMatch(/the thread pool did not start: .*no helpers here/);
});

test('if a thread of the pool traps, the call that waits for it rejects', async ({ page, start }) => {
  // The helper gets a copy of the module in which each f32x4.add is `unreachable`.
  const site = await withPrelude('pool-thread.js', () => {
    const { instantiate } = WebAssembly;
    WebAssembly.instantiate = async (_, imports) => {
      const bytes = await (await fetch('threads/stridelab_engine_bg.wasm')).bytes();
      bytes.forEach((byte, at) => byte === 0xfd && bytes[at + 1] === 0xe4 && bytes[at + 2] === 1 && bytes.set([0, 1, 1], at));
      return instantiate(bytes, imports);
    };
  });
  await start({ threads: 2 }, site.origin);
  const refusal = await page.evaluate(async () => {
    const buffer = await engine.upload(new Float32Array(1 << 20));
    return failure(engine.reduce(buffer, { op: 'sum', shape: [2000, 1 << 20], strides: [0, 1], backend: 'threads' }));
  });
  site.close();
  expect(refusal).toMatch(/^engine_lost: .*a thread of its pool stopped: RuntimeError: unreachable/);
});

test("a panic's message tells the visitor what to do", async ({ page }) => {
  await page.addScriptTag({ type: 'module', content: `${fs.readFileSync('web/app/js/browser.js')}\nreportPanic('<b>at main.rs</b>');` });
  await expect(page.getByRole('alert')).toContainText(/Reload the page, or start afresh.*<b>at main.rs<\/b>/);
});
