import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readMarketFiles } from '../support/market.ts';

const loadMarket = (name, settings) =>
  readMarketFiles(join(process.env.EIGENFLOOR_DATA, 'data', name), settings);

// Date, asset and close counts from the NumPy reference's read_prices.
test.for([
  ['ftse.csv.gz', 5939, 64, 380067],
  ['sp500.csv.gz', 1259, 505, 619040],
  ['us-1500.csv.gz', 2408, 1500, 3440567],
  ['us-all.csv.gz', 2054, 6711, 10037615],
])('screening %s keeps the same counts as the reference', async ([name, ...expected]) => {
  const { dates, assets, values } = (await loadMarket(name, { adjustSplits: false })).market.panel;
  expect([dates.length, assets.length, values.filter((value) => !Number.isNaN(value)).length]).toEqual(
    expected,
  );
});

test('the known defects of the real panels are reported', async () => {
  expect((await loadMarket('us-all.csv.gz')).quality.badTicks).toContainEqual(
    expect.objectContaining({ security: 'LBTYA', date: '2019-09-20' }),
  );
  const { adjustedSplits, badTicks, likelySurvivorship } = (await loadMarket('sp500.csv.gz')).quality;
  expect(adjustedSplits.map(({ security }) => security)).toEqual(['DISCA', 'DISCK']);
  expect(badTicks).toContainEqual(expect.objectContaining({ security: 'LNT', date: '2016-05-19' }));
  expect(likelySurvivorship).toBe(true);
});

test.for([
  ['china-800.csv.gz', 0.05],
  ['ftse.csv.gz', undefined],
  ['us-all.csv.gz', undefined],
])('%s gets maxMissing %s, and loses no column', async ([name, expected]) => {
  const { market, quality } = await loadMarket(name);
  expect([market.panel.maxMissing, quality.nonStocks]).toEqual([expected, []]);
});
