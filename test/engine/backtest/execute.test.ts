import { csvParse } from 'd3-dsv';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { executeChunk } from '../../../src/engine/backtest/execution/execute.ts';
import { computeCommission } from '../../../src/engine/backtest/execution/orders.ts';
import { resolveBacktestSettings } from '../../../src/engine/backtest/resolve-settings.ts';
import { formatTradeLines } from '../../../src/io/export/backtest-csv.ts';
import { splitIntoChunks } from '../../../src/runtime/backtest/stages.ts';
import { createPanel } from '../../support/backtest.ts';

const createAllocation = (row, weights) => {
  const held = [...weights.keys()].filter((i) => weights[i] > 0);
  return { row, held: new Int32Array(held), weights: new Float64Array(held.map((i) => weights[i])) };
};

function executeAllocations(series, allocations, settings = {}, kind) {
  const panel = createPanel(series, { kind });
  const chunk = { from: allocations[0].row, to: series[0].length, allocations };
  return executeChunk(panel, resolveBacktestSettings(panel, { capital: 10_000, ...settings }), chunk);
}

const NO_COMMISSION = { commission: 0, minCommission: 0 };
const repeatValue = (value, times) => new Array(times).fill(value);

describe('commission', () => {
  const schedule = resolveBacktestSettings(createPanel([[1]]));
  test.each([
    ['is 0.4 cents a share', 1000, 50, 4],
    ['is at least a dollar', 100, 50, 1],
    ['is at most 1% of the order', 1000, 0.2, 2],
    ['is at most 1% even where that is under a dollar', 2, 10, 0.2],
    ['is nothing on no order', 0, 10, 0],
  ])('%s', (_, shares, price, expected) =>
    expect(computeCommission(shares, price, schedule)).toBeCloseTo(expected, 12),
  );

  test('adds basis points of the value', () =>
    expect(computeCommission(1000, 50, { ...schedule, costBps: 5 })).toBeCloseTo(4 + 25, 12));
});

describe('a rebalance', () => {
  test('buys whole shares, cut so that they and their commissions fit the cash', () => {
    const { portfolio, trading } = executeAllocations([[10], [25]], [createAllocation(0, [0.5, 0.5])]);
    expect([...portfolio.shares]).toEqual([499, 199]);
    expect(trading[0].commissions).toBeCloseTo(1.996 + 1, 12);
    expect(portfolio.cash).toBeCloseTo(10_000 - 4990 - 4975 - 2.996, 9);
  });

  test('sells first, to pay for its buys', () => {
    const { portfolio, trading } = executeAllocations(
      [
        [10, 20],
        [50, 50],
      ],
      [createAllocation(0, [1, 0]), createAllocation(1, [0, 1])],
      NO_COMMISSION,
    );
    expect([...portfolio.shares]).toEqual([0, 400]);
    expect(trading[1]).toMatchObject({ turnover: 1, effectiveHoldings: 1, orders: 2 });
  });

  test('keeps a holding that has no close, and the cash meant for one', () => {
    const series = [
      [10, NaN],
      [10, NaN],
      [10, 10],
      [10, 10],
    ];
    const { portfolio, trading } = executeAllocations(
      series,
      [createAllocation(0, [0.2, 0, 0.8, 0]), createAllocation(1, [0, 0.5, 0, 0.5])],
      NO_COMMISSION,
    );
    expect([...portfolio.shares, portfolio.cash]).toEqual([200, 0, 0, 500, 3000]);
    expect(trading[1].skippedOrders).toBe(2);
  });
});

