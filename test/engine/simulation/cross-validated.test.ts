import { expect, test } from 'vitest';
import { findReferenceMismatches, simulateInProcess } from '../../support/simulation.ts';
// Means and standard errors from test/bench/reference/simulate.py --cross-validated.
import reference from './numpy-cross-validated.json';

const simulateCell = (input) => simulateInProcess({ crossValidated: true, ...input })[0];

test('on the paper’s model the bias is under 0.025, and factor 3’s RMS error is below the corrected floor’s', () => {
  const { factors } = simulateCell({ corrected: true, paths: 1000 });
  for (const { estimatedErrorAccuracy } of factors)
    expect(Math.abs(estimatedErrorAccuracy.bias.mean)).toBeLessThan(0.025);
  expect(factors[2].estimatedErrorAccuracy.rms).toBeLessThan(factors[2].correctedFloorAccuracy.rms);
});

test.each(reference.cells)('agrees with NumPy at p = $assets, n = $dates', (expected) => {
  const cell = simulateCell({ assets: [expected.assets], dates: [expected.dates], paths: 500 });
  expect(findReferenceMismatches(expected, cell)).toEqual([]);
});

test.each([
  ['specific', false],
  ['shared', false],
  ['specific', true],
])('holds under a %s spike, where both floors fail (demean: %s)', (spike, demean) => {
  const { factors } = simulateCell({ spike, demean, corrected: true, rescaled: true, paths: 200 });
  expect(factors[1].floorAccuracy.bias.mean).toBeLessThan(-0.6);
  expect(factors[1].correctedFloorAccuracy.bias.mean).toBeLessThan(-0.4);
  for (const { estimatedErrorAccuracy, rescaledEstimatedErrorAccuracy } of factors) {
    expect(Math.abs(estimatedErrorAccuracy.bias.mean)).toBeLessThan(0.12);
    expect(Math.abs(rescaledEstimatedErrorAccuracy.bias.mean)).toBeLessThan(0.025);
  }
});

test('more assets recover the third factor’s history, but not its direction', () => {
  const { factorOutOfSubspace, outOfSubspace } = simulateCell({ assets: [5000], paths: 50 }).factors[2];
  expect(factorOutOfSubspace.mean).toBeLessThan(0.03);
  expect(outOfSubspace.mean).toBeGreaterThan(0.4);
});

test('on pure noise no history is in a true span', () => {
  const { factors } = simulateCell({ factors: 0, paths: 2 });
  expect(factors.map(({ factorOutOfSubspace }) => factorOutOfSubspace.mean)).toEqual([1, 1, 1]);
});

test.each([
  { assets: [4], dates: [4] },
  { assets: [4], dates: [5], demean: true, rescaled: true },
  { assets: [5], dates: [300], rescaled: true },
  { specificVolatility: 1e-4, factorVolatilities: [100, 1, 0.01] },
])('every value is finite at the limits of the settings: %j', (input) => {
  expect(simulateCell({ ...input, paths: 5 }).samples.table.data.every(Number.isFinite)).toBe(true);
});
