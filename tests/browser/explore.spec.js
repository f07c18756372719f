import { button, expect, field, test } from './site.js';

const headline = (page) => page.getByRole('heading', { level: 1 });

test('a newcomer changes a stride, sees the plan change, and goes back', async ({ page, open }) => {
  await open();
  const plan = page.locator('.plan');
  await expect(plan).toContainText('4 = 4 × 1 merged');
  await expect(plan).toContainText('24 ≠ 8 × 1 stays apart');
  await field(page, 'Stride of axis 2').fill('5');
  await expect(plan).toContainText('5 ≠ 4 × 1 stays apart');
  await expect(plan).toContainText('4 axes become 4 loops');
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/strides=24,8,5,1/);
  await page.goBack();
  await expect(field(page, 'Stride of axis 2')).toHaveValue('4');
  await page.goForward();
  await expect(plan).toContainText('5 ≠ 4 × 1');
});

test('mixing the lanes is an edit, which Back undoes', async ({ page, open }) => {
  await open('shape=16,3&axes=0&op=sum&walker=simd');
  await page.getByLabel('Mix loops in the lanes').click();
  await expect(page).toHaveURL(/mix=1/);
  await expect(page.locator('main')).toContainText('states[out(lane)]');
  await page.goBack();
  await expect(page.locator('main')).toContainText('gather4');
});

test('the switch says why a layout cannot mix its lanes', async ({ page, open }) => {
  await open('shape=3,16&axes=1&op=sum&walker=simd&mix=1');
  await expect(page.getByText('These lanes cannot mix')).toBeVisible();
  await open('shape=16,3&axes=0&op=sum&walker=simd&mix=1');
  await expect(page.getByText('These lanes cannot mix')).toBeHidden();
});

test('the odometer carries, with the same moves in every panel', async ({ page, open }) => {
  await open();
  await button(page, 'Next carry').click();
  await expect(headline(page)).toHaveText('The inner wheel is full, so it carries: back 7, then forward 24.');
  for (const panel of ['.mem', '.walk']) await expect(page.locator(panel)).toContainText(/offset -= 7.*offset \+= 24|offset \+= 24.*offset -= 7/);
  await expect(page.locator('.formula')).toHaveText('offset = 0 + 0·24 + 0·8 + 1·4 + 3·1 = 7');
  await page.keyboard.press('ArrowRight');
  await expect(page.locator('.formula')).toHaveText('offset = 0 + 1·24 + 0·8 + 0·4 + 0·1 = 24');
  await expect(page.locator('.count')).toContainText('1carries');
});

const WALKS = {
  naive: ['shape=2,3,2&axes=0,2', [/sub-array of output 1 starts at offset 2/, /2 divisions turn index 3 into \(1,1\)/], [14, 22, 30]],
  odometer: ['shape=5,17&axes=1&off=&threads=1', [/Four cursors share one odometer/, /one from each quarter/, /four quarters merge/], [136, 425, 714, 1003, 1292]],
  simd: ['shape=2,10&axes=1', [/Four lanes load 0, 1, 2, 3 from one run/, /lanes fold into one/, /9 is left over/], [45, 145]],
  'simd&mix=1': ['shape=16,3&axes=0', [/Four lanes load 0, 1, 2, 3 just as they lie/, /A lane joins output 2/], [360, 376, 392]],
  threads: ['shape=48', [/Thread 2 is free, so it claims piece 2/, /Piece 1 joins the result/], [1128]],
  webgpu: ['shape=48', [/6 invocations load 0, 1, 2, 3, 4, 5/, /not a power of two/, /tree halves/, /partial result/, /second pass/], [1128]],
};
for (const [walker, [layout, sentences, sums]] of Object.entries(WALKS)) {
  test(`${walker} tells its own story, ends in the right sums, and steps back exactly`, async ({ page, open }) => {
    await open(`${layout}&op=sum&data=counting&walker=${walker}`);
    await expect(page.locator('.walk .drawing')).toBeVisible();
    const last = Number(await page.getByRole('slider').getAttribute('max'));
    const screens = [];
    for (let step = 0; step <= last; step++) {
      await expect(page.locator('.count b').first()).toHaveText(`${step}/${last}`);
      screens.push({ markup: await page.locator('main').innerHTML(), said: await page.locator('.say').innerText() });
      await page.keyboard.press('ArrowRight');
    }
    for (const sentence of sentences) expect(screens.map(({ said }) => said).join('\n')).toMatch(sentence);
    await expect(page.locator('[data-at^=output]')).toHaveText(sums.map(String));
    for (let step = last - 1; step >= last - 5; step--) {
      await page.keyboard.press('ArrowLeft');
      await expect.poll(() => page.locator('main').innerHTML()).toBe(screens[step].markup);
    }
  });
}

