// Times the engine with the same calls that Race makes.

const budget = { batch: 5, total: 120, run: 20_000 };

/** @type {Awaited<ReturnType<typeof import('../../web/engine/js/connection.js').connect>>} */
let connection;
/** @type {string | undefined} */
let buffer;
/** The other input of combinations. @type {string | undefined} */
let second;

/** @param {string} name */
const engineModule = (name) => import(`/site/engine/${name}.js`);

/** @param {number} threads */
export async function start(threads) {
  connection = await (await engineModule('connection')).connect({ threads });
}

/**
 * Replaces the data. Floats in `random` are all but distinct, so that ties play no part.
 * @param {string} dtype
 * @param {number} length
 * @param {'random' | 'rising' | 'falling' | 'constant' | 'nan'} kind
 */
export async function load(dtype, length, kind) {
  if (buffer) await connection.call('free', { buffer });
  if (dtype !== 'f32') {
    buffer = (await connection.call('generate', { contents: { dtype, fill: 'random', seed: 0, typed: [], copies: [] }, length })).id;
    return;
  }
  const data = new Float32Array(length);
  for (let i = 0, state = 2463534242; i < length; i++) {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    const random = (state >>> 8) / 2 ** 24;
    if (kind === 'random' || kind === 'nan') data[i] = kind === 'nan' && state % 100 === 0 ? NaN : random;
    else data[i] = kind === 'constant' ? 1 : kind === 'rising' ? i : -i;
  }
  buffer = (await connection.call('upload', { dtype, bytes: new Uint8Array(data.buffer) }, { transfer: [data.buffer] })).id;
}

/** @param {number} length of f32 */
export async function loadSecond(length) {
  second = (await connection.call('generate', { contents: { dtype: 'f32', fill: 'random', seed: 1, typed: [], copies: [] }, length })).id;
}

/**
 * The median milliseconds of each request. They take turns, so that a drift in the machine's speed hits all alike.
 * @param {Record<string, unknown>[]} requests
 */
export async function time(requests, rounds = 3) {
  const best = requests.map(() => Infinity);
  for (let round = 0; round < rounds; round++) {
    for (const [place, { op, axes, shape, strides, offset, ...request }] of requests.entries()) {
      const job = op && { view: { shape, strides, offset }, op, axes };
      const { timed } = await connection.call('measure', { buffer, second, budget, job, ...request });
      best[place] = Math.min(best[place], timed.timing.median);
    }
  }
  return best;
}

/** The median milliseconds from a call of `reduce` on 24 elements to its result, through the public interface. */
export async function timeTinyCall() {
  const engine = await (await engineModule('stridelab')).createEngine();
  const tiny = await engine.upload(new Float32Array(24));
  const times = [];
  for (let call = 0; call < 2000; call++) {
    const began = performance.now();
    await engine.reduce(tiny, { op: 'argmax', shape: [2, 3, 4], axes: [0, 2] });
    times.push(performance.now() - began);
  }
  await engine.close();
  return times.sort((a, b) => a - b)[times.length / 2];
}
