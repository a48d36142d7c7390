import { mean, range } from 'd3-array';
import { describe, expect, test } from 'vitest';
import { formatDayNumber, getPeriodsPerYear, isWeekend } from '../../../src/engine/panel/calendar.ts';
import { computeMarketHash } from '../../../src/engine/panel/market.ts';
import { findValueRange, getSeries, withMaxMissing } from '../../../src/engine/panel/panel.ts';
import { findEligibleAssets } from '../../../src/engine/windows/eligibility.ts';
import { createPanel, drawCloses } from '../../support/backtest.ts';
import { screenPanel } from '../../support/screen.ts';

const closes = drawCloses(40, 400);
const convertToReturns = (series) => series.map((close, t) => (t > 0 ? close / series[t - 1] - 1 : 0.01));
const removeRows = (series, isRemoved) => series.map((value, t) => (isRemoved(t) ? NaN : value));
const countEligible = (panel, to) => findEligibleAssets(panel, undefined, [{ from: to - 63, to }]).length;

describe('maxMissing', () => {
  const createGappedPanel = (count) =>
    createPanel(closes.map((series, i) => removeRows(series, (t) => i < count && t === 150 + i)));

  test('auto bridges gaps if over a tenth of the assets have them', () => {
    expect([4, 5].map((count) => screenPanel(createGappedPanel(count)).panel.maxMissing)).toEqual([
      undefined,
      0.05,
    ]);
  });

  test('a given value overrides auto, and changes neither the values nor the hash', () => {
    const [strict, lenient] = [0, 0.1].map((maxMissing) => screenPanel(createGappedPanel(8), { maxMissing }));
    expect([countEligible(strict.panel, 200), countEligible(lenient.panel, 200)]).toEqual([32, 40]);
    expect(computeMarketHash(strict)).toBe(computeMarketHash(lenient));
    expect(countEligible(withMaxMissing(lenient.panel, 0), 200)).toBe(32);
    expect(withMaxMissing(lenient.panel, 0)).toBe(withMaxMissing(lenient.panel, 0));
  });
});

describe('calendars', () => {
  test.for([
    ['one asset', 1, (t) => t % 40 === 20],
    ['a third of the assets', 13, (t) => t % 40 === 20],
    ['two assets with week-long closures', 2, (t) => t % 80 >= 20 && t % 80 < 25],
  ])('%s on another exchange: every asset is eligible in every window', ([, count, isForeignHoliday]) => {
    const series = closes.map((one, i) =>
      removeRows(one, i < count ? isForeignHoliday : (t) => t % 40 === 10),
    );
    const { panel, quality } = screenPanel(createPanel(series));
    expect(quality.otherCalendar).toEqual(panel.assets.slice(0, count));
    expect(new Set(range(64, panel.dates.length).map((to) => countEligible(panel, to)))).toEqual(
      new Set([40]),
    );
  });

  test('a file of returns loses none across the holidays of two exchanges', () => {
    const foreign = removeRows(convertToReturns(closes[0]), (t) => t === 11);
    const others = closes.slice(1).map((series) => removeRows(convertToReturns(series), (t) => t === 10));
    const { panel } = screenPanel(createPanel([foreign, ...others], { kind: 'returns' }));
    const compound = (returns) => returns.reduce((growth, value) => growth * (1 + (value || 0)), 1);
    expect(compound(getSeries(panel, 0))).toBeCloseTo(compound(foreign), 12);
  });

  const dates = range(18_267, 18_667).map(formatDayNumber);
  const createSevenDayPanel = (series) => ({ ...createPanel(series), dates });
  const getFridayClose = (series, t) => series[dates.slice(0, t).findLastIndex((date) => !isWeekend(date))];

  test.for([
    ['30 stocks filled over weekends', 30, getFridayClose],
    ['3 stocks among coins', 3, () => NaN],
  ])('weekends are dropped for %s', ([, count, getWeekendClose]) => {
    const series = closes.map((one, i) =>
      one.map((close, t) => (i < count && isWeekend(dates[t]) ? getWeekendClose(one, t) : close)),
    );
    const { panel, findings } = screenPanel(createSevenDayPanel(series));
    expect(panel.dates).toEqual(dates.filter((date) => !isWeekend(date)));
    expect(findings.map(({ code }) => code)).toContain('weekend-rows');
  });

  test('coins keep their weekends, even beside one that rarely moves', () => {
    const pegged = dates.map((_, t) => (t % 70 === 2 || t > 395 ? 1.001 : 1)).fill(1.001, 394);
    const { panel } = screenPanel(createSevenDayPanel([...closes, pegged]));
    expect([panel.dates.length, getPeriodsPerYear(panel.dates)]).toEqual([400, 365]);
  });
});

