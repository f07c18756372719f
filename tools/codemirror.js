// What the editor takes from CodeMirror. `npm run bundle` makes web/app/editor/codemirror.js of it.
export { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
export { indentService, indentUnit } from '@codemirror/language';
export { Annotation, EditorState, StateEffect, StateField } from '@codemirror/state';
export { Decoration, EditorView, WidgetType, keymap, lineNumbers } from '@codemirror/view';
