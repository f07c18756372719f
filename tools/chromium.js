import { execFileSync } from 'node:child_process';

/**
 * Playwright's options for the Chromium on PATH. Its software adapter proves WebGPU's results, and no speed.
 * @param {{ webgpu: boolean }} wanted
 */
export function launchOptions({ webgpu }) {
  return {
    executablePath: process.env.CHROMIUM ?? execFileSync('which', ['chromium']).toString().trim(),
    args: ['--disable-quic', ...(webgpu ? ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'] : [])],
  };
}