test('every op, type and walker draws at every kind of step', async ({ page, open }) => {
  await open();
  const names = (label) => page.getByRole('combobox', { name: label }).locator('option').allTextContents();
  const [ops, dtypes] = [await names('Operation'), await names('Type')];
  expect([ops.length, dtypes.length]).toEqual([39, 13]);
  const layouts = ['shape=3,22&axes=1', 'shape=9,6&axes=0&strides=-6,1', 'shape=70', 'shape=2,3,4&axes=', 'shape=&axes=', 'shape=5,3&strides=0,1&axes=0', 'shape=9000000000,999&axes=0'];
  const addresses = ops.flatMap((op, first) =>
    ['naive', 'odometer', 'simd', 'threads', 'webgpu'].map((walker, second) => {
      const [layout, dtype] = [layouts[(first + second) % layouts.length], dtypes[(first * 5 + second) % dtypes.length]];
      return `${layout}&op=${op}&dtype=${dtype}&walker=${walker}&data=nan&off=${first % 2 ? 'plain_run' : ''}`;
    }),
  );
  const blank = await page.evaluate(async (addresses) => {
    const settle = () => new Promise((done) => setTimeout(done));
    const blank = [];
    for (const address of addresses) {
      location.hash = address;
      await new Promise((done) => addEventListener('hashchange', done, { once: true }));
      for (let step = 0; step < 30; step++) {
        await settle();
        const drawn = document.querySelector('h1').textContent.endsWith('.') && document.querySelector('.walk text') && !document.querySelector('[role=alert]');
        if (!drawn) blank.push(`${address} at ${step}`);
        document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true }));
      }
    }
    return blank;
  }, addresses);
  expect(blank).toEqual([]);
});

test('pointing lights one element in the array, in memory and in the output', async ({ page, open }) => {
  await open();
  await page.locator('.arr [data-at^="element 43 "]').hover();
  await expect(page.locator('.formula')).toHaveText('offset = 0 + 1·24 + 2·8 + 0·4 + 3·1 = 43');
  await expect(page.locator('.mem [data-at="slot 43"] .pointed')).toBeVisible();
  await expect(page.locator('.mem :is(.tint, .tint2)')).toHaveCount(16);
  await expect(page.locator('[data-at="output 2"] .tint2')).toBeVisible();
  await page.locator('.mem [data-at="slot 9"]').click();
  await field(page, 'Value of the slot').fill('500');
  await expect(page.locator('.arr [data-at^="element 9 "]')).toHaveText('500');
  await page.getByRole('slider').fill('51');
  await expect(page.locator('[data-at="output 1"]')).toHaveText('1');
});

test('text that is refused leaves no part of itself behind', async ({ page, open }) => {
  const typings = [
    ['Size of axis 0', '7.5', /shape=3,4/],
    ['Size of axis 0', '12x', /shape=3,4/],
    ['Value of the slot', '300', /^(?!.*cells=)/],
  ];
  for (const [name, text, address] of typings) {
    await open('shape=3,4&dtype=u8&selected=2');
    await field(page, name).selectText();
    await page.keyboard.type(text);
    await expect(page.getByRole('alert')).toBeVisible();
    await expect(field(page, name)).toHaveValue(text);
    await page.keyboard.press('Enter');
    await expect(page.locator('.mem')).toContainText('12 slots');
    await expect(page).toHaveURL(address);
  }
});

