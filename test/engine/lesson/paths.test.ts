import { mean, sum } from 'd3-array';
import { describe, expect, it } from 'vitest';
import { analyzeOutlier, analyzeQuarter, simulateTwoAssets } from '../../../src/engine/lesson/paths.ts';
import { simulatePaths } from '../../../src/engine/simulation/paths.ts';
import { createSampleLayout, samplesOf } from '../../../src/engine/simulation/samples.ts';
import { convertToRows } from '../../../src/linalg/matrix.ts';
import { resolveSettings } from '../../../src/settings/schema.ts';
import { simulationSettings } from '../../../src/settings/simulation.ts';

const SEEDS = [1, 2, 3];

function runMonteCarlo(input) {
  const settings = resolveSettings(simulationSettings, input);
  const { tables } = simulatePaths(settings, 0, settings.paths);
  return tables.map((table) => ({ layout: createSampleLayout(settings), table }));
}

describe('simulateTwoAssets', () => {
  const input = {
    assets: [2],
    factors: 1,
    loadings: 'fixed',
    dates: [10, 40],
    paths: 50,
    specificVolatility: 0.15,
  };

  it("returns the Monte Carlo's angles, with a sign", () => {
    const { distributions } = simulateTwoAssets(input);
    runMonteCarlo(input).forEach((samples, i) => {
      const angles = samplesOf(samples, 'angleDeg');
      distributions[i].anglesDeg.forEach((angle, path) =>
        expect(Math.abs(angle)).toBeCloseTo(angles[path], 6),
      );
      expect(distributions[i].meanAbsoluteAngleDeg).toBeCloseTo(mean(angles), 6);
    });
  });

  it('aligns each estimate with the principal axis of the returned sample', () => {
    const { trueDirection, samples, distributions } = simulateTwoAssets(input);
    samples.forEach((sample, path) => {
      const [a, b] = convertToRows(sample);
      const axis =
        Math.atan2(
          2 * sum(a, (x, t) => x * b[t]),
          sum(a, (x, t) => x * x - b[t] * b[t]),
        ) / 2;
      const estimate =
        Math.atan2(trueDirection[1], trueDirection[0]) + (distributions[0].anglesDeg[path] * Math.PI) / 180;
      expect(a).toHaveLength(10);
      expect(Math.sin(estimate - axis)).toBeCloseTo(0, 8);
    });
  });
});

describe('analyzeQuarter', () => {
  it.each([{}, { fittedFactors: 6 }, { spike: 'shared' }])(
    "matches the Monte Carlo's first path under %j",
    (input) => {
      const { directions, eigenvalues, noiseLevel } = analyzeQuarter(input);
      const [samples] = runMonteCarlo({ ...input, crossValidated: true, paths: 1 });
      expect(noiseLevel).toBeCloseTo(mean(eigenvalues.slice(directions.length)), 12);
      directions.forEach((direction, j) => {
        for (const measure of ['floor', 'floorDeg', 'estimatedErrorDeg', 'outOfSubspaceDeg'])
          expect(direction[measure]).toBeCloseTo(samplesOf(samples, measure, j)[0], 5);
      });
    },
  );

  it.each(SEEDS)('exceeds the date variance limit only with a spike, on seed %i', (seed) => {
    const [calm, crash] = ['none', 'shared'].map((spike) => analyzeQuarter({ seed, spike }).spike);
    expect(calm.ratio).toBeLessThan(calm.limit);
    expect(crash.ratio).toBeGreaterThan(crash.limit);
  });
});

describe('analyzeOutlier', () => {
  it.each(SEEDS)(
    'yields a component with a low floor and a large out-of-subspace angle, on seed %i',
    (seed) => {
      const { directions, directionIndex, fractions, maxFraction } = analyzeOutlier({ seed }, 1.5);
      expect(sum(fractions)).toBeCloseTo(1, 9);
      expect(fractions[0]).toBeGreaterThan(maxFraction);
      expect(directions[directionIndex].floorDeg).toBeLessThan(25);
      expect(directions[directionIndex].outOfSubspaceDeg).toBeGreaterThan(60);
      expect(directions[directionIndex].estimatedErrorDeg).toBeGreaterThan(60);
    },
  );

  it('equals analyzeQuarter at jump 0, and ignores the jump once the asset is excluded', () => {
    const [baseline, outlier] = [0, 3].map((jump) => analyzeOutlier({}, jump));
    expect(baseline.directions).toEqual(analyzeQuarter({}).directions);
    expect(baseline.fractions[0]).toBeLessThan(0.05);
    expect(outlier.directionsWithoutOutlier).toEqual(baseline.directionsWithoutOutlier);
  });
});
