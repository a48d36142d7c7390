import { readFileSync } from 'node:fs';
import { runCli, runCliJson } from '../support/cli.ts';
import { expect, test, waitUntilIdle } from './lab.ts';
import {
  downloadText,
  enterValue,
  getDirection,
  getFigure,
  getHeadline,
  getTabPanel,
  openSimulate,
} from './simulate-page.ts';

const clearElapsedTime = (result) => ({ ...result, elapsedMs: 0 });
const downloadJson = async (page) => JSON.parse(await downloadText(getHeadline(page), 'JSON'));

test('opens on three angles beside the published ones, bitwise identical to the CLI', async ({ page }) => {
  const expected = runCliJson(['simulate']);
  await page.goto('');
  await waitUntilIdle(page);

  for (const [j, published] of [17, 39, 50].entries()) {
    const { mean, se } = expected.cells[0].factors[j].angleDeg;
    await expect(getDirection(page, j + 1)).toContainText(`${mean.toFixed(1)}° ± ${se.toFixed(1)}°`);
    await expect(getDirection(page, j + 1)).toContainText(`published ${published}°`);
  }
  await expect(getFigure(page, 'angles')).toBeInViewport({ ratio: 0.9 });
  await expect(getFigure(page, 'angles-against-floors').getByRole('img')).toBeVisible();
  await expect(page.locator('main')).toContainText(
    'near the published 17°, 39° and 50°, and not on them, because',
  );
  await expect(getHeadline(page)).toContainText('Solver: auto');
  expect(clearElapsedTime(await downloadJson(page))).toEqual(clearElapsedTime(expected));
});

test('the status names the Jacobi solver, whose result agrees with auto', async ({ page }) => {
  await openSimulate(page, 'paths=40');
  const auto = await downloadJson(page);
  await page.getByRole('radio', { name: 'Jacobi' }).check();
  await expect(getHeadline(page)).toContainText('Solver: jacobi');
  const jacobi = await downloadJson(page);

  expect(clearElapsedTime(jacobi)).toEqual(
    clearElapsedTime(runCliJson(['simulate', '--paths', '40', '--solver', 'jacobi'])),
  );
  for (const [j, { angleDeg }] of jacobi.cells[0].factors.entries())
    expect(angleDeg.mean).toBeCloseTo(auto.cells[0].factors[j].angleDeg.mean, 6);
});

test('an experiment set by the controls exports the command line’s per-path table', async ({
  page,
}, info) => {
  await openSimulate(page, 'paths=30');
  for (const section of ['Sampling', 'Factors and loadings', 'Noise and tails', 'Extra measures to export'])
    await page.getByText(section, { exact: true }).click();
  const typed = {
    'Stocks, p': 40,
    'Factors, k': 2,
    Seed: 7,
    'Factor 2 volatility': 12,
    'Factor 2 loading mean': 0.5,
    'Factor 1 loading deviation': 0.3,
    'Factor correlations': 0.4,
    'Factor degrees of freedom': 4.5,
  };
  for (const [name, value] of Object.entries(typed)) await enterValue(page, name, value);
  await page
    .getByRole('radiogroup', { name: 'Specific tails' })
    .getByRole('radio', { name: 'Normal' })
    .check();
  for (const name of ['Demean', 'Corrected floor']) await page.getByRole('switch', { name }).check();
  await waitUntilIdle(page);

  const file = info.outputPath('paths.csv');
  const flags = `--paths 30 --assets 40 --factors 2 --seed 7 --factor-volatilities 0.16,0.12 --loading-means 1,0.5
    --loading-deviations 0.3,1 --factor-correlations 0.4 --factor-df 4.5 --specific-tails normal --demean --corrected`;
  expect(runCli(['simulate', ...flags.split(/\s+/), '--per-path', file]).status).toBe(0);
  expect(await downloadText(getHeadline(page), 'Per-path CSV')).toBe(readFileSync(file, 'utf8'));
  await expect(getHeadline(page)).not.toContainText('published');

  await page.getByRole('button', { name: 'Back to the paper’s setting' }).click();
  await expect(getDirection(page, 3)).toContainText('published 50°');
});

test('a pinned run is shown with the next run and the settings that differ', async ({ page }) => {
  await openSimulate(page, 'paths=50');
  const before = (await downloadJson(page)).cells[0].factors[2].angleDeg.mean;
  await page.getByRole('button', { name: 'Pin this run' }).click();
  await enterValue(page, 'Days, n', 126);
  await waitUntilIdle(page);
  const after = (await downloadJson(page)).cells[0].factors[2].angleDeg.mean;

  await expect(getDirection(page, 3)).toContainText(
    `pinned ${before.toFixed(1)}°, change −${(before - after).toFixed(1)}°`,
  );
  await expect(getHeadline(page)).toContainText('has Days 63');
  await page.getByRole('button', { name: 'Unpin' }).click();
  await expect(getDirection(page, 3)).not.toContainText('pinned');
});

test('a setting past a limit is rejected with the limit, and the result is unchanged', async ({ page }) => {
  await openSimulate(page, 'paths=20');
  const textBefore = await getDirection(page, 3).textContent();
  await enterValue(page, 'Stocks, p', 2_000_000);
  await expect(page.getByRole('alert')).toContainText(/at most 100,?000/);
  await enterValue(page, 'Days, n', 3);
  await expect(page.getByRole('alert').last()).toContainText('k = 3 needs at least 4 dates');
  await expect(getHeadline(page)).toHaveAttribute('data-state', 'done');
  expect(await getDirection(page, 3).textContent()).toBe(textBefore);
});

const SMALL_STUDY_QUERY =
  'history.paths=3&history.angle=45&spread.draws=2&sweep.assets=10,60&sweep.dates=8,40&sweep.held-assets=60';
const MODELS = {
  'pure noise': ['factors=0&paths=4&assets=60', 'even in pure noise'],
  'one factor, one path and p below n': ['factors=1&paths=1&assets=12', 'the first principal component'],
  'ten factors': ['factors=10&paths=2&assets=200', 'the tenth principal component'],
  'too few fitted factors': ['fitted-factors=1&paths=4&assets=60', 'the first principal component'],
  'too many fitted factors': ['fitted-factors=5&paths=4&assets=60', 'the third principal component'],
};
for (const [name, [query, heading]] of Object.entries(MODELS)) {
  test(`every tab renders without errors for ${name}`, async ({ page }) => {
    await openSimulate(page, `${query}&${SMALL_STUDY_QUERY}`);
    await expect(page.getByRole('heading', { level: 1 })).toContainText(heading);
    for (const tab of await page.getByRole('tab').all()) {
      await tab.click();
      await expect(getTabPanel(page).getByRole('heading', { level: 2 })).toBeVisible();
      await waitUntilIdle(page);
      await expect(page.getByRole('alert')).toHaveCount(0);
      expect(await page.locator('main').innerHTML()).not.toMatch(/NaN|undefined|Infinity/);
    }
  });
}
