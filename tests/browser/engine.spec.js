/* global engine, failure, createEngine */
import fs from 'node:fs';
import { gzipSync } from 'node:zlib';
import { expect, test } from './site.js';

const BACKENDS = ['naive', 'odometer', 'simd', 'threads', 'webgpu'];

test('each engine build is under 900 KB gzipped', () => {
  for (const build of ['single', 'threads']) {
    const files = ['stridelab_engine_bg.wasm', 'stridelab_engine.js'].map((name) => fs.readFileSync(`dist/engine/${build}/${name}`));
    expect(gzipSync(Buffer.concat(files)).length).toBeLessThan(900_000);
  }
});

test('overlapping calls on all five backends each get their own answer', async ({ page, start }) => {
  await start();
  const results = await page.evaluate(async (backends) => {
    const jobs = backends.flatMap((backend, place) => [0, 1, 2].map((round) => ({ backend, peak: 1000 * place + round })));
    const run = async ({ backend, peak }) => {
      const data = new Float32Array(1 << 20).fill(1);
      data[peak] = 2;
      const buffer = await engine.upload(data);
      const reducing = engine.reduce(buffer, { op: 'argmax', shape: [1024, 1024], backend, keepdims: true });
      // Freeing a buffer does not pull it from under a run.
      await engine.free(buffer);
      const { values, timing, ...rest } = await reducing;
      return { ...rest, right: values[0] === peak && timing.kernelMs > 0 };
    };
    return Promise.all(jobs.map(run));
  }, BACKENDS);
  expect(results).toEqual(BACKENDS.flatMap((backend) => Array(3).fill({ backend, shape: [1, 1], dtype: 'i32', right: true })));
});

test('every class of array comes in, and every type of result comes out', async ({ page, start }) => {
  await start();
  const results = await page.evaluate(async () => {
    const reduce = async (data, op, dtype) => {
      const buffer = await engine.upload(data, dtype);
      const { values } = await engine.reduce(buffer, { op, shape: [buffer.length] });
      return `${buffer.dtype} ${values.constructor.name} ${values}`;
    };
    return Promise.all([
      reduce(new Float16Array([1.5, 2]), 'sum'),
      reduce(new Uint16Array([0x3fc0, 0x4000]), 'sum', 'bf16'),
      reduce(new Float64Array([9, 1, 2, 9]).subarray(1, 3), 'max'),
      reduce(new Int8Array([-128, -1]), 'sum'),
      reduce(new BigUint64Array([2n ** 64n - 1n, 0n]), 'max'),
      reduce(new Uint8Array([0, 7, 1]), 'sum', 'bool'),
      reduce(new Uint8ClampedArray([0, 0]), 'any'),
      reduce(new DataView(new Int32Array([3, 4]).buffer), 'prod', 'i32'),
      reduce(new Float32Array(0), 'sum'),
    ]);
  });
  expect(results).toEqual([
    'f16 Float32Array 3.5',
    'bf16 Float32Array 3.5',
    'f64 Float64Array 2',
    'i8 BigInt64Array -129',
    'u64 BigUint64Array 18446744073709551615',
    'bool BigInt64Array 2',
    'u8 Uint8Array 0',
    'i32 BigInt64Array 12',
    'f32 Float32Array 0',
  ]);
});

test('simd and threads agree bit for bit on 1, 2, 3 and 8 threads', async ({ page, start }) => {
  const worker = await start({ threads: 8 });
  expect(worker.url()).toContain('worker.js');
  await expect.poll(() => page.workers().length).toBe(8);
  const differences = await page.evaluate(async () => {
    const buffer = await engine.upload(Float32Array.from({ length: 48 * 1001 * 50 }, (_, i) => 1e3 * Math.sin(i)));
    const found = [];
    for (const op of ['sum', 'var', 'logsumexp', 'argmin']) {
      for (const axes of [[0, 1, 2], [0, 1], [0, 2], [1], [2]]) {
        const request = { op, shape: [48, 1001, 50], axes };
        const alone = await engine.reduce(buffer, { ...request, backend: 'simd' });
        for (const threads of [1, 2, 3, 8]) {
          const { values } = await engine.reduce(buffer, { ...request, backend: 'threads', threads });
          found.push(values.filter((value, at) => !Object.is(value, alone.values[at])).length);
        }
      }
    }
    return found;
  });
  expect(differences).toEqual(Array(80).fill(0));
});

