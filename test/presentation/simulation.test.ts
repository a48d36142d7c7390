import { describe, expect, test } from 'vitest';
import { samplesOf } from '../../src/engine/simulation/samples.ts';
import { computeLayout } from '../../src/presentation/charts/frame/layout.ts';
import { buildPlotTable } from '../../src/presentation/charts/frame/plot-table.ts';
import { createPolarPlane } from '../../src/presentation/charts/frame/polar.ts';
import { buildDiskChart, computeSwapFraction } from '../../src/presentation/simulation/disk.ts';
import { buildFanChart, countAnglesByBin } from '../../src/presentation/simulation/fan.ts';
import { interpolateAngles } from '../../src/presentation/simulation/history.ts';
import {
  buildAngleFloorChart,
  buildFloorAccuracyChart,
  MAX_POINT_COUNT,
} from '../../src/presentation/simulation/scatter.ts';
import { buildSweepChart, computeGapQuantiles } from '../../src/presentation/simulation/sweeps.ts';
import { simulateInProcess } from '../support/simulation.ts';

function getColumn(spec, name) {
  const { columns, rows } = buildPlotTable(spec);
  return rows.map((row) => row[columns.findIndex(({ label }) => label === name)]);
}

describe('the fan', () => {
  test.each([110, 260, 900])('draws an angle as that angle, %i pixels wide', (width) => {
    const { project } = createPolarPlane(
      computeLayout(buildFanChart({ angles: new Float64Array([10]), mean: 10 }), width),
    );
    for (const angle of [0, 17, 49.3, 90]) {
      const [origin, tip] = [project(0, 0), project(angle, 1)];
      expect((Math.atan2(origin.y - tip.y, tip.x - origin.x) * 180) / Math.PI).toBeCloseTo(angle, 9);
    }
  });

  test('bins every path, including those at 0° and 90°', () => {
    const counts = countAnglesByBin(new Float64Array([0, 1.9, 2, 90]));
    expect([counts[0], counts[1], counts.at(-1), counts.length]).toEqual([2, 1, 1, 45]);
  });

  test('omits the floor label when no floor is given', () => {
    const getLabels = (floor) =>
      computeLayout(buildFanChart({ angles: new Float64Array([40]), mean: 40, floor }), 300).foreground.map(
        ({ text }) => text,
      );
    expect(getLabels(30)).toContain('floor 30°');
    expect(getLabels(undefined).join()).not.toContain('floor');
  });
});

describe('the disk', () => {
  const [{ samples }] = simulateInProcess({
    factors: 2,
    factorVolatilities: [0.08, 0.08],
    paths: 80,
    assets: [300],
  });

  test('puts each estimate short of the rim by its out-of-subspace error', () => {
    const { rows } = buildPlotTable(buildDiskChart(samples, 2, [0, 1]));
    const shortfalls = rows.filter(([name]) => name.endsWith('2')).map(([, x, y]) => 1 - x * x - y * y);
    const errors = samplesOf(samples, 'outOfSubspace', 1).toSorted();
    expect(shortfalls.sort((a, b) => a - b)).toEqual([...errors].map((error) => expect.closeTo(error, 12)));
  });

  test('counts a swap when both estimates are rotated past 45°', () => {
    const [first, second] = [0, 1].map((j) => samplesOf(samples, 'rotationDeg', j));
    const swaps = first.filter((angle, path) => angle > 45 && second[path] > 45).length;
    expect(swaps).toBeGreaterThan(0);
    expect(computeSwapFraction(samples, 2, [0, 1])).toBe(swaps / 80);
  });
});

describe('per-path scatter plots', () => {
  const [{ samples }] = simulateInProcess({ paths: 1100, assets: [30], dates: [12], corrected: true });

  test('have at most MAX_POINT_COUNT points', () => {
    expect(buildPlotTable(buildAngleFloorChart(samples, 3)).rows).toHaveLength(MAX_POINT_COUNT);
  });

  test.each(['degrees', 'sin2'])('use one domain for both axes that contains every path, in %s', (unit) => {
    const spec = buildFloorAccuracyChart(samples, 0, unit);
    const values = buildPlotTable(spec).rows.flatMap(([, x, y]) => [x, y]);
    expect(spec.x.domain).toEqual(spec.y.domain);
    expect(Math.min(...values)).toBeGreaterThanOrEqual(spec.x.domain[0]);
    expect(Math.max(...values)).toBeLessThanOrEqual(spec.x.domain[1]);
  });
});

describe('sweeps', () => {
  test('stack the floor and rotation up to the limiting error', () => {
    const cells = simulateInProcess({ paths: 5, dates: [20, 40] });
    const spec = buildSweepChart(
      { cells, samples: [], theoremsApply: true },
      { over: 'dates', direction: 2, unit: 'sin2' },
    );
    const [floors, rotations] = ['Floor', 'Rotation'].map((part) => getColumn(spec, `${part} in the limit`));
    for (const [i, { factors }] of cells.entries()) {
      expect(floors[i]).toBe(factors[2].limitFloor.mean);
      expect(floors[i] + rotations[i]).toBeCloseTo(factors[2].limitTotal.mean, 14);
    }
  });

  test('compute quantiles of the per-path limit minus measured error', () => {
    const measured = Float64Array.from({ length: 101 }, (_, i) => (37 * i) % 101);
    const limits = measured.map((value) => 2 * value - 50);
    expect(computeGapQuantiles(limits, measured)).toEqual({ low: -45, q1: -25, median: 0, q3: 25, high: 45 });
  });
});

test('interpolateAngles is exact for an angle that falls as 1/√n', () => {
  const curve = interpolateAngles(
    [25, 400].map((dates) => ({ dates, angleDeg: { mean: 200 / Math.sqrt(dates), se: 0 } })),
  );
  expect(curve.length).toBeGreaterThan(2);
  for (const { dates, angle } of curve) expect(angle).toBeCloseTo(200 / Math.sqrt(dates), 10);
});
