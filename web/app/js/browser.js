// What the app needs from the browser and is shorter to say in JavaScript.

/** @typedef {Awaited<ReturnType<typeof import('../../engine/js/connection.js').connect>>} Connection */

const THEME_KEY = 'stridelab-theme';

/** @type {Promise<Connection> | undefined} */
let connecting;

/** The engine loads on first use, and afresh after it has been lost. */
async function engine() {
  const known = await connecting?.catch(() => undefined);
  try {
    known?.checkAlive();
    if (known) return known;
  } catch {
    // Lost, so another takes its place.
  }
  connecting = import(new URL('engine/connection.js', document.baseURI).href).then((module) => module.connect({}));
  return connecting;
}

export async function engineCapabilities() {
  return (await engine()).capabilities;
}

/**
 * @param {string} method
 * @param {object} request
 * @param {AbortSignal | undefined} signal
 * @param {((done: number) => void) | undefined} onProgress
 */
export async function callEngine(method, request, signal, onProgress) {
  return (await connecting)?.call(method, request, { signal, onProgress });
}

/** @param {string} fragment */
export async function copyLink(fragment) {
  await navigator.clipboard.writeText(new URL(`#${fragment}`, location.href).href);
}

/**
 * @param {string} name
 * @param {string} text
 */
export function saveCsv(name, text) {
  const href = URL.createObjectURL(new Blob([text], { type: 'text/csv' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
  try {
    localStorage.setItem(THEME_KEY, dataset.theme);
  } catch {
    // Without storage the choice lasts for this visit.
  }
}

export function restoreTheme() {
  try {
    const theme = localStorage.getItem(THEME_KEY);
    if (theme) document.documentElement.dataset.theme = theme;
  } catch {
    // Without storage the system's theme applies.
  }
}

export function userAgent() {
  return navigator.userAgent;
}
