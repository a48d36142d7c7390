import { median, range, sum } from 'd3-array';
import { expect, test } from 'vitest';
import { computePortfolioRisk } from '../../../src/engine/diagnosis/portfolio.ts';
import { analyzeRisk } from '../../../src/engine/portfolio/analyze-risk.ts';
import { resolveModelSettings } from '../../../src/engine/portfolio/fit-model.ts';
import { convertToBook, valueBook } from '../../../src/engine/portfolio/holdings.ts';
import { listRiskFindings } from '../../../src/presentation/portfolio/risk-findings.ts';
import { createScopeSelector } from '../../../src/runtime/portfolio/scope.ts';
import { windowSettings } from '../../../src/settings/diagnosis.ts';
import { modelSettings, RISK_MODEL_NAMES } from '../../../src/settings/portfolio.ts';
import { captureFinding, createReturnPanel, drawModelReturns } from '../../support/diagnosis.ts';
import { getCovarianceEntry, toHoldings } from '../../support/risk.ts';

const DATE_COUNT = 120;
const createPanel = () => createReturnPanel(drawModelReturns(40, DATE_COUNT));
const sectors = range(40).map((i) => (i < 10 ? 'Energy' : i < 30 ? 'Banks' : undefined));
const WEIGHTS = { S1: 0.4, S2: 0.3, S15: -0.2, S35: 0.25 };

function analyze(panel, { weights = WEIGHTS, benchmark, scope = { sectors }, ...input } = {}) {
  const settings = resolveModelSettings(panel, modelSettings.parse({ window: 40, anchor: 60, ...input }));
  const [holdings, benchmarkBook] = [weights, benchmark].map(
    (book) => book && convertToBook(toHoldings(book)),
  );
  return analyzeRisk(panel, scope, settings, { holdings, benchmark: benchmarkBook });
}

function computeVolatility(model, weights) {
  const entries = Object.entries(weights).map(([name, weight]) => [model.securities.indexOf(name), weight]);
  return Math.sqrt(
    sum(entries, ([i, a]) => sum(entries, ([l, b]) => a * b * getCovarianceEntry(model, i, l))),
  );
}

test.each(RISK_MODEL_NAMES)('%s: the arrays give the forecast, and each breakdown sums to it', (name) => {
  const { model, portfolio } = analyze(createPanel(), { model: name });
  const { forecastVolatility, holdings, factors, specificContribution } = portfolio;
  const sumContributions = (rows) => sum(rows, ({ contribution }) => contribution);
  expect(computeVolatility(model, WEIGHTS)).toBeCloseTo(forecastVolatility, 12);
  expect(sumContributions(holdings)).toBeCloseTo(forecastVolatility, 12);
  expect(sumContributions(portfolio.sectors)).toBeCloseTo(forecastVolatility, 12);
  expect(sumContributions(factors) + specificContribution).toBeCloseTo(forecastVolatility, 12);
  expect(portfolio.sectors.find(({ sector }) => sector === 'Energy').weight).toBeCloseTo(0.7, 12);
  expect(sum(model.loadings, ([loading]) => loading ** 2) / 40).toBeCloseTo(1, 12);
  expect(factors[0].exposure).toBeCloseTo(
    sum(
      Object.entries(WEIGHTS),
      ([security, weight]) => weight * model.loadings[model.securities.indexOf(security)][0],
    ),
    12,
  );
});

test('the tracking error is the volatility of the active weights, and zero against itself', () => {
  const panel = createPanel();
  const { model, portfolio } = analyze(panel, { benchmark: { s1: 0.5, S3: 0.5 } });
  const activeWeights = { ...WEIGHTS, S1: -0.1, S3: -0.5 };
  expect(portfolio.active.forecastVolatility).toBeCloseTo(computeVolatility(model, activeWeights), 12);
  expect(portfolio.active.calibratedVolatility).toBeCloseTo(
    analyze(panel, { weights: activeWeights }).portfolio.calibratedVolatility,
    12,
  );
  expect(analyze(panel, { benchmark: WEIGHTS }).portfolio.active).toMatchObject({
    forecastVolatility: 0,
    calibratedVolatility: 0,
    holdings: [],
  });
});

test("a holding without usable returns takes its sector's medians, or else the panel's", () => {
  const panel = createPanel();
  panel.values.fill(NaN, 0, 100);
  const scope = { sectors, unpricedSectors: new Map([['UNPRICED', 'Banks']]) };
  const { model, portfolio } = analyze(panel, {
    weights: { S0: 0.1, UNPRICED: 0.2, OTHER: 0.3, S1: 0.4 },
    scope,
  });
  expect(portfolio.omitted).toEqual([
    { security: 'S0', weight: 0.1, cause: 'missing', sector: 'Energy' },
    { security: 'UNPRICED', weight: 0.2, cause: 'unknown', sector: 'Banks' },
    { security: 'OTHER', weight: 0.3, cause: 'unknown' },
  ]);
  for (const [security, rows] of Object.entries({ S0: range(9), UNPRICED: range(9, 29), OTHER: range(39) })) {
    const variance =
      sum(model.factorCovariance, (row, j) => row[j] * median(rows, (i) => model.loadings[i][j]) ** 2) +
      median(rows, (i) => model.specificVariances[i]);
    expect(portfolio.holdings.find((row) => row.security === security).volatility).toBeCloseTo(
      Math.sqrt(variance),
      12,
    );
  }
  const diagnosed = computePortfolioRisk(
    { panel },
    toHoldings({ S0: 0.5, S1: 0.5 }),
    windowSettings.parse({}),
    scope,
  );
  expect(diagnosed.omitted[0].sector).toBe('Energy');
});

