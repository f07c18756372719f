export * from '../../../tools/codemirror.js';
