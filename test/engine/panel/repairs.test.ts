import { describe, expect, test } from 'vitest';
import { computeMarketHash } from '../../../src/engine/panel/market.ts';
import { getSeries } from '../../../src/engine/panel/panel.ts';
import { migrateQuality } from '../../../src/engine/panel/quality.ts';
import { getRepairKey, settleRepairs, toggleRepairs } from '../../../src/engine/panel/repairs.ts';
import { buildQualityTables, buildRepairsTable } from '../../../src/presentation/data/tables.ts';
import { createPanel, drawCloses } from '../../support/backtest.ts';
import { screenPanel } from '../../support/screen.ts';

const EVENT_INDEX = 120;
const closes = drawCloses(20, 300);
const { dates } = createPanel(closes);
const EVENT_KEY = `S0@${dates[EVENT_INDEX]}`;

const scaleCloses = (series, factor, from, to = series.length) =>
  series.map((close, t) => (t >= from && t < to ? close * factor : close));
const convertToReturns = (series) => series.map((close, t) => close / series[t - 1] - 1);

function createEventPanel(series, kind = 'prices') {
  const all = closes.with(0, series);
  return createPanel(kind === 'prices' ? all : all.map((one) => convertToReturns(one).with(0, 0.01)), {
    kind,
  });
}

function expectSameValues(actual, expected) {
  expect([...actual]).toEqual(
    [...expected].map((value) => (Number.isNaN(value) ? NaN : expect.closeTo(value, 9))),
  );
}

function listReturns(panel) {
  const series = [...getSeries(panel, 0)];
  return (panel.kind === 'prices' ? convertToReturns(series) : series).slice(1);
}

describe.for(['prices', 'returns'])('in %s', (kind) => {
  test.for([
    ['a 2-for-1 split', 1 / 2, undefined, 'split'],
    ['a 9-for-1 split', 1 / 9, undefined, 'split'],
    ['a 3-for-2 split', 2 / 3, undefined, 'split'],
    ['a 1-for-5 split', 5, undefined, 'split'],
    ['a lasting change to pence', 100, undefined, 'unit-change'],
    ['three closes in pounds', 1 / 100, 3, 'unit-change'],
    ['sixty closes in pounds', 1 / 100, 60, 'unit-change'],
    ['one tripled close', 3, 1, 'bad-tick'],
    ['a split that is two days early', 1 / 2, 2, 'bad-tick'],
  ])('%s is repaired, and can be undone', ([, factor, rowCount, repairKind]) => {
    const raw = createEventPanel(
      scaleCloses(closes[0], factor, EVENT_INDEX, rowCount && EVENT_INDEX + rowCount),
      kind,
    );
    const { panel, quality } = screenPanel(raw);
    expect(quality.repairs).toMatchObject([{ kind: repairKind, date: dates[EVENT_INDEX], applied: true }]);
    expectSameValues(listReturns(panel), convertToReturns(closes[0]).slice(1));
    expectSameValues(getSeries(toggleRepairs(panel, quality.repairs), 0), getSeries(raw, 0));

    const kept = screenPanel(raw, { notSplits: [EVENT_KEY] });
    expect(kept.quality.repairs).toMatchObject([{ applied: false, status: 'settled' }]);
    expect(computeMarketHash(kept)).toBe(computeMarketHash({ panel: raw }));
    expectSameValues(getSeries(toggleRepairs(kept.panel, kept.quality.repairs), 0), getSeries(panel, 0));
  });
});

test('a clean panel keeps its hash, and has no repair', () => {
  const raw = createPanel(closes);
  const { panel, quality } = screenPanel(raw);
  expect([computeMarketHash({ panel }), quality.repairs]).toEqual([computeMarketHash({ panel: raw }), []]);
});

test('with adjustSplits off, a split and a small tick stay in the panel, and are ambiguous', () => {
  const raw = createEventPanel(scaleCloses(scaleCloses(closes[0], 1 / 2, EVENT_INDEX), 3, 200, 201));
  const { panel, quality, findings } = screenPanel(raw, { adjustSplits: false });
  expect(panel.values).toEqual(raw.values);
  expect(quality.repairs.map(({ status }) => status)).toEqual(['ambiguous', 'ambiguous']);
  expect(findings.map(({ code }) => code)).toEqual(['suspected-splits', 'large-moves']);
});

test('a halving that volatile days follow is not adjusted', () => {
  const crash = scaleCloses(closes[0], 0.49, EVENT_INDEX).map((close, t) =>
    t > EVENT_INDEX && t < EVENT_INDEX + 6 ? close * (t % 2 ? 0.88 : 1.1) : close,
  );
  expect(screenPanel(createEventPanel(crash)).quality.repairs).toMatchObject([{ applied: false }]);
});

test('a fall by a third on the last date before a delisting is no split', () => {
  const series = scaleCloses(closes[0], 2 / 3, EVENT_INDEX).fill(NaN, EVENT_INDEX + 1);
  expect(screenPanel(createEventPanel(series)).quality.repairs).toEqual([]);
});

