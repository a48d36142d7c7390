import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { range } from 'd3-array';
import { createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { loadStoredRecord } from '../support/stored-market.ts';
import {
  chooseFiles,
  clickButton,
  createFile,
  expectLoaded,
  expectSaved,
  getHash,
  getMarketBar,
  storeAndGetVersion,
} from './data-page.ts';
import { expect, test as base, waitUntilIdle } from './lab.ts';

/** A persistent profile: the default context is incognito, whose IndexedDB is another, in-memory implementation. */
const test = base.extend({
  async context({ playwright, launchOptions }, use, info) {
    const context = await playwright.chromium.launchPersistentContext(
      info.outputPath('profile'),
      launchOptions,
    );
    // With one worker, a test can instrument the worker that writes.
    await context.addInitScript(() => Object.defineProperty(navigator, 'hardwareConcurrency', { value: 1 }));
    await use(context);
    await context.close();
  },
});

const PRICES = formatCsvText(createWideRows());

async function loadFirstFile(page, file = createFile('mine.csv', PRICES)) {
  await chooseFiles(page, file);
  await expectSaved(page);
}

async function replaceData(page, name, text) {
  await chooseFiles(page, createFile(name, text));
  await clickButton(page, 'Replace my data');
  await expectLoaded(page, name);
}

async function setQuota(page, quotaSize) {
  const session = await page.context().newCDPSession(page);
  await session.send('Storage.overrideQuotaForOrigin', { origin: new URL(page.url()).origin, quotaSize });
}

async function openTab(context, view) {
  const tab = await context.newPage();
  await tab.goto(`./#/${view}`);
  return tab;
}

test.beforeEach(async ({ page }) => {
  await page.goto('./#/data');
  await expectLoaded(page, 'Synthetic market');
});

test('a reload during a write restores the previous panel', async ({ page }) => {
  await loadFirstFile(page);
  const [worker] = page.workers();
  await worker.evaluate(() => {
    const { put } = IDBObjectStore.prototype;
    // A transaction does not commit while it has a pending request.
    IDBObjectStore.prototype.put = function (...args) {
      const repeatRequest = () => (this.count().onsuccess = repeatRequest);
      repeatRequest();
      return Object.assign(put.apply(this, args), { onsuccess: () => (self.isWriting = true) });
    };
  });
  await replaceData(page, 'next.csv', PRICES.replace('ECHO', 'NEXT'));
  await expect.poll(() => worker.evaluate(() => self.isWriting)).toBe(true);
  await page.reload();
  await expectLoaded(page, 'mine.csv');
});

test('when new data exceed the quota, the warning names the panel that a reload restores', async ({
  page,
}) => {
  await setQuota(page, 1_000_000);
  await loadFirstFile(page);
  const columns = range(6000);
  const rows = createWideRows().map(([date, close], t) => [
    date,
    ...columns.map((column) => (t === 0 ? `S${column}` : (Number(close) + column / 7).toFixed(3))),
  ]);
  await replaceData(page, 'large.csv', formatCsvText(rows));
  await expect(page.locator('[data-code=not-stored]')).toContainText(
    'storage is full, so a reload will bring back mine.csv',
  );
  await page.reload();
  await expectLoaded(page, 'mine.csv');
});

for (const [change, changeFile] of [
  ['deleted', (path) => rmSync(path)],
  ['overwritten', (path) => writeFileSync(path, 'other content')],
]) {
  test(`settings can be changed and stored after the original file is ${change}`, async ({ page }, info) => {
    const path = info.outputPath('crsp.csv');
    copyFileSync(getFixturePath('formats/crsp-daily.csv'), path);
    await loadFirstFile(page, path);
    changeFile(path);
    for (const column of ['PRC', 'RET', 'PRC']) {
      await page.getByRole('combobox', { name: 'Value column' }).selectOption(column);
      await expect(getMarketBar(page)).toContainText(`from "${column}"`);
      await expectSaved(page);
      if (column === 'PRC') await page.reload();
      await expect(getMarketBar(page)).toContainText(`from "${column}"`);
    }
  });
}

test('"Remove my data" clears the panel and the pasted weights in another tab', async ({ page, context }) => {
  await loadFirstFile(page, getFixturePath('awkward.csv'));
  const tab = await openTab(context, 'diagnose?tab=portfolio');
  await expectLoaded(tab, 'awkward.csv');
  await tab.getByLabel('Your holdings').fill('S01, 60%\nS02, 40%');

  await clickButton(page, 'Remove my data');
  await expectLoaded(tab, 'Synthetic market');
  await expect(tab.getByRole('button', { name: 'Back to my data' })).toHaveCount(0);
  await expect(tab.getByLabel('Your holdings')).toHaveValue('');
  await expect.poll(() => storeAndGetVersion(page)).toBeUndefined();
});

test('a tab replaces the panel that another tab stored only on request', async ({ page, context }) => {
  const tab = await openTab(context, 'data');
  await expectLoaded(tab, 'Synthetic market');
  await loadFirstFile(page);
  await chooseFiles(tab, createFile('second.csv', PRICES.replace('ECHO', 'NEXT')));
  await expect(tab.locator('[data-code=stored-by-other-tab]')).toContainText('bring back mine.csv');
  await page.reload();
  await expectLoaded(page, 'mine.csv');

  await clickButton(tab, 'Store this tab’s data instead');
  await expectSaved(tab);
  await expect(page.locator('[data-code=stored-by-other-tab]')).toContainText('bring back second.csv');
  await page.reload();
  await expectLoaded(page, 'second.csv');
});

for (const version of ['1', '2']) {
  test(`a record of format ${version} is restored, with its preview and its universe`, async ({ page }) => {
    await storeAndGetVersion(page, loadStoredRecord(version));
    await page.reload();
    await expectLoaded(page, 'kept.csv');
    await expect(page.getByRole('region', { name: 'Preview of the file' })).toContainText('246,99');
    await expect(getMarketBar(page)).toContainText('with a universe');
    await expect(page.locator('[data-code^=stored-]')).toHaveCount(0);
  });
}

test('a record of format 1 gets the result of loading its files, and is stored as format 2', async ({
  page,
}) => {
  const record = loadStoredRecord('1-split');
  const [{ name, data }] = record.files.prices;
  await loadFirstFile(page, createFile(name, data));
  const expectedHash = await getHash(page).textContent();
  expect(expectedHash).not.toBe(record.loaded.hash);

  await storeAndGetVersion(page, record);
  await page.reload();
  await expect(page.locator('[data-code=stored-upgraded]')).toBeVisible();
  await expect(getHash(page)).toHaveText(expectedHash);
  await expect.poll(() => storeAndGetVersion(page)).toBe(2);
});

test('a record of format 1 whose files cannot be read opens as it was, in every view', async ({ page }) => {
  const record = loadStoredRecord('1-split');
  await storeAndGetVersion(page, { ...record, files: { prices: [{ name: 'split.csv', data: '' }] } });
  await page.reload();
  await expect(page.locator('[data-code=stored-not-upgraded]')).toBeVisible();
  await expect(getHash(page)).toHaveText(record.loaded.hash);
  for (const name of ['Quality', 'Repairs']) await page.getByRole('tab', { name }).click();
  await expect(page.getByRole('tabpanel')).toContainText('S00');
  for (const name of ['Diagnose', 'Backtest', 'Portfolio']) {
    await page.getByRole('link', { name, exact: true }).click();
    await waitUntilIdle(page);
    await expect(page.locator('[data-code=internal-error]')).toHaveCount(0);
  }
  expect(await storeAndGetVersion(page)).toBe(1);
});

test('a record of format 1 whose files now raise a question stays open until it is answered', async ({
  page,
}) => {
  const record = loadStoredRecord('1-split');
  const prices = [{ name: 'split.csv', data: 'Date,A\n01/02/2023,5\n01/03/2023,6\n' }];
  await storeAndGetVersion(page, { ...record, files: { prices } });
  await page.reload();
  await expect(page.getByRole('alert')).toContainText('as an earlier version stored them');
  await expect(getHash(page)).toHaveText(record.loaded.hash);
  await clickButton(page, /^Day first/);
  await expect(getMarketBar(page)).toContainText('2023-02-01 to 2023-03-01');
});
