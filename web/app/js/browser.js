// What the app needs from the browser and is shorter to say in JavaScript.

const THEME_KEY = 'stridelab-theme';

/**
 * Says whether it worked. A page inside another site's is refused the clipboard, and shows the text instead.
 * @param {string} text
 */
export async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    showToCopy(text);
    return false;
  }
}

/** @param {string} text */
function showToCopy(text) {
  const dialog = Object.assign(document.createElement('dialog'), { className: 'to-copy', ariaLabel: 'Text to copy' });
  dialog.innerHTML = `<p>The browser does not let this page copy. Here is the text, for you to copy.</p>
    <textarea class="text" rows="10" readonly aria-label="Text to copy"></textarea>
    <form method="dialog"><button class="btn">Close</button></form>`;
  const box = /** @type {HTMLTextAreaElement} */ (dialog.querySelector('textarea'));
  box.value = text;
  dialog.onclose = () => dialog.remove();
  document.body.append(dialog);
  dialog.showModal();
  box.select();
}

/**
 * Nothing else works after a panic, so this builds its own message.
 * @param {string} message
 */
export function reportPanic(message) {
  console.error(message);
  const alert = Object.assign(document.createElement('p'), { className: 'complaint fatal', role: 'alert' });
  const afresh = Object.assign(document.createElement('a'), { href: location.pathname, textContent: 'start afresh' });
  alert.append('Stridelab has met a fault of its own. Reload the page, or ', afresh, `. To report it, send this page's address and: ${message}`);
  document.body.append(alert);
}

/** @param {string} fragment */
export function linkTo(fragment) {
  return new URL(`#${fragment}`, location.href).href;
}

/**
 * @param {string} name
 * @param {BlobPart[]} parts
 */
export function saveFile(name, parts) {
  const href = URL.createObjectURL(new Blob(parts, { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function wasReloaded() {
  const visits = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  return visits.some((visit) => visit.type === 'reload');
}

/** @param {boolean} tabOnly whether to use what this tab alone sees */
const storage = (tabOnly) => (tabOnly ? sessionStorage : localStorage);

/** @param {string} key */
export function recall(key, tabOnly = false) {
  try {
    return storage(tabOnly).getItem(key);
  } catch {
    return null;
  }
}

/**
 * Says whether it worked. Without storage, things last for this visit.
 * @param {string} key
 * @param {string} value
 */
export function remember(key, value, tabOnly = false) {
  try {
    storage(tabOnly).setItem(key, value);
    return true;
  } catch {
    return false;
  }
}

export function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
  dataset.theme = dark ? 'light' : 'dark';
  remember(THEME_KEY, dataset.theme);
}

export function restoreTheme() {
  const theme = recall(THEME_KEY);
  if (theme) document.documentElement.dataset.theme = theme;
}

export function userAgent() {
  return navigator.userAgent;
}

/**
 * Hears pastes and drops anywhere on the page. A field keeps a paste unless it is for one number and gets several.
 * @param {(text: string) => void} onText
 * @param {(file: File) => void} onFile
 */
export function listenForArrivals(onText, onFile) {
  /**
   * @param {Event} event
   * @param {DataTransfer | null} data
   */
  const take = (event, data) => {
    const [file, text] = [data?.files[0], data?.getData('text/plain') ?? ''];
    const field = event.target instanceof Element && event.target.closest('input:not([type=range]), textarea, .cm-editor');
    const isForField = field && !(field.closest('.scrub') && /[([,x×]/.test(text));
    const isPicture = file?.type.startsWith('image/');
    if (file && !(isPicture && text && event.type === 'paste')) onFile(file);
    else if (text.trim() && !isForField) onText(text);
    else return;
    event.preventDefault();
  };
  const { classList } = document.documentElement;
  addEventListener('paste', (event) => take(event, event.clipboardData));
  addEventListener('dragover', (event) => {
    if (!event.dataTransfer?.types.includes('Files')) return;
    event.preventDefault();
    classList.add('dropping');
  });
  addEventListener('dragleave', () => classList.remove('dropping'));
  addEventListener('drop', (event) => {
    classList.remove('dropping');
    take(event, event.dataTransfer);
  });
}

/**
 * The text of a file's first bytes. Unlike `Blob.text`, a `FileReader` heeds the mark of UTF-16.
 * @param {Blob} file
 * @param {number} bytes
 */
export function readText(file, bytes) {
  return new Promise((resolve, reject) => {
    const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result), onerror: () => reject(reader.error) });
    reader.readAsText(file.slice(0, bytes));
  });
}
