import { getEntry, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { scaleEntries } from '../../linalg/rows.ts';
import type { Solver } from '../../settings/schema.ts';
import { computeLeadingEigenpairs } from './spectrum.ts';

const ITERATION_COUNT = 10;
const MIN_SPECIFIC_FRACTION = 0.001;

/**
 * Each date's average specific variance D_t, by Jones's iteration on C = Y'Y/p: fit k factors to D^−½ C D^−½, and
 * take what they leave on the diagonal. Dividing date t by √D_t evens out a spike in volatility.
 */
export function estimateDateVariances(
  c: Matrix,
  k: number,
  solver: Solver = 'auto',
  mayTie = true,
): Float64Array {
  const n = c.rows;
  // A date of zero returns would otherwise divide by zero.
  const totals = Float64Array.from({ length: n }, (_, t) => getEntry(c, t, t) || 1);
  const variances = totals.map((total) => total / 2);
  return withScratch(() => {
    const scaled = allocateMatrix(n, n);
    for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      const { values, vectors } = computeLeadingEigenpairs(
        divideByDeviations(c, variances, scaled),
        k,
        solver,
        mayTie,
      );
      for (let t = 0; t < n; t++) {
        let common = 0;
        for (let j = 0; j < k; j++) common += Math.max(values[j] - 1, 0) * getEntry(vectors, j, t) ** 2;
        variances[t] = Math.max(totals[t] - variances[t] * common, MIN_SPECIFIC_FRACTION * totals[t]);
      }
    }
    return variances;
  });
}

/** D^−½ C D^−½, written to `output`. */
export function divideByDeviations(c: Matrix, variances: Float64Array, output: Matrix): Matrix {
  const weights = variances.map((variance) => 1 / Math.sqrt(variance));
  return scaleEntries(c, weights, weights, output);
}
