import fs from 'node:fs';
import { serve } from '../../tools/server.js';
import { button, expect, field, test, write } from './site.js';

const FILES = fs.readdirSync('web/lab/lessons').map((name) => fs.readFileSync(`web/lab/lessons/${name}`, 'utf8'));
const EXAMPLE = fs.readFileSync('tests/cases/stored/lesson-1.txt', 'utf8');
const choices = (page) => page.locator('.choices button');
const slot = (page, name, number) => page.getByRole('img', { name }).locator(`[data-at="slot ${number}"]`);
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

/** The value of a line such as `solution:`, or the block under it. */
const setting = (part, key) => part.match(new RegExp(`^${key}:(?:\\n\`\`\`\\n([^]*?)\\n\`\`\`| (.*))`, 'm')).slice(1).join('');

async function type(page, answer) {
  await field(page, 'Your answer').fill(answer);
  await page.keyboard.press('Enter');
}

async function complete(page, part) {
  const kind = part.split(':')[0];
  if (kind === 'Puzzle') await solve(page, part);
  if (kind === 'Code') {
    await expect(verdict(page)).toHaveText('Your code is checked as you type.');
    for (const [key, said] of [['near', /^Not yet: /], ['solution', /^Solved\..*that you have not seen/]]) {
      await write(page, `${setting(part, 'given')}\n${setting(part, key)}`);
      await expect(verdict(page)).toContainText(said);
    }
  }
  if (['Predict', 'Type', 'Click'].includes(kind)) {
    await expect(verdict(page)).toBeEmpty();
    const label = part.match(/^- (.*?): /m)[1];
    if (kind === 'Predict') await choices(page).first().click();
    if (kind === 'Type') await type(page, label);
    if (kind === 'Click') await slot(page, /^The buffer/, label).click();
    await expect(verdict(page)).toContainText(/^(Right\.|The answer is .*Why not)/);
  }
}