test('a holding with a short gap, or outside the universe, joins the fit with its own returns', () => {
  const expected = analyze(createPanel());
  const panel = createPanel();
  panel.values[DATE_COUNT + 100] = panel.values[5 * DATE_COUNT + 100] = NaN;
  const candidates = Int32Array.from(range(30));
  const { model, portfolio } = analyze(panel, { scope: { candidates } });
  expect(model.securities).toEqual([...range(30).filter((i) => i !== 5), 35].map((i) => `S${i}`));
  expect(portfolio.omitted).toEqual([]);
  expect(portfolio.calibratedVolatility / expected.portfolio.calibratedVolatility).toBeCloseTo(1, 1);
});

test('nothing after `end` changes the result', () => {
  const [panel, changed] = [createPanel(), createPanel()];
  for (const i of range(40))
    changed.values.fill(i % 2 ? NaN : 0.5, i * DATE_COUNT + 110, (i + 1) * DATE_COUNT);
  const end = panel.dates[109];
  expect(analyze(changed, { end })).toEqual(analyze(panel, { end }));
});

test("a model's forecast under half of the calibrated one gives a warning", () => {
  const result = analyze(createPanel());
  const { forecastVolatility } = result.portfolio;
  const listCodesAt = (ratio) =>
    listRiskFindings({
      ...result,
      portfolio: { ...result.portfolio, calibratedVolatility: forecastVolatility / ratio },
    }).map(({ code }) => code);
  expect([listCodesAt(0.49), listCodesAt(0.51)]).toEqual([['forecast-too-low'], []]);
});

test.each([
  [{ anchor: 252 }, 'too-few-dates', { window: 40, anchor: 80 }],
  [{ model: 'pca', factors: 45 }, 'too-many-factors', { factors: 39 }],
])('%o is refused with settings that run', (input, code, settings) => {
  const finding = captureFinding(() => analyze(createPanel(), input));
  expect(finding).toMatchObject({ code, offers: [{ settings }] });
  expect(analyze(createPanel(), { ...input, ...settings }).assets).toBe(40);
});

test.each([
  [{ weights: { OTHER: 1 } }, 'No holding with a weight is usable in this window: OTHER'],
  [{ weights: { Cash: 1, S1: 0 } }, 'The portfolio holds only cash'],
  [{ benchmark: { OTHER: 1 } }, 'No benchmark holding'],
])('%o is refused', (input, message) => {
  expect(captureFinding(() => analyze(createPanel(), input))).toMatchObject({
    code: 'no-holdings',
    message: expect.stringContaining(message),
  });
});

test('share counts are valued at the last close through the date, and need one', () => {
  const dates = ['2024-01-02', '2024-01-03', '2024-01-04'];
  const panel = {
    kind: 'prices',
    dates,
    assets: ['A', 'B'],
    values: Float64Array.of(9, 10, 11, 20, NaN, 30),
  };
  const positions = [
    { security: 'a', quantity: 50 },
    { security: 'B', quantity: 15 },
  ];
  const book = { unit: 'shares', positions, cash: 200 };
  const { holdings, value, cashWeight } = valueBook(panel, book, 2);
  expect(holdings).toMatchObject([
    { security: 'A', weight: 0.5, close: 10 },
    { security: 'B', weight: 0.3, close: 20 },
  ]);
  expect(value).toBe(1000);
  expect(cashWeight).toBeCloseTo(0.2, 15);
  expect(captureFinding(() => valueBook({ ...panel, assets: ['A', 'C'] }, book, 2)).message).toContain(
    '2024-01-03 for B',
  );
  expect(captureFinding(() => valueBook({ ...panel, kind: 'returns' }, book, 2)).message).toContain(
    'are returns',
  );
});

test("the scope is that of a backtest's rebalance on the next date", () => {
  const panel = { dates: ['2024-03-28', '2024-04-01', '2024-04-02'], assets: ['A', 'B'] };
  const snapshots = ['2024-03-31', '2024-04-02'].map((date, i) => ({
    date,
    members: [{ ticker: panel.assets[i], marketCap: 1, commonStock: true, sector: 'Energy' }],
  }));
  const selectScope = createScopeSelector({ panel, universe: { snapshots } }, { top: 10, commonOnly: true });
  expect([...panel.dates, '2024-01-01'].map((end) => selectScope(end).snapshotDate)).toEqual([
    '2024-03-31',
    '2024-03-31',
    '2024-04-02',
    undefined,
  ]);
});
