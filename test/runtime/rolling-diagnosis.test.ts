import { expect, test } from 'vitest';
import { runRollingDiagnosis } from '../../src/runtime/diagnosis/rolling.ts';
import { getFixturePath } from '../support/cli.ts';
import {
  createReturnPanel,
  diagnosePanel,
  drawModelReturns,
  listFlagCodes,
  STRONG_FACTORS,
} from '../support/diagnosis.ts';
import { readMarketFiles } from '../support/market.ts';
import { createRandomMatrix, tabulateMatrix } from '../support/matrices.ts';
import { withPool } from '../support/pool.ts';

const runRolling = (market, input, workers = 1, more = {}) =>
  withPool(workers, (pool) => runRollingDiagnosis(market, input, { pool, ...more }));
const { market: awkward } = await readMarketFiles(getFixturePath('awkward.csv'));

test.each([{}, { demean: true, excess: true }])(
  'each point is the diagnosis of its own window: %j',
  async (input) => {
    const { panel } = awkward;
    const riskFree = {
      name: 'bills',
      dates: panel.dates,
      returns: Float64Array.from(panel.dates, (_, t) => t / 1e6),
    };
    const { series } = await runRolling({ panel, riskFree }, input);
    expect(series.map(({ window, points }) => [window, points.at(-1).end])).toEqual(
      [21, 63, 126, 252].map((window) => [window, '2022-12-30']),
    );
    for (const point of series.flatMap(({ points }) => points)) {
      const alone = diagnosePanel(panel, { ...input, window: point.window, end: point.end }, riskFree);
      expect(point).toMatchObject({ assets: alone.assets, factorCounts: alone.factorCounts });
      expect(point.factors.map(({ flags }) => flags)).toEqual(listFlagCodes(alone));
      expect(point.repair?.without).toEqual(alone.repair?.without);
      expect(point.dateRatio).toBeCloseTo(alone.checks.dates.ratio, 8);
      expect(point.splitHalf.overlap).toBeCloseTo(alone.checks.splitHalf.overlap, 7);
      alone.factors.forEach((factor, j) =>
        expect(point.factors[j].correctedFloor).toBeCloseTo(factor.correctedFloor, 9),
      );
    }
  },
);

test('is bitwise identical on any number of workers, and streams the first dates', async () => {
  const partials = [];
  const one = await runRolling(awkward, { step: 'weekly' }, 1, {
    onPartial: (partial) => partials.push(partial),
  });
  expect((await runRolling(awkward, { step: 'weekly' }, 3)).series).toEqual(one.series);
  const { points } = partials[0].series[0];
  expect(points.length).toBeLessThan(one.series[0].points.length);
  expect(points).toEqual(one.series[0].points.slice(0, points.length));
});

test('windows end on the last date of each period, between inclusive limits', async () => {
  const { series } = await runRolling(awkward, {
    windows: [21],
    step: 'quarterly',
    from: '2022-03-31',
    to: '2022-10-14',
  });
  expect(series[0].points.map(({ end }) => end)).toEqual([
    '2022-03-31',
    '2022-06-30',
    '2022-09-30',
    '2022-10-14',
  ]);
});

test('turnDeg is the angle between successive directions, across chunks too', async () => {
  const moves = createRandomMatrix(1, 366).data;
  const { dates } = createReturnPanel(createRandomMatrix(1, 366));
  const getAngle = (t) => (Number(dates[t].slice(5, 7)) * 10 * Math.PI) / 180;
  const returns = tabulateMatrix(
    40,
    366,
    (i, t) => (moves[t] * (i % 2 ? Math.sin(getAngle(t)) : Math.cos(getAngle(t)))) / 100,
  );
  const { series } = await runRolling(
    { panel: createReturnPanel(returns) },
    { windows: [28], factors: 1, screens: false },
  );
  expect(series[0].points.map(({ turnDeg: [turn] }) => turn && Number(turn.toFixed(6)))).toEqual([
    null,
    ...new Array(11).fill(10),
  ]);
});

test('summarises by thirds of volatility, and lists the windows that it had to skip', async () => {
  const panel = createReturnPanel(drawModelReturns(60, 366, STRONG_FACTORS));
  for (let index = 40; index < panel.values.length; index += 366) panel.values[index] = NaN;
  const { series, skipped, findings } = await runRolling({ panel }, { windows: [21, 500] });
  expect(skipped).toMatchObject([{ end: '2020-02-29', code: 'too-few-securities' }]);
  expect(findings.map(({ code }) => code)).toEqual(['windows-skipped', 'window-unfilled']);
  const [all, calm, middle, turbulent] = series[0].summaries;
  expect([all, calm, middle, turbulent].map(({ windows }) => windows)).toEqual([11, 4, 3, 4]);
  expect(calm.volatility).toBeLessThan(middle.volatility);
  expect(middle.volatility).toBeLessThan(turbulent.volatility);
});

test.each([
  [7, [26, 52, 104]],
  [30, [24, 36, 60]],
])('dates %i days apart get windows of %j', async (daysApart, windows) => {
  const { series } = await runRolling({ panel: createReturnPanel(drawModelReturns(20, 110), daysApart) }, {});
  expect(series.map(({ window }) => window)).toEqual(windows);
});

test.each([
  [[30, 15], {}],
  [[3, 90], {}],
  [[30, 90], { from: '2031-01-01' }],
  [[30, 90], { from: '2020-03-01', to: '2020-02-01' }],
  [[30, 90], { from: '2020-03-01', to: '2020-01-05', excess: true }],
  [[3, 90], { from: '2031-01-01' }],
  [[30, 90], { excess: true }],
])('a study of %j with %j is rejected, with offers that run', async ([p, n], input) => {
  const market = { panel: createReturnPanel(drawModelReturns(p, n, { factors: 1 })) };
  const { offers } = await runRolling(market, input).catch(({ finding }) => finding);
  expect(offers.length).toBeGreaterThan(0);
  for (const { settings } of offers)
    expect((await runRolling(market, { ...input, ...settings })).series[0].points.length).toBeGreaterThan(0);
});