test('every refusal has its code and its numbers, and the next call works', async ({ page, start }) => {
  await start();
  const outcomes = await page.evaluate(async () => {
    const [buffer, integers, freed] = await Promise.all([new Float32Array(6).fill(1), new Int32Array(6), new Float32Array(1)].map((data) => engine.upload(data)));
    await engine.free(freed);
    const reduce = (request, on = buffer) => engine.reduce(on, { op: 'sum', shape: [2, 3], ...request });
    const detached = new Float32Array(4);
    detached.buffer.transfer();
    const calls = [
      [() => reduce({ axes: [3] }), 'axis_out_of_range: axis 3 does not exist in a rank-2 array'],
      [() => reduce({ axes: [1, -1] }), 'duplicate_axis: axis 1 '],
      [() => reduce({ strides: [12, 4] }), 'out_of_bounds: .*offset 20.* 6 elements'],
      [() => reduce({ shape: [2], strides: [2 ** 32] }), 'out_of_bounds: .*4294967296'],
      [() => reduce({ op: 'max', shape: [2, 0] }), 'empty_reduction: .*axis 1 has size 0'],
      [() => reduce({ op: 'argmux' }), 'invalid_argument: unknown op "argmux"'],
      [() => reduce({ op: undefined }), 'invalid_argument: op is missing'],
      [() => reduce({ backend: 'constructor' }), 'invalid_argument: unknown backend "constructor"'],
      [() => reduce({ op: 'norm_p' }), 'invalid_argument: norm_p needs the parameter p'],
      [() => reduce({ op: 'norm_p', params: { p: '2' } }), 'invalid_argument: p must be a number, not "2"'],
      [() => reduce({ op: 'count_where', params: { condition: 'odd' } }), 'invalid_argument: unknown condition "odd"'],
      [() => reduce({ shape: [-1] }), 'invalid_argument: shape.0. must be at least 0, not -1'],
      [() => reduce({ shape: [2, 1.5] }), 'invalid_argument: shape.1. must be a whole number, not 1.5'],
      [() => reduce({ shape: [NaN] }), 'invalid_argument: .*NaN'],
      [() => reduce({ shape: 6 }), 'invalid_argument: shape must be an array, not 6'],
      [() => reduce({ strides: [1] }), 'invalid_argument: .*rank 2.*rank 1'],
      [() => reduce({ threads: 0 }), 'invalid_argument: threads must be at least 1, not 0'],
      [() => reduce({ shape: () => 1 }), 'invalid_argument: .*plain data'],
      [() => reduce({}, freed), 'invalid_argument: .*freed'],
      [() => engine.free(freed), 'invalid_argument: .*freed'],
      [() => engine.reduce(buffer), 'invalid_argument: the request must be an object'],
      [() => engine.upload([1, 2]), 'invalid_argument: .*typed array'],
      [() => engine.upload(detached), 'invalid_argument: .*detached'],
      [() => engine.upload(new Float32Array(2), 'i32'), 'invalid_argument: a Float32Array holds f32, not i32'],
      [() => engine.upload(new Uint8Array(6), 'f32'), 'invalid_argument: 6 bytes .* 4 bytes each'],
      [() => createEngine({ threads: -2 }), 'invalid_argument: .*not -2'],
      [() => reduce({ shape: Array(1e6).fill(1) }), 'too_large: rank 1000000 '],
      [() => engine.plan({ shape: [2 ** 27, 2 ** 27] }), 'too_large: .*134217728'],
      [() => engine.plan({ shape: [4], strides: [2 ** 52] }), 'too_large: .*13510798882111488'],
      [() => reduce({ shape: [1e300] }), 'too_large: .*1e300'],
      [() => reduce({ shape: [2 ** 31], strides: [0] }), 'too_large: .*2147483648 elements'],
      [() => reduce({ shape: [2 ** 29], strides: [0], axes: [] }), 'too_large: .*2147483648 bytes'],
      [() => engine.upload(new Uint8Array(2 ** 30 + 1)), 'too_large: .*1073741825 bytes'],
      [() => reduce({ backend: 'webgpu' }, integers), 'unsupported: .*not i32'],
      [() => engine.plan({ planner: 'pytorch', shape: [2], strides: [-1] }), 'unsupported: .*stride -1'],
      [() => reduce({ signal: AbortSignal.abort() }), 'cancelled: '],
    ];
    const outcomes = [];
    for (const [call, pattern] of calls) outcomes.push({ pattern, got: await failure(call()), next: (await reduce({})).values[0] });
    return outcomes;
  });
  for (const { pattern, got, next } of outcomes) {
    expect(got).toMatch(new RegExp(`^${pattern}`));
    expect(next).toBe(6);
  }
});

