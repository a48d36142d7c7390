import { expect, test } from 'vitest';
import { getPeriodsPerYear, isWeekend } from '../../../src/engine/panel/calendar.ts';
import { gatherReturns } from '../../../src/engine/panel/returns.ts';
import { findEligibleAssets } from '../../../src/engine/windows/eligibility.ts';
import { getFixturePath } from '../../support/cli.ts';
import { readMarketFiles } from '../../support/market.ts';

const EVENT_DATE = '2022-09-26';
const readCase = (name, settings) =>
  readMarketFiles(getFixturePath(`cases/backtest/${name}.csv.gz`), settings);
const listReturns = ({ market: { panel } }) => [
  ...gatherReturns(panel, [0], { from: 1, to: panel.dates.length }).data,
];
const base = await readCase('base');

// The last entry is the real move that the case adds to the return of `base` on the event's date.
test.for([
  ['split2', 'split', 2, 1],
  ['split9', 'split', 9, 1],
  ['split3for2', 'split', 1.5, 1],
  ['rev5', 'split', 1 / 5, 0.98],
  ['split2-down6', 'split', 2, 0.9434],
  ['tick-x3', 'bad-tick', 1 / 3, 1],
  ['pence-8days', 'unit-change', 100, 1],
])('%s is repaired as a %s, to the returns of base', async ([name, kind, ratio, realStep]) => {
  const loaded = await readCase(name);
  expect(loaded.quality.repairs).toMatchObject([
    { kind, security: 'S00', date: EVENT_DATE, ratio, applied: true },
  ]);
  const { dates } = base.market.panel;
  const expected = listReturns(base).map((value, i) =>
    dates[i + 1] === EVENT_DATE ? (1 + value) * realStep - 1 : value,
  );
  expect(listReturns(loaded)).toEqual(expected.map((value) => expect.closeTo(value, 3)));
});

test('real-crash-rebound is ambiguous, and notSplits restores its three closes', async () => {
  const { quality } = await readCase('real-crash-rebound');
  expect([quality.badTicks.length, quality.repairs]).toMatchObject([
    3,
    [{ applied: true, status: 'ambiguous' }],
  ]);
  const restored = await readCase('real-crash-rebound', { notSplits: [`S00@${EVENT_DATE}`] });
  expect(restored.market.panel.values.some(Number.isNaN)).toBe(false);
});

test.for(['base', 'merger', 'halt-as-delisting', 'bankrupt-zero'])(
  'no move of %s is repaired',
  async (name) => {
    expect((await readCase(name)).quality.repairs.filter(({ applied }) => applied)).toEqual([]);
  },
);

test('two-calendars keeps all 20 securities usable', async () => {
  const { panel } = (await readCase('two-calendars')).market;
  expect(findEligibleAssets(panel, undefined, [{ from: 1, to: 316 }])).toHaveLength(20);
});

test.for([
  ['seven-day-year', 365, true],
  ['french-saturdays', 313, true],
  ['ffill-weekends', 252, false],
])('%s has %i rows in a year', async ([name, ...expected]) => {
  const { dates } = (await readCase(name)).market.panel;
  expect([getPeriodsPerYear(dates), dates.some(isWeekend)]).toEqual(expected);
});

test.for([
  ['rf-column', 'non-stocks', 'RF, Mkt-RF'],
  ['duplicate-class', 'rescaled-copies', 'S00 and S00.B'],
  ['padded-dead', 'padded-endings', '5 securities'],
  ['bankrupt-zero', 'zero-endings', `S00 (${EVENT_DATE})`],
])('%s has the finding %s', async ([name, code, text]) => {
  const { findings } = await readCase(name);
  expect(findings.find((finding) => finding.code === code).message).toContain(text);
});