test('the builder’s buttons change the view and say what it has become', async ({ page, open }) => {
  await open('shape=3,4&axes=1');
  const steps = [
    ['Transpose', 'shape=4,3&strides=1,4', 'F-contiguous'],
    ['Flip', 'strides=1,-4&offset=8', 'reversed'],
    ['Step 2', 'shape=4,2&strides=1,-8', 'gapped'],
    ['Broadcast', 'strides=1,0', 'broadcast'],
    ['C order', 'strides=2,1', 'C-contiguous'],
    ['+ Add axis', 'shape=4,2,2&strides=4,2,1', 'C-contiguous'],
    ['Grow', 'shape=256,256,256', 'C-contiguous'],
    ['Shrink', 'shape=4,4,4', 'C-contiguous'],
    ['Up', 'strides=16,1,4', 'permuted'],
    ['Remove', 'shape=4,4&strides=4,1', 'C-contiguous'],
  ];
  for (const [name, address, badge] of steps) {
    await button(page, name).click();
    await expect(page).toHaveURL(new RegExp(address));
    await expect(page.locator('.badges')).toContainText(badge);
  }
  await page.getByRole('combobox', { name: 'Units of the strides' }).selectOption('in bytes');
  await expect(field(page, 'Stride of axis 0')).toHaveValue('16');
  const box = await field(page, 'Size of axis 1').boundingBox();
  await page.mouse.move(box.x + 10, box.y + 10);
  await page.mouse.down();
  await page.mouse.move(box.x + 27, box.y + 10, { steps: 4 });
  await page.mouse.up();
  await expect(page).toHaveURL(/shape=4,6&strides=6,1/);
});

test('bad input names its cause beside the field, and the picture stays', async ({ page, open }) => {
  await open('shape=3,4&strides=-4,1');
  const picture = await page.locator('.arr').innerHTML();
  const mistakes = [
    ['Size of axis 0', '2.5', 'a size must be a whole number, not "2.5"'],
    ['Size of axis 1', '0', 'argmax has no answer for 0 elements'],
    ['Stride of axis 1', '9'.repeat(40), 'a stride must be from -2^53 to 2^53'],
    ['Offset', '3', 'it needs an offset of at least 8'],
    ['Value of the slot', 'many', '"many" is not a number'],
  ];
  for (const [name, text, cause] of mistakes) {
    await field(page, name).fill(text);
    await expect(page.locator('aside').getByRole('alert')).toContainText(cause);
    await expect(field(page, name)).toHaveValue(text);
    expect(await page.locator('.arr').innerHTML()).toBe(picture);
  }
  await page.evaluate(() => (location.hash = 'shape=2,3&axes=5'));
  await expect(page.getByRole('alert')).toContainText('axis 5 does not exist in a rank-2 array');
  expect(await page.locator('.arr').innerHTML()).toBe(picture);
});

test('a name is never read as markup', async ({ page, open }) => {
  await open(`shape=2,3&names=${encodeURIComponent('<b id=x>,"&lt;')}`);
  await expect(page.locator('.arr')).toContainText('<b id=x> (0)');
  await expect(page.locator('.arr')).toContainText('"&lt; (1)');
  await expect(page.locator('#x')).toHaveCount(0);
});

test('playing replaces one history entry, at most twice a second', async ({ page, open }) => {
  await open('shape=3,4&speed=16');
  await page.evaluate(() => {
    const replace = history.replaceState.bind(history);
    globalThis.writes = [];
    history.replaceState = (...given) => globalThis.writes.push(performance.now()) && replace(...given);
  });
  const entries = await page.evaluate(() => history.length);
  await page.keyboard.press('Space');
  await expect(page).toHaveURL(/step=13/);
  await expect(button(page, 'Play')).toBeVisible();
  const writes = await page.evaluate(() => globalThis.writes);
  expect(Math.min(...writes.slice(1).map((time, place) => time - writes[place]))).toBeGreaterThan(490);
  expect(await page.evaluate(() => history.length)).toBe(entries);
});

