import { sum } from 'd3-array';
import { csvParse } from 'd3-dsv';
import { describe, expect, test } from 'vitest';
import { auditRebalance, createExportFiles } from '../../../src/runtime/backtest/replay.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import { createPanel, drawCloses, findFinding, inlineContext } from '../../support/backtest.ts';
import { withPool } from '../../support/pool.ts';
import { screenPanel } from '../../support/screen.ts';

const SETTINGS = { window: 21, anchor: 42, factors: 2, cap: 0.2, fractional: true };
const [ASSET_COUNT, DATE_COUNT, EVENT_INDEX] = [20, 260, 140];
const { dates } = createPanel(drawCloses(1, DATE_COUNT));

/** Each edit multiplies the closes of one asset on date indexes `from` to `to` − 1. */
function loadMarket(edits = [], { kind = 'prices', assetCount = ASSET_COUNT, ...importSettings } = {}) {
  let series = drawCloses(assetCount, DATE_COUNT);
  for (const { assetIndex = HELD_INDEX, factor, from = EVENT_INDEX, to = DATE_COUNT } of edits)
    for (let t = from; t < to; t++) series[assetIndex][t] *= factor;
  if (kind === 'returns')
    series = series.map((closes) => closes.map((close, t) => (t === 0 ? NaN : close / closes[t - 1] - 1)));
  const { panel, quality } = screenPanel(createPanel(series, { kind }), {
    adjustSplits: false,
    ...importSettings,
  });
  return { market: { panel }, name: 'test', synthetic: false, hash: '0', findings: [], quality };
}

const runOn = (loaded, settings, context = inlineContext) =>
  runBacktest(loaded, { ...SETTINGS, ...settings }, context);

/** A context that records the date index of each rebalance that it fits. */
function createFitRecorder() {
  const fittedIndexes = [];
  const run = async (name, args) => {
    const result = await inlineContext.pool.run(name, args);
    if (name === 'backtest.fitTargetsUntilDeadline')
      fittedIndexes.push(...args[2].slice(0, result.length).map(({ dateIndex }) => dateIndex));
    return result;
  };
  return { fittedIndexes, context: { pool: { ...inlineContext.pool, run } } };
}

function expectSameFigures(actual, expected) {
  for (const name of ['totalReturn', 'volatility', 'sharpe', 'maxDrawdown'])
    expect(actual[name], name).toBeCloseTo(expected[name], 8);
}

const [clean] = (await runOn(loadMarket())).runs;
const { held, weights } = clean.rebalances.findLast(({ row }) => row < EVENT_INDEX);
const HELD_INDEX = held[weights.indexOf(Math.max(...weights))];
const HELD_NAME = `S${HELD_INDEX}`;

describe.each([
  ['suspected-split', { factor: 0.5 }, 'prices'],
  ['suspected-split', { factor: 0.5 }, 'returns'],
  ['jump', { factor: 10 }, 'prices'],
  ['fall', { factor: 0.0135 }, 'prices'],
  ['bad-tick', { factor: 0.15, to: EVENT_INDEX + 3 }, 'prices'],
  ['bad-tick', { factor: 6.5, to: EVENT_INDEX + 2 }, 'prices'],
  ['delisting', { factor: NaN }, 'prices'],
])('a held %s (%j, in %s)', (kind, edit, panelKind) => {
  const loaded = loadMarket([edit], { kind: panelKind });

  test('has a second reading and a warning, and the panel is left as it was', async () => {
    const values = loaded.market.panel.values.slice();
    const result = await runOn(loaded);
    expect(result.runs[0].otherReading.events).toMatchObject([{ kind, security: HELD_NAME }]);
    expect(result.findings[0]).toMatchObject({ code: 'ambiguous-events', severity: 'warning' });
    expect(loaded.market.panel.values).toEqual(values);
  });

  test('is settled by each offer, and the first two give the figures that were shown', async () => {
    const [{ metrics, otherReading }] = (await runOn(loaded)).runs;
    for (const offers of [otherReading.offers, otherReading.events[0].offers]) {
      const results = await Promise.all(offers.map(({ settings }) => runOn(loaded, settings)));
      expect(results[0].runs[0].metrics).toEqual(metrics);
      expectSameFigures(results[1].runs[0].metrics, otherReading.metrics);
      for (const result of results) expect(findFinding(result, 'ambiguous-events')).toBeUndefined();
    }
  });

  test('is replayed under the chosen reading in the exported trades and the audit', async () => {
    const { offers } = (await runOn(loaded)).runs[0].otherReading;
    const result = await runOn(loaded, offers[1].settings);
    const [run] = result.runs;
    const chunks = createExportFiles(loaded.market.panel, result, inlineContext)['trades.csv'];
    const trades = csvParse((await Array.fromAsync(chunks)).join(''));
    expect(result.settings.capital + sum(trades, (trade) => +trade.cash_flow)).toBeCloseTo(
      run.cash.at(-1),
      4,
    );
    const rebalance = run.rebalances.find(({ row }) => row > EVENT_INDEX);
    const { orders } = await auditRebalance(loaded.market, result, run, rebalance.date, inlineContext);
    expect(sum(orders, ({ commission }) => commission)).toBeCloseTo(rebalance.commissions, 8);
  });
});