test('a plan needs no buffer, whatever its size', async ({ page, start }) => {
  await start();
  const plans = await page.evaluate(() =>
    Promise.all(['libnd4j', undefined].map((planner) => engine.plan({ planner, shape: [1e6, 1e3, 1e3], axes: [0], op: 'norm_p' }))),
  );
  const [kept, reduced] = [{ size: 1e6, stride: 1, reduced: false }, { size: 1e6, stride: 1e6, reduced: true }];
  expect(plans).toEqual([
    { loops: [kept, reduced], threads: 3, movement: 'rank1_stride1', kernels: ['rank1_block4_strided', 'rank1_merge4_strided'] },
    { loops: [reduced, kept] },
  ]);
});

for (const backend of BACKENDS) {
  test(`cancelling two billion elements on ${backend} stops the work and keeps the buffers`, async ({ page, start }) => {
    const worker = await start();
    // A running reduction shows itself by its pauses, each of which posts to a port.
    await worker.evaluate(() => {
      const { postMessage } = MessagePort.prototype;
      globalThis.pauses = 0;
      MessagePort.prototype.postMessage = function (message) {
        globalThis.pauses++;
        postMessage.call(this, message);
      };
    });
    const outcome = await page.evaluate(async (backend) => {
      const buffer = await engine.upload(new Float32Array([1, 2, 3]));
      const abort = new AbortController();
      const long = failure(engine.reduce(buffer, { op: 'norm_p', params: { p: 3 }, shape: [4e4, 5e4], strides: [0, 0], backend, signal: abort.signal }));
      await new Promise((wake) => setTimeout(wake, 500));
      const began = performance.now();
      abort.abort();
      const refusal = await long;
      const sum = async (on) => (await engine.reduce(buffer, { op: 'sum', shape: [3], backend: on })).values[0];
      const answered = await sum('simd');
      return { refusal, answered, waited: performance.now() - began, again: await sum(backend) };
    }, backend);
    expect(outcome).toMatchObject({ refusal: 'cancelled: the run was cancelled', answered: 6, again: 6 });
    const pauses = await worker.evaluate(() => globalThis.pauses);
    await page.waitForTimeout(300);
    expect(await worker.evaluate(() => globalThis.pauses)).toBeLessThanOrEqual(pauses + 1);
    // The time is part of the contract. A software adapter's shaders take every core, so it cannot be held to it.
    if (backend !== 'webgpu') expect(outcome.waited).toBeLessThan(200);
  });
}

test('running out of memory is too_large, and freeing a buffer mends it', async ({ page, start }) => {
  await start();
  const outcome = await page.evaluate(async () => {
    const [data, buffers] = [new Uint8Array(2 ** 29), []];
    let refusal = 'accepted';
    while (refusal === 'accepted') refusal = await failure(engine.upload(data).then((buffer) => buffers.push(buffer)));
    const large = { op: 'max', shape: [2 ** 27], axes: [] };
    const resultRefusal = await failure(engine.reduce(buffers[0], large));
    const small = (await engine.reduce(buffers[0], { op: 'count_zero', shape: [2 ** 20] })).values[0];
    await engine.free(buffers.pop());
    return { refusal, resultRefusal, small, again: await failure(engine.upload(data)) };
  });
  expect(outcome).toEqual({
    refusal: expect.stringMatching(/^too_large: there is no memory left.*536870912/),
    resultRefusal: expect.stringMatching(/^too_large: there is no memory left.*1073741824/),
    small: 2 ** 20,
    again: 'accepted',
  });
});

