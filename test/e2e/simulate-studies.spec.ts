import { csvParse } from 'd3-dsv';
import { runCliJson } from '../support/cli.ts';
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

const runSimulate = (flags) => runCliJson(['simulate', ...flags.split(' ')]);
const downloadRows = async (scope, button = 'CSV') => csvParse(await downloadText(scope, button));
const getColumn = (rows, name) => rows.map((row) => Number(row[name]));
const filterByPanel = (rows, name) => rows.filter((row) => row.Panel === name);

test('the floor tab’s bias, RMS error, fraction and subspace distance equal the CLI’s', async ({ page }) => {
  const [{ factors, subspaceDistance }] = runSimulate('--paths 60 --corrected --cross-validated').cells;
  await openSimulate(page, 'paths=60');
  const rows = await downloadRows(getTabPanel(page), 'CSV of Accuracy of the floors');

  expect(getColumn(rows, 'Floor: bias')).toEqual(factors.map((factor) => factor.floorAccuracy.bias.mean));
  expect(getColumn(rows, 'Corrected: RMS')).toEqual(
    factors.map((factor) => factor.correctedFloorAccuracy.rms),
  );
  expect(getColumn(rows, 'Cross-validated: RMS')).toEqual(
    factors.map((factor) => factor.estimatedErrorAccuracy.rms),
  );
  expect(getColumn(rows, 'Floor’s share')).toEqual(factors.map((factor) => factor.floorShare.mean));
  expect(await downloadRows(getFigure(page, 'floor-against-truth'))).toHaveLength(3 * 3 * 60);
  const distances = getColumn(await downloadRows(getFigure(page, 'subspace-distance')), 'Subspace distance');
  expect(distances.reduce((sum, distance) => sum + distance) / 60).toBeCloseTo(subspaceDistance.mean, 12);
});

test('past the limit of the cross-validated estimate, the floor tab shows the floors alone', async ({
  page,
}) => {
  await openSimulate(page, 'paths=1&assets=1001&dates=1001');
  await expect(getTabPanel(page)).toContainText('The cross-validated estimate is left out');
  expect(await downloadRows(getFigure(page, 'floor-against-truth'))).toHaveLength(3 * 2);
});

test('rotation: the disk plots every path, rotation shrinks with n and is zero at k = 1', async ({
  page,
}) => {
  await openSimulate(page, 'paths=40&tab=rotation');
  await expect(getTabPanel(page).getByRole('heading', { level: 2 })).toBeInViewport();
  await page.getByRole('radio', { name: '1, 3' }).check();
  const dots = await downloadRows(getFigure(page, 'disk'));
  expect(dots).toHaveLength(2 * 40);
  for (const dot of dots)
    expect(Math.hypot(+dot['Along true direction 1'], +dot['Along true direction 3'])).toBeLessThan(1);
  const measured = getColumn(
    filterByPanel(await downloadRows(getFigure(page, 'rotation-sweep')), 'Direction 3'),
    'Measured',
  );
  expect(measured.at(-1)).toBeLessThan(measured[0] / 2);

  await enterValue(page, 'Factors, k', 1);
  await waitUntilIdle(page);
  await expect(getTabPanel(page)).toContainText('With one factor there is no rotation at all');
  expect(new Set(getColumn(await downloadRows(getFigure(page, 'rotation-sweep')), 'Measured'))).toEqual(
    new Set([0]),
  );
});

test('the dial changes the error but not the eigenvalues', async ({ page }) => {
  const { positions } = runSimulate('--dial');
  await openSimulate(page, 'paths=5&tab=dial');
  const getSpectrumHtml = () =>
    getFigure(page, 'dial')
      .getByRole('img', { name: /What the data show/ })
      .innerHTML();
  const before = await getSpectrumHtml();
  for (const turn of [0, 90]) {
    await enterValue(page, 'Turn the truth', turn);
    const { angleDeg, limitTotalDeg } = positions[turn].factors[1];
    await expect(getTabPanel(page)).toContainText(`At this turn it is ${angleDeg.toFixed(0)}°`);
    await expect(page.getByRole('table', { name: /complete error/ })).toContainText(
      `${limitTotalDeg.toFixed(1)}°`,
    );
    expect(await getSpectrumHtml()).toBe(before);
  }
});

test('the paper’s two sweeps equal the CLI’s, in degrees and in sin²', async ({ page }) => {
  await openSimulate(page, 'paths=4&tab=sweeps');
  const cases = [
    { over: 'assets', id: 'stocks', unit: 'Degrees', measure: 'angleDeg' },
    { over: 'dates', id: 'days', unit: 'sin²', measure: 'total' },
  ];
  for (const { over, id, unit, measure } of cases) {
    const { cells } = runSimulate(`--paths 4 --sweep ${over}`);
    await page.getByRole('radio', { name: unit }).check();
    const rows = filterByPanel(await downloadRows(getFigure(page, `${id}-sweep`)), 'Direction 3');
    expect(getColumn(rows, 'Whole miss')).toEqual(cells.map(({ factors }) => factors[2][measure].mean));
    expect(await downloadRows(getFigure(page, `${id}-gaps`))).toHaveLength(3 * cells.length);
  }
});

