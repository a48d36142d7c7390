import { describe, expect, test } from 'vitest';
import { runSimulation } from '../../../src/runtime/simulation/simulate.ts';
import { runHistoryNeeded, runLoadingSpread, runPublished } from '../../../src/runtime/simulation/studies.ts';
import { withPool } from '../../support/pool.ts';
import { findReferenceMismatches, referenceCells } from '../../support/simulation.ts';

const simulate = (input, workerCount = 2, context = {}) =>
  withPool(workerCount, (pool) => runSimulation(input, { pool, ...context }));

describe.each([1, 2, 3])('on seed %i', (seed) => {
  test.each(referenceCells)(
    'p = $assets, n = $dates is within 4.5 standard errors of NumPy',
    async (expected) => {
      const { assets, dates } = expected;
      const paths = Math.min(2000, Math.ceil(1.5e8 / (assets * dates)));
      const { cells } = await simulate({ assets: [assets], dates: [dates], paths, seed, corrected: true });
      expect(findReferenceMismatches(expected, cells[0])).toEqual([]);
    },
  );
});

test('4,000 paths are within 1.5° and 1.5 points of every published figure', async () => {
  const { figures } = await withPool(2, (pool) => runPublished({ paths: 4000 }, { pool }));
  expect(figures).toHaveLength(14);
  expect(
    figures.filter(
      ({ measure, difference }) => !(Math.abs(difference) <= (measure === 'angleDeg' ? 1.5 : 0.015)),
    ),
  ).toEqual([]);
});

test('1, 2 and 5 workers give bitwise identical results', async () => {
  const input = { assets: [80, 500], dates: [63, 130], paths: 150, corrected: true };
  const { cells, samples } = await simulate(input, 1);
  for (const workerCount of [2, 5]) {
    const other = await simulate(input, workerCount);
    expect(other.cells).toEqual(cells);
    expect(other.samples).toEqual(samples);
  }
});

test('a partial result equals the final result of that many paths', async () => {
  const partials = [];
  const progress = [];
  await simulate({}, 2, {
    onPartial: (partial) => partials.push(partial),
    onProgress: ({ done }) => progress.push(done),
  });
  const [{ cells }] = partials;
  expect(cells[0].paths).toBeLessThan(1000);
  expect(cells).toEqual((await simulate({ paths: cells[0].paths })).cells);
  expect(progress).toEqual(progress.toSorted((a, b) => a - b));
  expect(progress.at(-1)).toBe(1000);
});

test('findings say when the theorems do not apply, and when true directions tie', async () => {
  const stressed = await simulate({ paths: 2, sectorCorrelation: 0.1 });
  expect([stressed.theoremsApply, stressed.findings.map(({ code }) => code)]).toEqual([
    false,
    ['theorems-do-not-apply'],
  ]);
  const tied = await simulate({ paths: 2, factorVolatilities: [0.16, 0.07, 0.07], garchAlpha: 0.1 });
  expect([tied.theoremsApply, tied.findings.map(({ code }) => code)]).toEqual([true, ['tied-factors']]);
});

test('the history needed brackets the target angle within 2%', async () => {
  const input = { assets: [200], paths: 100 };
  const { dates, points } = await withPool(2, (pool) =>
    runHistoryNeeded(input, { direction: 2, angle: 25 }, { pool }),
  );
  const lowerBound = points.findLast((point) => point.dates < dates).dates;
  const { cells } = await simulate({ ...input, dates: [lowerBound, dates] });
  expect(cells.map(({ factors }) => factors[1].angleDeg.mean < 25)).toEqual([false, true]);
  expect(lowerBound).toBeGreaterThanOrEqual(0.98 * dates);
});

test('the search ends at the maximum or minimum date count when the target is out of range', async () => {
  const searchHistory = (angle) =>
    withPool(2, (pool) => runHistoryNeeded({ assets: [50], paths: 10 }, { direction: 1, angle }, { pool }));
  const unreachable = await searchHistory(0.1);
  expect([unreachable.dates, unreachable.points.at(-1).dates]).toEqual([null, 2520]);
  expect((await searchHistory(89)).dates).toBe(5);
});

test('each row of the loading spread is the run on that fixed draw', async () => {
  const { angles, factors } = await withPool(2, (pool) =>
    runLoadingSpread({ paths: 50 }, { draws: 3 }, { pool }),
  );
  const { cells } = await simulate({ paths: 50, loadings: 'fixed', loadingsDraw: 2 });
  expect(angles[2]).toEqual(cells[0].factors.map(({ angleDeg }) => angleDeg.mean));
  expect(factors[0].mean).toBeCloseTo((angles[0][0] + angles[1][0] + angles[2][0]) / 3, 12);
});
