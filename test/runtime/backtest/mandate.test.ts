import { deviation, range, sum } from 'd3-array';
import { csvParse } from 'd3-dsv';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { formatSettingsJson, weightsByName } from '../../../src/io/export/backtest-json.ts';
import { parseSavedSettings } from '../../../src/io/export/backtest-restore.ts';
import { renderBacktestReport } from '../../../src/presentation/backtest/report.ts';
import { buildMetricsTable } from '../../../src/presentation/backtest/score-tables.ts';
import { describeBacktest } from '../../../src/presentation/backtest/summary-text.ts';
import { auditRebalance, createExportFiles } from '../../../src/runtime/backtest/replay.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import * as tasks from '../../../src/runtime/backtest/tasks.ts';
import { MODEL_NAMES } from '../../../src/settings/backtest.ts';
import {
  createDates,
  createLoadedMarket,
  createPanel,
  drawCloses,
  findFinding,
  inlineContext,
  runInlineBacktest,
} from '../../support/backtest.ts';

const [ASSET_COUNT, DATE_COUNT, FIRST_INDEX] = [24, 60, 33];
const SETTINGS = { window: 12, anchor: 20, factors: 2, cap: 0.2, rebalance: 'daily' };
const MANDATE = { sectorCap: 0.3, maxTurnover: 0.02 };
const dates = createDates(DATE_COUNT);
const panel = createPanel(drawCloses(ASSET_COUNT, DATE_COUNT));

/** Sector A has half of the assets, and three others share the rest. */
const getSector = (assetIndex) => 'AAABCD'[assetIndex % 6];
const createSnapshot = (date, getName = getSector) => ({
  date,
  members: panel.assets.map((ticker, i) => ({ ticker, marketCap: 1, commonStock: true, sector: getName(i) })),
});
const universe = { snapshots: [createSnapshot(dates[0])] };
const listWeights = ({ runs }, lastIndex = Infinity) =>
  runs.map(({ rebalances }) =>
    rebalances
      .filter(({ row }) => row <= lastIndex)
      .map(({ row, held, weights }) => ({ row, held, weights })),
  );
const captureRefusal = (promise) =>
  promise.then(
    () => expect.unreachable(),
    ({ finding }) => finding,
  );

test('every model meets the caps, the exclusions and the turnover limit', async () => {
  const settings = { ...SETTINGS, ...MANDATE, model: MODEL_NAMES, exclude: ['S0', `S3@${dates[45]}`] };
  const result = await runInlineBacktest(panel, settings, { universe });
  expect(result.runs).toHaveLength(MODEL_NAMES.length);
  for (const run of result.runs) {
    expect(run.skipped).toEqual([]);
    for (const { row, held, weights } of run.rebalances) {
      expect(sum(weights)).toBeCloseTo(1, 7);
      expect(held.includes(0) || (row >= 45 && held.includes(3))).toBe(false);
      for (const sector of 'ABCD')
        expect(sum(weights, (w, i) => (getSector(held[i]) === sector ? w : 0))).toBeLessThan(0.3 + 1e-9);
    }
    // The audit replays the trades, so its holdings are independent of those that the optimiser was given.
    for (const rebalance of run.rebalances.filter(({ row }) => [40, 45, 50].includes(row))) {
      const before = await auditRebalance(
        { panel, universe },
        result,
        run,
        dates[rebalance.row - 1],
        inlineContext,
      );
      const current = new Map(before.positions.map(({ security, weight }) => [security, weight]));
      const purchases = sum(Object.entries(weightsByName(result, rebalance)), ([name, weight]) =>
        Math.max(weight - (current.get(name) ?? 0), 0),
      );
      const limit = Math.max(MANDATE.maxTurnover, rebalance.forcedTurnover);
      expect(purchases).toBeLessThan(limit + 1e-9);
      if (run.model === 'pca') expect(purchases).toBeCloseTo(limit, 7);
    }
  }
  expect(describeBacktest(result)).toContain('under a sector cap of 30% and a turnover limit of 2%');
  const raised = findFinding(result, 'turnover-limit-raised');
  expect(raised.message).toContain(dates[45]);
});

