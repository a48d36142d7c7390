import { expect, test } from 'vitest';
import { computeCorrectedFloors, computeErrorFloors } from '../../../src/engine/pca/floor.ts';

const createSpectrum = (values, assetCount, dimensionCount) => ({
  eigenvalues: Float64Array.from(values),
  trace: values.reduce((sum, value) => sum + value),
  assetCount,
  dimensionCount,
});

test('the floor is the mean of the m − k trailing eigenvalues over θ', () => {
  expect(computeErrorFloors(createSpectrum([16, 8, 3, 2, 1], 100, 5), 2)).toEqual([2 / 16, 2 / 8]);
});

test('with fewer assets than dates, the zero eigenvalues count in that mean', () => {
  expect(computeErrorFloors(createSpectrum([10, 3, 1], 3, 9), 1)).toEqual([0.05]);
});

test('the corrected floor is 1 + b·D/D′, with the derivative taken numerically', () => {
  const [values, k, z] = [[16, 8, 3, 2, 1], 2, 8];
  const g = (x, side) =>
    (values.slice(k).reduce((sum, t) => sum + 1 / (x - t), 0) + (side - 5) / x) / (side - k);
  for (const [p, m] of [
    [40, 5],
    [5, 12],
  ]) {
    const D = (x) => x * g(x, m) * g(x, p);
    const slope = (D(z + 1e-5) - D(z - 1e-5)) / 2e-5;
    expect(computeCorrectedFloors(createSpectrum(values, p, m), k)[1]).toBeCloseTo(
      1 + (g(z, p) * D(z)) / slope,
      8,
    );
  }
});

test('a tie with the noise gives a corrected floor of 1', () => {
  expect(computeCorrectedFloors(createSpectrum([9, 2, 2, 1], 50, 4), 2)[1]).toBe(1);
});
