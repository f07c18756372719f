// A line of workloads.jsonl as each library needs it, and its right answer.

/**
 * @typedef {{ base: number[], axes: number[], op: string, step?: number, perm?: number[], fill?: string }} Workload
 * @typedef {ReturnType<typeof describe>} Job
 */

/** @param {number[]} sizes */
const product = (sizes) => sizes.reduce((a, b) => a * b, 1);

/**
 * A job's view is base[..., ::step].transpose(perm).
 * @param {Workload} workload
 */
export function describe({ base, step = 1, perm = base.map((_, i) => i), axes, op }) {
  const last = base.length - 1;
  const sliced = base.map((size, i) => (i === last ? Math.ceil(size / step) : size));
  const shape = perm.map((i) => sliced[i]);
  const strides = perm.map((i) => (i === last ? step : product(base.slice(i + 1))));
  const kept = shape.map((_, i) => i).filter((i) => !axes.includes(i));
  // No peer has a multi-axis argmax: adjacent axes are reshaped into one, others are first moved last.
  const adjacent = axes[axes.length - 1] - axes[0] === axes.length - 1;
  const order = adjacent ? shape.map((_, i) => i) : [...kept, ...axes];
  const axis = adjacent ? axes[0] : kept.length;
  const folded = kept.map((i) => shape[i]).toSpliced(axis, 0, product(axes.map((i) => shape[i])));
  const argPerm = order.map((i) => perm[i]);
  return { op, base, step, perm, axes, shape, strides, kept, argPerm, folded, axis };
}

/**
 * @param {Job} job
 * @param {number[]} axes
 */
function offsets(job, axes) {
  let all = new Int32Array(1);
  for (const axis of axes) {
    const [size, stride, outer] = [job.shape[axis], job.strides[axis], all];
    all = new Int32Array(outer.length * size).map((_, i) => outer[Math.floor(i / size)] + (i % size) * stride);
  }
  return all;
}

/**
 * The answer that every contender is held to, in double precision.
 * @param {Float32Array} data
 * @param {Job} job
 */
export function reference(data, job) {
  const inner = offsets(job, job.axes);
  return Float64Array.from(offsets(job, job.kept), (start) => {
    let [sum, best, at] = [0, -Infinity, 0];
    for (let i = 0; i < inner.length; i++) {
      const value = data[start + inner[i]];
      sum += value;
      if (value > best) { best = value; at = i; }
    }
    return job.op === 'sum' ? sum : job.op === 'max' ? best : at;
  });
}
