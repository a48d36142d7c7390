import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readMarketFiles } from '../support/market.ts';
import { expectSameReturns } from '../support/same-returns.ts';

const directory = join(process.env.EIGENFLOOR_DATA, 'formats');
const entries = JSON.parse(readFileSync(join(directory, 'expected.json'), 'utf8'));

test.for(entries)('$file is read as expected with default settings', async (entry) => {
  const { market, reading } = await readMarketFiles(join(directory, entry.file));
  const { assets, dates, kind, values } = market.panel;
  expect({ assets: assets.length, dates: dates.length, first: dates[0], last: dates.at(-1), kind }).toEqual({
    assets: entry.assets,
    dates: entry.dates,
    first: entry.first,
    last: entry.last,
    kind: entry.kind,
  });
  if (entry.lastClose) {
    expect(reading.valueColumn).toBe(entry.read);
    expect(values.at(-1)).toBe(entry.lastClose);
  }
  if (entry.sameReturnsAs)
    expectSameReturns(
      market.panel,
      (await readMarketFiles(join(directory, entry.sameReturnsAs))).market.panel,
    );
});
