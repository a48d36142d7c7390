import { writeFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { sum } from 'd3-array';
import { csvParseRows } from 'd3-dsv';
import { strFromU8, unzipSync } from 'fflate';
import { formatNumber, formatPercent } from '../../src/common/format.ts';
import { getFixturePath, runCliJson } from '../support/cli.ts';
import { findViolations } from './axe.ts';
import { chooseFiles, clickButton, createFile, expectLoaded } from './data-page.ts';
import { clickAndReadDownload, expect, submitText, test, waitUntilIdle } from './lab.ts';

const AWKWARD = getFixturePath('awkward.csv');
const HOLDINGS = 'BRK.B, 50%\nS01, 30%\nS02, 10%\nCash, 10%';

const getHoldingsBox = (page) => page.getByLabel('Your holdings');
const getStat = (page, name) => page.getByRole('group', { name, exact: true }).locator('.value').first();
const getRows = (page, name) => page.getByRole('table', { name, exact: true }).locator('tbody tr');
const getButton = (page, name) => page.getByRole('button', { name, exact: true });
const openView = (page, name) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name }).click();

async function openPortfolio(page, query, holdings) {
  await page.goto(`./#/portfolio?${query}`);
  await chooseFiles(page, AWKWARD);
  await expectLoaded(page, 'awkward.csv');
  if (holdings) await getHoldingsBox(page).fill(holdings);
  await waitUntilIdle(page);
}

function writeTestFile(name, text) {
  const path = test.info().outputPath(name);
  writeFileSync(path, text);
  return path;
}

function runRiskCommand(holdings, ...flags) {
  return runCliJson(['risk', AWKWARD, '--weights', writeTestFile('holdings.csv', holdings), ...flags]);
}

async function expectForecasts(page, { calibratedVolatility, forecastVolatility }) {
  await expect(getStat(page, 'Calibrated forecast')).toHaveText(formatPercent(calibratedVolatility));
  await expect(getStat(page, 'Model’s forecast')).toHaveText(formatPercent(forecastVolatility));
}

test('the sixth view opens on a computed example, with contributions by factor, sector and holding', async ({
  page,
}) => {
  await page.goto('./#/portfolio');
  await expect(page.getByRole('navigation', { name: 'Views' }).getByRole('link').nth(5)).toHaveAttribute(
    'aria-current',
    'page',
  );
  await expect(page.locator('h1')).toHaveText(/^Expect a volatility of \d+\.\d% a year$/);
  await expect(page.getByTestId('reading')).toContainText('An example');
  await expect(page.locator('[data-figure=contributions-by-holding]')).toBeVisible();
  await expect(getRows(page, 'Contributions by factor').first()).toContainText(/Factor 1.*\d°/);
  await page.getByRole('radio', { name: 'By holding' }).check();
  await expect(getRows(page, 'Contributions by holding')).toHaveCount(20);
  await page.getByRole('radio', { name: 'By sector' }).check();
  await page.reload();
  await expect(page.locator('[data-figure=contributions-by-sector]')).toBeVisible();
  await expect(page.locator('[data-code=damaged-link]')).toHaveCount(0);
});

test('typed weights give the command’s forecasts, and the link holds only the settings', async ({ page }) => {
  await openPortfolio(page, '', HOLDINGS);
  await expectForecasts(page, runRiskCommand(HOLDINGS).portfolio);

  await page.getByRole('combobox', { name: 'Risk model' }).selectOption('pca');
  await page.getByText('Estimation', { exact: true }).click();
  await submitText(page, 'Short window', '42');
  await expectForecasts(page, runRiskCommand(HOLDINGS, '--model', 'pca', '--window', '42').portfolio);
  expect(new URL(page.url()).hash).toBe('#/portfolio?v=1&model=pca&window=42');

  await page.reload();
  await expectLoaded(page, 'awkward.csv');
  await expect(page.getByTestId('reading')).toContainText('An example');
});

