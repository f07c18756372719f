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
  try {
    const hasReloaded = sessionStorage.getItem(RELOADED_KEY) !== null;
    sessionStorage.removeItem(RELOADED_KEY);
    if (!(await needsReload(hasReloaded))) return;
    sessionStorage.setItem(RELOADED_KEY, '1');
  } catch (error) {
    obstacle = `the service worker that adds them cannot run (${error instanceof Error ? error.message : error})`;
    return;
  }
  location.reload();
  await new Promise(() => {});
}

/** @returns {Promise<false>} */
function losePatience() {
  return new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, false));
}

/** @param {boolean} hasReloaded */
async function needsReload(hasReloaded) {
  const workers = navigator.serviceWorker;
  if (!workers) throw new Error('it needs https, and a window that allows site data');
  const waiting = workers.controller && !hasReloaded && (await workers.getRegistration())?.waiting;
  if (waiting && (await takesOver(waiting))) return true;
  const ready = workers.register('service-worker.js', { updateViaCache: 'none' }).then(async (registration) => {
    if (!registration) throw new Error('the browser blocks it');
    (await workers.ready).active?.postMessage('keep everything');
    return true;
  });
  // An isolated page needs the worker only to work offline, which can wait, or fail.
  ready.catch(() => {});
  obstacle = hasReloaded ? 'this browser does not take them from a service worker' : 'the service worker that adds them was slow to start; reload the page';
  return !crossOriginIsolated && !hasReloaded && Promise.race([ready, losePatience()]);
}

/**
 * A new release waits while another tab still needs the old one's engine. Once asked, it may take over at any
 * moment, so this page starts only if it hears a refusal.
 * @param {ServiceWorker} waiting
 * @returns {Promise<boolean>}
 */
function takesOver(waiting) {
  return new Promise((resolve) => {
    navigator.serviceWorker.addEventListener('controllerchange', () => resolve(true));
    navigator.serviceWorker.onmessage = () => resolve(false);
    losePatience().then(() => resolve(true));
    waiting.postMessage('take over');
  });
}
