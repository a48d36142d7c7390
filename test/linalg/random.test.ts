import jstat from 'jstat';
import { expect, test } from 'vitest';
import { copyMatrix, viewColumns, viewRows } from '../../src/linalg/matrix.ts';
import { drawMatrix, drawUniforms } from '../../src/linalg/random.ts';
import { dot } from '../support/matrices.ts';

const DRAW_COUNT = 20_000_000;
const computeChiSquareP = (statistic, cells) => 1 - jstat.chisquare.cdf(statistic, cells - 1);

/** P(X > x) for x ≥ 0, at unit variance. */
function computeUpperTail(x, df) {
  if (df === Infinity) return jstat.erfc(x / Math.SQRT2) / 2;
  return jstat.ibeta(1 / (1 + (x * x) / (df - 2)), df / 2, 0.5) / 2;
}

function findQuantile(tail, df) {
  let [low, high] = [0, 1e6];
  while (high - low > 1e-10) {
    const middle = (low + high) / 2;
    if (computeUpperTail(middle, df) > tail) low = middle;
    else high = middle;
  }
  return low;
}

function countDrawsByBin(df, edges) {
  const counts = new Float64Array(2 * edges.length);
  for (let path = 0; path < 20; path++) {
    const { data } = drawMatrix(DRAW_COUNT / 20 / 250, 250, { seed: 1, stream: 0, path, df });
    for (let i = 0; i < data.length; i++) {
      const standardizeSquares = Math.abs(data[i]);
      let bin = 0;
      for (let step = edges.length >> 1; step > 0; step >>= 1)
        bin += step * Number(edges[bin + step] <= standardizeSquares);
      counts[2 * bin + Number(data[i] < 0)]++;
    }
  }
  return counts;
}

test.each([2.1, 3, 5, 6, 7.5, 100, Infinity])(
  'draws with %s degrees of freedom fit their distribution, out to one in a million',
  (df) => {
    const body = Array.from({ length: 50 }, (_, i) => 0.5 - i / 100);
    const far = Array.from({ length: 14 }, (_, i) => 0.01 / 2 ** (i + 1));
    const tails = [...body, ...far];
    const counts = countDrawsByBin(
      df,
      Float64Array.from(tails, (tail) => findQuantile(tail, df)),
    );
    const scores = [...counts].map((count, cell) => {
      const expected = DRAW_COUNT * (tails[cell >> 1] - (tails[(cell >> 1) + 1] ?? 0));
      return (count - expected) / Math.sqrt(expected);
    });
    const farScores = scores.slice(2 * body.length);
    expect(computeChiSquareP(dot(scores, scores), scores.length)).toBeGreaterThan(1e-4);
    expect(computeChiSquareP(dot(farScores, farScores), farScores.length + 1)).toBeGreaterThan(1e-4);
  },
);

test('neighbouring dates, assets, paths, streams and seeds are uncorrelated, in values and in squares', () => {
  const key = { seed: 1, stream: 1, path: 1 };
  const base = drawMatrix(1000, 1000, key).data;
  const others = [
    base.subarray(1),
    base.subarray(1000),
    ...['seed', 'stream', 'path'].map((part) => drawMatrix(1000, 1000, { ...key, [part]: 2 }).data),
  ];
  const standardizeSquares = (values) => values.map((x) => (x * x - 1) / Math.SQRT2);
  for (const other of others) {
    expect(Math.abs(dot(other, base)) / 1000).toBeLessThan(4.5);
    expect(Math.abs(dot(standardizeSquares(other), standardizeSquares(base))) / 1000).toBeLessThan(4.5);
  }
});

test('a smaller draw is the top-left submatrix of a larger one', () => {
  const key = { seed: 7, stream: 2, path: 3, df: 5 };
  expect(drawMatrix(100, 63, key)).toEqual(
    copyMatrix(viewColumns(viewRows(drawMatrix(300, 250, key), 0, 100), 0, 63)),
  );
});

test('uniform draws fill [0, 1) evenly', () => {
  const counts = new Array(100).fill(0);
  for (const value of drawUniforms(1_000_000, { seed: 1, stream: 0 })) counts[Math.floor(100 * value)]++;
  const scores = counts.map((count) => (count - 10_000) / 100);
  expect(counts).toHaveLength(100);
  expect(computeChiSquareP(dot(scores, scores), 100)).toBeGreaterThan(1e-4);
});

test.each([2, 1, NaN])('%s degrees of freedom are rejected', (df) => {
  expect(() => drawMatrix(1, 1, { seed: 1, stream: 0, df })).toThrow('above 2');
});
