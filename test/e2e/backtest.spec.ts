import { readFileSync } from 'node:fs';
import { strFromU8, unzipSync } from 'fflate';
import { getFixturePath, runCliJson } from '../support/cli.ts';
import { clickAndReadDownload, expect, test, waitUntilIdle } from './lab.ts';

const PRICES_PATH = getFixturePath('awkward.csv');

async function openBacktest(page, query, file = { name: 'awkward.csv', buffer: readFileSync(PRICES_PATH) }) {
  await page.goto(`#/backtest${query}`);
  await page.getByLabel('Choose files').setInputFiles({ mimeType: 'text/csv', ...file });
  await expect(page.getByTestId('market-name')).toContainText(file.name);
  await waitUntilIdle(page);
}

const readCase = (name) => ({ name, buffer: readFileSync(getFixturePath(`cases/backtest/${name}`)) });
const getButton = (page, name) => page.getByRole('button', { name, exact: true });
const selectTab = (page, name) => page.getByRole('tab', { name }).click();

test('opens on the synthetic market, and renders each result tab', async ({ page }) => {
  await page.goto('#/backtest?from=2023-01-01');
  const equity = page.locator('[data-figure=equity]');
  for (const text of ['synthetic', 'Floor-anchored', 'Plain PCA', 'Equal weight', 'Drawdown'])
    await expect(equity).toContainText(text);
  await getButton(page, 'Add Long James–Stein').click();
  await expect(page.locator('[data-figure=calibration]')).toContainText('Long James–Stein');

  const expectedTexts = {
    'Models compared': /Plain PCA against Floor-anchored: volatility is/,
    Returns: /worst drawdowns/,
    Floors: /direction 3 had a large-p floor of 0\.\d\d and turned/,
    'Audit trail': /Not a common stock: \d+/,
  };
  for (const [name, expectedText] of Object.entries(expectedTexts)) {
    await selectTab(page, name);
    await expect(page.getByRole('tabpanel')).toContainText(expectedText);
    expect(await page.locator('main').innerHTML()).not.toMatch(/NaN|undefined/);
  }
});

test('a mandate comes from the link, and an infeasible one offers the nearest sector cap', async ({
  page,
}) => {
  await page.goto('#/backtest?from=2023-01-01&model=pca&sector-cap=0.05&max-turnover=0.1&tab=sectors');
  await expect(page.locator('main')).toContainText('The mandate cannot be met');
  await page.getByRole('button', { name: /^Use a sector cap of/ }).click();
  await expect(page.getByRole('tabpanel')).toContainText(/Under a sector cap of .*tracking error/);
  await expect(page.locator('[data-figure=sector-weights]')).toContainText('Utilities');

  await page.getByText('Mandate', { exact: true }).click();
  await expect(page.getByRole('textbox', { name: 'Turnover limit' })).toHaveValue('10');
  const sectorCap = page.getByRole('textbox', { name: 'Sector cap' });
  await sectorCap.fill('');
  await sectorCap.press('Enter');
  await expect(page.getByRole('tabpanel')).toContainText(/Plain PCA reached \d+% in/);
  expect(page.url()).not.toContain('sector-cap');
});

test('an uploaded file matches the command line bitwise, and its exports repeat the run', async ({
  page,
}) => {
  await openBacktest(page, '?cost-bps=3&tab=export');
  const models = ['--model', 'floor-anchored,pca,equal-weight'];
  const expected = runCliJson(['backtest', PRICES_PATH, '--cost-bps', '3', ...models]);
  const json = await clickAndReadDownload(getButton(page, 'JSON'));
  expect({ ...JSON.parse(String(json)), elapsedMs: 0 }).toEqual({ ...expected, elapsedMs: 0 });

  expect(String(await clickAndReadDownload(getButton(page, 'HTML report')))).toMatch(
    /data-figure="equity"[^]*<svg/,
  );
  const files = unzipSync(await clickAndReadDownload(getButton(page, 'CSV files')));
  expect(Object.keys(files)).toEqual([
    'settings.json',
    'equity.csv',
    'weights.csv',
    'trades.csv',
    'sector-weights.csv',
  ]);
  expect(strFromU8(files['equity.csv'])).toContain(`2022-12-30,${expected.equity.at(-1)},`);

  const total = page.getByRole('group', { name: 'Total return' });
  const initialText = await total.innerText();
  await page.getByLabel('Rebalance', { exact: true }).selectOption('quarterly');
  await expect(total).not.toHaveText(initialText, { useInnerText: true });
  const saved = {
    name: 'settings.json',
    mimeType: 'application/json',
    buffer: Buffer.from(files['settings.json']),
  };
  await page.getByLabel('Load settings').setInputFiles(saved);
  await expect(total).toHaveText(initialText, { useInnerText: true });
});

test('saved settings re-import the file with the saved import settings', async ({ page }) => {
  const saved = runCliJson(['backtest', PRICES_PATH, '--adjust-splits', '--no-bad-ticks']);
  await openBacktest(page, '?tab=export');
  const buffer = Buffer.from(JSON.stringify(saved));
  await page
    .getByLabel('Load settings')
    .setInputFiles({ name: 'run.json', mimeType: 'application/json', buffer });
  await expect(page.getByText('these are the data they were saved with')).toBeVisible();
  await waitUntilIdle(page);
  const repeated = JSON.parse(String(await clickAndReadDownload(getButton(page, 'JSON'))));
  expect({ ...repeated, elapsedMs: 0 }).toEqual({ ...saved, elapsedMs: 0 });
});

