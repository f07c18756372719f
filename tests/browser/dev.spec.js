// What ./dev makes of a developer's own settings.
import { execFileSync } from 'node:child_process';
import { expect, test } from '@playwright/test';

const bash = (script, env) => execFileSync('bash', ['-c', `source tools/install.sh; source tools/build.sh; ${script}`], {
  env: { PATH: process.env.PATH, HOME: process.env.HOME, ...env }, encoding: 'utf8', stdio: 'pipe',
}).trim();

test('RUSTFLAGS are added to the flags for SIMD, also when ./dev runs within itself', () => {
  const shown = bash('set_flags; set_flags; echo "${RUSTFLAGS-unset}|$CARGO_BUILD_RUSTFLAGS|$CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS"', {
    RUSTFLAGS: '--cfg mine -C target-cpu=native',
  });
  expect(shown).toBe('unset|--cfg mine -C target-cpu=native|-Ctarget-feature=+simd128 --cfg erase_components --cfg mine');
});

test('the installer takes the browser that CHROMIUM names', () => {
  const onlyOurs = 'has() { [[ $1 == /opt/ours || $1 == chromedriver ]]; }; install_debian_packages() { echo "$@"; }; need_test_browser';
  expect(bash(onlyOurs, { CHROMIUM: '/opt/ours' })).not.toContain('chromium');
  expect(bash(onlyOurs, {})).toContain('chromium');
  expect(() => bash(onlyOurs, { CHROMIUM: '/opt/missing' })).toThrow(/CHROMIUM names \/opt\/missing/);
});
