import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { findViolations } from './axe.ts';
import {
  chooseFiles,
  clickButton,
  createFile,
  dropFile,
  expectLoaded,
  getHash,
  pasteText,
  storeAndGetVersion,
} from './data-page.ts';
import { expect, test, waitUntilIdle } from './lab.ts';

test.beforeEach(async ({ page }) => {
  await page.goto('./#/data');
  await expectLoaded(page, 'Synthetic market');
});

test('the synthetic market is labelled, and its downloads load as files', async ({ page }) => {
  await expect(page.getByText('Synthetic data')).toBeVisible();
  const files = [];
  for (const content of ['closes', 'universe']) {
    const [download] = await Promise.all([
      page.waitForEvent('download'),
      clickButton(page, `Download the ${content}`),
    ]);
    files.push(createFile(download.suggestedFilename(), readFileSync(await download.path())));
  }
  await chooseFiles(page, files);
  await expectLoaded(page, 'synthetic-closes.csv');
  await page.getByRole('tab', { name: 'Side files' }).click();
  await expect(page.locator('[data-code=universe]')).toContainText('13 snapshots');
});

test('a loaded file is previewed, persists across a reload, and can be reparsed and removed', async ({
  page,
}) => {
  await chooseFiles(page, getFixturePath('formats/crsp-daily.csv'));
  await expect(page.getByRole('heading', { name: /decimal returns from "RET"/ })).toBeVisible();
  await expect(page.getByRole('region', { name: 'Preview of the file' })).toContainText('-0.007773');
  await expect(page.locator('[data-storage=saved]')).toBeVisible();

  await page.reload();
  await expectLoaded(page, 'crsp-daily.csv');
  await page.getByRole('combobox', { name: 'Value column' }).selectOption('PRC');
  await expect(page.getByRole('heading', { name: /closes from "PRC"/ })).toBeVisible();
  expect(page.url()).not.toContain('PRC');

  await clickButton(page, 'Remove my data');
  await expectLoaded(page, 'Synthetic market');
  await expect.poll(() => storeAndGetVersion(page)).toBeUndefined();
});

test('a suggested fix resolves an ambiguity, and an invalid file leaves the panel unchanged', async ({
  page,
}) => {
  await chooseFiles(page, createFile('ambiguous.csv', 'Date,A\n01/02/2023,5\n01/03/2023,6\n'));
  await expect(page.getByRole('region', { name: 'The part of the file in question' })).toContainText(
    '01/03/2023',
  );
  await expect(page.getByRole('alert')).toContainText(/^\s*Question/);
  await clickButton(page, /^Day first/);
  await expect(page.getByRole('region', { name: 'Loaded data' })).toContainText('2023-02-01 to 2023-03-01');

  await chooseFiles(page, createFile('empty.csv', ''));
  await expect(page.locator('[data-code=empty-file]')).toBeVisible();
  await expectLoaded(page, 'ambiguous.csv');
});

test('choosing a second file cancels the pending load of the first', async ({ page }) => {
  const [header, ...rows] = createWideRows();
  const largeCsv = formatCsvText([header]) + formatCsvText(rows).repeat(20_000);
  await chooseFiles(page, createFile('first.csv', largeCsv));
  await expect(page.getByRole('progressbar', { name: 'Reading first.csv' })).toBeVisible();
  await chooseFiles(page, getFixturePath('formats/workbook.xlsx'));
  await expectLoaded(page, 'workbook.xlsx');
  await expect(page.locator('[data-storage=saved]')).toBeVisible();
  await page.reload();
  await expectLoaded(page, 'workbook.xlsx');
});

test('a universe chosen during a pending load is attached to those prices', async ({ page }) => {
  await chooseFiles(page, getFixturePath('awkward.csv'));
  await expectLoaded(page, 'awkward.csv');
  const [header, ...rows] = createWideRows();
  await chooseFiles(
    page,
    createFile('slow.csv', formatCsvText([header]) + formatCsvText(rows).repeat(10_000)),
  );
  await expect(page.getByRole('progressbar', { name: 'Reading slow.csv' })).toBeVisible();
  await chooseFiles(
    page,
    createFile('members.csv', 'date,ticker,market cap,type\n2020-01-02,ECHO,5000,common\n'),
  );
  await clickButton(page, 'Replace my data');
  await expectLoaded(page, 'slow.csv');
  await expect(page.getByRole('region', { name: 'Loaded data' })).toContainText('with a universe');
});