test('the other reading of a split is the run without it, and refits only the windows that contain it', async () => {
  const { fittedIndexes, context } = createFitRecorder();
  const [run] = (await runOn(loadMarket([{ factor: 0.5 }]), {}, context)).runs;
  expect(run.otherReading.metrics.totalReturn).toBeCloseTo(clean.metrics.totalReturn, 3);
  const scheduled = run.rebalances.map(({ row }) => row);
  expect(fittedIndexes.slice(scheduled.length)).toEqual(
    scheduled.filter((row) => row > EVENT_INDEX && row <= EVENT_INDEX + 64),
  );
});

test('a split in the history before the first rebalance is raised if the asset would be held without it', async () => {
  const from = dates[EVENT_INDEX + 5];
  const result = await runOn(loadMarket([{ factor: 10 }]), { from });
  const everHeld = result.runs[0].rebalances.slice(0, 2).flatMap((rebalance) => [...rebalance.held]);
  expect(everHeld).not.toContain(HELD_INDEX);
  expect(findFinding(result, 'ambiguous-events').place).toEqual({
    security: HELD_NAME,
    date: dates[EVENT_INDEX],
  });
});

test('an event of an asset outside the universe refits nothing and raises nothing', async () => {
  const loaded = loadMarket([{ factor: 0.5 }]);
  const members = loaded.market.panel.assets
    .filter((ticker) => ticker !== HELD_NAME)
    .map((ticker) => ({ ticker, marketCap: null, commonStock: true }));
  loaded.market.universe = { snapshots: [{ date: dates[0], members }] };
  const { fittedIndexes, context } = createFitRecorder();
  const result = await runOn(loaded, {}, context);
  expect(fittedIndexes).toHaveLength(result.runs[0].rebalances.length);
  expect(findFinding(result, 'ambiguous-events')).toBeUndefined();
});

test('a difference below both thresholds is a note, with no second reading', async () => {
  const loaded = loadMarket([{ factor: NaN }], { assetCount: 60 });
  const result = await runOn(loaded, { model: 'equal-weight' });
  expect(result.runs[0].otherReading).toBeUndefined();
  expect(findFinding(result, 'ambiguous-events')).toMatchObject({ severity: 'note' });
});

test('a gain and a loss that cancel are still raised', async () => {
  const edits = [
    { assetIndex: 0, factor: 0.5, from: DATE_COUNT - 1 },
    { assetIndex: 1, factor: 0.5, from: DATE_COUNT - 1 },
    { assetIndex: 2, factor: 2, from: DATE_COUNT - 1 },
  ];
  const settings = { model: 'equal-weight', rebalance: 'daily', listedFactor: 2 };
  const loaded = loadMarket(edits);
  const [{ metrics, otherReading }] = (await runOn(loaded, settings)).runs;
  const falseMoves = ['S0', 'S1', 'S2'].map((name) => `${name}@${dates.at(-1)}`);
  const [allFalse] = (await runOn(loaded, { ...settings, falseMoves })).runs;
  expect(Math.abs(allFalse.metrics.totalReturn - metrics.totalReturn)).toBeLessThan(0.01);
  expect(Math.abs(otherReading.metrics.totalReturn - metrics.totalReturn)).toBeGreaterThan(0.03);
});

test('offers keep the entries that a setting already has', async () => {
  const realMoves = [`S0@${dates[5]}`];
  const [{ otherReading }] = (await runOn(loadMarket([{ factor: 0.5 }]), { realMoves })).runs;
  expect(otherReading.offers[0].settings).toEqual({
    realMoves: [...realMoves, `${HELD_NAME}@${dates[EVENT_INDEX]}`],
  });
});

