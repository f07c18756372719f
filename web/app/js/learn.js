// The files and the text box of Learn.
import { readText } from './browser.js';

const MOST_HAND_INS = 1000;
const LONGEST_HAND_IN = 1 << 18;

/** @param {string[]} names */
export function fetchLessons(names) {
  return Promise.all(names.map(async (name) => {
    const response = await fetch(`lessons/${name}.txt`);
    if (!response.ok) throw new Error(`the host has no ${name}.txt`);
    return response.text();
  }));
}

/**
 * The names and the texts of the chosen files, and why any others were left out.
 * @param {HTMLInputElement} input
 */
export async function readHandIns(input) {
  // A folder holds the system's own files too.
  const files = [...(input.files ?? [])].filter(({ name }) => !/^\.|^(thumbs\.db|desktop\.ini)$/i.test(name));
  input.value = '';
  if (files.length > MOST_HAND_INS) throw new Error(`there are ${files.length} files; the limit is ${MOST_HAND_INS}`);
  /** @type {{ names: string[], texts: unknown[], skipped: string[] }} */
  const read = { names: [], texts: [], skipped: [] };
  for (const file of files) {
    const name = file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name;
    try {
      if (file.size > LONGEST_HAND_IN) throw new Error(`it has ${file.size} bytes; the limit is ${LONGEST_HAND_IN}`);
      read.texts.push(await readText(file, LONGEST_HAND_IN));
      read.names.push(name);
    } catch (error) {
      read.skipped.push(`${name}: ${error instanceof Error ? error.message : error}.`);
    }
  }
  return read;
}

/** @param {HTMLTextAreaElement} box */
export function cursorLine(box) {
  return box.value.slice(0, box.selectionStart).split('\n').length;
}

/**
 * @param {HTMLTextAreaElement} box
 * @param {number} line
 */
export function selectLine(box, line) {
  const lines = box.value.split('\n');
  const start = lines.slice(0, line - 1).reduce((length, each) => length + each.length + 1, 0);
  // A box scrolls to its cursor only as it gains the focus.
  box.blur();
  box.setSelectionRange(start, start);
  box.focus();
  box.setSelectionRange(start, start + (lines[line - 1]?.length ?? 0));
}

/**
 * Puts whole lines under that of the cursor.
 * @param {HTMLTextAreaElement} box
 * @param {string} lines
 */
export function insertLines(box, lines) {
  const end = `${box.value}\n`.indexOf('\n', box.selectionEnd);
  box.setRangeText(`\n${lines.trimEnd()}`, end, end, 'end');
  box.focus();
  box.dispatchEvent(new Event('input', { bubbles: true }));
}
