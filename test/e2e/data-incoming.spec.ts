import AxeBuilder from '@axe-core/playwright';
import { zipSync } from 'fflate';
import { CLEAN, createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath } from '../support/cli.ts';
import { findViolations } from './axe.ts';
import {
  chooseFiles,
  clickButton,
  createFile,
  dropFile,
  expectLoaded,
  expectSaved,
  getMarketBar,
  pasteText,
} from './data-page.ts';
import { expect, test } from './lab.ts';

const PRICES = formatCsvText(createWideRows());
const UNIVERSE = 'date,ticker,market cap,type\n2020-01-02,ECHO,5000,common\n';
const formatSeries = (header, getValue, formatDate = (date) => date) =>
  formatCsvText([['Date', header], ...CLEAN.rows.map(({ date }, t) => [formatDate(date), getValue(t)])]);
const SPY = formatSeries('Adj Close', (t) => 400 + t + (t % 3));
const getQuestion = (page) => page.locator('[data-code=incoming-files]');

test.beforeEach(async ({ page }) => {
  await page.goto('./#/data');
  await chooseFiles(page, createFile('mine.csv', PRICES));
  await expectLoaded(page, 'mine.csv');
  await expectSaved(page);
});

test('a series dropped on Backtest becomes the benchmark, by keyboard at 375 px', async ({ page }) => {
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto('./#/backtest');
  await expect(page.getByRole('button', { name: 'Check the reading' })).toBeVisible();
  await dropFile(page, 'SPY.csv', SPY);
  await expect(getQuestion(page)).toContainText('SPY.csv has one series');
  await expect(getQuestion(page)).toBeInViewport({ ratio: 1 });
  expect(await findViolations(new AxeBuilder({ page }).include('[aria-label="Loaded data"]'))).toEqual([]);

  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(getMarketBar(page)).toContainText(/mine\.csv\s+5 securities.*with a benchmark/s);
  await expect(getQuestion(page)).toHaveCount(0);
  await expect(getMarketBar(page)).toBeFocused();
});

test('a series of yields becomes the risk-free rate', async ({ page }) => {
  await dropFile(
    page,
    'DTB3.csv',
    formatSeries('DTB3', (t) => (5.2 + (t % 4) / 100).toFixed(2)),
  );
  await clickButton(page, 'Use as the risk-free rate');
  await expect(getMarketBar(page)).toContainText(/5 securities.*with a risk-free rate/s);
});

test('a series that cannot be read as prices is offered as the risk-free rate', async ({ page }) => {
  await dropFile(
    page,
    'RF.csv',
    formatSeries('RF', (t) => [0.0001, 0.0002, 0.0004][t % 3]),
  );
  await expect(page.getByRole('alert')).toContainText('RF.csv');
  await clickButton(page, 'Use as the risk-free rate');
  await clickButton(page, /^It is a return for each row, as a decimal/);
  await expect(getMarketBar(page)).toContainText(/5 securities.*with a risk-free rate/s);
});

test('an added file keeps its own date order', async ({ page }) => {
  await chooseFiles(page, createFile('uk.csv', 'Date,A\n01/02/2023,5\n02/02/2023,6\n03/02/2023,7\n'));
  await clickButton(page, /^Day first/);
  await clickButton(page, 'Replace my data');
  await chooseFiles(page, createFile('us.csv', 'Date,B\n02/01/2023,8\n02/02/2023,9\n02/03/2023,8\n'));
  await clickButton(page, /^Month first/);
  await clickButton(page, 'Add to my data');
  await expect(getMarketBar(page)).toContainText('2 securities, 2023-02-01 to 2023-02-03');
});

test('a paste changes nothing until it is answered, and Escape discards it', async ({ page }) => {
  await pasteText(page, PRICES.replaceAll(',', '\t'));
  await expect(getQuestion(page)).toContainText('Replacing removes mine.csv');
  await expect(page.getByRole('button', { name: 'Use as the benchmark' })).toHaveCount(0);
  await page.keyboard.press('Escape');
  await expect(getQuestion(page)).toHaveCount(0);
  await page.reload();
  await expectLoaded(page, 'mine.csv');
});