describe('a holding', () => {
  const delisted = [[10, 8, ...repeatValue(NaN, 12)]];

  test('becomes cash at its last close on the tenth date without one', () => {
    const { cash, incidents } = executeAllocations(delisted, [createAllocation(0, [1])], NO_COMMISSION);
    expect(cash.slice(10, 12)).toEqual([0, 8000]);
    expect(incidents).toMatchObject([{ kind: 'delisting', row: 11 }]);
  });

  test('with a later close, even after the end of the run, is halted and stays invested', () => {
    const panel = createPanel([[...delisted[0], 4]]);
    const options = resolveBacktestSettings(panel, { capital: 10_000, ...NO_COMMISSION });
    const executeUntil = (to) =>
      executeChunk(panel, options, { from: 0, to, allocations: [createAllocation(0, [1])] });
    expect(executeUntil(14)).toMatchObject({ incidents: [], portfolio: { cash: 0, assetIndexes: [0] } });
    expect(executeUntil(15).equity.slice(-2)).toEqual([8000, 4000]);
  });

  test('may be settled sooner, with a haircut, or never', () => {
    expect(
      executeAllocations(delisted, [createAllocation(0, [1])], {
        ...NO_COMMISSION,
        settleAfter: 2,
        haircut: 0.25,
      }).cash[3],
    ).toBe(6000);
    expect(
      executeAllocations(delisted, [createAllocation(0, [1])], { ...NO_COMMISSION, settleAfter: 0 }).portfolio
        .assetIndexes,
    ).toEqual([0]);
  });

  test('is settled at the close before a jump to five times its recent high', () => {
    const { equity, portfolio } = executeAllocations(
      [[10, 11, 55, 60]],
      [createAllocation(0, [1])],
      NO_COMMISSION,
    );
    expect([equity.at(-1), portfolio.assetIndexes]).toEqual([11_000, []]);
  });

  test('is kept through a rebound from a crash', () =>
    expect(executeAllocations([[10, 1, NaN, 9]], [createAllocation(0, [1])], NO_COMMISSION).equity).toEqual([
      10_000, 1000, 1000, 9000,
    ]));

  test('of returns resumes after a gap, and is written off at −100%', () => {
    const { equity, incidents } = executeAllocations(
      [[0, 0.1, NaN, 0.1, -1, 0.5]],
      [createAllocation(0, [1])],
      { costBps: 0 },
      'returns',
    );
    expect(equity.map(Math.round)).toEqual([10_000, 11_000, 11_000, 12_100, 0, 0]);
    expect(incidents).toMatchObject([{ kind: 'write-off', row: 4 }]);
  });
});

test('cash earns its yearly rate over a year of dates', () => {
  const { equity } = executeAllocations([repeatValue(NaN, 253)], [createAllocation(0, [1])], {
    cashRate: 0.05,
  });
  expect(equity.at(-1)).toBeCloseTo(10_500, 6);
});

test('cash is never negative, the trades balance the ledger, and splitting it into chunks changes nothing', async () => {
  const [assetCount, dateCount] = [5, 24];
  const arrayOfLength = (arbitrary, length) => fc.array(arbitrary, { minLength: length, maxLength: length });
  const close = fc.oneof(
    { weight: 8, arbitrary: fc.integer({ min: 900, max: 1100 }).map((cents) => cents / 100) },
    { weight: 2, arbitrary: fc.constant(NaN) },
    { weight: 1, arbitrary: fc.constantFrom(0.003, 0.7, 80, 4000) },
  );
  const settings = fc.record({
    capital: fc.constantFrom(3, 500, 1e6),
    fractional: fc.boolean(),
    costBps: fc.constantFrom(0, 10, 1000),
    minCommission: fc.constantFrom(1, 200),
    settleAfter: fc.nat(3),
    haircut: fc.constantFrom(0, 0.3, 1),
    cashRate: fc.constantFrom(0, 0.1),
  });
  const targetWeights = arrayOfLength(arrayOfLength(fc.nat(4), assetCount), dateCount / 3);
  const checkLedger = (series, given, targets) => {
    const panel = createPanel(series);
    const resolved = resolveBacktestSettings(panel, given);
    const allocations = targets.map((parts, i) =>
      createAllocation(
        3 * i,
        parts.map((part) => part / parts.reduce((a, b) => a + b)),
      ),
    );
    const { cash, equity } = executeChunk(panel, resolved, { from: 0, to: dateCount, allocations });
    expect(Math.min(...cash)).toBeGreaterThanOrEqual(0);

    let portfolio;
    const texts = splitIntoChunks(allocations, 0, dateCount, 6).map((chunk) => {
      const result = formatTradeLines(panel, resolved, { ...chunk, portfolio });
      portfolio = result.portfolio;
      return result.text;
    });
    expect(portfolio.cash).toBe(cash.at(-1));
    const trades = csvParse(texts.join(''));
    const shares = repeatValue(0, assetCount);
    const lastCloses = repeatValue(0, assetCount);
    let balance = given.capital;
    panel.dates.forEach((date, t) => {
      for (const entry of trades.filter((each) => each.date === date)) {
        if (entry.action === 'interest') balance += +entry.cash_flow;
        else {
          shares[panel.assets.indexOf(entry.security)] += +entry.shares;
          balance -= entry.shares * entry.price + +entry.commission;
        }
      }
      series.forEach((closes, i) => (lastCloses[i] = closes[t] || lastCloses[i]));
      const tolerance = 1e-12 * Math.max(given.capital, ...equity);
      expect(Math.min(...shares)).toBeGreaterThanOrEqual(0);
      expect(Math.abs(balance - cash[t])).toBeLessThan(tolerance);
      expect(
        Math.abs(shares.reduce((sum, n, i) => sum + n * lastCloses[i], balance) - equity[t]),
      ).toBeLessThan(tolerance);
    });
  };
  await fc.assert(
    fc.property(
      arrayOfLength(arrayOfLength(close, dateCount), assetCount),
      settings,
      targetWeights,
      checkLedger,
    ),
    {
      numRuns: 150,
    },
  );
});
