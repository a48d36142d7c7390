import { describe, expect, test } from 'vitest';
import { computeMarketHash } from '../../../src/engine/panel/market.ts';
import { screenInPlace } from '../../../src/engine/panel/screen.ts';
import { createPanelFromArrays } from '../../../src/io/in-memory-market.ts';
import { drawCloses } from '../../support/backtest.ts';
import { getFixturePath } from '../../support/cli.ts';
import { readMarketFiles } from '../../support/market.ts';
import { convertToPlainPanel } from '../../support/reading.ts';
import { screenPanel } from '../../support/screen.ts';

const formatDay = (t) => new Date(Date.UTC(2020, 0, 1 + t)).toISOString().slice(0, 10);
const createPanel = (series, kind) =>
  createPanelFromArrays({
    kind,
    dates: series[0].map((_, t) => formatDay(t)),
    assets: series.map((_, i) => `S${i}`),
    rows: series[0].map((_, t) => series.map((values) => values[t])),
  });
const screenSeries = (series, screens, kind) =>
  convertToPlainPanel(screenPanel(createPanel(series, kind), screens).panel);
const createOscillatingSeries = (length, level) =>
  Array.from({ length }, (_, t) => level * (1 + (t % 3) / 100));

test('every known defect in awkward.csv is reported', async () => {
  const { quality, market } = await readMarketFiles(getFixturePath('awkward.csv'));
  const formatEvents = (items) => items.map(({ security, date }) => `${security ?? ''} ${date}`.trim());
  expect(market.panel.dates).toHaveLength(520);
  // The count of the NumPy reference's read_prices.
  expect(market.panel.values.filter(Number.isFinite)).toHaveLength(39_966);
  expect(formatEvents(quality.droppedDays)).toEqual(['2021-11-06', '2022-01-15']);
  expect(formatEvents(quality.badTicks)).toEqual(['S03 2022-05-11', 'S05 2022-10-11']);
  expect(formatEvents(quality.delistings)).toEqual([
    'S00 2022-06-07',
    'S04 2022-08-25',
    'S12 2021-10-11',
    'S13 2021-01-04',
  ]);
  expect(formatEvents(quality.lateListings)).toEqual(['S10 2021-08-02', 'S11 2022-07-18']);
  expect(quality.paddedEndings.map(({ security }) => security)).toEqual(['S12', 'S13']);
  expect(quality.adjustedSplits).toMatchObject([{ security: 'S14', date: '2022-06-20', ratio: 0.1 }]);
  expect(quality.likelySurvivorship).toBe(false);
});

describe('trading days', () => {
  const tenSeries = Array.from({ length: 10 }, (_, i) => [10 + i, 11 + i, 12 + i]);

  test('a date is kept if half of the live securities have a value', () => {
    const [complete, gapped, late] = [
      [1, 2, 3],
      [1, null, 3],
      [null, null, 3],
    ];
    expect(screenSeries([complete, gapped, late, late]).dates).toHaveLength(3);
    expect(screenSeries([complete, gapped, gapped]).dates).toEqual([formatDay(0), formatDay(2)]);
    expect(screenSeries([complete, gapped, gapped], { tradingDays: false }).dates).toHaveLength(3);
  });

  test('a date is dropped if nine of ten values repeat, but not eight of ten or nine of nine', () => {
    const repeatFirstClose = (count) =>
      tenSeries.map((closes, i) => (i < count ? closes.with(1, closes[0]) : closes));
    expect(screenSeries(repeatFirstClose(9)).dates).toHaveLength(2);
    expect(screenSeries(repeatFirstClose(8)).dates).toHaveLength(3);
    expect(screenSeries(repeatFirstClose(9).slice(0, 9)).dates).toHaveLength(3);
  });

  test('a dropped row of returns compounds into the next', () => {
    const others = [0.01, null, 0.02];
    expect(screenSeries([[0.01, 0.1, 0.2], others, others], {}, 'returns').series[0]).toEqual([
      0.01,
      expect.closeTo(0.32, 14),
    ]);
  });
});

test.for([
  ['a fivefold jump that reverts is removed', [10, 50, 10], [10, null, 10]],
  [
    'a fall to one fifth that reverts on the fifth close is removed',
    [10, 2, 2, 2, null, 2, 2, 9],
    [10, null, null, null, null, null, null, 9],
  ],
  ['a fall that reverts on the sixth close is kept', [10, 2, 3, 3, 3, 3, 3, 9], [10, 2, 3, 3, 3, 3, 3, 9]],
  ['a jump by a factor just under five is kept', [10, 49, 10], [10, 49, 10]],
  ['a fall that reverts to exactly 0.8 of the level is kept', [10, 1, 8, 8], [10, 1, 8, 8]],
])('bad ticks: %s', ([, closes, expected]) => {
  const panel = [closes, createOscillatingSeries(closes.length, 5)];
  expect(screenSeries(panel).series[0]).toEqual(expected);
  expect(screenSeries(panel, { badTicks: false }).series[0]).toEqual(closes);
});

test('a panel with no usable value screens to an empty panel', () => {
  const { panel, quality } = screenInPlace(createPanel([[0, -1, null]]), {});
  expect(panel).toMatchObject({ assets: [], dates: [] });
  expect(quality.impossibleValues).toEqual([{ security: 'S0', date: formatDay(0), rows: 2 }]);
});

test('identical series and likely survivorship are reported', () => {
  const closes = drawCloses(29, 730);
  const series = [...closes, closes[0]];
  const { quality, findings } = screenPanel(createPanel(series));
  expect(quality.identical).toEqual([['S0', 'S29']]);
  expect(findings.map(({ code }) => code)).toEqual(['survivorship', 'identical-series']);
});

test('screening a copy leaves the original unchanged, and the hash depends on every value', () => {
  const panel = createPanel([[10, 0, 90, 10], createOscillatingSeries(4, 5)]);
  const before = computeMarketHash({ panel });
  expect(computeMarketHash({ panel: screenPanel(panel).panel })).not.toBe(before);
  expect(computeMarketHash({ panel })).toBe(before);
  expect(
    computeMarketHash({ panel: createPanel([[10, 0, 90, 10 + 2e-15], createOscillatingSeries(4, 5)]) }),
  ).not.toBe(before);
});

test.for([
  [{ dates: ['2020-02-30'] }, /not a date/],
  [{ dates: ['2020-01-01', '2020-01-01'], rows: [[1], [2]] }, /appears twice/],
  [{ rows: [[1, 2]] }, /2 entries, for 1/],
  [{ rows: [['1']] }, /not a number/],
])('invalid plain arrays are rejected: %o', ([changes, message]) => {
  expect(() =>
    createPanelFromArrays({ dates: ['2020-01-01'], assets: ['A'], rows: [[1]], ...changes }),
  ).toThrow(message);
});

test('quarterly dates and a calendar gap each produce a warning', () => {
  const getFindingCodes = (days) =>
    screenPanel(
      createPanelFromArrays({
        dates: days.map(formatDay),
        assets: ['A'],
        rows: days.map((t) => [100 + t / 10]),
      }),
    ).findings.map(({ code }) => code);
  expect([
    getFindingCodes([0, 91, 182, 273]),
    getFindingCodes([0, 1, 2, 40, 41]),
    getFindingCodes([0, 1, 2, 9, 10]),
  ]).toEqual([['unusual-frequency'], ['calendar-holes'], []]);
});