test('a reload keeps a step that the address did not have yet', async ({ page, open }) => {
  await open('shape=3,4');
  await Promise.all([page.waitForEvent('load'), page.evaluate(() => {
    for (let step = 0; step < 3; step++) document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true }));
    location.reload();
  })]);
  await expect(page).toHaveURL(/step=3/);
});

/** Takes three steps, of which the address gets only the first until `runTimers` is called. */
async function stepAheadOfTheAddress(page) {
  // The address rests for half a second after each write.
  await page.waitForTimeout(1000);
  await page.evaluate(() => {
    const timers = [];
    globalThis.setTimeout = (callback) => timers.push(callback);
    globalThis.runTimers = () => timers.splice(0).forEach((callback) => callback());
    for (let step = 0; step < 3; step++) document.body.dispatchEvent(new KeyboardEvent('keydown', { key: 'ArrowRight', bubbles: true }));
  });
  await expect(page).toHaveURL(/step=1/);
}

test('a reload keeps a step that the address got while the reload was under way', async ({ page, open }) => {
  await open('shape=3,4');
  await stepAheadOfTheAddress(page);
  await Promise.all([page.waitForEvent('load'), page.evaluate(() => {
    location.reload();
    globalThis.runTimers();
  })]);
  await page.waitForSelector('.walk svg');
  await expect(page).toHaveURL(/step=3/);
});

test("the browser's own reload keeps a step that the address got before the page heard of it", async ({ page, open }) => {
  await page.addInitScript(() => addEventListener('beforeunload', () => globalThis.runTimers?.()));
  await open('shape=3,4');
  await stepAheadOfTheAddress(page);
  await page.reload();
  await page.waitForSelector('.walk svg');
  await expect(page).toHaveURL(/step=3/);
});

test('a link opened after leaving the page does not get the steps of the last visit', async ({ page, open }) => {
  await open('shape=3,4');
  await stepAheadOfTheAddress(page);
  const link = page.url();
  await page.goto('about:blank');
  await page.goto(link);
  await page.waitForSelector('.walk svg');
  await expect(page).toHaveURL(/step=1/);
});

test('the plan can be stepped, and four planners compared', async ({ page, open }) => {
  await open('shape=2,3,4&strides=1,2,6&axes=2&op=sum&order=c');
  await button(page, 'Replay').click();
  await expect(page.locator('.reasons .here')).toContainText('Kept first');
  await button(page, 'Next decision').click();
  await expect(page.locator('.reasons .here')).toContainText('1 ≠ 3 × 2 stays apart');
  await button(page, 'Compare').click();
  await expect(page.locator('article h2')).toHaveText([/libnd4j.*3 loops/, /NumPy.*2 loops/, /PyTorch.*3 loops/, /Stridelab.*3 loops/]);
  await button(page, 'Flip').click();
  await expect(page.locator('article').nth(2)).toContainText('PyTorch has no negative strides');
});

test('every libnd4j movement can be reached', async ({ page, open }) => {
  const movements = {
    scalar: 'shape=4',
    rank1_stride1: 'shape=2,3&axes=0',
    rank1_strideN: 'shape=2,3&axes=1',
    generic_zip: 'shape=2,3,4&axes=1&order=f',
    const2_out1: 'shape=2,3,4&axes=1',
    const3_outN: 'shape=2,2,2,2,2&axes=1,3&output_step=2',
    generic_outN: 'shape=2,2,2,2,2,2,2&axes=1,3,5',
  };
  for (const [movement, address] of Object.entries(movements)) {
    await open(address);
    await expect(page.locator('.why')).toContainText(`Movement ${movement}:`);
  }
});