test('a move that the import settings call real, and a delisting under a given haircut, are settled', async () => {
  const results = [
    await runOn(loadMarket([{ factor: 10 }], { notSplits: [HELD_NAME] })),
    await runOn(loadMarket([{ factor: NaN }]), { haircut: 0 }),
  ];
  expect(results.map((result) => findFinding(result, 'ambiguous-events'))).toEqual([undefined, undefined]);
  expect(results[0].runs[0].metrics.totalReturn).toBeGreaterThan(clean.metrics.totalReturn + 0.5);
});

test('each compared run has its own other reading, bitwise identical on workers', async () => {
  const [loaded, settings] = [loadMarket([{ factor: 0.5 }]), { model: ['pca', 'equal-weight'] }];
  const inline = await runOn(loaded, settings);
  const pooled = await withPool(2, (pool) => runOn(loaded, settings, { pool }));
  expect(pooled.runs).toEqual(inline.runs);
  const [alone] = (await runOn(loaded, { model: 'equal-weight' })).runs;
  expect(inline.runs[1].otherReading).toEqual(alone.otherReading);
  expect(findFinding(inline, 'compared-suspect-move').message).toContain('Equal weight');
});

test('exclude drops an asset from its date on, and the audit says so', async () => {
  const loaded = loadMarket();
  const result = await runOn(loaded, { exclude: ['S1', `S2@${dates[EVENT_INDEX]}`] });
  const [run] = result.runs;
  expect(run.rebalances.map(({ assets }) => assets)).toEqual(
    run.rebalances.map(({ row }) => ASSET_COUNT - (row < EVENT_INDEX ? 1 : 2)),
  );
  const { leftOut } = await auditRebalance(loaded.market, result, run, dates.at(-1), inlineContext);
  expect(leftOut).toEqual(
    ['S1', 'S2'].map((security) => ({ security, reason: 'Named in the exclude setting' })),
  );
});

test('entries that match nothing are a warning, with an offer that removes only them', async () => {
  const settings = { exclude: ['S1', 'TYPO'], falseMoves: ['S1@1999-01-01'], haircuts: ['TYPO=1'] };
  const { offers } = findFinding(await runOn(loadMarket(), settings), 'unknown-names');
  expect(offers[0].settings).toEqual({ exclude: ['S1'], falseMoves: [], haircuts: [] });
});

test.each([
  [{ haircuts: ['S1=30'] }, /"haircuts" must be TICKER=FRACTION.*"S1=30"/],
  [{ realMoves: ['S1'], falseMoves: ['S1'] }, /"S1" is in real-moves, and also/],
])('%j is rejected', (settings, message) => expect(runOn(loadMarket(), settings)).rejects.toThrow(message));

test('assets left out of most windows are listed with their cause, and others are not', async () => {
  const gaps = [30, 70, 110, 150, 190, 230].map((from) => ({
    assetIndex: 1,
    factor: NaN,
    from,
    to: from + 1,
  }));
  const lateListing = { assetIndex: 2, factor: NaN, from: 0, to: 150 };
  const oneGap = { assetIndex: 3, factor: NaN, from: 200, to: 201 };
  const { leftOut } = await runOn(loadMarket([...gaps, lateListing, oneGap], { maxMissing: 0 }));
  expect(leftOut).toMatchObject([
    { security: 'S1', cause: 'missing' },
    { security: 'S2', cause: 'short-history' },
  ]);
});

test('the review checklist gives the return that its offer to drop the screens then gives', async () => {
  const loaded = loadMarket([{ assetIndex: 1, factor: 0.058, from: 60 }]);
  const settings = { preset: 'review', minAssets: 5, model: 'equal-weight' };
  const screened = (await runOn(loaded, settings)).review.conditions.at(-1);
  const unscreened = (
    await runOn(loaded, { ...settings, ...screened.offers[0].settings })
  ).review.conditions.at(-1);
  expect([screened.met, unscreened.met, unscreened.detail]).toEqual([false, true, screened.detail]);
  expect(new Set(screened.detail.match(/[\d.]+%/g)).size).toBe(2);
});

test('chosenSettings holds nothing from the preset or the data', async () => {
  const loaded = loadMarket([], { kind: 'returns' });
  const { chosenSettings, settings } = await runBacktest(
    loaded,
    { preset: 'review', minAssets: 5, anchor: 42 },
    inlineContext,
  );
  expect(settings).toMatchObject({ window: [63], from: '2020-01-01', costBps: 1, fractional: true });
  expect(chosenSettings).toMatchObject({ anchor: 42, minAssets: 5, fractional: false, commission: 0.004 });
  for (const key of ['window', 'from', 'costBps', 'haircut', 'periodsPerYear'])
    expect(chosenSettings[key], key).toBeUndefined();
});
