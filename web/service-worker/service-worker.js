// Serves one release of the site from a cache, with the headers that threads need.

/**
 * `./dev build` fills this in with the release's name and each file's SHA-256. Left empty, as under `./dev serve`,
 * the worker only removes itself and whatever an earlier one cached.
 * @type {{ name: string, files: Record<string, string> }}
 */
const RELEASE = { name: '', files: {} };

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const { scope } = worker.registration;
const PAGE = 'index.html';
// Other sites may share this origin, and so its caches.
const CACHE_PREFIX = `stridelab ${scope} `;
const CACHE = CACHE_PREFIX + RELEASE.name;

/**
 * Hosts may add to a page, so that one is known by the release that it names.
 * @param {string} file
 * @param {Response} response
 */
async function isOfThisRelease(file, response) {
  if (!response.ok) return false;
  if (file === PAGE) return (await response.text()).includes(RELEASE.name);
  const digest = new Uint8Array(await crypto.subtle.digest('SHA-256', await response.arrayBuffer()));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, '0')).join('') === RELEASE.files[file];
}

/**
 * The file from the cache, or else from the host, in which case it is kept if it belongs to this release.
 * @param {string} file
 */
async function obtain(file) {
  const cache = await caches.open(CACHE).catch(() => undefined);
  const cached = await cache?.match(scope + file);
  if (cached) return { response: cached, isKept: true };
  let response = await fetch(scope + file, { cache: 'no-cache' });
  const belongs = await isOfThisRelease(file, response.clone());
  // A navigation cannot be answered with a response that was redirected.
  if (response.redirected) response = new Response(response.body, response);
  const isKept = belongs && (await cache?.put(scope + file, response.clone()).then(() => true, () => false));
  return { response, isKept };
}

async function keepEverything() {
  const outcomes = await Promise.all(Object.keys(RELEASE.files).map(obtain));
  if (!outcomes.every(({ isKept }) => isKept)) throw new Error('the host does not serve this release whole');
}

/** @param {string} file */
async function isolated(file) {
  const { response } = await obtain(file);
  const headers = new Headers(response.headers);
  headers.set('Cross-Origin-Opener-Policy', 'same-origin');
  headers.set('Cross-Origin-Embedder-Policy', 'require-corp');
  return new Response(response.body, { status: response.status, headers });
}

async function dropOtherReleases() {
  const others = (await caches.keys()).filter((name) => name.startsWith(CACHE_PREFIX) && name !== CACHE);
  await Promise.all(others.map((name) => caches.delete(name)));
  if (!RELEASE.name) await worker.registration.unregister();
}

/** @param {ExtendableMessageEvent} event */
async function takeOverIfAlone({ source }) {
  const pages = await worker.clients.matchAll({ includeUncontrolled: true });
  const ours = pages.filter(({ url }) => fileAt(url) === PAGE);
  if (ours.length <= 1) await worker.skipWaiting();
  else source?.postMessage('another tab is open');
}

/** @param {string} url */
function fileAt(url) {
  const [path] = url.split(/[?#]/);
  return path.startsWith(scope) ? path.slice(scope.length) || PAGE : '';
}

// The first worker starts at once, because a page is waiting for it. A later one must hold its whole release first.
worker.addEventListener('install', (event) => {
  if (!RELEASE.name) worker.skipWaiting();
  else if (worker.registration.active) event.waitUntil(keepEverything());
});

worker.addEventListener('activate', (event) => event.waitUntil(dropOtherReleases().then(() => worker.clients.claim())));

worker.addEventListener('message', (event) => {
  event.waitUntil(event.data === 'take over' ? takeOverIfAlone(event) : keepEverything().catch(() => {}));
});

worker.addEventListener('fetch', (event) => {
  const file = fileAt(event.request.url);
  if (event.request.method === 'GET' && Object.hasOwn(RELEASE.files, file)) event.respondWith(isolated(file));
});
