// Installs what `./dev pack` made, outside the checkout, as its users would.
import { execSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { test as base, expect } from '@playwright/test';
import { serve } from '../../tools/server.js';

const packed = (ending) => path.resolve('target/packages', fs.readdirSync('target/packages').find((name) => name.endsWith(ending)));
const example = (file, language) => fs.readFileSync(file, 'utf8').split(`\`\`\`${language}\n`)[1].split('```')[0];
const SHOW = 'document.body.textContent = `${values} ${engine.capabilities.backends}`;';
// The untyped result, which programs written against the first release read.
const RELEASED = 'println!("{:?}", Reduction::new(Op::ArgMax, View::new(&[3, 2], &[1, 3], 0)?).axes(&[1]).run(&data, Backend::Simd)?.values);';

const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
  async project({}, use) {
    const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'stridelab-'));
    await use({
      folder,
      run: (command) => execSync(command, { cwd: folder, encoding: 'utf8', stdio: 'pipe' }),
      write: (files) => Object.entries(files).forEach(([name, text]) => fs.writeFileSync(path.join(folder, name), text)),
    });
    fs.rmSync(folder, { recursive: true });
  },
});

async function expectReduction(page, folder) {
  const server = await serve({ '/': folder });
  await page.goto(`${server.origin}/`);
  await expect(page.locator('body')).toContainText('1,2 naive,odometer,simd,threads').finally(server.close);
}

test('the npm package runs in a plain page', async ({ page, project }) => {
  const script = example('docs/api.md', 'js').replace('./engine/', './node_modules/stridelab/');
  project.write({ 'package.json': '{}', 'index.html': `<!doctype html><body><script type="module">${script}${SHOW}</script>` });
  project.run(`npm install "${packed('.tgz')}"`);
  await expectReduction(page, project.folder);
});

test('the npm package runs in a Vite project, with its types', async ({ page, project }) => {
  project.write({
    'package.json': '{ "type": "module" }',
    'index.html': '<!doctype html><body><script type="module" src="main.ts"></script>',
    'main.ts': `${example('web/engine/README.md', 'js')}${SHOW}\n// @ts-expect-error\nconst wrong: import('stridelab').Backend = 'cuda';`,
  });
  project.run(`npm install "${packed('.tgz')}" vite typescript@5 && mkdir public && ${example('web/engine/README.md', 'sh')}`);
  project.run('npx tsc --noEmit --strict --target es2022 --module preserve --types "vite/client" --skipLibCheck main.ts && npx vite build');
  await expectReduction(page, path.join(project.folder, 'dist'));
});

for (const source of ['its package', 'a git URL']) {
  test(`the crate runs from ${source}`, async ({ project }) => {
    project.run(`cargo init --name user --vcs none && mkdir crate && tar -xzf "${packed('.crate')}" -C crate --strip-components 1`);
    project.write({ 'src/main.rs': `fn main() -> Result<(), stridelab::Error> {\n${example('docs/api.md', 'rust')}println!("{best:?}"); ${RELEASED} Ok(()) }` });
    project.run(`cargo add stridelab --features threads,files ${source === 'a git URL' ? `--git "file://${process.cwd()}"` : '--path crate'}`);
    expect(project.run('cargo run --quiet')).toBe('[1, 0, 1]\nI32([1, 0, 1])\n');
  });
}
