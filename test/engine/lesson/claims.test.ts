// The answers to the lesson's questions, and the trends that its text states, are hard-coded, so they must
// hold for any seed.

import { max, min } from 'd3-array';
import { describe, expect, it } from 'vitest';
import { simulateTwoAssets } from '../../../src/engine/lesson/paths.ts';
import { sweepRotationAngle } from '../../../src/engine/simulation/dial.ts';
import { simulatePaths } from '../../../src/engine/simulation/paths.ts';
import { createSampleLayout, samplesOf } from '../../../src/engine/simulation/samples.ts';
import { summariseCell } from '../../../src/engine/simulation/summary.ts';
import { resolveSettings } from '../../../src/settings/schema.ts';
import { simulationSettings } from '../../../src/settings/simulation.ts';
import { listCells } from '../../../src/settings/simulation-design.ts';

describe.each([1, 2, 3])('on seed %i', (seed) => {
  function simulateCells(input) {
    const settings = resolveSettings(simulationSettings, { paths: 100, seed, ...input });
    return simulatePaths(settings, 0, settings.paths).tables.map((table, i) => {
      const samples = { layout: createSampleLayout(settings), table };
      const cell = summariseCell(listCells(settings)[i], samples, settings);
      return {
        ...cell,
        third: cell.factors[2],
        getThirdSamples: (measure) => samplesOf(samples, measure, 2),
      };
    });
  }

  it.each([5, 15, 100])('four times %i dates about halves the mean angle for two assets', (dateCount) => {
    const model = { factorVolatilities: [1], loadingDeviations: [0.01], specificVolatility: 1 };
    const tails = { factorTails: 'normal', specificTails: 'normal' };
    const [short, long] = simulateTwoAssets({
      ...model,
      ...tails,
      seed,
      dates: [dateCount, 4 * dateCount],
    }).distributions;
    expect(Math.abs(long.meanAbsoluteAngleDeg / short.meanAbsoluteAngleDeg - 0.5)).toBeLessThan(0.1);
  });

  it('the third direction is almost never within 30°, and its rotation ranges widely', () => {
    const [{ getThirdSamples }] = simulateCells({});
    expect(getThirdSamples('angleDeg').filter((angle) => angle < 30).length).toBeLessThan(2);
    expect(min(getThirdSamples('outOfSubspaceDeg'))).toBeGreaterThan(25);
    expect(min(getThirdSamples('rotationDeg'))).toBeLessThan(5);
    expect(max(getThirdSamples('rotationDeg'))).toBeGreaterThan(45);
  });

  it('rotation error remains when specific volatility is near zero', () => {
    const [{ third }] = simulateCells({ specificVolatility: 0.01 });
    expect(third.outOfSubspaceDeg.mean).toBeLessThan(2);
    expect(third.angleDeg.mean).toBeGreaterThan(10);
  });

  it('the third angle exceeds 40° at 5,000 assets, and is under 30° at 252 dates', () => {
    expect(simulateCells({ assets: [5000], paths: 50 })[0].third.angleDeg.mean).toBeGreaterThan(40);
    expect(simulateCells({ dates: [252], paths: 50 })[0].third.angleDeg.mean).toBeLessThan(30);
  });

  it('the third floor is too low at 500 assets, and falls in a crash while its error rises', () => {
    const [{ third: calm }] = simulateCells({});
    const [{ third: crash }] = simulateCells({ spike: 'shared', crossValidated: true, rescaled: true });
    expect(calm.floorDeg.mean).toBeLessThan(calm.outOfSubspaceDeg.mean - 3);
    expect(crash.floorDeg.mean).toBeLessThan(calm.floorDeg.mean - 10);
    expect(crash.outOfSubspaceDeg.mean).toBeGreaterThan(calm.outOfSubspaceDeg.mean + 20);
    expect(Math.abs(crash.estimatedErrorDeg.mean - crash.outOfSubspaceDeg.mean)).toBeLessThan(5);
    expect(Math.abs(crash.rescaledFloorDeg.mean - calm.floorDeg.mean)).toBeLessThan(2);
  });

  it('the cross-validated estimate understates the error of a noise direction', () => {
    const [{ factors }] = simulateCells({ fittedFactors: 6, crossValidated: true, paths: 20 });
    expect(factors[5].estimatedErrorDeg.mean).toBeLessThan(factors[5].outOfSubspaceDeg.mean - 3);
  });

  it('fitting too few factors raises the first floor', () => {
    const [underfitted, correct] = [1, 3].map(
      (fittedFactors) => simulateCells({ fittedFactors, paths: 10 })[0].factors[0],
    );
    expect(underfitted.floor.mean).toBeGreaterThan(correct.floor.mean);
  });

  it('rotating the true directions by 90° raises the large-p error from the floor to 1', () => {
    const { positions, factors } = sweepRotationAngle(
      resolveSettings(simulationSettings, { assets: [5000], seed }),
      1,
    );
    expect(positions[0].factors[2].limitTotal).toBeCloseTo(factors[2].limitFloor, 9);
    expect(positions[90].factors[2].limitTotal).toBeCloseTo(1, 9);
  });

  it('true risk is nearly twice the forecast; the ratio rises with assets and falls with dates', () => {
    const cells = simulateCells({ assets: [100, 500], dates: [63, 126], costs: true, paths: 50 });
    const [fewerAssetsRatio, , defaultRatio, moreDatesRatio] = cells.map(
      (cell) => cell.trueVolatility.mean / cell.forecastVolatility.mean,
    );
    expect(defaultRatio).toBeGreaterThan(1.75);
    expect(defaultRatio).toBeLessThan(2);
    expect(fewerAssetsRatio).toBeLessThan(defaultRatio);
    expect(moreDatesRatio).toBeLessThan(defaultRatio);
  });
});