describe('endings', () => {
  test.for([
    ['prices', 'daily', 10, 390],
    ['prices', 'daily', 9, 400],
    ['returns', 'daily', 10, 390],
    ['returns', 'daily', 9, 400],
    ['prices', 'monthly', 4, 396],
    ['prices', 'monthly', 3, 400],
  ])('%s, %s, with %i trailing repeats end at index %i', ([kind, frequency, repeatCount, expected]) => {
    const series = closes.with(0, closes[0].slice().fill(closes[0].at(-1 - repeatCount), -repeatCount));
    const raw = createPanel(kind === 'prices' ? series : series.map(convertToReturns), { kind, frequency });
    const findEnd = (settings) => findValueRange(getSeries(screenPanel(raw, settings).panel, 0)).to;
    expect([findEnd({}), findEnd({ trimPadding: false })]).toEqual([expected, 400]);
  });

  test('closes that stay at zero are listed, and a zero that recovers is not', () => {
    const series = closes.with(0, closes[0].slice().fill(0, 300)).with(1, closes[1].with(300, 0));
    const { panel, quality } = screenPanel(createPanel(series));
    expect(quality.zeroEndings).toEqual([{ security: 'S0', date: panel.dates[300] }]);
  });
});

describe('columns', () => {
  const returns = closes.map(convertToReturns);
  const scaleReturns = (series, factor) => series.map((value) => value * factor);
  function screenWithColumns(kind, columns, settings, stocks = kind === 'prices' ? closes : returns) {
    const raw = createPanel([...stocks, ...Object.values(columns)], { kind });
    const assets = [...raw.assets.slice(0, stocks.length), ...Object.keys(columns)];
    return screenPanel({ ...raw, assets }, settings);
  }
  const [first, second, third] = drawCloses(3, 400, 2);

  test.for([
    ['an unnamed rate among returns', 'returns', range(400).map((t) => (t < 200 ? 1e-4 : -2e-5)), 'accrual'],
    ['an unnamed yield among returns', 'returns', first.map((close) => close / 10), 'accrual'],
    ['an unnamed cash index', 'prices', range(400).map((t) => 100 * 1.0002 ** t), 'accrual'],
    ['an unnamed market factor', 'returns', range(400).map((t) => mean(returns, (one) => one[t])), 'market'],
  ])('%s is left out, unless keepSeries names it', ([, kind, series, cause]) => {
    const { panel, quality, findings } = screenWithColumns(kind, { X: series });
    expect([panel.assets.length, quality.nonStocks]).toEqual([
      40,
      [{ security: 'X', cause, excluded: true }],
    ]);
    const { settings } = findings.find(({ code }) => code === 'non-stocks').offers[0];
    expect(screenWithColumns(kind, { X: series }, settings).panel.assets).toContain('X');
  });

  test('yields and factors are known by name, but stocks with the tickers RF and CMA are kept', () => {
    const listExcluded = (...args) =>
      screenWithColumns(...args).quality.nonStocks.map(({ security }) => security);
    expect(listExcluded('prices', { DGS10: first, RF: second, 'High Yield': third })).toEqual(['DGS10']);
    const [factor, other] = [first, second].map((series) => scaleReturns(convertToReturns(series), 0.3));
    const stock = scaleReturns(convertToReturns(third), 2);
    expect(listExcluded('returns', { 'Mkt-RF': factor, SMB: other, CMA: stock })).toEqual(['Mkt-RF', 'SMB']);
  });

  test('a panel of rates alone is kept whole', () => {
    expect(screenWithColumns('prices', { DGS2: first, DGS10: second }, {}, []).panel.assets).toHaveLength(2);
  });

  test('a rescaled and rounded copy that starts late is named', () => {
    const copy = closes[3].map((close, t) => (t < 50 ? NaN : Math.round(close * 137) / 100));
    const { quality, findings } = screenWithColumns('prices', { 'S3.B': copy });
    expect(quality.rescaledCopies).toEqual([['S3', 'S3.B']]);
    expect(findings.find(({ code }) => code === 'rescaled-copies').message).toContain('S3 and S3.B');
  });
});
