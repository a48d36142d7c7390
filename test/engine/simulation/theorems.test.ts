import { describe, expect, test } from 'vitest';
import { sweepRotationAngle } from '../../../src/engine/simulation/dial.ts';
import { drawFactorReturns } from '../../../src/engine/simulation/draws.ts';
import { createPopulation } from '../../../src/engine/simulation/population.ts';
import { samplesOf } from '../../../src/engine/simulation/samples.ts';
import { computeAccuracy } from '../../../src/engine/simulation/summary.ts';
import { getRow } from '../../../src/linalg/matrix.ts';
import { withScratch } from '../../../src/linalg/memory.ts';
import * as tasks from '../../../src/runtime/simulation/tasks.ts';
import { STRESSES } from '../../../src/settings/simulation-stresses.ts';
import { dot } from '../../support/matrices.ts';
import { resolveSimulationSettings, simulateInProcess } from '../../support/simulation.ts';

const LARGE_P = { assets: [50_000], dates: [40], paths: 30 };
const DIRECTIONS = [0, 1, 2];

const measureAccuracy = ({ samples }, estimate, target, j) =>
  computeAccuracy(samplesOf(samples, estimate, j), samplesOf(samples, target, j));

test('Theorem 1 holds path by path at large p, with non-diagonal G_B and Σ_f', () => {
  const [cell] = simulateInProcess({
    ...LARGE_P,
    loadingMeans: [1, 0.6, -0.4],
    factorCorrelations: [0.4, -0.3, 0.2],
    factorVolatilities: [0.2, 0.15, 0.1],
  });
  for (const j of DIRECTIONS) {
    expect(measureAccuracy(cell, 'limitTotal', 'total', j).rms).toBeLessThan(0.015);
    expect(measureAccuracy(cell, 'limitFloor', 'outOfSubspace', j).rms).toBeLessThan(0.01);
  }
});

test.each(STRESSES.filter(({ isAllowed }) => isAllowed))(
  'Theorem 2 holds at large p with: $title',
  (stress) => {
    const [cell] = simulateInProcess({
      ...LARGE_P,
      ...stress.getEnabledSettings(resolveSimulationSettings({})),
    });
    for (const j of DIRECTIONS) {
      expect(measureAccuracy(cell, 'floor', 'outOfSubspace', j).rms).toBeLessThan(0.015);
      expect(measureAccuracy(cell, 'floor', 'limitFloor', j).rms).toBeLessThan(0.015);
    }
  },
);

test.each(STRESSES.filter(({ isAllowed }) => !isAllowed))(
  'the floor fails even at large p with: $title',
  (stress) => {
    const [cell] = simulateInProcess({
      ...LARGE_P,
      paths: 10,
      ...stress.getEnabledSettings(resolveSimulationSettings({})),
    });
    expect(Math.max(...cell.factors.map(({ floorAccuracy }) => floorAccuracy.rms))).toBeGreaterThan(0.05);
  },
);

test('at p = 500, n = 63 the corrected floor is nearly unbiased, and far closer than q on factor 3', () => {
  const [{ factors }] = simulateInProcess({ corrected: true, paths: 4000 });
  for (const { correctedFloorAccuracy } of factors)
    expect(Math.abs(correctedFloorAccuracy.bias.mean)).toBeLessThan(0.015);
  expect(factors[2].correctedFloorAccuracy.rms).toBeLessThanOrEqual(0.55 * factors[2].floorAccuracy.rms);
});

test('a volatility spike breaks both floors, and rescaling the dates repairs them', () => {
  const [{ factors }] = simulateInProcess({
    assets: [1000],
    spike: 'specific',
    corrected: true,
    rescaled: true,
    paths: 1000,
  });
  const expected = {
    outOfSubspace: [0.3, 0.96, 0.97],
    floor: [0.1, 0.14, 0.15],
    correctedFloor: [0.19, 0.57, 0.8],
    rescaledOutOfSubspace: [0.08, 0.31, 0.49],
    rescaledCorrectedFloor: [0.08, 0.3, 0.48],
  };
  for (const [measure, values] of Object.entries(expected)) {
    for (const j of DIRECTIONS)
      expect(Math.abs(factors[j][measure].mean - values[j]), `${measure} ${j + 1}`).toBeLessThan(0.02);
  }
});

