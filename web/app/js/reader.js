// Calls to the reader, each in a worker of its own, since only ending that can stop a person's loop.

/**
 * @param {string} method
 * @param {unknown[]} values
 * @param {AbortSignal} signal
 * @param {number} limit the milliseconds that a compiled loop's first run may take
 * @returns {Promise<string>}
 */
export function askReader(method, values, signal, limit) {
  const worker = new Worker(new URL('engine/reader/worker.js', document.baseURI), { type: 'module' });
  const done = new AbortController();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  let timer;
  return new Promise((resolve, reject) => {
    const cancel = () => reject({ code: 'cancelled', message: 'it was cancelled' });
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel, { signal: done.signal });
    worker.onerror = () => reject({ code: 'unsupported', message: "its worker did not load" });
    worker.onmessage = ({ data: { running, result, error } }) => {
      clearTimeout(timer);
      const message = `the loop on line ${running} was still running after ${limit / 1000} s; choose fewer elements`;
      if (running) timer = setTimeout(() => reject({ code: 'too_large', message }), limit);
      else if (error) reject(error);
      else if (result) resolve(result);
    };
    worker.postMessage({ method, values });
  }).finally(() => {
    clearTimeout(timer);
    done.abort();
    worker.terminate();
  });
}
