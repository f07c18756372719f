import { button, expect, test } from '../browser/site.js';

// A software adapter takes seconds to compile each of the shaders.
test('Test this GPU finds nothing wrong with the software adapter', async ({ page, open }) => {
  test.setTimeout(2_400_000);
  await open('tab=race');
  await button(page, 'Test this GPU').click();
  const report = page.getByLabel('The report on this GPU');
  await expect(report).toContainText(/(4\d\d) of \1 cases agree.*software adapter.*\| columns \| block_per_output \| 32 .* right \| right/s, { timeout: 2_300_000 });
  await expect(report).not.toContainText(/WRONG|GB\/s/);
});