test('a file of share counts with cash gives the command’s forecasts, here and in Diagnose', async ({
  page,
}) => {
  const text = 'Ticker,Shares\nS01,120\nS02,40\nCash,2500';
  await openPortfolio(page, '');
  await page.getByLabel('Upload holdings').setInputFiles(createFile('book.csv', text));
  await expect(page.getByTestId('reading')).toContainText('share counts');
  const { portfolio } = runRiskCommand(text);
  await expectForecasts(page, portfolio);
  await expect(page.getByTestId('verdict')).toContainText(`${formatPercent(portfolio.cashWeight)} in cash`);

  await page.evaluate(() => (location.hash = '#/diagnose?tab=portfolio&paths=0'));
  await expect(page.getByRole('tabpanel')).toContainText(/2 holdings.*share counts/);
  await expect(getStat(page, 'Calibrated forecast')).toHaveText(
    formatPercent(portfolio.calibratedVolatility),
  );

  await getHoldingsBox(page).fill(HOLDINGS);
  await openView(page, 'Portfolio');
  await expect(page.getByTestId('reading')).toContainText('3 holdings');
  await clickButton(page, 'Clear the holdings');
  await expect(page.getByTestId('reading')).toContainText('An example');
});

test('an answer to the reader survives an edit, but not a new table', async ({ page }) => {
  const question = page.locator('[data-code=ambiguous-weights]');
  await openPortfolio(page, '', 'S01 300\nS02 100');
  await question.getByRole('button', { name: /^Amounts/ }).click();
  await expect(page.getByTestId('reading')).toContainText(/2 holdings.*amounts/);

  await getHoldingsBox(page).press('Control+End');
  await getHoldingsBox(page).pressSequentially('\nS03 50');
  await expect(page.getByTestId('reading')).toContainText(/3 holdings.*amounts/);
  await page.getByRole('combobox', { name: 'Unit of the holdings' }).selectOption('shares');
  await expect(page.getByTestId('reading')).toContainText('share counts');

  await getHoldingsBox(page).fill('BRK.B 7\nNA 9');
  await expect(question).toBeVisible();
  expect(new URL(page.url()).hash).toBe('#/portfolio?');
});

test('a bad row gets an error, and the text stays', async ({ page }) => {
  const text = 'S01, 60%\nS02, forty';
  await openPortfolio(page, '', text);
  await expect(page.getByRole('alert')).toContainText('"forty" is not a number');
  await expect(getHoldingsBox(page)).toHaveValue(text);
});

test('a benchmark has its own questions, and adds the command’s tracking error', async ({ page }) => {
  const benchmark = 'S01 30\nS03 10';
  await openPortfolio(page, '', HOLDINGS);
  await page.getByText('Benchmark', { exact: true }).click();
  await page.getByLabel('The benchmark’s weights').fill(benchmark);
  await page.getByRole('button', { name: /^Amounts/ }).click();
  const path = writeTestFile('benchmark.csv', 'S01, 75%\nS03, 25%');
  const { portfolio } = runRiskCommand(HOLDINGS, '--benchmark-weights', path);
  await expect(getStat(page, 'Tracking error')).toHaveText(
    formatPercent(portfolio.active.calibratedVolatility),
  );
  await expectForecasts(page, portfolio);

  await page.getByRole('radio', { name: 'By holding' }).check();
  await page.getByRole('radio', { name: 'Tracking error' }).check();
  await expect(getRows(page, 'Contributions by holding').filter({ hasText: 'S03' })).toContainText('−25.0%');
  await waitUntilIdle(page);
  expect(await findViolations(new AxeBuilder({ page }))).toEqual([]);

  await page.getByLabel('The benchmark’s weights').fill(HOLDINGS);
  await expect(page.getByRole('tabpanel')).toContainText('the tracking error is zero');
});

test('one table with both columns serves as the holdings and as the benchmark', async ({ page }) => {
  const table = 'Ticker,Portfolio,Benchmark\nS01,70%,40%\nS02,30%,60%';
  await openPortfolio(page, '', table);
  await page.getByText('Benchmark', { exact: true }).click();
  await page.getByLabel('The benchmark’s weights').fill(table);
  await expect(page.getByTestId('benchmark-reading')).toContainText('from "Benchmark"');
  await expect(page.getByTestId('reading')).toContainText('from "Portfolio"');
});

test('today’s trades start from the same holdings, and give the command’s orders', async ({ page }) => {
  const text = 'Ticker,Shares\nS01,1200\nS02,400\nCash,25000';
  await openPortfolio(page, 'tab=trades', text);
  const { trades } = runCliJson(['optimize', AWKWARD, '--holdings', writeTestFile('book.csv', text)]);
  const [, ...orders] = csvParseRows(String(await clickAndReadDownload(getButton(page, 'Orders (CSV)'))));
  expect(trades.length).toBeGreaterThan(2);
  expect(orders).toHaveLength(trades.length);
  for (const [i, { security, shares }] of trades.entries())
    expect(orders[i]).toEqual(expect.arrayContaining([security, String(shares)]));
  expect(new URL(page.url()).hash).toBe('#/portfolio?tab=trades');
});

