import { describe, expect, test } from 'vitest';
import { estimateRisk } from '../../../src/engine/backtest/estimate.ts';
import { executeChunk } from '../../../src/engine/backtest/execution/execute.ts';
import { optimizePortfolio } from '../../../src/engine/backtest/optimize.ts';
import { solveMinimumVariance } from '../../../src/engine/optimizer/minimum-variance.ts';
import { gatherReturns } from '../../../src/engine/panel/returns.ts';
import { RISK_MODELS } from '../../../src/engine/risk/registry.ts';
import { withScratch } from '../../../src/linalg/memory.ts';
import { runInlineBacktest, createPanel, drawCloses } from '../../support/backtest.ts';

const panel = createPanel(drawCloses(40, 160));
const modelOptions = {
  factors: 2,
  factorRule: 'fixed',
  maxFactors: 8,
  varianceFloor: 1e-4,
  longFactors: 5,
  halfLife: 30,
  solver: 'auto',
};
const schedule = { window: 21, anchor: 42 };

const createWindow = (from, to) => ({
  returns: gatherReturns(panel, [...panel.assets.keys()], { from, to }),
  demeaned: false,
});
const createWindows = () => ({
  anchor: createWindow(1, 43),
  short: createWindow(43, 64),
  long: createWindow(1, 64),
});

describe.each(Object.keys(RISK_MODELS))('%s', (model) => {
  test("gives the backtest's first weights from plain matrices and its own options", async () => {
    const [expected] = (await runInlineBacktest(panel, { model, ...schedule, ...modelOptions })).runs[0]
      .rebalances;
    const { weights } = withScratch(() =>
      solveMinimumVariance(RISK_MODELS[model].fit(createWindows(), modelOptions), 0.1),
    );
    expect(Array.from(expected.held, (assetIndex) => weights[assetIndex])).toEqual([...expected.weights]);
  });
});

test('windows that are reused with another k are decomposed again', () => {
  const windows = createWindows();
  const countFactors = (factors) =>
    RISK_MODELS.pca.fit(windows, { ...modelOptions, factors }).loadings.columns;
  expect([2, 4, 2].map(countFactors)).toEqual([2, 4, 2]);
});

test("the three stages, run one rebalance at a time on the current holdings, give the backtest's equity", async () => {
  const { settings, runs } = await runInlineBacktest(panel, schedule);
  const dateIndexes = runs[0].rebalances.map(({ row }) => row);
  const equity = [];
  let portfolio;
  dateIndexes.forEach((dateIndex, i) => {
    const [allocations] = estimateRisk(panel, settings, [{ dateIndex }], (estimate) =>
      optimizePortfolio(estimate, settings),
    );
    const ledger = executeChunk(panel, settings, {
      from: dateIndex,
      to: dateIndexes[i + 1] ?? panel.dates.length,
      allocations,
      portfolio,
    });
    equity.push(...ledger.equity);
    ({ portfolio } = ledger);
  });
  expect(dateIndexes.length).toBeGreaterThan(3);
  expect(equity).toEqual(runs[0].equity);
});