test('at a projector only the chosen panels show, and results wait to be revealed', async ({ page, open }) => {
  await open('shape=2&op=sum&data=counting&panels=array,memory&hide_results=1&embed&step=2');
  await expect(page.locator('main h2')).toHaveText([/^Array/, /^Memory/]);
  await expect(page.locator('header, aside')).toHaveCount(0);
  await page.keyboard.press('PageDown');
  await expect(headline(page)).toHaveText('The result for the output is ?.');
  await button(page, 'Reveal results').click();
  await expect(headline(page)).toHaveText('The result for the output is 1.');
});

test('a term opens its definition', async ({ page, open }) => {
  await open();
  await button(page, 'cache line').click();
  await expect(page.locator('.definition:popover-open')).toContainText('64 bytes at a time');
});

test('Escape closes a definition, and Space plays after a click on a button', async ({ page, open }) => {
  await open('shape=3,4');
  await button(page, 'cache line').click();
  await page.keyboard.press('Escape');
  await expect(page.locator('.definition:popover-open')).toHaveCount(0);
  await button(page, 'Transpose').click();
  await page.keyboard.press('Space');
  await expect(button(page, 'Pause')).toBeVisible();
  await expect(page).toHaveURL(/shape=4,3/);
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Tab');
  await page.keyboard.press('Space');
  await expect(page).toHaveURL(/shape=3,4/);
});

test('by keyboard, the buttons for one axis act on the row that was left for them', async ({ page, open }) => {
  await open('shape=2,3,4');
  const tabTo = async (name) => {
    for (let presses = 0; presses < 9 && !(await button(page, name).evaluate((it) => it === document.activeElement)); presses++) {
      await page.keyboard.press('Tab');
    }
    await page.keyboard.press('Enter');
  };
  await field(page, 'Size of axis 0').focus();
  await expect(page.locator('.on-axis')).toContainText('axis 0');
  await tabTo('Flip');
  await expect(page).toHaveURL(/strides=-12,4,1/);
  await tabTo('Down');
  await expect(page.locator('.on-axis')).toContainText('axis 1');
  await expect(button(page, 'Down')).toBeFocused();
  await page.keyboard.press('Enter');
  await expect(page).toHaveURL(/strides=4,1,-12/);
});

test('naming an axis changes only its name', async ({ page, open }) => {
  await open('shape=3,4&view=x.T[None]&step=5');
  await field(page, 'Name of axis 0').fill('N');
  await field(page, 'Name of axis 1').fill('W');
  await page.keyboard.press('Enter');
  await page.reload();
  await expect(page.locator('.arr')).toContainText(/N \(0\).*W \(1\)/);
  await expect(field(page, 'View expression')).toHaveValue('x.T[None]');
  await expect(page.locator('.count')).toContainText('5/');
});

test('a hidden route can be revealed, and is hidden at any rank', async ({ page, open }) => {
  const route = '1·4 + 2·1 = 6';
  for (const shape of ['3,4', '2,3,4']) {
    await open(`shape=${shape}&op=sum&panels=routes&hide_results=1&selected=6`);
    await expect(page.locator('main svg text').first()).toBeVisible();
    await expect(page.locator('main')).not.toContainText(route);
    await button(page, 'Reveal results').click();
    await expect(page.locator('main')).toContainText(route);
  }
});

test('switching tabs leaves no nodes behind', async ({ page, open }) => {
  await open();
  const inspector = await page.context().newCDPSession(page);
  const nodesAfter = async (trips) => {
    for (const tab of Array(trips).fill(['race', 'learn', 'explore', 'explore&panels=array']).flat()) {
      await page.evaluate(async (tab) => {
        location.hash = `tab=${tab}`;
        await new Promise((done) => addEventListener('hashchange', done, { once: true }));
        for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      }, tab);
    }
    for (let round = 0; round < 2; round++) await inspector.send('HeapProfiler.collectGarbage');
    return (await inspector.send('Memory.getDOMCounters')).nodes;
  };
  const settled = await nodesAfter(2);
  expect(await nodesAfter(15) - settled).toBeLessThan(100);
});
