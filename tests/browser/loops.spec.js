import { button, expect, test, write } from './site.js';

const at = (code, rest = '') => `v=2&code=${encodeURIComponent(code)}${rest}`;
const headline = (page) => page.locator('h1');
const PLAIN = `n = 32
a = torch.rand(n, n)
b = torch.zeros(n, n)
for i in range(n):
    for j in range(n):
        b[j, i] = a[i, j]
assert torch.equal(b, a.T)`;
const TILED = `
c = torch.zeros(n, n)
for i0 in range(0, n, 8):
    for j0 in range(0, n, 8):
        for i in range(i0, i0 + 8):
            for j in range(j0, j0 + 8):
                c[j, i] = a[i, j]
assert torch.equal(c, a.T)`;

test('a transpose is written, misses, is tiled, misses less, and both race beside simd', async ({ page, open }) => {
  await open('');
  await write(page, PLAIN);
  await page.getByRole('combobox', { name: 'Model of the cache' }).selectOption('1 KiB, direct-mapped');
  await expect(headline(page)).toContainText('with 1,180 misses');
  await expect(page.locator('.whole')).toContainText(/256 first touch.*[1-9]\d* conflict/);
  for (let miss = 0; miss < 3; miss++) await button(page, 'Next miss').click();
  await expect(page.locator('.touch')).toContainText('Miss, conflict: line 0 of a');
  await expect(page.locator('.live')).toHaveText(['i = 0', 'j = 1', /reads \d+/]);
  await write(page, PLAIN + TILED);
  await expect(headline(page)).toContainText('with 340 misses');
  await expect(page.locator('.whole')).toContainText(/line 41,180line 9340/);

  await button(page, 'Race it').click();
  await expect(page.locator('aside')).toContainText('Raced with n = 2048');
  await expect(headline(page)).toContainText(/Your loop on line \d takes .*× the time of simd/, { timeout: 120_000 });
  await expect(page.locator('.yours')).toHaveText([/line 4.*\d ms.*✓/, /line 9.*\d ms.*✓/]);
  await expect(page.locator('.bars tr', { hasText: 'simd' })).toContainText('✓');
  await page.reload();
  await expect(page.locator('.yours')).toHaveCount(2);
});

test('an endless loop is named, freezes nothing and loses nothing', async ({ page, open }) => {
  const endless = 'x = np.zeros(4)\ni = 0\nwhile i < 4:\n    x[i] = 1';
  await open(at(endless));
  await button(page, 'Step forward').click();
  await expect(headline(page)).toContainText('writes 1 to x[0]');
  await expect(page.locator('.say')).toContainText('Line 3 was still looping after 10,000,000', { timeout: 60_000 });
  await button(page, 'Race it').click();
  await expect(page.locator('.progress')).toContainText('your loop');
  await button(page, 'Cancel').click();
  await expect(page.getByRole('status')).toContainText('Cancelled');
  await page.getByRole('button', { name: /^Run/ }).click();
  await expect(page.locator('main')).toContainText(/[Ll]ine 3 (may loop for ever|was still running)/, { timeout: 60_000 });
  await button(page, 'Explore').click();
  await expect(page.locator('.code-box')).toContainText('while i < 4:');
});

test('a wrong loop fails its assert at full size too, and a bad index shows where it would land', async ({ page, open }) => {
  await open(at(PLAIN.replace('b[j, i]', 'b[j, i % 64]'), '&race_size=65536'));
  await expect(page.locator('.say')).toContainText('The answer is right');
  await button(page, 'Race it').click();
  await expect(page.locator('.yours')).toContainText('✗ fails', { timeout: 60_000 });
  await open(at(PLAIN.replace('a[i, j]', 'a[i, j + 1]')));
  await expect(page.locator('.say')).toContainText(/Line 6 stops: index 32 is outside axis 1 of a.*slot 32, which is a\[1, 0\]/);
});

test('a long loop is counted to its end in a worker', async ({ page, open }) => {
  const code = 'n = 256\na = torch.rand(n, n)\nt = 0.0\nfor j in range(n):\n    for i in range(n):\n        t += a[i, j]\nassert torch.allclose(t, a.sum())';
  await open(at(code, '&cache=64,8,64'));
  await expect(headline(page)).toContainText('65,536 times, with 65,536 misses');
  await expect(page.locator('.facts').last()).toHaveText('✓ holds');
  await write(page, code.replace('256', '257'));
  await expect(headline(page)).toContainText('4,369 misses');
});

test('a walk has the same cache, and opens as a loop to edit', async ({ page, open }) => {
  await open('v=2&step=5');
  await page.getByText('The cache, and why it misses').click();
  await expect(page.locator('.touch')).toContainText('Miss, first touch: line 2 of x');
  await button(page, 'Make this my loop').click();
  await expect(page.locator('.say')).toContainText('The answer is right');
  await expect(page.locator('.code-box')).toContainText('out[oz] += x[ox]');
  await page.goBack();
  await expect(page.locator('.listing')).toContainText('out[oz] += x[ox]');
});
