import { expect, test } from 'vitest';
import { loadSynthetic } from '../../src/io/in-memory-market.ts';
import { formatSeriesCsv, formatUniverseCsv, generatePanelCsv } from '../../src/io/panel-csv.ts';
import { readContent } from '../support/reading.ts';

const { market, quality, hash, findings } = loadSynthetic();

test('the synthetic market has sectors, a crash, listings and delistings, and no warnings', () => {
  expect([market.panel.assets.length, market.panel.dates[0], market.panel.dates.at(-1)]).toEqual([
    1000,
    '2018-10-01',
    '2024-09-30',
  ]);
  expect(new Set(market.universe.snapshots[0].members.map(({ sector }) => sector)).size).toBe(10);
  expect(Math.min(quality.lateListings.length, quality.delistings.length)).toBeGreaterThan(50);
  const { returns } = market.benchmark;
  const monthlyGrowth = returns.map((_, t) =>
    returns.subarray(t, t + 21).reduce((level, dailyReturn) => level * (1 + dailyReturn), 1),
  );
  expect(Math.min(...monthlyGrowth)).toBeLessThan(0.85);
  expect(findings.filter(({ severity }) => severity !== 'note')).toEqual([]);
});

test('the synthetic market depends only on its seed', () => {
  expect([loadSynthetic(1).hash === hash, loadSynthetic(2).hash === hash]).toEqual([true, false]);
});

test('the synthetic market round-trips through its CSV exports', async () => {
  const auxiliaryFiles = {
    universe: formatUniverseCsv(market.universe),
    benchmark: formatSeriesCsv(market.benchmark),
  };
  const reread = await readContent([...generatePanelCsv(market.panel)].join(''), auxiliaryFiles);
  expect(reread.market.benchmark).toEqual(market.benchmark);
  expect(reread.market.universe.snapshots.map(({ members }) => new Set(members.map(JSON.stringify)))).toEqual(
    market.universe.snapshots.map(({ members }) => new Set(members.map(JSON.stringify))),
  );
  expect(reread.hash).toBe(hash);
});
