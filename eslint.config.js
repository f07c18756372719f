import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['dist', 'target', 'test-results'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['*.js', 'tools/**', 'bench/*.js', 'tests/**'], languageOptions: { globals: globals.node } },
  { files: ['web/engine/js/worker.js'], languageOptions: { globals: globals.worker } },
  { files: ['web/service-worker/*.js'], languageOptions: { globals: globals.serviceworker } },
];
