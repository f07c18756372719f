import { defineConfig } from '@playwright/test';
import { launchOptions } from './tools/chromium.js';

export default defineConfig({
  testDir: 'tests/browser',
  // The engine's tests use every core and several gigabytes.
  workers: 1,
  timeout: 180_000,
  expect: { timeout: 20_000 },
  forbidOnly: true,
  reporter: 'list',
  use: { actionTimeout: 20_000, viewport: { width: 1440, height: 900 }, launchOptions: launchOptions({ webgpu: true }) },
});
