import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectReference } from '../support/backtest.ts';
import { runCliJson } from '../support/cli.ts';
import { readMarketFiles } from '../support/market.ts';

const dataDirectory = process.env.EIGENFLOOR_DATA;
const expected = JSON.parse(readFileSync(join(dataDirectory, 'reference/expected.json'), 'utf8'));

const runBacktest = (command) =>
  runCliJson([...command.split(' '), '--threads', '1'], { cwd: join(dataDirectory, 'data') });

// The reference adjusts no splits. Under a turnover limit its solver's error carries over between rebalances.
test.each(expected.filter(({ command }) => command.startsWith('backtest')))(
  '$command',
  ({ command, result }) =>
    expectReference(
      runBacktest(`${command} --no-adjust-splits`),
      result,
      command.includes('--max-turnover') ? 1e-4 : 1e-5,
    ),
);

test('china-800, whose halts leave gaps, runs from 2010 with no rebalance skipped and no halt settled', async () => {
  const { skipped, dates, events } = runBacktest('backtest china-800.csv.gz');
  const { quality } = await readMarketFiles(join(dataDirectory, 'data/china-800.csv.gz'));
  const lastDates = new Map(quality.delistings.map(({ security, date }) => [security, date]));
  expect([skipped, dates[0].slice(0, 4)]).toEqual([0, '2010']);
  const halts = events.filter(
    ({ kind, security, date }) => kind === 'delisting' && !(lastDates.get(security) < date),
  );
  expect(halts).toEqual([]);
});

test('the review preset on us-1500 gives its total return with and without the screens', () => {
  const { review } = runBacktest('backtest us-1500.csv.gz --preset review --no-adjust-splits');
  expect(review.conditions.at(-1)).toMatchObject({
    detail: expect.stringContaining('41.9% with them and 54.1% without'),
    offers: [{ settings: { screens: false } }],
  });
});