test('with a turnover limit, no close on or after a date changes any weight up to it', async () => {
  // A jump is settled before that date's trading, which is the one use of its close.
  const settings = { ...SETTINGS, ...MANDATE, model: MODEL_NAMES, jumpRows: 0, to: dates[46] };
  const factor = fc.constantFrom(NaN, 0.01, 0.5, 0.97, 1.03, 9);
  const edits = fc.array(fc.tuple(fc.nat(ASSET_COUNT - 1), fc.nat(3), factor), {
    minLength: 1,
    maxLength: 30,
  });
  const checkCase = async (seed, t, changes) => {
    const closes = drawCloses(ASSET_COUNT, DATE_COUNT, seed);
    const before = await runInlineBacktest(createPanel(closes), settings, { universe });
    for (const [assetIndex, offset, multiplier] of changes) closes[assetIndex][t + offset] *= multiplier;
    const snapshots = [...universe.snapshots, createSnapshot(dates[t], (i) => 'ABCD'[i % 4])];
    const after = await runInlineBacktest(createPanel(closes), settings, { universe: { snapshots } });
    expect(listWeights(after, t)).toEqual(listWeights(before, t));
  };
  await fc.assert(fc.asyncProperty(fc.nat(), fc.integer({ min: FIRST_INDEX, max: 45 }), edits, checkCase), {
    numRuns: 8,
  });
});

test('a holding that is settled on the rebalance date counts as cash', async () => {
  const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
  for (const t of range(40, DATE_COUNT)) closes[5][t] *= 10;
  const settings = { ...SETTINGS, model: 'equal-weight', maxTurnover: 0, fractional: true };
  const { runs } = await runInlineBacktest(createPanel(closes), settings);
  const { forcedTurnover } = runs[0].rebalances.find(({ row }) => row === 40);
  expect(forcedTurnover).toBeCloseTo(1 / ASSET_COUNT, 2);
});

test('the bits do not depend on the number of workers or on where tasks stop', async () => {
  const settings = { ...SETTINGS, ...MANDATE, model: ['floor-anchored', 'ledoit-wolf'], cashRate: 0.05 };
  const expected = await runInlineBacktest(panel, settings, { universe });
  const runTask = async (name, args) => {
    const [taskPanel, options, work, ...rest] = args;
    const task = tasks[name.split('.')[1]];
    if (!name.includes('optimizeInSequence')) return structuredClone(task(...args));
    return structuredClone(task(taskPanel, options, { ...work, steps: work.steps.slice(0, 4) }, ...rest));
  };
  const context = { pool: { ...inlineContext.pool, size: 5, run: runTask } };
  const actual = await runBacktest(createLoadedMarket(panel, { universe }), settings, context);
  expect(actual.runs).toEqual(expected.runs);
});

test('a variant that waits for another starts from cash', async () => {
  // Eight assets list late, so the longer window has enough of them only later.
  const closes = drawCloses(ASSET_COUNT, DATE_COUNT).map((series, i) =>
    i < 8 ? series.fill(NaN, 0, 8) : series,
  );
  const settings = { ...SETTINGS, maxTurnover: 0.02, minAssets: 20 };
  const both = await runInlineBacktest(createPanel(closes), { ...settings, window: [12, 18] });
  const alone = await runInlineBacktest(createPanel(closes), { ...settings, from: both.dates[0] });
  expect(both.runs[0].skipped.map(({ code }) => code)).toContain('waiting');
  expect(listWeights(both)[0]).toEqual(listWeights(alone)[0]);
});

test.each([
  ['a delisting', (closes) => closes.fill(NaN, 38)],
  ['a fall', (closes) => closes.map((close, t) => (t < 40 ? close : close * 0.17))],
])(
  'under a turnover limit, the other reading of %s is the run that its offer gives',
  async (_, editCloses) => {
    const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
    const eventPanel = createPanel(closes.with(5, editCloses(closes[5])));
    const model = ['equal-weight', 'pca'];
    const settings = { ...SETTINGS, model, cap: 0.044, maxTurnover: 0.001, fractional: true };
    const { runs } = await runInlineBacktest(eventPanel, settings);
    for (const [v, { otherReading }] of runs.entries()) {
      const taken = await runInlineBacktest(eventPanel, { ...settings, ...otherReading.offers[1].settings });
      for (const name of ['totalReturn', 'volatility', 'forecastVolatility', 'turnover'])
        expect(taken.runs[v].metrics[name] - otherReading.metrics[name], name).toBeCloseTo(0, 10);
    }
  },
);

