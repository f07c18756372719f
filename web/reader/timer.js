// Times a compiled loop. Every run starts from the same memory, and restoring that is not timed.

const MOST_SAMPLES = 15;
/** A batch is ten ticks of the coarsest clock that browsers have. */
const BATCH_MS = 10;
const SAMPLING_MS = 300;

/**
 * The milliseconds that one call takes, over a batch of them.
 * @param {() => void} work
 */
function timeBatch(work) {
  const began = performance.now();
  let runs = 0;
  do {
    work();
    runs++;
  } while (performance.now() - began < BATCH_MS);
  return (performance.now() - began) / runs;
}

/**
 * @param {() => unknown} run
 * @param {() => void} restore
 * @returns {number[]} the median, the fastest and the slowest, and how many samples there were
 */
export function sample(run, restore) {
  const once = () => {
    restore();
    const began = performance.now();
    run();
    const time = performance.now() - began;
    // A run that is too short for the clock is timed in batches, less the time of restoring alone.
    return time >= BATCH_MS / 5 ? time : Math.max(timeBatch(() => (restore(), run())) - timeBatch(restore), 1e-4);
  };
  // The browser optimises the function during its first runs.
  const [began, times] = [performance.now(), [once()]];
  while (times.length <= MOST_SAMPLES && performance.now() - began < (times.length < 4 ? 8 : 1) * SAMPLING_MS) times.push(once());
  const kept = times.slice(Math.min(1, times.length - 1)).sort((a, b) => a - b);
  return [kept[kept.length >> 1], kept[0], kept[kept.length - 1], kept.length];
}
