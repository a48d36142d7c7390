import { expect, test } from 'vitest';
import { isPaperModel } from '../../../src/engine/simulation/published.ts';
import { resolveSimulationSettings } from '../../support/simulation.ts';

test.each([
  [{ assets: [100_001] }, '"assets" must be at most 100,000, not 100001'],
  [{ dates: [63.5] }, '"dates" must be a whole number'],
  [{ dates: [] }, '"dates" must be at least 1 value'],
  [{ specificDf: 2 }, '"specific-df" must be above 2'],
  [{ solver: 'qr' }, 'must be one of auto, jacobi, not "qr"'],
  [{ asets: [5] }, 'no setting named "asets"'],
  [{ assets: [3] }, 'k = 3 needs at least 4 securities'],
  [{ dates: [4], demean: true }, 'k = 3 needs at least 5 dates'],
  [{ factorVolatilities: [0.2, 0.1] }, '3 factors need as many factor volatilities, not 2'],
  [{ factorCorrelations: [0.1, 0.2] }, 'or 3 for 3 factors'],
  [{ factorCorrelations: [-0.6] }, 'not positive definite'],
  [{ garchAlpha: 0.2 }, 'α + β must be below 1'],
  [{ paths: 100_000, dates: [20, 30, 40] }, 'at most 66,666 paths'],
  [{ assets: [50_000], dates: [250], costs: true }, 'limited to securities × dates of 8,000,000'],
  [{ assets: [1001], dates: [63, 1200], crossValidated: true }, 'whichever is fewer, not 1,001'],
])('%j is rejected with its limit', (input, message) => {
  expect(() => resolveSimulationSettings(input)).toThrow(message);
});

test("the published figures apply to the paper's model however it is sampled, and to no other", () => {
  expect(
    isPaperModel(
      resolveSimulationSettings({ seed: 9, solver: 'jacobi', factorVolatilities: [0.16, 0.08, 0.06] }),
    ),
  ).toBe(true);
  for (const change of [
    { factors: 4 },
    { demean: true },
    { fittedFactors: 2 },
    { specificTails: 'normal' },
    { spike: 'shared' },
  ]) {
    expect(isPaperModel(resolveSimulationSettings(change))).toBe(false);
  }
});
