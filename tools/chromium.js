import { execFileSync } from 'node:child_process';

/**
 * Playwright's options for the Chromium that CHROMIUM names, or else the one on PATH. Its software adapter proves WebGPU's results, and no speed.
 * @param {{ webgpu: boolean }} wanted
 */
export function launchOptions({ webgpu }) {
  return {
    executablePath: execFileSync('which', [process.env.CHROMIUM || 'chromium']).toString().trim(),
    args: ['--disable-quic', ...(webgpu ? ['--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader'] : [])],
  };
}