test('a thousand rounds of upload, reduce and free leave memory flat', async ({ page, start }) => {
  const worker = await start();
  await worker.evaluate(() => {
    const { createBuffer } = GPUDevice.prototype;
    const { destroy } = GPUBuffer.prototype;
    globalThis.liveOnGpu = new Set();
    GPUDevice.prototype.createBuffer = function (descriptor) {
      const buffer = createBuffer.call(this, descriptor);
      globalThis.liveOnGpu.add(buffer);
      return buffer;
    };
    GPUBuffer.prototype.destroy = function () {
      globalThis.liveOnGpu.delete(this);
      destroy.call(this);
    };
  });
  const rounds = (count) =>
    page.evaluate(async ([count, backends]) => {
      const data = new Float32Array(1 << 16).fill(1);
      for (let round = 0; round < count; round++) {
        const buffer = await engine.upload(data);
        const backend = backends[round % 25 === 4 ? 4 : round % 4];
        const shape = backend === 'threads' ? [16, 256, 256] : [1, 256, 256];
        await engine.reduce(buffer, { op: 'argmax', shape, strides: [0, 256, 1], axes: [0, 1], backend });
        await engine.free(buffer);
      }
    }, [count, BACKENDS]);
  const memory = () =>
    worker.evaluate(async () => {
      const { memory } = await (await import('./threads/stridelab_engine.js')).default();
      return { wasm: memory.buffer.byteLength, gpuBuffers: globalThis.liveOnGpu.size };
    });
  await rounds(10);
  const settled = await memory();
  // 64 MiB are kept free. Much more than that would hide a leak.
  expect(settled.wasm).toBeLessThan(88 << 20);
  await rounds(1000);
  // The device keeps four buffers of its own from job to job.
  expect([settled.gpuBuffers, await memory()]).toEqual([4, { wasm: settled.wasm, gpuBuffers: 4 }]);
});

test('512 MiB reduces under WebGPU’s default limits in one copy, and a lost device is replaced', async ({ page, start }) => {
  const worker = await start();
  await worker.evaluate(() => {
    const { requestDevice } = GPUAdapter.prototype;
    const { createBuffer } = GPUDevice.prototype;
    Object.defineProperty(GPUAdapter.prototype, 'limits', { get: () => globalThis.defaults });
    globalThis.allocated = 0;
    GPUAdapter.prototype.requestDevice = async function () {
      return (globalThis.device = await requestDevice.call(this));
    };
    GPUDevice.prototype.createBuffer = function (descriptor) {
      globalThis.allocated += descriptor.size;
      return createBuffer.call(this, descriptor);
    };
    return navigator.gpu.requestAdapter().then(async (adapter) => (globalThis.defaults = (await adapter.requestDevice()).limits));
  });
  const argmax = () =>
    page.evaluate(async () => {
      globalThis.large ??= await engine.upload(new Float32Array(2 ** 27).fill(1, 2 ** 27 - 5));
      const { values, timing } = await engine.reduce(globalThis.large, { op: 'argmax', shape: [2 ** 27], backend: 'webgpu' });
      return { index: values[0], uploaded: timing.uploadMs > 0 };
    });
  expect(await argmax()).toEqual({ index: 2 ** 27 - 5, uploaded: true });
  expect(await worker.evaluate(() => globalThis.device.limits.maxStorageBufferBindingSize)).toBe(2 ** 27);
  expect(await worker.evaluate(() => globalThis.allocated / 2 ** 29)).toBeCloseTo(1, 2);

  const small = () =>
    page.evaluate(async () => {
      globalThis.small ??= await engine.upload(new Float32Array([1, 2, 4]));
      const { values, timing } = await engine.reduce(globalThis.small, { op: 'sum', shape: [3], backend: 'webgpu' });
      return { sum: values[0], uploaded: timing.uploadMs > 0 };
    });
  expect(await small()).toEqual({ sum: 7, uploaded: true });
  expect(await small()).toEqual({ sum: 7, uploaded: false });
  await worker.evaluate(() => globalThis.device.destroy());
  expect(await small()).toEqual({ sum: 7, uploaded: true });
});