test('the history needed equals the CLI’s', async ({ page }) => {
  const { dates } = runSimulate('--paths 30 --direction 2 --angle 30');
  await openSimulate(page, 'paths=5&tab=history&history.paths=30');
  await page.getByRole('radio', { name: '2', exact: true }).check();
  await enterValue(page, 'Target angle', 30);
  await waitUntilIdle(page);
  await expect(page.getByTestId('history-needed')).toContainText(
    new RegExp(`direction 2.* falls under 30° at ${dates} `),
  );
});

test('the costs equal the CLI’s', async ({ page }) => {
  const [{ factors, trueVolatility, forecastVolatility }] = runSimulate('--paths 30 --costs').cells;
  await openSimulate(page, 'paths=30&tab=costs');
  await expect(getTabPanel(page)).toContainText(
    `${(trueVolatility.mean / forecastVolatility.mean).toFixed(1)} times as volatile`,
  );
  const rows = await downloadRows(getFigure(page, 'hedges'));
  expect(getColumn(rows, 'Hedged with its own estimate')).toEqual(
    factors.map(({ hedgeOne }) => hedgeOne.mean),
  );
  expect(getColumn(rows, 'Hedged with every estimate')).toEqual(factors.map(({ hedgeAll }) => hedgeAll.mean));
});

test('each stress says whether the theory allows it, and rescaling repairs a spike', async ({ page }) => {
  await openSimulate(page, 'paths=10&tab=stress');
  const kinds = [
    { name: 'Allowed by the theory', count: 3, verdict: 'The theory allows this model' },
    { name: 'Excluded by it', count: 4, verdict: 'The theory excludes this model' },
  ];
  for (const { name, count, verdict } of kinds) {
    const switches = await page.getByRole('group', { name }).getByRole('switch').all();
    expect(switches).toHaveLength(count);
    for (const stress of switches) {
      await stress.check();
      await waitUntilIdle(page);
      await expect(getTabPanel(page)).toContainText(verdict);
      await stress.uncheck();
    }
  }

  await page.getByRole('switch', { name: 'A spike in specific volatility' }).check();
  await waitUntilIdle(page);
  await expect(getHeadline(page).locator('[data-code=theorems-do-not-apply]')).toBeVisible();
  await expect(getFigure(page, 'stress')).toContainText('Theorem 1 does not apply');
  const [{ factors }] = runSimulate(
    '--paths 10 --spike specific --corrected --cross-validated --rescaled',
  ).cells;
  const rows = filterByPanel(await downloadRows(getFigure(page, 'stress')), 'Direction 3');
  const [drawn, rescaled] = getColumn(rows, 'True');
  expect([drawn, rescaled]).toEqual([
    factors[2].outOfSubspaceDeg.mean,
    factors[2].rescaledOutOfSubspaceDeg.mean,
  ]);
  expect(rescaled).toBeLessThan(drawn - 20);
  expect(getColumn(rows, 'Cross-validated estimate')).toEqual([
    factors[2].estimatedErrorDeg.mean,
    factors[2].rescaledEstimatedErrorDeg.mean,
  ]);
  const estimates = getColumn(await downloadRows(getFigure(page, 'each-stress')), 'Cross-validated estimate');
  expect(estimates.filter((angle) => angle > 0)).toHaveLength(2 * 8);

  await page.getByRole('tab', { name: 'More stocks or more days' }).click();
  await expect(getFigure(page, 'stocks-sweep')).toContainText('Theorem 1 does not apply');
});

test('redrawing the loadings sets the headline to successive draws of the spread', async ({ page }) => {
  await openSimulate(page, 'paths=30&tab=loadings&spread.draws=3');
  const meanAngles = getColumn(
    filterByPanel(await downloadRows(getFigure(page, 'loading-draws')), 'Direction 2'),
    'Mean miss',
  );
  expect(new Set(meanAngles).size).toBe(3);
  for (const meanAngle of meanAngles.slice(0, 2)) {
    await page.getByRole('button', { name: 'Redraw the loadings' }).click();
    await waitUntilIdle(page);
    expect(JSON.parse(await downloadText(getHeadline(page), 'JSON')).cells[0].factors[1].angleDeg.mean).toBe(
      meanAngle,
    );
  }
});

test('the published table uses the paper’s model regardless of the settings', async ({ page }) => {
  const { figures } = runSimulate('--paths 8 --published');
  await openSimulate(page, 'paths=8&factors=1&dates=30&tab=published');
  await expect(getDirection(page, 2)).toHaveCount(0);
  const rows = await downloadRows(getTabPanel(page), 'CSV of Published figures beside ours');
  expect(getColumn(rows, 'Published')).toEqual(figures.map(({ published }) => published));
  expect(getColumn(rows, 'Ours')).toEqual(figures.map(({ ours }) => ours.mean));
  expect(getColumn(rows, 'Standard error')).toEqual(figures.map(({ ours }) => ours.se));
  expect(getColumn(rows, 'Difference')).toEqual(figures.map(({ difference }) => difference));
});