describe('a mandate that cannot be met', () => {
  test('is refused with the nearest values, each of which runs', async () => {
    const settings = { ...SETTINGS, cap: 0.05, sectorCap: 0.3, exclude: ['S3'] };
    const { code, message, offers } = await captureRefusal(runInlineBacktest(panel, settings, { universe }));
    expect(code).toBe('infeasible-mandate');
    expect(message).toMatch(/1 exclusion.*sector cap of 30% on 4 sectors and a weight cap of 5% on 23/);
    expect(offers.map((offer) => offer.settings)).toEqual([{ sectorCap: 0.45 }, { cap: 0.0637 }]);
    for (const offer of offers) {
      const { runs } = await runInlineBacktest(panel, { ...settings, ...offer.settings }, { universe });
      expect(runs[0].skipped).toEqual([]);
    }
  });

  test('at some rebalances skips them, with a warning', async () => {
    const snapshots = [...universe.snapshots, createSnapshot(dates[56], (i) => 'AB'[i % 2])];
    const result = await runInlineBacktest(panel, { ...SETTINGS, ...MANDATE }, { universe: { snapshots } });
    expect(result.runs[0].skipped.map(({ row }) => row)).toEqual([57, 58, 59]);
    expect(findFinding(result, 'infeasible-mandate')).toMatchObject({
      severity: 'warning',
      offers: [{ settings: { sectorCap: 0.5 } }],
    });
  });

  test.each([undefined, { snapshots: [createSnapshot(dates[0], () => undefined)] }])(
    'for lack of sectors is refused, with an offer that runs',
    async (given) => {
      const runWith = (change) => runInlineBacktest(panel, { ...SETTINGS, ...change }, { universe: given });
      const { code, offers } = await captureRefusal(runWith(MANDATE));
      expect(code).toBe('no-sectors');
      expect((await runWith(offers[0].settings)).sectorWeights).toBeUndefined();
    },
  );
});

test('securities with no sector and unknown exclusions are reported', async () => {
  const snapshots = [createSnapshot(dates[0], (i) => (i < 6 ? 'A' : undefined))];
  const settings = { ...SETTINGS, model: 'equal-weight', sectorCap: 0.1, exclude: ['NOPE'] };
  const result = await runInlineBacktest(panel, settings, { universe: { snapshots } });
  expect(findFinding(result, 'uncapped-securities')).toMatchObject({
    severity: 'warning',
    message: expect.stringContaining('90.0%'),
  });
  expect(findFinding(result, 'unknown-names').message).toContain('NOPE');
});

test('sector weights follow the snapshot in force, and their names stay text in the exports', async () => {
  const name = '=<script>';
  const snapshots = [...universe.snapshots, createSnapshot(dates[40], (i) => (i < 6 ? name : undefined))];
  const result = await runInlineBacktest(
    panel,
    { ...SETTINGS, model: 'equal-weight' },
    { universe: { snapshots } },
  );
  const rows = csvParse(createExportFiles(panel, result, inlineContext)['sector-weights.csv'].join(''));
  const listSectors = (date) =>
    rows
      .filter((row) => row.date === date && row.weight > 0)
      .map(({ sector, weight }) => [sector, Math.round(24 * weight)]);
  expect(listSectors(dates[40])).toEqual([
    ['A', 12],
    ['B', 4],
    ['C', 4],
    ['D', 4],
  ]);
  expect(listSectors(dates[41])).toEqual([
    [`'${name}`, 6],
    ['', 18],
  ]);
  const html = [...renderBacktestReport(result)].join('');
  expect(html).toContain('weight in each sector');
  expect(html).not.toContain('<script');
});

test('the tracking error is the deviation of the active returns, and needs a whole benchmark', async () => {
  const returns = Float64Array.from(dates, (_, t) => 0.001 * ((t % 5) - 2));
  const result = await runInlineBacktest(panel, SETTINGS, { benchmark: { name: 'index', dates, returns } });
  const { equity, metrics } = result.runs[0];
  const active = range(1, equity.length).map((t) => equity[t] / equity[t - 1] - 1 - returns[FIRST_INDEX + t]);
  expect(metrics.trackingError).toBeCloseTo(deviation(active) * Math.sqrt(252), 12);
  expect(buildMetricsTable(result).rows).toContain('trackingError');

  const benchmark = { name: 'index', dates: dates.slice(0, 50), returns };
  const uncovered = await runInlineBacktest(panel, SETTINGS, { benchmark });
  expect(uncovered.runs[0].metrics.trackingError).toBeNull();
  expect(buildMetricsTable(uncovered).rows).not.toContain('trackingError');
});

test('saved settings keep the mandate, with a turnover limit of 0', async () => {
  const mandate = { sectorCap: 0.3, maxTurnover: 0, exclude: ['S1'] };
  const result = await runInlineBacktest(panel, { ...SETTINGS, ...mandate }, { universe });
  expect(parseSavedSettings(formatSettingsJson(result), 'settings.json').settings).toMatchObject(mandate);
});