test('a file dropped on the first screen, before the stored panel is opened, raises the question', async ({
  page,
}) => {
  await page.goto('./#/simulate?paths=20');
  await page.reload();
  await expect(page.getByTestId('headline')).toBeVisible();
  await dropFile(page, 'other.csv', PRICES);
  await expect(getQuestion(page)).toBeVisible();
  await expectLoaded(page, 'mine.csv');
  await clickButton(page, 'Replace my data');
  await expectLoaded(page, 'other.csv');
});

test('a file is added to the panel, and the addition can be undone', async ({ page }) => {
  await chooseFiles(page, createFile('SPY.csv', SPY));
  await clickButton(page, 'Add to my data');
  await expect(getMarketBar(page)).toContainText(/mine\.csv, SPY\.csv\s+6 securities/);
  await clickButton(page, 'Undo adding SPY.csv');
  await expect(getMarketBar(page)).toContainText(/mine\.csv\s+5 securities/);
  await expect(page.getByRole('button', { name: 'Undo adding' })).toHaveCount(0);
});

test('returns cannot be added to closes', async ({ page }) => {
  await chooseFiles(page, getFixturePath('formats/decimal-returns.csv'));
  await expect(getQuestion(page)).toContainText('daily decimal returns cannot be added to your daily closes');
  await expect(page.getByRole('button', { name: 'Add to my data' })).toHaveCount(0);
});

test('an addition that changes how the panel is read is rejected', async ({ page }) => {
  // Files named after their directories lose those names beside a file with another base name.
  const archive = { 'AAA/data.csv': SPY, 'BBB/data.csv': SPY.replaceAll(',4', ',5') };
  await chooseFiles(
    page,
    Object.entries(archive).map(([name, text]) => createFile(name, text)),
  );
  await clickButton(page, 'Replace my data');
  await expect(getMarketBar(page)).toContainText('2 securities');
  await chooseFiles(page, createFile('SPY.csv', SPY));
  await clickButton(page, 'Add to my data');
  await clickButton(page, 'Keep the first in the file');
  await expect(page.locator('[data-code=incompatible-files]')).toContainText('SPY.csv was not added');
  await clickButton(page, 'Back');
  await expect(getQuestion(page)).toBeVisible();
  await expect(getMarketBar(page)).toContainText('2 securities');
});

test('a universe file replaces another only on request', async ({ page }) => {
  await chooseFiles(page, createFile('members.csv', UNIVERSE));
  await expect(getMarketBar(page)).toContainText('with a universe');
  await chooseFiles(page, createFile('others.csv', UNIVERSE));
  await clickButton(page, 'Use as the universe, instead of members.csv');
  await page.getByRole('tab', { name: 'Side files' }).click();
  await expect(page.locator('[data-code=universe]')).toContainText('others.csv');
});

test('a universe that came in the prices’ archive can be removed and restored', async ({ page }) => {
  const archive = zipSync({ 'closes.csv': Buffer.from(PRICES), 'members.csv': Buffer.from(UNIVERSE) });
  await chooseFiles(page, createFile('bundle.zip', archive));
  await clickButton(page, 'Replace my data');
  await expect(getMarketBar(page)).toContainText('with a universe');
  await page.getByRole('tab', { name: 'Side files' }).click();
  await clickButton(page, 'Remove bundle.zip/members.csv');
  await expect(getMarketBar(page)).not.toContainText('with a universe');
  await clickButton(page, 'Use the one that came with the prices');
  await expect(getMarketBar(page)).toContainText('with a universe');
});

test('an archive of ambiguous dates raises its question on every upload', async ({ page }) => {
  for (let upload = 0; upload < 12; upload++) {
    await chooseFiles(page, getFixturePath('stored/amb.zip'));
    await expect(page.getByRole('button', { name: /^Day first/ })).toBeVisible();
    await expect(page.getByRole('region', { name: 'The part of the file in question' })).toBeVisible();
    await expect(page.getByRole('progressbar')).toHaveCount(0);
    await clickButton(page, 'Keep what is loaded');
  }
});