test('rotation shrinks with n, and is zero at k = 1', () => {
  const rotations = simulateInProcess({ assets: [2000], dates: [20, 60, 180], paths: 200 }).map(
    ({ factors }) => factors[1].rotation.mean,
  );
  expect(rotations[1]).toBeLessThan(0.7 * rotations[0]);
  expect(rotations[2]).toBeLessThan(0.7 * rotations[1]);
  const [{ factors }] = simulateInProcess({ factors: 1, paths: 20 });
  expect([factors[0].rotation.mean, factors[0].limitRotation.mean]).toEqual([0, 0]);
});

test('on pure noise every angle is 90°, though the first floor is below 0.6', () => {
  const [{ factors }] = simulateInProcess({ factors: 0, paths: 20 });
  expect(factors.map(({ angleDeg }) => angleDeg.mean)).toEqual([90, 90, 90]);
  expect(factors[0].floor.mean).toBeLessThan(0.6);
});

test('AR and GARCH factor returns keep their variance and have the requested autocorrelation', () => {
  const computeMoments = (input) =>
    withScratch(() => {
      const population = createPopulation(resolveSimulationSettings({ factorTails: 'normal', ...input }));
      const series = getRow(drawFactorReturns(population, 0, 400_000), 0).map((value) => value / 0.16);
      const excess = series.map((value) => value * value - 1);
      const computeAutocorrelation = (x) => dot(x.subarray(1), x) / dot(x, x);
      return {
        variance: dot(series, series) / series.length,
        returnAutocorrelation: computeAutocorrelation(series),
        squareAutocorrelation: computeAutocorrelation(excess),
      };
    });
  const [ar, garch] = [
    computeMoments({ autocorrelation: 0.6 }),
    computeMoments({ garchAlpha: 0.1, garchBeta: 0.8 }),
  ];
  for (const { variance } of [ar, garch]) expect(Math.abs(variance - 1)).toBeLessThan(0.02);
  expect(Math.abs(ar.returnAutocorrelation - 0.6)).toBeLessThan(0.01);
  expect(Math.abs(garch.returnAutocorrelation)).toBeLessThan(0.01);
  // α(1 − αβ − β²)/(1 − 2αβ − β²)
  expect(Math.abs(garch.squareAutocorrelation - 0.14)).toBeLessThan(0.02);
});

describe('Theorem 3', () => {
  const input = { assets: [50_000], dates: [63], loadingMeans: [1, 0.5, 0] };
  const dial = sweepRotationAngle(resolveSimulationSettings(input), 1, [1, 2]);

  test('a rotation by a makes the limiting rotation sin² a, and the measured error follows', () => {
    for (const { turnDeg, factors } of dial.positions) {
      factors.forEach(({ total, limitTotal }, j) => {
        const { limitFloor } = dial.factors[j];
        const rotation = j < 2 ? Math.sin((turnDeg * Math.PI) / 180) ** 2 : 0;
        expect(limitTotal).toBeCloseTo(limitFloor + (1 - limitFloor) * rotation, 12);
        expect(Math.abs(total - limitTotal)).toBeLessThan(0.02);
      });
    }
  });

  test('the dial uses the same path as the simulation', () => {
    const [{ factors }] = simulateInProcess({ ...input, paths: 1 });
    factors.forEach(({ total, floor }, j) => {
      expect(dial.drawn[j].total).toBeCloseTo(total.mean, 10);
      expect(dial.factors[j].floor).toBeCloseTo(floor.mean, 10);
    });
  });

  test('the task rejects a model with one factor', () => {
    expect(() => tasks.sweepDial(resolveSimulationSettings({ factors: 1 }), 1)).toThrow('no plane');
  });
});