test('a newcomer completes every lesson and puzzle, and a teacher marks the hand-in', async ({ page, open }) => {
  test.setTimeout(900_000);
  await open();
  await page.getByRole('link', { name: 'New to strides? Start here' }).click();
  const [onward, met] = [page.getByRole('button', { name: /^Next( lesson)?$/ }), new Set()];
  while (met.size < FILES.length) {
    await expect(page.locator('.lesson')).toContainText('Part 1 of');
    await expect(page).toHaveURL(/&part=1\b/);
    const number = Number(page.url().match(/lesson=(\d+)/)[1]);
    expect(met).not.toContain(number);
    met.add(number);
    await expect(page.locator('.lesson h1')).toHaveText(FILES[number - 1].match(/^# (.*)/m)[1].replaceAll('`', ''));
    for (const [place, part] of FILES[number - 1].split('\n## ').slice(1).entries()) {
      await expect(page).toHaveURL(new RegExp(`lesson=${number}&part=${place + 1}`));
      await expect(page.locator('main .drawing svg > *').first()).toBeAttached();
      await test.step(`lesson ${number}, part ${place + 1}`, () => complete(page, part));
      await expect(page.getByRole('alert')).toHaveCount(0);
      if (await onward.isVisible()) await onward.click();
    }
  }
  const report = await copied(page, 'Your answers', 'Copy my answers');
  expect(report).toContain('1. Which slot holds x[1, 2]?\n   3 (wrong)');
  expect(report).toContain('1. Which slot does x.T[2, 1] read?\n   6 (right)');
  expect(report).toContain('solved with shape (4) strides (5)');
  expect(report).not.toContain('not answered');
  await page.getByTitle('All lessons').click();
  await expect(page.getByText('✓ done')).toHaveCount(FILES.length);

  await button(page, 'Mark hand-ins').click();
  const file = (name, text) => ({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
  const named = report.replace('\n', '\nName: =<b>Ada</b>\n');
  await page.locator('main input[type=file]').last().setInputFiles([file('ada.txt', named), file('notes.txt', 'hello')]);
  const right = report.match(/\(right\)$|^ +solved with/gm).length;
  await expect(page.locator('.marks tr').nth(1)).toContainText(`=<b>Ada</b>${right} of ${report.match(/^\d+\. /gm).length}`, { timeout: 90_000 });
  await expect(page.getByRole('alert')).toHaveText(/^notes.txt, line 1: [^\n]*$/);
  const [download] = await Promise.all([page.waitForEvent('download'), button(page, 'Save as CSV').click()]);
  expect(fs.readFileSync(await download.path(), 'utf8')).toContain(`"'=<b>Ada</b>","ada.txt",${right},`);
});

test('a typed answer that cannot be read does not count, and hints come one at a time', async ({ page, open }) => {
  await open('lesson=3&part=2');
  await type(page, 'one and five');
  await expect(page.getByRole('alert')).toContainText('Not counted');
  await type(page, '[1 5]');
  await expect(verdict(page)).toContainText('Right.');
  await open('lesson=5');
  await slot(page, /^The array/, 1).click();
  await expect(page.getByRole('alert')).toContainText('Not counted');
  await open('lesson=1&part=3');
  for (const [count, name] of ['A hint', 'Another hint'].entries()) {
    await expect(page.locator('.hints p')).toHaveCount(count);
    await button(page, name).click();
  }
  await expect(page.locator('.hints p')).toHaveCount(2);
});

test('unfinished code comes back in a new visit, and an endless loop is stopped', async ({ page, open }) => {
  const part = FILES[21].split('\n## ')[4];
  await open('lesson=22&part=4');
  await write(page, `${setting(part, 'given')}\nwhile m > 0:\n    b[0, 0] = a[0, 0]`);
  await expect(verdict(page)).toContainText('still looping');
  await open('lesson=22&part=4');
  await expect(page.locator('.source')).toContainText('while m > 0');
});

test('a link to practice gives everyone the same questions', async ({ page, open }) => {
  const first = fs.readFileSync('tests/cases/stored/practice-7.txt', 'utf8').match(/^## \w+: (.*)/m)[1];
  await open('lesson=1&desk=course');
  await button(page, 'Start a round').click();
  await expect(page).toHaveURL(/practice=\d+/);
  await open('practice=7');
  await expect(page.locator('.task h2')).toHaveText(first.replaceAll('`', ''));
});

test('the editor previews the part that has the cursor, names mistakes, and captures a scene', async ({ page, open }) => {
  await open('shape=5,7&op=max');
  await button(page, 'Learn').click();
  await button(page, 'Write a lesson').click();
  const text = field(page, 'Lesson text');
  await expect(text).toHaveValue(/^stridelab-lesson 2/);
  await text.fill(`${(await text.inputValue()).replace('solution: y = x[:, -1]', 'solution: y = z')}\n## Play: Mine.`);
  await expect(page.locator('.task h2')).toHaveText('Mine.');
  await button(page, "Capture Explore's").click();
  await expect(text).toHaveValue(/Mine\.\nshow: .*shape=5,7/);
  await page.reload();
  await page.locator('.mistakes button').click();
  expect(await text.evaluate((box) => box.value.slice(box.selectionStart, box.selectionEnd))).toBe('solution: y = z');
});

test("a clicker reveals and then goes on, and leaves the teacher's own answers alone", async ({ page, open }) => {
  await open('lesson=3');
  await page.getByText('For teachers', { exact: true }).click();
  await button(page, 'Present').click();
  await page.keyboard.press('PageDown');
  await expect(verdict(page)).toContainText('The answer is 6.');
  await page.keyboard.press('PageDown');
  await expect(page.locator('.lesson')).toContainText('Part 2 of 3');
  await page.keyboard.press('PageUp');
  await page.keyboard.press('Escape');
  await expect(choices(page)).toHaveText(['6', '7', '9']);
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
  await open('lesson=3');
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
  await expect(page.getByRole('alert')).toContainText('the latest version that this release reads');
});

test('a solved puzzle is solved in a new tab, and two tabs hand in the answers of both', async ({ page, open, context }) => {
  await open('lesson=14');
  const second = await context.newPage();
  await second.goto(page.url().replace(/#.*/, '#lesson=3'));
  await field(page, 'Stride of axis 0').fill('5');
  await expect(verdict(page)).toContainText('Solved.');
  await choices(second).first().click();
  await page.bringToFront();
  expect(await copied(page, 'Your answers', 'Copy my answers')).toMatch(/6 \(right\).*solved with shape \(4\) strides \(5\)/s);
  await second.evaluate(() => { location.hash = 'lesson=14'; });
  await expect(verdict(second)).toContainText('Solved.');
  await expect(field(second, 'Stride of axis 0')).toHaveValue('5');
});

test("a teacher's lesson survives Race and a reload, and another tab offers it", async ({ page, open, context }) => {
  await open(`lesson_text=${encodeURIComponent(EXAMPLE.replace('reveal:', 'reveel:'))}&part=3`);
  await expect(page.getByRole('alert')).toContainText('line 9 of the lesson: "reveel" is no setting');
  await button(page, 'Race it').click();
  await page.reload();
  await button(page, 'Learn').click();
  await expect(page.locator('.lesson')).toContainText(/Part 3 of 3.*Rows and columns/);
  const second = await context.newPage();
  await second.goto(page.url().replace(/#.*/, '#lesson=1'));
  await second.getByTitle('All lessons').click();
  await second.getByRole('button', { name: 'Rows and columns' }).click();
  await expect(second.locator('.lesson h1')).toHaveText('Rows and columns');
});

test('a lesson embedded in another site shows the answers to copy, and has a way back from Race', async ({ page, unisolatedOrigin }) => {
  const other = await serve({}, { isolated: false });
  await page.goto(`${other.origin.replace('127.0.0.1', 'localhost')}/blank`);
  await page.setContent(`<iframe width="1200" height="800" src="${unisolatedOrigin}/some/folder/#lesson=3&embed=1"></iframe>`);
  const frame = page.frameLocator('iframe');
  await choices(frame).first().click();
  await frame.getByText('Your answers', { exact: true }).click();
  await button(frame, 'Copy my answers').click();
  await expect(field(frame, 'Text to copy')).toHaveValue(/6 \(right\)/);
  for (const name of ['Close', 'Next', 'Next', 'Race it', 'Back to the lesson']) await button(frame, name).click();
  await expect(frame.locator('.lesson')).toContainText('Part 3 of 3');
  other.close();
});
