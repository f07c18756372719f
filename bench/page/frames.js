// Times an argmax from typed array to typed array, with new data each time.

const FRAMES = 21;

/**
 * @param {Float32Array} scores
 * @param {number} classes
 * @param {boolean} areLast
 */
function plainLoop(scores, classes, areLast) {
  const labels = new Int32Array(scores.length / classes);
  const [pixelStride, classStride] = areLast ? [classes, 1] : [1, labels.length];
  for (let pixel = 0; pixel < labels.length; pixel++) {
    let best = -Infinity;
    for (let label = 0, at = pixel * pixelStride; label < classes; label++, at += classStride) {
      if (scores[at] > best) {
        best = scores[at];
        labels[pixel] = label;
      }
    }
  }
  return labels;
}

/**
 * The median milliseconds of the plain loop, of the engine, and of the engine with an array to fill.
 * @param {number[]} shape
 * @param {number} axis the first or the last
 */
export async function time(shape, axis) {
  const url = '/site/engine/stridelab.js';
  const engine = await (await import(url)).createEngine();
  const frames = [0, 1].map(() => Float32Array.from({ length: shape.reduce((a, b) => a * b) }, Math.random));
  const buffer = await engine.upload(frames[0]);
  /** @type {(out?: Int32Array) => (scores: Float32Array) => Promise<Int32Array>} */
  const byEngine = (out) => async (scores) => {
    await engine.write(buffer, scores);
    return (await engine.reduce(buffer, { op: 'argmax', shape, axes: [axis], out })).values;
  };
  /** @type {((scores: Float32Array) => Int32Array | Promise<Int32Array>)[]} */
  const ways = [(scores) => plainLoop(scores, shape[axis], axis > 0), byEngine(), byEngine(new Int32Array(frames[0].length / shape[axis]))];
  /** @type {number[][]} */
  const times = ways.map(() => []);
  for (let frame = 0; frame < FRAMES; frame++) {
    /** @type {Int32Array[]} */
    const labels = [];
    for (const [place, way] of ways.entries()) {
      const began = performance.now();
      labels.push(await way(frames[(frame + place) % 2]));
      times[place].push(performance.now() - began);
    }
    if (labels[0].some((label, pixel) => label !== labels[2][pixel])) throw new Error('the labels differ');
  }
  await engine.close();
  return times.map((each) => each.sort((a, b) => a - b)[FRAMES >> 1]);
}
