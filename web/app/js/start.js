// Starts the page, or says plainly why it cannot. Old browsers must be able to parse this file.

const OLDEST = 'Chrome or Edge 123, Firefox 128 or Safari 17.5';
/** The last things that the page needs to have reached those browsers. Each of them had WebAssembly SIMD by then. */
const NEEDED_STYLES = ['color: light-dark(red, red)', 'selector(:has(a))', 'zoom: 2'];

/** @param {string} message */
function explain(message) {
  const line = document.getElementById('loading');
  if (!line) return;
  line.setAttribute('role', 'alert');
  line.textContent = message;
}

async function start() {
  const { app, wasm } = /** @type {HTMLElement} */ (document.querySelector('script[data-app]')).dataset;
  const module = await import(new URL(String(app), document.baseURI).href);
  await module.default({ module_or_path: wasm });
}

if (!NEEDED_STYLES.every((style) => CSS.supports(style))) {
  explain(`This browser is too old for Stridelab, which needs ${OLDEST}, or later.`);
} else if (typeof WebAssembly === 'undefined') {
  explain('Stridelab needs WebAssembly, which is turned off in this browser.');
} else {
  start().catch((error) => explain(`Stridelab did not load (${error}). Try reloading the page. It needs ${OLDEST}, or later.`));
}
