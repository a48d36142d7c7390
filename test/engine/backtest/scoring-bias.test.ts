import { mean, range } from 'd3-array';
import { expect, test } from 'vitest';
import { computeBiasInterval, standardizeReturns } from '../../../src/engine/backtest/scoring/bias.ts';
import { drawMatrix } from '../../../src/linalg/random.ts';

const BLOCK_LENGTH = 21;
const drawReturns = (count, seed, df) => Array.from(drawMatrix(1, count, { seed, stream: 0, df }).data);

/** Unit variance overall, with a variance that is constant within each block of ten returns. */
function drawClusteredReturns(count, seed) {
  const levels = drawMatrix(1, count / 10, { seed, stream: 1 }).data;
  return drawReturns(count, seed).map((z, t) => z * Math.sqrt(levels[Math.floor(t / 10)] > 0 ? 1.8 : 0.2));
}

test.each([
  ['20 normal returns', (seed) => drawReturns(20, seed)],
  ['1,000 normal returns', (seed) => drawReturns(1000, seed)],
  ['60 returns from t(5)', (seed) => drawReturns(60, seed, 5)],
  ['1,000 returns from t(5)', (seed) => drawReturns(1000, seed, 5)],
  ['1,000 returns with clustered volatility', (seed) => drawClusteredReturns(1000, seed)],
])('a correct forecast is rarely rejected on %s', (_, drawSample) => {
  const rejectionRate = mean(range(1000), (seed) =>
    Number(computeBiasInterval(drawSample(seed), BLOCK_LENGTH).verdict !== 'consistent'),
  );
  expect(rejectionRate).toBeGreaterThan(0.02);
  expect(rejectionRate).toBeLessThan(0.11);
});

test.each([
  [1.3, 10, 'consistent'],
  [1.1, 2000, 'understates'],
  [0.75, 10, 'consistent'],
  [0.9, 2000, 'overstates'],
])('returns of %f times their forecast, %i of them: %s', (scale, returnCount, verdict) => {
  const standardized = range(returnCount).map((t) => (t % 2 ? scale : -scale));
  expect(computeBiasInterval(standardized, BLOCK_LENGTH)).toMatchObject({ verdict, returnCount });
});

test('one outlier that raises the statistic does not reject the forecast', () => {
  const standardized = range(250).map((t) => (t === 100 ? 15 : t % 2 ? 1 : -1));
  const { low, high, verdict } = computeBiasInterval(standardized, BLOCK_LENGTH);
  expect(Math.sqrt(low * high)).toBeGreaterThan(1.35);
  expect(verdict).toBe('consistent');
});

test('returns without a positive forecast are not scored', () => {
  expect(standardizeReturns([0.1, 0.2, 0.3], [null, 0, 0.6], 4)).toEqual([1]);
  for (const standardized of [[], [1], [0, 0]]) expect(computeBiasInterval(standardized, 4)).toBeNull();
});
