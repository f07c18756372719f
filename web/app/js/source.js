// The code box. Until the editor has loaded, the same lines are shown over a plain textarea.

/**
 * The facts under each line as spans of a class and a text; the places to underline; the selected lines; those that are
 * lit; and the values beside lines.
 * @typedef {[[number, [string, string][]][], [number, number][], [number, number], [number, number], [number, string][]]} Marks
 */
/**
 * @typedef {object} Host
 * @property {(text: string, line: number) => void} report
 * @property {(line: number, spans: [string, string][], isSelected: boolean) => HTMLElement} factsElement
 */

const SIGNS_OF_LIFE = ['pointermove', 'pointerdown', 'focusin'];

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

export class CodeBox {
  #field = Object.assign(document.createElement('textarea'), { ariaLabel: 'Code', spellcheck: false, autocapitalize: 'off' });
  #lines = element('div', 'lines');
  #stop = new AbortController();
  /** @type {ReturnType<typeof import('../editor/editor.js').replace> | undefined} */
  #editor;
  /** @type {[string, Marks]} */
  #shown = ['', [[], [], [1, 2], [1, 2], []]];

  /**
   * @param {HTMLElement} box
   * @param {(text: string, line: number) => void} report
   */
  constructor(box, report) {
    this.report = report;
    const field = this.#field;
    field.oninput = () => report(field.value, field.value.slice(0, field.selectionEnd).split('\n').length);
    box.append(this.#lines, field);
    const stirred = new AbortController();
    const load = () => {
      stirred.abort();
      // Without the editor, as when the network has gone, the textarea serves.
      this.#load().catch(() => box.classList.add('plain'));
    };
    const signal = AbortSignal.any([stirred.signal, this.#stop.signal]);
    for (const type of SIGNS_OF_LIFE) addEventListener(type, load, { signal, capture: true });
  }

  async #load() {
    const { replace } = await import(new URL('editor/editor.js', document.baseURI).href);
    if (this.#stop.signal.aborted) return;
    const isCurrent = this.#field.value === this.#shown[0];
    this.#editor = replace(this.#field, this);
    if (isCurrent) this.#editor?.show(...this.#shown, true);
  }

  /**
   * Pressing the facts selects their line, and raises no keyboard on a phone.
   * @param {number} line
   * @param {[string, string][]} spans
   * @param {boolean} isSelected
   */
  factsElement(line, spans, isSelected) {
    const facts = element('div', isSelected ? 'facts selected' : 'facts', ...spans.map(([name, text]) => element('span', name, text)));
    // Two lines with the same facts must not pass for each other.
    facts.dataset.line = String(line);
    facts.onmousedown = (event) => {
      // Or the cursor would go to the next line, and select that.
      event.preventDefault();
      this.report(this.#shown[0], line);
    };
    return facts;
  }

  /**
   * @param {string} text
   * @param {string} marks as JSON
   */
  show(text, marks) {
    this.#shown = [text, JSON.parse(marks)];
    if (this.#editor) return this.#editor.show(...this.#shown);
    if (this.#field.value !== text) this.#field.value = text;
    const [facts, underlines, , [first, end], values] = this.#shown[1];
    const [factsOf, valuesOf] = [new Map(facts), new Map(values)];
    let start = 0;
    const rows = text.split('\n').flatMap((code, place) => {
      const [line, from, to] = [place + 1, start, start + code.length];
      start = to + 1;
      const [left, right] = (underlines.find(([left, right]) => left < to && right > from) ?? [to, to]).map((at) => Math.max(at - from, 0));
      const parts = [code.slice(0, left), element('span', 'stopped', code.slice(left, right)), code.slice(right)];
      const isSelected = line >= first && line < end;
      const row = element('div', isSelected ? 'row selected' : 'row', element('i', '', String(line)), element('span', '', ...parts), element('span', 'live', valuesOf.get(line) ?? ''));
      row.onmousedown = () => this.report(text, line);
      const spans = factsOf.get(line);
      return spans ? [row, this.factsElement(line, spans, isSelected)] : [row];
    });
    this.#lines.replaceChildren(...rows);
  }

  destroy() {
    this.#stop.abort();
    this.#editor?.destroy();
  }
}
