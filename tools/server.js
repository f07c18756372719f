// A static server on loopback, for the tests and the benchmarks.
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';

/** @type {Record<string, string>} */
const TYPES = {
  '.css': 'text/css',
  '.html': 'text/html',
  '.js': 'text/javascript',
  '.mjs': 'text/javascript',
  '.svg': 'image/svg+xml',
  '.wasm': 'application/wasm',
};
const ISOLATION = { 'cross-origin-opener-policy': 'same-origin', 'cross-origin-embedder-policy': 'require-corp' };

/**
 * `/blank` is an empty page to run scripts in.
 * @param {Record<string, string>} mounts folders by the path that they are served under
 * @returns {Promise<{ origin: string, close(): void }>}
 */
export async function serve(mounts, { isolated = true, headers = {} } = {}) {
  const server = http.createServer((request, response) => {
    /** @param {string} extension */
    const begin = (extension) =>
      response.writeHead(200, { 'content-type': TYPES[extension] ?? 'application/octet-stream', ...(isolated && ISOLATION), ...headers });
    const { pathname } = new URL(request.url ?? '/', 'http://localhost');
    if (pathname === '/blank') return begin('.html').end('<!doctype html><link rel="icon" href="data:,">');
    const prefix = Object.keys(mounts).find((start) => pathname.startsWith(start));
    const file = prefix && path.join(mounts[prefix], pathname.slice(prefix.length), pathname.endsWith('/') ? 'index.html' : '');
    if (!file || !fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return response.writeHead(404).end();
    return fs.createReadStream(file).pipe(begin(path.extname(file)));
  });
  await new Promise((listening) => server.listen(0, '127.0.0.1', () => listening(undefined)));
  const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());
  return { origin: `http://127.0.0.1:${port}`, close: () => server.close().closeAllConnections() };
}
