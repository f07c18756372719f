// The code box, on CodeMirror. The page loads it when the visitor first stirs.

import {
  Annotation, Decoration, EditorState, EditorView, StateEffect, StateField, WidgetType,
  defaultKeymap, history, historyKeymap, indentService, indentUnit, indentWithTab, keymap, lineNumbers,
} from './codemirror.js';

/** @typedef {import('../js/source.js').Marks} Marks */
/** @typedef {import('../js/source.js').Host} Host */

const INDENT = '    ';
/** On a change that the page has made, and so need not hear of. */
const fromPage = Annotation.define();
/** @type {import('@codemirror/state').StateEffectType<import('@codemirror/view').DecorationSet>} */
const setMarks = StateEffect.define();

const marksField = StateField.define({
  create: () => Decoration.none,
  update: (marks, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? marks.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

class Note extends WidgetType {
  /** @param {HTMLElement} element */
  constructor(element) {
    super();
    this.element = element;
  }

  /** @param {Note} other */
  eq(other) {
    return this.element.isEqualNode(other.element);
  }

  toDOM() {
    return this.element;
  }
}

/**
 * @param {import('@codemirror/state').Text} doc
 * @param {Marks} marks
 * @param {Host} host
 */
function decorations(doc, [facts, underlines, , [first, end], values], host) {
  const all = [];
  for (const [line, spans] of facts.filter(([line]) => line <= doc.lines)) {
    const widget = new Note(host.factsElement(line, spans, line >= first && line < end));
    // CodeMirror loses the line break after a block that follows the line being typed in, so the block precedes the next.
    const isLast = line === doc.lines;
    all.push(Decoration.widget({ widget, block: true, side: isLast ? 1 : -1 }).range(doc.line(line).to + (isLast ? 0 : 1)));
  }
  for (const [line, textContent] of values.filter(([line]) => line <= doc.lines)) {
    const widget = new Note(Object.assign(document.createElement('span'), { className: 'live', textContent }));
    all.push(Decoration.widget({ widget, side: 1 }).range(doc.line(line).to));
  }
  for (const [from, to] of underlines.filter(([from, to]) => from < to && to <= doc.length)) {
    all.push(Decoration.mark({ class: 'stopped' }).range(from, to));
  }
  for (let line = first; line < end && line <= doc.lines; line++) {
    all.push(Decoration.line({ class: 'selected' }).range(doc.line(line).from));
  }
  return Decoration.set(all, true);
}

/** @param {string} line */
const indentAfter = (line) => line.search(/\S|$/) + (line.trimEnd().endsWith(':') ? INDENT.length : 0);

/** @param {import('@codemirror/state').EditorState} state */
const cursorLine = (state) => state.doc.lineAt(state.selection.main.head).number;

/**
 * Takes over from a textarea, with its text, its selection and its focus.
 * @param {HTMLTextAreaElement} field
 * @param {Host} host
 */
export function replace(field, host) {
  const onUpdate = (/** @type {import('@codemirror/view').ViewUpdate} */ update) => {
    if (update.transactions.some((change) => change.annotation(fromPage))) return;
    if (update.docChanged || update.selectionSet) host.report(update.state.doc.toString(), cursorLine(update.state));
  };
  // Tab passes through the box, and indents only once the person has typed or clicked in it.
  const indentsFromNow = () => void view.setTabFocusMode(false);
  const handlers = { blur: () => void view.setTabFocusMode(true), pointerdown: indentsFromNow, beforeinput: indentsFromNow };
  const state = EditorState.create({
    doc: field.value,
    selection: { anchor: field.selectionStart, head: field.selectionEnd },
    extensions: [
      history(), lineNumbers(), marksField, EditorView.lineWrapping,
      indentUnit.of(INDENT), indentService.of((context, at) => indentAfter(context.lineAt(at, -1).text)),
      keymap.of([...defaultKeymap, ...historyKeymap, indentWithTab]),
      EditorView.contentAttributes.of({ 'aria-label': 'Code', 'aria-description': 'Press Escape and then Tab to leave.', tabindex: '0' }),
      EditorView.updateListener.of(onUpdate),
      EditorView.domEventHandlers(handlers),
    ],
  });
  /** @type {import('@codemirror/view').EditorView} */
  const view = new EditorView({ state });
  const hadFocus = document.activeElement === field;
  view.setTabFocusMode(true);
  field.parentElement?.replaceChildren(view.dom);
  if (hadFocus) view.focus();

  return {
    /**
     * @param {string} text
     * @param {Marks} marks
     */
    show(text, marks, isFirst = false) {
      const [first, end] = marks[2];
      const isNew = text !== view.state.doc.toString();
      const doc = isNew ? view.state.toText(text) : view.state.doc;
      const line = cursorLine(view.state);
      // What was selected in the textarea stays selected.
      const isElsewhere = !(isFirst && hadFocus) && (isNew || line < first || line >= end);
      view.dispatch({
        changes: isNew ? { from: 0, to: view.state.doc.length, insert: doc } : undefined,
        selection: isElsewhere ? { anchor: doc.line(Math.min(first, doc.lines)).to } : undefined,
        effects: setMarks.of(decorations(doc, marks, host)),
        annotations: fromPage.of(true),
      });
    },
    destroy: () => view.destroy(),
  };
}