const DEATHS = {
  'is killed': () => self.close(),
  'throws': () => setTimeout(() => {
    throw new Error('trap');
  }),
};
for (const [how, kill] of Object.entries(DEATHS)) {
  test(`if the worker ${how}, every pending call rejects`, async ({ page, start }) => {
    const worker = await start();
    await page.evaluate(async () => {
      const buffer = await engine.upload(new Float32Array(1));
      const long = () => failure(engine.reduce(buffer, { op: 'sum', shape: [2e9], strides: [0], backend: 'naive' }));
      globalThis.pending = Promise.all([long(), long()]);
    });
    await worker.evaluate(kill).catch(() => {});
    const lost = expect.stringMatching(/^engine_lost: /);
    expect(await page.evaluate(() => globalThis.pending)).toEqual([lost, lost]);
    expect(await page.evaluate(() => failure(engine.plan({ shape: [2] })))).toEqual(lost);
  });
}

test('closing the engine rejects what is pending', async ({ page, start }) => {
  await start();
  const refusal = await page.evaluate(async () => {
    const pending = failure(engine.plan({ shape: [2] }));
    await engine.close();
    return pending;
  });
  expect(refusal).toBe('engine_lost: the engine was closed');
});

test('without isolation there is one thread, and threads is refused with the reason', async ({ page, start, unisolatedOrigin }) => {
  await start({ baseUrl: '/some/folder/engine' }, unisolatedOrigin);
  const outcome = await page.evaluate(async () => {
    const buffer = await engine.upload(new Float32Array([1, 2]));
    const { backend } = await engine.reduce(buffer, { op: 'sum', shape: [2] });
    return { ...engine.capabilities, backend, refusal: await failure(engine.reduce(buffer, { op: 'sum', shape: [2], backend: 'threads' })) };
  });
  expect(outcome).toMatchObject({
    backends: ['naive', 'odometer', 'simd', 'webgpu'],
    threads: 1,
    softwareAdapter: true,
    backend: 'simd',
    refusal: expect.stringMatching(/^unsupported: .*not cross-origin isolated/),
  });
});

test('values that are gone are refused, not made up or taken from the next engine', async ({ page, start }) => {
  await start();
  const outcome = await page.evaluate(async () => {
    const { connect } = await import('/some/folder/engine/connection.js');
    const [lost, next] = [await connect({ threads: 1 }), await connect({ threads: 1 })];
    const [gone] = await Promise.all([lost, next].map((each) => each.call('upload', { dtype: 'u8', bytes: new Uint8Array(4) })));
    lost.close();
    return failure(next.call('generate', { dtype: 'u8', length: 4, given: gone.id }));
  });
  expect(outcome).toMatch(/^invalid_argument: the buffer has been freed, or was lost/);
});

test('a load that is cancelled too late for the worker to hear leaves no buffer behind', async ({ page, start }) => {
  const worker = await start();
  const cancelLate = (rounds) => page.evaluate(async (rounds) => {
    const header = new TextEncoder().encode(JSON.stringify({ a: { dtype: 'U8', shape: [4e6], data_offsets: [0, 4e6] } }));
    const [entry] = await engine.open(new Blob([new BigUint64Array([BigInt(header.length)]), header, new Uint8Array(4e6)]));
    const outcomes = new Set();
    for (let round = 0; round < rounds; round++) {
      const abort = new AbortController();
      const loading = failure(entry.load({ signal: abort.signal }));
      for (const until = performance.now() + 100; performance.now() < until;);
      abort.abort();
      outcomes.add(await loading);
      await engine.plan({ shape: [2] });
    }
    return [...outcomes];
  }, rounds);
  const memory = () => worker.evaluate(async () => (await (await import('./threads/stridelab_engine.js')).default()).memory.buffer.byteLength);
  await cancelLate(3);
  const settled = await memory();
  expect(await cancelLate(30)).toEqual(['cancelled: the run was cancelled']);
  expect(await memory()).toBeLessThan(settled + 9e6);
});

