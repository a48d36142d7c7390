// Small files that each hold one market event. Most are base.csv with an event for S00 on 2022-09-26.

import { expect, test } from 'vitest';
import { weightsByName } from '../../../src/io/export/backtest-json.ts';
import { runBacktest } from '../../../src/runtime/backtest/run-backtest.ts';
import { findFinding, inlineContext } from '../../support/backtest.ts';
import { getFixturePath, runCli, runCliJson } from '../../support/cli.ts';
import { readMarketFiles } from '../../support/market.ts';

const getCasePath = (name) => getFixturePath(`cases/backtest/${name}.csv.gz`);
const runCase = async (name, settings = {}, importSettings = {}) =>
  runBacktest(await readMarketFiles(getCasePath(name), importSettings), settings, inlineContext);
const getMetrics = async (...args) => (await runCase(...args)).runs[0].metrics;
const listWeights = (result) =>
  result.runs[0].rebalances.map((rebalance) => weightsByName(result, rebalance));

const base = await runCase('base');
const baseMetrics = base.runs[0].metrics;

function expectNearBase(metrics) {
  for (const name of ['totalReturn', 'volatility'])
    expect(Math.abs(metrics[name] - baseMetrics[name]), name).toBeLessThan(0.005);
}

test('base returns −8.76% at 14.73% volatility, holds S00 at the cap, and raises no event', () => {
  expect(baseMetrics.totalReturn).toBeCloseTo(-0.0876, 4);
  expect(baseMetrics.volatility).toBeCloseTo(0.1473, 4);
  for (const weights of listWeights(base)) expect(weights.S00).toBeCloseTo(0.1, 9);
  expect(base.findings.map(({ code }) => code)).toEqual(['survivorship', 'no-universe']);
});

test.each(['split2', 'split9', 'rev5', 'split3for2', 'tick-x3', 'pence-8days'])(
  '%s is within half a point of base',
  async (name) => expectNearBase(await getMetrics(name)),
);

test('split2-down6 keeps the fall of 6% on the date of its split', async () =>
  expect((await getMetrics('split2-down6')).totalReturn).toBeCloseTo(-0.0927, 3));

test.each(['split2', 'split3for2', 'split9', 'rev5'])(
  '%s, left unadjusted, has base as its other reading',
  async (name) => {
    const [{ otherReading }] = (await runCase(name, {}, { adjustSplits: false })).runs;
    expect(otherReading.events).toMatchObject([{ security: 'S00', date: '2022-09-26' }]);
    expectNearBase(otherReading.metrics);
  },
);

test('real-crash-rebound shows both readings, and the real one has 19.8% volatility', async () => {
  const [{ metrics, otherReading }] = (await runCase('real-crash-rebound')).runs;
  expect(metrics.volatility).toBeLessThan(0.155);
  expect(otherReading.metrics.volatility).toBeCloseTo(0.198, 3);
  expect(otherReading.events).toMatchObject([{ kind: 'bad-tick', security: 'S00', date: '2022-09-26' }]);
});

test('bankrupt-zero exits 2 with a question, and its total loss returns −18.29%', () => {
  const args = ['backtest', getCasePath('bankrupt-zero'), '--threads', '1'];
  const { status, stderr } = runCli(args);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/goes to zero.*S00 on 2022-09-26/)]);
  const flags = /total loss: (.*)/.exec(stderr)[1].replaceAll("'", '').split(' ');
  const { metrics, events, otherReading } = runCliJson([...args, ...flags]);
  expect(metrics.totalReturn).toBeCloseTo(-0.1829, 4);
  expect([events, otherReading]).toMatchObject([[{ kind: 'write-off', security: 'S00' }], undefined]);
});

test('bankrupt-zero is not asked about if its payout is given, or if the run ends before the zero', async () => {
  expect((await getMetrics('bankrupt-zero', { haircuts: ['S00=0'] })).totalReturn).toBeCloseTo(-0.0914, 4);
  expect((await getMetrics('bankrupt-zero', { haircut: 1 })).totalReturn).toBeCloseTo(-0.1829, 4);
  const to = '2022-09-23';
  expect(await getMetrics('bankrupt-zero', { to })).toEqual(await getMetrics('base', { to }));
});

test.each([{ to: '2022-09-26' }, { settleAfter: 0 }, { haircut: 0.3 }])(
  'bankrupt-zero is asked about under %j',
  (settings) =>
    expect(runCase('bankrupt-zero', settings)).rejects.toMatchObject({ finding: { code: 'zero-close' } }),
);

test.each([{ to: '2022-09-26' }, { to: '2022-09-28', settleAfter: 0 }])(
  'bankrupt-zero is written off within a run of %j',
  async (settings) => {
    const [{ events }] = (await runCase('bankrupt-zero', { ...settings, haircuts: ['S00=1'] })).runs;
    expect(events).toMatchObject([{ kind: 'write-off', date: '2022-09-26' }]);
  },
);

test('halt-as-delisting stays invested through the halt, and returns −12.27%', async () => {
  const [{ metrics, events }] = (await runCase('halt-as-delisting')).runs;
  expect(metrics.totalReturn).toBeCloseTo(-0.1227, 4);
  expect(events.map(({ kind }) => kind)).not.toContain('delisting');
});

