import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { MODEL_NAMES } from '../../../src/settings/backtest.ts';
import { runInlineBacktest, createDates, createPanel, drawCloses } from '../../support/backtest.ts';

const [ASSET_COUNT, DATE_COUNT] = [16, 48];
const SETTINGS = { model: MODEL_NAMES, window: 12, anchor: 20, factors: 2, cap: 0.25, rebalance: 'daily' };
const FIRST_INDEX = 33;
const dates = createDates(DATE_COUNT);

const listWeights = ({ runs }, isSelected) =>
  runs.map(({ rebalances }) =>
    rebalances.filter(({ row }) => isSelected(row)).map(({ row, held, weights }) => ({ row, held, weights })),
  );

const factor = fc.constantFrom(NaN, 0.01, 0.5, 0.97, 1.03, 9);
const edits = fc.array(fc.tuple(fc.nat(ASSET_COUNT - 1), fc.nat(3), factor), { minLength: 1, maxLength: 30 });
const day = fc.integer({ min: FIRST_INDEX, max: DATE_COUNT - 1 });

test('no close on or after a date changes any weight up to it, in any model', async () => {
  const checkCase = async (seed, t, changes, factorRule) => {
    const closes = drawCloses(ASSET_COUNT, DATE_COUNT, seed);
    const before = await runInlineBacktest(createPanel(closes), { ...SETTINGS, factorRule });
    for (const [assetIndex, offset, multiplier] of changes)
      closes[assetIndex][Math.min(t + offset, DATE_COUNT - 1)] *= multiplier;
    const after = await runInlineBacktest(createPanel(closes), { ...SETTINGS, factorRule });
    expect(before.runs).toHaveLength(MODEL_NAMES.length);
    expect(listWeights(after, (row) => row <= t)).toEqual(listWeights(before, (row) => row <= t));
    const sliceEquity = ({ runs }) => runs.map(({ equity }) => equity.slice(0, t - FIRST_INDEX));
    expect(sliceEquity(after)).toEqual(sliceEquity(before));
  };
  const rules = fc.constantFrom('fixed', 'onatski');
  await fc.assert(fc.property(fc.nat(), day, edits, rules, checkCase), { numRuns: 12 });
});

test('no later close changes a weight when the Gram matrix slides', async () => {
  const settings = { model: ['floor-anchored', 'pca-long'], window: 12, anchor: 100, rebalance: 'daily' };
  const checkCase = async (seed, t, changes) => {
    const closes = drawCloses(230, 124, seed);
    const before = await runInlineBacktest(createPanel(closes), settings);
    for (const [assetIndex, offset, multiplier] of changes) closes[assetIndex][t + offset] *= multiplier;
    const after = await runInlineBacktest(createPanel(closes), settings);
    expect(listWeights(after, (row) => row <= t)).toEqual(listWeights(before, (row) => row <= t));
  };
  await fc.assert(fc.property(fc.nat(), fc.integer({ min: 113, max: 120 }), edits, checkCase), {
    numRuns: 5,
  });
});

test('the lag is one day and no more: the close before a rebalance moves its weights', async () => {
  const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
  const settings = { ...SETTINGS, model: MODEL_NAMES.filter((name) => name !== 'equal-weight') };
  const before = listWeights(await runInlineBacktest(createPanel(closes), settings), (row) => row === 40);
  closes.forEach((series, assetIndex) => (series[39] *= 1 + assetIndex / 1000));
  const after = listWeights(await runInlineBacktest(createPanel(closes), settings), (row) => row === 40);
  after.forEach((weights, model) => expect(weights).not.toEqual(before[model]));
});

test("a rebalance trades at its own date's close", async () => {
  const closes = drawCloses(ASSET_COUNT, DATE_COUNT);
  const free = { commission: 0, minCommission: 0, fractional: true, rebalance: 'quarterly', capital: 1 };
  const { runs } = await runInlineBacktest(createPanel(closes), {
    ...SETTINGS,
    ...free,
    model: 'equal-weight',
  });
  const growth =
    closes.reduce((sum, series) => sum + series[FIRST_INDEX + 1] / series[FIRST_INDEX], 0) / ASSET_COUNT;
  expect(runs[0].equity[0]).toBeCloseTo(1, 12);
  expect(runs[0].equity[1]).toBeCloseTo(growth, 12);
});

test('a universe snapshot counts only from the day after its date', async () => {
  const panel = createPanel(drawCloses(ASSET_COUNT, DATE_COUNT));
  const createSnapshot = (date, tickers) => ({
    date,
    members: tickers.map((ticker, i) => ({ ticker, marketCap: 100 - i, commonStock: true })),
  });
  const known = createSnapshot(dates[0], panel.assets);
  const settings = { ...SETTINGS, top: 10 };
  const before = await runInlineBacktest(panel, settings, { universe: { snapshots: [known] } });
  const checkCase = async (t, tickers) => {
    const after = await runInlineBacktest(panel, settings, {
      universe: { snapshots: [known, createSnapshot(dates[t], tickers)] },
    });
    expect(listWeights(after, (row) => row <= t)).toEqual(listWeights(before, (row) => row <= t));
    const next = after.runs.at(-1).rebalances.find(({ row }) => row === t + 1);
    expect(Array.from(next.held, (assetIndex) => panel.assets[assetIndex]).sort()).toEqual(
      tickers.slice(0, 10).sort(),
    );
  };
  const members = fc.shuffledSubarray(panel.assets, { minLength: 8 });
  await fc.assert(fc.property(fc.integer({ min: FIRST_INDEX, max: DATE_COUNT - 2 }), members, checkCase), {
    numRuns: 8,
  });
});