test("options in other libraries' spellings are honoured, and refused if they disagree", async ({ page, start }) => {
  await start();
  const table = [
    [{ axis: 0 }, '3: 5,7,9'],
    [{ axis: null }, ': 21'],
    [{ dim: [-1], keepdim: true }, '2,1: 6,15'],
    [{ dims: [0], keepDims: true }, '1,3: 5,7,9'],
    [{ axes: [1, 0], axis: [0, -1], keepdims: false, keep_dims: false }, ': 21'],
    [{ dims: [2, 3], axes: [0], name: 'w', value: 'mine', dtype: 'f32' }, '3: 5,7,9'],
    [{ shape: [2], stride: [3], storage_offset: 1 }, ': 7'],
    [{ order: 'F', axis: 0 }, '3: 3,7,11'],
    [{ order: 'f', params: { dimensions: [0], keepdims: true } }, '1,3: 3,7,11'],
    [{ op: 'count_where', params: { condition: 'gt', value: 2 }, value: 'mine' }, ': 4'],
    [{ op: 'norm2', ord: 1 }, 'invalid_argument: op is norm2, but ord is 1; use norm_p'],
    [{ fortran_order: true, axis: 0 }, '3: 3,7,11'],
    [{ op: 'var', ddof: 1 }, ': 3.5'],
    [{ op: 'var', params: { correction: 1 }, unbiased: true }, ': 3.5'],
    [{ op: 'norm_p', ord: 1 }, ': 21'],
    [{ op: 'count_where', condition: 'gt', params: { value: 4 } }, ': 2'],
    [{ axes: [1], axis: 0 }, 'invalid_argument: axes is [1], but axis is [0]; give only one'],
    [{ keepdims: true, keepDims: false }, 'invalid_argument: keepdims is true, but keepDims is false; give only one'],
    [{ op: 'std', params: { ddof: 0 }, ddof: 1 }, 'invalid_argument: params.ddof is 0, but ddof is 1; give only one'],
    [{ initial: 0 }, 'invalid_argument: there is no option initial, and to ignore it would change the answer'],
  ];
  const seen = await page.evaluate(async (table) => {
    const buffer = await engine.upload(new Float32Array([1, 2, 3, 4, 5, 6]));
    const reduce = ([options]) => engine.reduce(buffer, { op: 'sum', shape: [2, 3], ...options })
      .then(({ shape, values }) => `${shape}: ${values}`, ({ code, message }) => `${code}: ${message}`);
    return { answers: await Promise.all(table.map(reduce)), plan: await engine.plan({ shape: [2, 3], axis: 0 }) };
  }, table);
  expect(seen.answers).toEqual(table.map(([, answer]) => answer));
  expect(seen.plan.loops.map(({ reduced }) => reduced)).toEqual([true, false]);
});

test('finite answers come out finite in WebAssembly too', async ({ page, start }) => {
  await start();
  const results = await page.evaluate(async () => {
    const alternating = (Class, even, odd) => Class.from({ length: 4096 }, (_, at) => (at % 2 ? odd : even));
    const jobs = [
      ['mean', alternating(Float32Array, 2 ** 123, 2 ** 123)],
      ['sum', alternating(Float32Array, 3e38, -3e38)],
      ['prod', alternating(Float32Array, 8, 0.125)],
      ['prod', alternating(Float64Array, 2 ** 1023, 2 ** -1023)],
      ['std', alternating(Float64Array, 2 ** 900, -(2 ** 900))],
    ];
    const run = async ([op, data], backend) => (await engine.reduce(await engine.upload(data), { op, shape: [4096], backend })).values[0];
    return Promise.all(['simd', 'threads'].map((backend) => Promise.all(jobs.map((job) => run(job, backend)))));
  });
  expect(results).toEqual(Array(2).fill([2 ** 123, 0, 1, 1, 2 ** 900]));
});

test('the largest shader of every map and fold compiles, and gives what naive gives', async ({ page, start }) => {
  await start();
  const wrong = await page.evaluate(async () => {
    // As f16, these bits are 1 and its next few neighbours.
    const buffer = await engine.upload(Uint16Array.from({ length: 64 * 64 }, (_, at) => 0x3c00 + (at % 7)), 'f16');
    const params = { p: 3, condition: 'gt', value: 1 };
    const found = [];
    for (const op of ['norm1', 'norm2', 'norm_p', 'entropy', 'count_where', 'last_where', 'prod', 'var', 'logsumexp']) {
      const run = async (backend) => (await engine.reduce(buffer, { op, params, shape: [64, 64], axes: [0], backend })).values;
      const [got, right] = [await run('webgpu'), await run('naive')];
      if (!right.every((value, at) => Math.abs(Number(got[at]) - Number(value)) <= 1e-2 * Math.abs(Number(value)))) found.push(op);
    }
    return found;
  });
  expect(wrong).toEqual([]);
});

