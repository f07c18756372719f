import fs from 'node:fs';
import { button, expect, field, test } from './site.js';

const FILES = fs.readdirSync('web/app/lessons').map((name) => fs.readFileSync(`web/app/lessons/${name}`, 'utf8'));
const EXAMPLE = fs.readFileSync('docs/teaching.md', 'utf8').split('```text\n')[1].split('```')[0];
const choices = (page) => page.locator('.choices button');
const verdict = (page) => page.locator('.verdict');

async function copied(page, section, name) {
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.getByText(section, { exact: true }).click();
  await button(page, name).click();
  await expect(button(page, 'Copied')).toBeVisible();
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Types the lesson's own solution into the controls that the lesson offers. */
async function solve(page, part) {
  const solution = new URLSearchParams(part.match(/^solution: (.*)/m)[1]);
  await expect(verdict(page)).toContainText('Not yet');
  for (const [axis, stride] of (solution.get('strides')?.split(',') ?? []).entries()) await field(page, `Stride of axis ${axis}`).fill(stride);
  if (solution.has('view')) await field(page, 'View expression').fill(solution.get('view'));
  await expect(verdict(page)).toContainText('Solved.');
}

test('a newcomer plays every lesson through, and copies the answers out', async ({ page, open }) => {
  await open();
  await page.getByRole('link', { name: 'New to strides? Start here' }).click();
  for (const [number, file] of FILES.entries()) {
    const parts = file.split('\n## ').slice(1);
    await expect(page.locator('.lesson h1')).toHaveText(file.match(/^# (.*)/m)[1]);
    for (const [place, part] of parts.entries()) {
      await expect(page).toHaveURL(new RegExp(`lesson=${number + 1}&part=${place + 1}`));
      await expect(page.locator('main .drawing svg > *').first()).toBeAttached();
      if (part.startsWith('Puzzle')) await solve(page, part);
      if (part.startsWith('Predict')) {
        await expect(verdict(page)).toBeEmpty();
        await choices(page).first().click();
        await expect(verdict(page)).toContainText(/^(Right\.|The answer is .*Why not)/);
        await expect(page.locator('.choices .right')).toHaveCount(1);
      }
      await expect(page.getByRole('alert')).toHaveCount(0);
      if (number + 1 < FILES.length || place + 1 < parts.length) await page.getByRole('button', { name: /^Next( lesson)?$/ }).click();
    }
  }
  await expect(page.locator('.course .done')).toHaveCount(FILES.length - 1);
  const report = await copied(page, 'Your answers', 'Copy my answers');
  expect(report).toContain('1. Which slot holds x[1, 2]?\n   3 (wrong)');
  expect(report).toContain('1. Which slot does x.T[2, 1] read?\n   6 (right)');
  expect(report).toContain('solved with shape (4) strides (5)');
  expect(report).not.toContain('not answered');
});

test('a prediction hides its answer until it is made, and is remembered', async ({ page, open }) => {
  await open('lesson=3');
  await expect(page.locator('main')).toContainText('shape ?  strides ?');
  await choices(page).nth(1).click();
  await expect(page.locator('main')).toContainText('[2, 1] → 2·1 + 1·4 = 6');
  await choices(page).nth(2).click();
  await expect(verdict(page)).toContainText('Why not 9?');
  expect(await page.evaluate(() => localStorage['stridelab-progress'])).toBe('version=1&3.1=7');
  await open('lesson=3');
  await expect(choices(page)).toHaveText(['6✓', '7your guess', '9']);
  await page.getByText('Your answers', { exact: true }).click();
  await button(page, 'Start this lesson again').click();
  await expect(choices(page)).toHaveText(['6', '7', '9']);
  await button(page, 'Explore').click();
  await expect(field(page, 'View expression')).toHaveValue('x.T');
});

test('progress of a later version is left as it is', async ({ page, open }) => {
  await open();
  await page.evaluate(() => { localStorage['stridelab-progress'] = 'version=2&later'; });
  await open('lesson=1');
  await choices(page).first().click();
  await expect(page.locator('.lesson')).toContainText('not keeping your answers');
  expect(await page.evaluate(() => localStorage['stridelab-progress'])).toBe('version=2&later');
});

test("a teacher's file opens, stays text, and travels as a link", async ({ page, open }) => {
  await open('lesson=1');
  const give = (text, encoding) => page.locator('.lesson input[type=file]').setInputFiles({ name: 'mine.txt', mimeType: 'text/plain', buffer: Buffer.from(text, encoding) });
  await give(EXAMPLE.replace('offset 1,2', 'offset 1,3'));
  await expect(page.getByRole('alert')).toContainText('line 7 of the lesson: the engine\'s answer is "7"');
  const title = 'Größe <img src=x onerror=alert(1)> & more';
  await give(`\ufeff${EXAMPLE.replace('Rows and columns', title).replaceAll('\n', '\r\n')}`, 'utf16le');
  await expect(page.locator('.lesson h1')).toHaveText(title);
  await open(new URL(await copied(page, 'For teachers', "Copy the lesson's link")).hash.slice(1));
  await expect(page.locator('.lesson h1')).toHaveText(title);
  await choices(page).nth(1).click();
  await button(page, 'Next').click();
  await button(page, 'F order').click();
  await expect(verdict(page)).toContainText('Solved. Now each column is a run.');
  await open('lesson_text=stridelab-lesson+9');
  await expect(page.getByRole('alert')).toContainText('the version that this release reads');
});