test('a halving of the whole market is no split', () => {
  const { quality } = screenPanel(createPanel(closes.map((series) => scaleCloses(series, 0.5, EVENT_INDEX))));
  expect([quality.adjustedSplits, quality.suspectedSplits]).toEqual([[], []]);
});

test('a halving across a halt is only possible, and either setting adjusts it', () => {
  const raw = createEventPanel(
    scaleCloses(closes[0], 0.5, EVENT_INDEX).fill(NaN, EVENT_INDEX - 3, EVENT_INDEX),
  );
  expect(screenPanel(raw).quality.repairs).toMatchObject([
    { kind: 'split', applied: false, status: 'ambiguous' },
  ]);
  for (const settings of [{ adjustSplits: true }, { repairMoves: [EVENT_KEY] }])
    expect(screenPanel(raw, settings).quality.adjustedSplits).toMatchObject([{ ratio: 2 }]);
});

test('removed closes are ambiguous, and are restored at the scale of a later split', () => {
  const crash = scaleCloses(closes[0], 0.15, EVENT_INDEX, EVENT_INDEX + 3);
  const raw = createEventPanel(scaleCloses(crash, 1 / 4, 200));
  const { panel, quality } = screenPanel(raw);
  expect(quality.badTicks.map(({ date }) => date)).toEqual(dates.slice(EVENT_INDEX, EVENT_INDEX + 3));
  expect(quality.repairs).toMatchObject([
    { kind: 'bad-tick', status: 'ambiguous', endDate: dates[EVENT_INDEX + 3] },
    { kind: 'split', applied: true },
  ]);
  const expected = scaleCloses(crash, 1 / 4, 0);
  expectSameValues(getSeries(toggleRepairs(panel, quality.repairs.slice(0, 1)), 0), expected);
  expectSameValues(getSeries(screenPanel(raw, { notSplits: [EVENT_KEY] }).panel, 0), expected);
});

test('an unexplained jump is a warning, whose offer takes it out', () => {
  const raw = createEventPanel(scaleCloses(closes[0], 259, EVENT_INDEX));
  const { panel, findings } = screenPanel(raw);
  expect(panel.values).toEqual(raw.values);
  expect(findings).toMatchObject([
    { code: 'large-moves', severity: 'warning', place: { security: 'S0', date: dates[EVENT_INDEX] } },
  ]);
  expect(listReturns(screenPanel(raw, findings[0].offers[0].settings).panel)[EVENT_INDEX - 1]).toBeCloseTo(
    0,
    12,
  );
});

test('repairMoves takes out a move too small to be listed, and reports a key that matches none', () => {
  const raw = createEventPanel(scaleCloses(closes[0], 0.85, EVENT_INDEX));
  const { panel, findings } = screenPanel(raw, { repairMoves: [EVENT_KEY, 'S0@1999-01-01'] });
  expect(listReturns(panel)[EVENT_INDEX - 1]).toBeCloseTo(0, 12);
  expect(findings.map(({ code }) => code)).toEqual(['unknown-moves', 'repaired-moves']);
});

test('settling a repair moves its key between the lists, and keeps the other choices', () => {
  const repair = { security: 'A', date: '2020-01-02' };
  expect(settleRepairs(undefined, [repair], false)).toStrictEqual({ notSplits: ['A@2020-01-02'] });
  const applied = settleRepairs({ notSplits: ['B', getRepairKey(repair)] }, [repair], true);
  expect(applied).toEqual({ notSplits: ['B'], repairMoves: ['A@2020-01-02'] });
  expect(settleRepairs(applied, [repair], false)).toEqual({
    notSplits: ['B', 'A@2020-01-02'],
    repairMoves: [],
  });
});

test('a Quality without repairs gets them from its splits and ticks, and fills every table', () => {
  const series = scaleCloses(scaleCloses(closes[0], 0.15, EVENT_INDEX, EVENT_INDEX + 2), 1 / 4, 200);
  const { panel, quality } = screenPanel(createEventPanel(series), { adjustSplits: false });
  const addedFields = [
    'repairs',
    'zeroEndings',
    'paddedEndings',
    'nonStocks',
    'otherCalendar',
    'rescaledCopies',
  ];
  const stored = Object.fromEntries(
    Object.entries(quality).filter(([field]) => !addedFields.includes(field)),
  );
  const migrated = migrateQuality(stored);
  expect(migrateQuality(migrated)).toBe(migrated);
  expect(buildRepairsTable(migrated.repairs).rows).toHaveLength(2);
  const listRowCounts = (source) => buildQualityTables(panel, source).map(({ rows }) => rows.length);
  expect(listRowCounts(migrated)).toEqual(listRowCounts(quality));
  expect(toggleRepairs(panel, migrated.repairs).values).toEqual(toggleRepairs(panel, quality.repairs).values);
});
