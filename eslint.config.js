import js from '@eslint/js';
import globals from 'globals';

export default [
  { ignores: ['dist', 'target', 'test-results', 'web/app/editor/codemirror.js'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: 'error', 'prefer-const': 'error', 'no-var': 'error' } },
  { files: ['*.js', 'tools/**', 'bench/*.js', 'tests/**'], languageOptions: { globals: globals.node } },
  { files: ['web/engine/js/{worker,service,pool,pool-thread,adapter}.js', 'web/{pictures,reader}/worker.js'], languageOptions: { globals: globals.worker } },
  { files: ['web/service-worker/*.js'], languageOptions: { globals: globals.serviceworker } },
];