test('settings of format 1 repeat their run, and leave no derived value in the link', async ({ page }) => {
  await openBacktest(page, '?tab=export', readCase('split2.csv.gz'));
  await page.getByLabel('Load settings').setInputFiles(getFixturePath('backtest-result-v1.json'));
  await expect(page.locator('[data-code=settings-keep-old-defaults]')).toBeVisible();
  await waitUntilIdle(page);
  const saved = JSON.parse(readFileSync(getFixturePath('backtest-result-v1.json'), 'utf8'));
  const { metrics } = JSON.parse(String(await clickAndReadDownload(getButton(page, 'JSON'))));
  expect(metrics.totalReturn).toBeCloseTo(saved.metrics.totalReturn, 8);
  expect(page.url()).not.toMatch(/window|anchor=|periods-per-year|haircut/);
});

test('shows both readings of an ambiguous event, until a click settles it', async ({ page }) => {
  await openBacktest(page, '', readCase('real-crash-rebound.csv.gz'));
  const volatility = page.getByRole('group', { name: 'Volatility' });
  await expect(volatility).toContainText(/15\.3%\s*Read the other way: 19\.8%/);
  await page.locator('[data-code=ambiguous-events]').getByRole('button', { name: 'Real move' }).click();
  await expect(volatility).not.toContainText('15.3%');
  await expect(volatility).toContainText('19.8%');
  await getButton(page, 'Clear the answers').click();
  await expect(volatility).toContainText('15.3%');
});

test('asks what the holder of a close of zero received', async ({ page }) => {
  await openBacktest(page, '', readCase('bankrupt-zero.csv.gz'));
  await expect(page.locator('[data-code=zero-close]')).toContainText('Question');
  await getButton(page, 'Nothing: a total loss').click();
  await expect(page.getByRole('group', { name: 'Total return' })).toContainText('−18.3%');
});

test('a file with few dates and assets runs after the suggested fix', async ({ page }) => {
  const truncatedLines = readFileSync(PRICES_PATH, 'utf8')
    .split('\n')
    .slice(0, 120)
    .map((line) => line.split(',', 6).join());
  await openBacktest(page, '', { name: 'small.csv', buffer: Buffer.from(truncatedLines.join('\n')) });
  await expect(page.locator('[data-figure=equity]')).toHaveCount(0);
  await page
    .locator('[data-code=too-little-history]')
    .getByRole('button', { name: /^Use a window of 21/ })
    .click();
  await expect(page.locator('[data-figure=equity]')).toBeVisible();
});

test("the review's preset lists its conditions, and extends out of sample in one click", async ({ page }) => {
  await page.goto('#/backtest?model=floor-anchored&tab=review');
  await getButton(page, 'Run the review’s preset').click();
  await expect(page.getByRole('tabpanel')).toContainText('30.66%');
  await getButton(page, 'Run without the screens').click();
  await expect(getButton(page, 'Run with the screens')).toBeVisible();
  await getButton(page, 'Extend the run and split it there').click();
  await expect(page.getByRole('group', { name: 'Volatility' })).toContainText(/in sample, .* out/);
});

test('a long run shows its progress, and can be cancelled', async ({ page }) => {
  await page.goto('#/backtest?model=ledoit-wolf&rebalance=daily');
  await expect(page.locator('[data-status=running]')).toContainText(/rebalances: [1-9]/i);
  await getButton(page, 'Cancel').click();
  await expect(page.locator('[data-status=cancelled]')).toBeVisible();
  await expect(page.getByText('Stopped before there was a result').first()).toBeInViewport();
  await expect(page.locator('[data-figure=equity]')).toHaveCount(0);
});

test('trades a file of dated weights beside several factor counts', async ({ page }) => {
  await openBacktest(page, '?model=pca&factors=2,4');
  const equity = page.locator('[data-figure=equity]');
  await expect(equity).toContainText('Plain PCA (k = 4)');
  const { rebalances } = runCliJson(['backtest', PRICES_PATH, '--threads', '1']);
  const [{ date, weights }] = rebalances;
  const buffer = Buffer.from(`date,${Object.keys(weights)[0]},UNKNOWN\n${date},0.6,0.4\n`);
  await page.getByText('Your weights', { exact: true }).click();
  await page
    .getByLabel('File of dated weights')
    .setInputFiles({ name: 'mine.csv', mimeType: 'text/csv', buffer });
  await getButton(page, 'Hold their weight in cash').click();
  await expect(equity).toContainText('Weights (mine.csv)');
  await expect(page.locator('[data-code=weights-file]')).toContainText('60.0% of the equity');
  await selectTab(page, 'Audit trail');
  await expect(page.getByText('The targets are the latest weights in mine.csv')).toBeVisible();
  expect(page.url()).not.toContain('mine.csv');

  await getButton(page, 'Remove the weights').click();
  await expect(equity).not.toContainText('mine.csv');
  expect(page.url()).not.toContain('weights-unknown');
});