test('the walk-forward test gives the command’s bias statistics for each model', async ({ page }) => {
  await openPortfolio(page, 'tab=test', HOLDINGS);
  const { scores } = runRiskCommand(HOLDINGS, '--walk-forward').walkForward;
  const rows = getRows(page, 'Each forecast against the returns that followed');
  await expect(rows.locator('td:nth-child(3)')).toHaveText(
    scores.map(({ biasStatistic }) => formatNumber(biasStatistic)),
  );

  await page.getByRole('checkbox', { name: 'Ledoit–Wolf' }).uncheck();
  await expect(rows).toHaveCount(scores.length - 1);
  await page.getByRole('combobox', { name: 'Risk model' }).selectOption('pca');
  await expect(page.locator('[data-figure=forecast-history]')).toContainText('Plain PCA');
});

test('the exported files rebuild the model’s forecast', async ({ page }) => {
  await openPortfolio(page, 'tab=export', HOLDINGS);
  const files = unzipSync(await clickAndReadDownload(getButton(page, 'CSV files')));
  const [loadings, covariance, specificVariances] = [
    'loadings',
    'factor-covariance',
    'specific-variances',
  ].map(
    (name) =>
      new Map(
        csvParseRows(strFromU8(files[`${name}.csv`]))
          .slice(1)
          .map(([key, ...cells]) => [key, cells.map(Number)]),
      ),
  );
  const weights = [
    ['BRK.B', 0.5],
    ['S01', 0.3],
    ['S02', 0.1],
  ];
  const factorRows = [...covariance.values()];
  const exposures = factorRows.map((_, j) =>
    sum(weights, ([name, weight]) => weight * loadings.get(name)[j]),
  );
  const variance =
    sum(factorRows, (row, i) => sum(row, (value, j) => exposures[i] * value * exposures[j])) +
    sum(weights, ([name, weight]) => weight ** 2 * specificVariances.get(name)[0]);
  expect(Math.sqrt(variance)).toBeCloseTo(runRiskCommand(HOLDINGS).portfolio.forecastVolatility, 10);
});

test('names stay text in the page, the report and the CSV files', async ({ page }) => {
  const markup = '<img src=x>';
  await openPortfolio(page, 'tab=export&test.models=pca', `S01, 80%\n${markup}, 10%\n=A1, 10%`);
  await expect(page.locator('[data-code=holdings-omitted]')).toContainText(markup);
  await expect(page.locator('main img')).toHaveCount(0);

  const report = String(await clickAndReadDownload(getButton(page, 'HTML report')));
  expect(report).toContain('QLIKE');
  expect(report).toContain('&lt;img src=x');
  expect(report).not.toMatch(/<img|<script/);
  const files = unzipSync(await clickAndReadDownload(getButton(page, 'CSV files')));
  const names = csvParseRows(strFromU8(files['contributions-by-holding.csv'])).map(([name]) => name);
  expect(names).toEqual(expect.arrayContaining([markup, "'=A1"]));
});

test('a report without enough history for the test explains why', async ({ page }) => {
  await openPortfolio(page, 'tab=export&test.from=2099-01-01', HOLDINGS);
  const report = String(await clickAndReadDownload(getButton(page, 'HTML report')));
  expect(report).toContain('The walk-forward test needs a date from 2099-01-01');
});

test('"Remove my data" clears the holdings and the benchmark, even on the synthetic market', async ({
  page,
}) => {
  await page.goto('./#/portfolio?top=100');
  await getHoldingsBox(page).fill('SYN0001, 100%');
  await page.getByText('Benchmark', { exact: true }).click();
  await page.getByLabel('Upload benchmark').setInputFiles(createFile('index.csv', 'SYN0002, 100%'));
  await expect(getStat(page, 'Tracking error')).toBeVisible();

  await openView(page, 'Data');
  await clickButton(page, 'Remove my data');
  await expect(getButton(page, 'Remove my data')).toHaveCount(0);
  await openView(page, 'Portfolio');
  await expect(page.getByTestId('reading')).toContainText('An example');
  await expect(getHoldingsBox(page)).toHaveValue('');
  await expect(getStat(page, 'Tracking error')).toHaveCount(0);
});