test('padded-dead gives no weight after the last move, and returns 10.24%', async () => {
  const { quality } = await readMarketFiles(getCasePath('padded-dead'));
  const result = await runCase('padded-dead');
  expect(quality.paddedEndings.length).toBeGreaterThan(0);
  const lastDates = new Map(quality.delistings.map(({ security, date }) => [security, date]));
  for (const rebalance of result.runs[0].rebalances) {
    const previousDate = result.dates[result.dates.indexOf(rebalance.date) - 1];
    const dead = Object.keys(weightsByName(result, rebalance)).filter(
      (name) => lastDates.get(name) < previousDate,
    );
    expect(dead).toEqual([]);
  }
  expect(result.runs[0].metrics.totalReturn).toBeCloseTo(0.1024, 4);
});

test('two-calendars can use all 20 stocks', async () => {
  const { runs, leftOut } = await runCase('two-calendars');
  expect([new Set(runs[0].rebalances.map(({ assets }) => assets)), leftOut]).toEqual([new Set([20]), []]);
});

test('the review preset allows no gaps unless max-missing is given, and the stocks left out are named', async () => {
  const settings = { preset: 'review', minAssets: 10 };
  const strict = await runCase('two-calendars', settings);
  expect(strict.runs[0].rebalances[0].assets).toBe(14);
  expect(strict.leftOut).toMatchObject(new Array(6).fill({ cause: 'missing', fraction: 1 }));
  expect(findFinding(strict, 'often-left-out').message).toContain(
    `6 for gaps (${strict.leftOut[0].security}`,
  );
  const bridged = await runCase('two-calendars', settings, { maxMissing: 0.05 });
  expect(bridged.runs[0].rebalances[0].assets).toBe(20);
  expect([strict, bridged].map(({ review }) => review.conditions.at(-2).met)).toEqual([true, false]);
});

test('seven-day-year has 24.9% volatility, and a yearly return that compounds over calendar days', async () => {
  const { dates, runs } = await runCase('seven-day-year');
  const { totalReturn, annualReturn, volatility } = runs[0].metrics;
  const years = (Date.parse(dates.at(-1)) - Date.parse(dates[0])) / (365 * 86_400_000);
  expect((1 + annualReturn) ** years).toBeCloseTo(1 + totalReturn, 10);
  expect(Math.abs(annualReturn - 0.317)).toBeLessThan(0.001);
  expect(volatility).toBeCloseTo(0.249, 3);
});

test('french-saturdays has 313 rows in a year', async () =>
  expect((await runCase('french-saturdays', { cap: 1, factors: 1 })).settings.periodsPerYear).toBe(313));

test('ffill-weekends runs on weekdays only', async () => {
  const { dates, settings } = await runCase('ffill-weekends');
  expect(new Set(dates.map((date) => new Date(date).getUTCDay()))).toEqual(new Set([1, 2, 3, 4, 5]));
  expect(settings.periodsPerYear).toBe(252);
});

test('rf-column trades neither RF nor Mkt-RF, and has 14.7% volatility', async () => {
  const result = await runCase('rf-column');
  expect(
    listWeights(result)
      .flatMap(Object.keys)
      .filter((name) => name.includes('RF')),
  ).toEqual([]);
  expect(result.runs[0].metrics.volatility).toBeCloseTo(0.147, 3);
  expect(findFinding(result, 'non-stocks').message).toContain('Mkt-RF');
});

test('duplicate-class has a finding that names the pair', async () => {
  const result = await runCase('duplicate-class');
  const copy = result.data.assets.find((name) => !base.data.assets.includes(name));
  const { message } = findFinding(result, 'rescaled-copies');
  for (const name of ['S00', copy]) expect(message).toMatch(new RegExp(`\\b${RegExp.escape(name)}\\b`));
});

test('merger names the six pinned stocks, and its offer leaves them out', async () => {
  const pinned = ['S20', 'S21', 'S22', 'S23', 'S24', 'S25'];
  const { severity, message, offers } = findFinding(await runCase('merger'), 'pinned-prices');
  expect([severity, message.match(/S\d\d/g)]).toEqual(['warning', pinned]);
  const result = await runCase('merger', offers[0].settings);
  expect(
    listWeights(result)
      .flatMap(Object.keys)
      .filter((name) => pinned.includes(name)),
  ).toEqual([]);
  expect([findFinding(result, 'pinned-prices'), result.leftOut]).toEqual([undefined, []]);
});

test('cheap-share-fee says that the 1% cap binds, and offers costs in basis points', async () => {
  const capped = await runCase('cheap-share-fee');
  const { message, offers } = findFinding(capped, 'commission-cap-binds');
  expect(message).toMatch(/cap of 1%.*\$35,070/);
  const result = await runCase('cheap-share-fee', offers[0].settings);
  expect(result.runs[0].metrics.commissions / capped.runs[0].metrics.commissions).toBeCloseTo(0.1, 1);
  expect(findFinding(result, 'commission-cap-binds')).toBeUndefined();
});
