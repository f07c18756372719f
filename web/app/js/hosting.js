// Puts the service worker in charge. The app waits for this, so a reload can never cost anyone their input.

const RELOADED_KEY = 'stridelab-reloaded';
const PATIENCE_MS = 3000;

/** @type {string | undefined} */
let obstacle;

/** Why the service worker has not supplied the isolation headers. */
export function whyNotIsolated() {
  return obstacle;
}

/**
 * Resolves when the app may start, which is never if the page reloads.
 * @param {boolean} embedded
 */
export async function settleHosting(embedded) {
  // `./dev build` names the release, and `./dev serve` does not.
  const isRelease = Boolean(document.querySelector('meta[name=release]')?.getAttribute('content'));
  if (embedded || window !== top) obstacle = 'an embedded page uses no service worker to add them';
  if (obstacle || !isRelease) return;
  const tooSlow = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, false));
  obstacle = 'the service worker that adds them was not ready in time; reload the page';
  try {
    if (!(await Promise.race([needsReload(), tooSlow]))) return sessionStorage.removeItem(RELOADED_KEY);
    obstacle = 'this browser does not take them from the service worker';
    if (sessionStorage.getItem(RELOADED_KEY)) return sessionStorage.removeItem(RELOADED_KEY);
    sessionStorage.setItem(RELOADED_KEY, '1');
  } catch (error) {
    obstacle = `the service worker that adds them cannot run (${error instanceof Error ? error.message : error})`;
    return;
  }
  location.reload();
  await new Promise(() => {});
}

async function needsReload() {
  const workers = navigator.serviceWorker;
  if (!workers) throw new Error('it needs https, and a window that allows site data');
  const registered = workers.register('service-worker.js', { updateViaCache: 'none' }).then((registration) => {
    if (!registration) throw new Error('the browser blocks it');
    return workers.ready;
  });
  registered.then(({ active }) => active?.postMessage('keep everything'), () => {});
  const waiting = workers.controller && (await workers.getRegistration())?.waiting;
  if (waiting && !sessionStorage.getItem(RELOADED_KEY) && (await takesOver(waiting))) return true;
  if (crossOriginIsolated) return false;
  await registered;
  return true;
}

/**
 * A new release waits while another tab still needs the old one's engine.
 * @param {ServiceWorker} waiting
 * @returns {Promise<boolean>}
 */
function takesOver(waiting) {
  return new Promise((resolve) => {
    navigator.serviceWorker.addEventListener('controllerchange', () => resolve(true));
    navigator.serviceWorker.onmessage = () => resolve(false);
    waiting.postMessage('take over');
  });
}