test('a kept result overwrites all of the buffer that it reuses', async ({ page, start }) => {
  await start();
  const seen = await page.evaluate(async () => {
    const buffer = await engine.upload(Float32Array.from({ length: 1 << 18 }, (_, at) => at % 4));
    const found = [];
    for (const op of ['sum', 'any', 'argmax', 'all', 'mean']) {
      await engine.free(await engine.upload(new Uint8Array(op === 'any' || op === 'all' ? 1 << 16 : 1 << 18).fill(200)));
      const kept = await engine.reduce(buffer, { op, shape: [1 << 16, 4], axes: [1], keep: true });
      found.push([...new Set(await engine.read(kept.buffer))].join());
    }
    return found;
  });
  expect(seen).toEqual(['6', '1', '3', '0', '1.5']);
});

test('a result fills the array that is given for it, again and again, or leaves it alone', async ({ page, start }) => {
  await start();
  const seen = await page.evaluate(async () => {
    const buffer = await engine.upload(new Float32Array(6));
    const [memory, request, frames] = [new Int32Array(4).fill(7), { op: 'argmax', shape: [2, 3], axes: [1] }, []];
    const out = memory.subarray(1, 3);
    for (const frame of [[1, 9, 2, 7, 3, 8], [9, 1, 2, 7, 8, 3], [1, 2, 9, 8, 7, 3]]) {
      await engine.write(buffer, Float32Array.from(frame));
      frames.push([(await engine.reduce(buffer, { ...request, out })).values === out, ...memory]);
    }
    const wrong = [{ out: new Float32Array(2) }, { out: memory }, { out: [0, 0] }, { out, keep: true }];
    const refusals = await Promise.all(wrong.map((options) => failure(engine.reduce(buffer, { ...request, ...options }))));
    const copy = await engine.copy({ buffer, shape: [2], strides: [3] }, { out: new Float32Array(2) });
    return { frames, refusals, memory: [...memory], copy: [...copy.values] };
  });
  expect(seen).toEqual({
    frames: [[true, 7, 1, 2, 7], [true, 7, 0, 1, 7], [true, 7, 2, 0, 7]],
    refusals: [
      'invalid_argument: the result needs Int32Array(2), but out is Float32Array(2)',
      'invalid_argument: the result needs Int32Array(2), but out is Int32Array(4)',
      'invalid_argument: out must be a typed array',
      'invalid_argument: a result is either kept or put in out; give only one',
    ],
    memory: [7, 2, 0, 7],
    copy: [1, 8],
  });
});

test("an inline engine runs in the caller's worker, with threads or without, and not on the page", async ({ page, start, origin, unisolatedOrigin }) => {
  async function inWorker(url) {
    const { createEngine } = await import(url);
    const engine = await createEngine({ inline: true, threads: 2 });
    const scores = Float32Array.from({ length: 3 << 20 }, (_, at) => at % 3 === 1);
    const buffer = await engine.upload(scores);
    await engine.write(buffer, Float32Array.of(2));
    const { values, backend } = await engine.reduce(buffer, { op: 'argmax', shape: [1 << 20, 3], axes: [1], out: new Int32Array(1 << 20) });
    const code = (promise) => promise.then(() => 'accepted', (error) => error.code);
    const refusals = [await code(engine.reduce(buffer, { op: 'nonsense', shape: [1] })), await code(createEngine({ inline: true }))];
    await engine.close();
    return [backend, values[0], values.at(-1), ...refusals, await code(engine.read(buffer))];
  }
  for (const [at, backend] of [[origin, 'threads'], [unisolatedOrigin, 'simd']]) {
    await start({ threads: 1 }, at);
    const source = `(${inWorker})('${at}/some/folder/engine/stridelab.js').then(postMessage, (error) => postMessage(String(error)));`;
    const seen = await page.evaluate((source) => new Promise((heard) => {
      new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })), { type: 'module' }).onmessage = ({ data }) => heard(data);
    }), source);
    expect(seen).toEqual([backend, 0, 1, 'invalid_argument', 'unsupported', 'engine_lost']);
    expect(await page.evaluate(() => failure(createEngine({ inline: true })))).toContain('create it in a worker');
  }
});
