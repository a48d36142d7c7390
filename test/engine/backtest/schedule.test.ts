import { expect, test } from 'vitest';
import { resolveBacktestSettings } from '../../../src/engine/backtest/resolve-settings.ts';
import { listRebalanceIndexes, selectCandidates } from '../../../src/engine/backtest/schedule.ts';
import { createDates } from '../../support/backtest.ts';

const dates = createDates(140).filter((date) => date !== '2020-01-27');

function listDates(settings, kind = 'prices') {
  const calendar = { dates, kind };
  return listRebalanceIndexes(
    calendar,
    resolveBacktestSettings(calendar, { window: 3, anchor: 4, ...settings }),
  ).map((row) => dates[row]);
}

test.each([
  [{ rebalance: 'daily', to: '2020-01-20' }, ['2020-01-16', '2020-01-17', '2020-01-20']],
  [{ rebalance: 'weekly', to: '2020-02-03' }, ['2020-01-16', '2020-01-20', '2020-01-28', '2020-02-03']],
  [
    { rebalance: 'monthly', from: '2020-02-15', to: '2020-04-30' },
    ['2020-02-17', '2020-03-02', '2020-04-01'],
  ],
  [{ rebalance: 'quarterly' }, ['2020-01-16', '2020-04-01', '2020-07-01']],
  [{ rebalance: 'quarterly', window: [3, 5], to: '2020-03-31' }, ['2020-01-20']],
])('%j trades on %j', (settings, expected) => expect(listDates(settings)).toEqual(expected));

test('returns need one date fewer than closes', () => expect(listDates({}, 'returns')[0]).toBe('2020-01-15'));

test('the review preset is overridden by explicit settings', () => {
  const resolved = resolveBacktestSettings({ dates, kind: 'prices' }, { preset: 'review', to: '2025-01-01' });
  expect(resolved).toMatchObject({ from: '2020-01-01', to: '2025-01-01', minAssets: 500 });
});

test('candidates are the largest common stocks, ties by ticker, taken before they are matched to prices', () => {
  const createMember = (ticker, marketCap, commonStock = true) => ({ ticker, marketCap, commonStock });
  const members = [
    createMember('C', 5),
    createMember('ADR', 99, false),
    createMember('UNPRICED', 9),
    createMember('B', 5),
    createMember('A', 7),
  ];
  const listCandidates = (options, list = members) => [
    ...selectCandidates({ members: list }, ['A', 'B', 'C', 'ADR'], options),
  ];
  expect(listCandidates({ top: 3, commonOnly: true })).toEqual([0, 1]);
  expect(listCandidates({ top: 3, commonOnly: false })).toEqual([0, 3]);
  expect(
    listCandidates({ top: 1, commonOnly: true }, [createMember('B', null), createMember('C', null)]),
  ).toEqual([1, 2]);
});
