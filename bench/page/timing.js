// The data and the clock that every library gets.

/** @param {{ base: number[], fill?: string }} workload */
export function makeData({ base, fill }) {
  const data = new Float32Array(base.reduce((a, b) => a * b));
  for (let i = 0, state = 2463534242; i < data.length; i++) {
    state ^= state << 13; state ^= state >>> 17; state ^= state << 5;
    data[i] = fill === 'rising' ? i : (state >>> 8) / 2 ** 24;
  }
  return data;
}

/**
 * The median milliseconds of up to 15 runs after a first, and the last result.
 * @param {() => any} run
 */
export async function timed(run) {
  let got = await run();
  const times = [];
  for (const deadline = performance.now() + 400; times.length < 15 && (times.length < 3 || performance.now() < deadline);) {
    const began = performance.now();
    got = await run();
    times.push(performance.now() - began);
  }
  return { ms: times.sort((a, b) => a - b)[times.length >> 1], got };
}
