import { mean, range } from 'd3-array';
import { expect, test } from 'vitest';
import { runDiagnosis } from '../../src/runtime/diagnosis/diagnose.ts';
import { runPanelHistory } from '../../src/runtime/diagnosis/history.ts';
import { createReturnPanel, diagnosePanel, drawModelReturns, STRONG_FACTORS } from '../support/diagnosis.ts';
import { withPool } from '../support/pool.ts';

test('the calibration recovers the model that drew the panel', () => {
  const model = { ...STRONG_FACTORS, specificSpread: 0.5, specificDf: 8 };
  const fits = range(12).map(
    (path) =>
      diagnosePanel(createReturnPanel(drawModelReturns(1000, 200, { ...model, path })), { screens: false })
        .calibration,
  );
  const getRelativeError = (value, truth) => Math.abs(mean(fits, value) / truth - 1);
  // Calibrated loadings have a mean square of 1; the model's first has 1.25.
  [0.4 * Math.sqrt(1.25), 0.25, 0.15].forEach((truth, j) =>
    expect(getRelativeError((fit) => fit.factorVolatilities[j], truth)).toBeLessThan(0.06),
  );
  expect(getRelativeError((fit) => fit.loadingMeans[0], 1 / Math.sqrt(1.25))).toBeLessThan(0.02);
  expect(getRelativeError((fit) => fit.specificVolatility, 0.4)).toBeLessThan(0.02);
  expect(getRelativeError((fit) => fit.specificSpread, 0.5)).toBeLessThan(0.03);
  expect(getRelativeError((fit) => fit.specificDf, 8)).toBeLessThan(0.2);
  expect(fits.filter((fit) => fit.sectorCorrelation).length).toBeLessThanOrEqual(1);
  const blocks = diagnosePanel(
    createReturnPanel(drawModelReturns(1000, 200, { ...model, sectors: 20, sectorCorrelation: 0.2 })),
    { screens: false },
  );
  expect(blocks.calibration.sectorCorrelation).toBeCloseTo(0.2, 1);
});

async function findHistory(returns, settings, target, pool) {
  const market = { panel: createReturnPanel(returns) };
  return runPanelHistory(market, await runDiagnosis(market, settings, { pool }), target, { pool });
}

test('a smaller angle needs more history, and a window that cannot be simulated is rejected', async () => {
  const returns = drawModelReturns(100, 63, STRONG_FACTORS);
  await withPool(2, async (pool) => {
    const [small, large] = await Promise.all(
      [12, 20].map((angle) => findHistory(returns, {}, { angle }, pool)),
    );
    expect(small.source).toBe('simulation');
    expect(small.dates).toBeGreaterThan(2 * large.dates);
    await expect(findHistory(returns, { factors: 11 }, {}, pool)).rejects.toThrow('at most 10 factors');
    await expect(findHistory(returns, {}, { direction: 4 }, pool)).rejects.toThrow('at most k = 3');
  });
});

test('history is resampled up to a quarter of the pool, and simulated beyond it', async () => {
  const returns = drawModelReturns(100, 400, STRONG_FACTORS);
  const settings = { window: 30, screens: false };
  await withPool(2, async (pool) => {
    const resampled = await findHistory(returns, settings, { angle: 25 }, pool);
    expect(resampled).toMatchObject({ source: 'resampling', assets: 100 });
    const market = { panel: createReturnPanel(returns) };
    const { resampling } = await runDiagnosis(market, { ...settings, window: resampled.dates }, { pool });
    expect(Math.abs(resampling.factors[2].angleDeg.mean - 25)).toBeLessThan(2);
    const simulated = await findHistory(returns, settings, { angle: 10 }, pool);
    expect(simulated.source).toBe('simulation');
    expect(simulated.dates).toBeGreaterThan(100);
  });
});