for (const view of ['diagnose', 'backtest', 'portfolio']) {
  test(`${view} shows editable parse settings above the result for a new file`, async ({ page }) => {
    await page.goto(`./#/${view}`);
    await expect(page.getByRole('tab', { name: 'Side files' })).toHaveCount(0);
    await chooseFiles(page, getFixturePath('formats/crsp-daily.csv'));
    const bar = page.getByRole('region', { name: 'Loaded data' });
    const preview = bar.getByRole('region', { name: 'Preview of the file' });
    await expect(preview).toContainText('-0.007773');
    expect((await preview.boundingBox()).y).toBeLessThan((await page.locator('h1').boundingBox()).y);

    await bar.getByRole('combobox', { name: 'Value column' }).selectOption('PRC');
    await expect(bar).toContainText('closes from "PRC"');
    expect(await findViolations(new AxeBuilder({ page }).include('[aria-label="Loaded data"]'))).toEqual([]);
    await clickButton(page, 'Hide the reading');
    await expect(preview).toHaveCount(0);
  });
}

test('a file dropped on the first screen opens in Data', async ({ page }) => {
  await page.goto('./#/simulate?paths=20');
  await expect(page.getByTestId('headline')).toBeVisible();
  await dropFile(page, 'dropped.csv', readFileSync(getFixturePath('awkward.csv')));
  await expect(page).toHaveURL(/#\/data/);
  await expectLoaded(page, 'dropped.csv');
});

test('dropped files and pasted cells load, and asset names are not parsed as HTML', async ({ page }) => {
  await dropFile(page, 'dropped.parquet', readFileSync(getFixturePath('formats/pandas-tokyo.parquet')));
  await expectLoaded(page, 'dropped.parquet');

  const name = '<img src=x onerror=alert(1)>';
  await pasteText(page, formatCsvText(createWideRows(), '\t').replace('ECHO', name));
  await clickButton(page, 'Replace my data');
  await expectLoaded(page, 'Pasted cells');
  await page.getByRole('tab', { name: 'Quality' }).click();
  await expect(page.locator('[data-figure=security]')).toContainText(name);
  await expect(page.locator('main img')).toHaveCount(0);
});

test('a switch disables the bad-tick screen, and a checkbox undoes the adjustment of a split', async ({
  page,
}) => {
  await chooseFiles(page, getFixturePath('awkward.csv'));
  await expectLoaded(page, 'awkward.csv');
  await page.getByRole('tab', { name: 'Quality' }).click();
  const hash = await getHash(page).textContent();
  await page.getByRole('switch', { name: 'Remove bad ticks' }).click();
  await expect(getHash(page)).not.toHaveText(hash);
  await page.getByRole('switch', { name: 'Remove bad ticks' }).click();
  await expect(getHash(page)).toHaveText(hash);

  await page.getByRole('tab', { name: 'Repairs' }).click();
  const split = page.getByRole('checkbox', { name: 'Adjust S14' });
  await split.uncheck();
  await expect(getHash(page)).not.toHaveText(hash);
  await split.check();
  await expect(getHash(page)).toHaveText(hash);
});

test('"Undo all changes" resets the reading, and keeps the repair choices', async ({ page }) => {
  await chooseFiles(page, getFixturePath('awkward.csv'));
  const maxMissing = page.getByRole('combobox', { name: 'Missing rows allowed' });
  await maxMissing.selectOption('20% of a window');
  await page.getByRole('tab', { name: 'Quality' }).click();
  await page.getByRole('switch', { name: 'Remove bad ticks' }).click();
  await waitUntilIdle(page);
  const hash = await getHash(page).textContent();

  await page.getByRole('tab', { name: 'How it was read' }).click();
  await page.getByRole('combobox', { name: 'Value column' }).selectOption('S01');
  await expect(getHash(page)).not.toHaveText(hash);
  await page.getByText('More settings').click();
  await clickButton(page, 'Undo all changes');
  await expect(getHash(page)).toHaveText(hash);
  await expect(maxMissing).toHaveValue('0.2');
});

test('when the storage quota is exceeded, the file loads with a warning', async ({
  page,
  context,
  baseURL,
}) => {
  const browser = await context.newCDPSession(page);
  await browser.send('Storage.overrideQuotaForOrigin', { origin: new URL(baseURL).origin, quotaSize: 1 });
  await chooseFiles(page, getFixturePath('awkward.csv'));
  await expect(page.locator('[data-code=not-stored]')).toContainText('storage is full');
  await expectLoaded(page, 'awkward.csv');
});
