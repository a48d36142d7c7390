// The paper's Monte Carlo on the user's own returns. The top k directions of a long pool of observations count as true;
// each path draws n of them without replacement, fits, and measures its errors. See docs/method.md.

import { range } from 'd3-array';
import { copyMatrix, demeanRows, getEntry, viewColumns, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { computeGram, multiply } from '../../linalg/products.ts';
import { drawUniforms } from '../../linalg/random.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import { createErrorEstimator, findCoveringScale, INTERVAL_LEVEL } from '../pca/cross-validation.ts';
import {
  computeComponents,
  decomposeFully,
  decomposeGramFully,
  type FullDecomposition,
} from '../pca/dual-pca.ts';
import { estimateFactorCounts } from '../pca/factor-count.ts';
import { clampUnit, convertToAngleDeg } from '../pca/floor.ts';
import { requireFactorCapacity, requireRank } from '../pca/spectrum.ts';
import { estimateMean, type Estimate } from '../simulation/summary.ts';
import { demeanGram, standardizeRows } from '../windows/return-window.ts';

export type ResamplingOptions = Pick<FitSettings, 'factors' | 'demean' | 'standardize' | 'solver'>;

/** It holds ordinary arrays, so that it can be kept between tasks. */
export interface ResamplingPool {
  options: ResamplingOptions;
  /** p × T, demeaned if the options say so, but not standardised. */
  returns: Matrix;
  /** k × p: the true directions. */
  directions: Matrix;
  /** Y'Y and the true directions' scores B'Y, from which a path costs O(n³) whatever p. */
  products?: { gramMatrix: Matrix; trueScores: Matrix };
}

const MEASURES = [
  'angleDeg',
  'total',
  'outOfSubspace',
  'outOfSubspaceDeg',
  'floor',
  'floorDeg',
  'correctedFloor',
  'correctedFloorDeg',
  'estimatedError',
  'estimatedErrorDeg',
  'intervalCoverage',
] as const;

/** One direction on one path. `coveringScale` is the smallest scale at which the reported interval holds the truth. */
export type PathMeasures = Record<(typeof MEASURES)[number] | 'coveringScale', number>;

/** Means over the paths. `intervalCoverage` is that of the formula alone, neither scaled nor widened to 90°. */
export interface ResampledFactor extends Record<(typeof MEASURES)[number], Estimate> {
  /** Each path's whole angle, in path order. */
  pathAnglesDeg: number[];
  /** The smallest scale of at least 1 at which the reported interval covers INTERVAL_LEVEL of the paths. */
  intervalScale: number;
  scaledIntervalCoverage: Estimate;
  /** The root mean square of each estimator's difference from `outOfSubspace`. */
  rmsError: Record<'floor' | 'correctedFloor' | 'estimatedError', number>;
}

/** With a shorter pool, a draw shares too many of its observations with the truth. */
export const MIN_POOL_RATIO = 4;
/** At this scale the interval spans nearly 0° to 90°. It keeps the result finite. */
const MAX_INTERVAL_SCALE = 1000;
/** Y'Y of a pool this many times longer than it is wide costs more than its paths. */
const MAX_GRAM_ASPECT_RATIO = 2;
const RESAMPLING_STREAM = 0x7e5a;

/** Keeps `returns`, p × T, and demeans it in place if `options.demean`. */
export function createResamplingPool(returns: Matrix, options: ResamplingOptions): ResamplingPool {
  const { factors: k, demean: demeaned, standardize, solver } = options;
  if (demeaned) demeanRows(returns);
  const usesGram = !standardize && returns.columns <= MAX_GRAM_ASPECT_RATIO * returns.rows;
  const gramMatrix = usesGram ? computeGram(returns) : undefined;
  const decomposed = standardize ? copyMatrix(returns) : returns;
  if (standardize) standardizeRows(decomposed);
  const { directions } = computeComponents({ returns: decomposed, demeaned, gramMatrix }, k, { solver });
  return {
    options,
    returns,
    directions,
    products: gramMatrix && { gramMatrix, trueScores: multiply(directions, returns) },
  };
}

/** For paths `first` to `first + count − 1`, each direction's measures. A path depends only on the seed and its index. */
export function resamplePaths(
  pool: ResamplingPool,
  windowLength: number,
  seed: number,
  first: number,
  count: number,
): PathMeasures[][] {
  const { factors: k, demean } = pool.options;
  requireFactorCapacity(k, pool.returns.rows, windowLength - Number(demean));
  return range(first, first + count).map((path) =>
    withScratch(() => {
      const uniforms = drawUniforms(windowLength, { seed, stream: RESAMPLING_STREAM, path });
      const { decomposition, trueScores } = fitDraw(
        pool,
        drawWithoutReplacement(pool.returns.columns, uniforms),
      );
      requireRank(k, decomposition.eigenvalues);
      return measurePath(decomposition, trueScores, k);
    }),
  );
}

export function summarizePaths(paths: PathMeasures[][]): ResampledFactor[] {
  return paths[0].map((_, j) => {
    const getValues = (name: keyof PathMeasures): Float64Array =>
      Float64Array.from(paths, (path) => path[j][name]);
    const scales = getValues('coveringScale');
    const quantile = scales.toSorted()[Math.ceil(INTERVAL_LEVEL * paths.length) - 1];
    const intervalScale = Math.min(Math.max(quantile, 1), MAX_INTERVAL_SCALE);
    const computeRms = (name: keyof PathMeasures): number =>
      Math.sqrt(
        estimateMean(getValues(name).map((value, i) => (value - paths[i][j].outOfSubspace) ** 2)).mean,
      );
    return {
      ...(Object.fromEntries(MEASURES.map((name) => [name, estimateMean(getValues(name))])) as Record<
        (typeof MEASURES)[number],
        Estimate
      >),
      pathAnglesDeg: Array.from(getValues('angleDeg')),
      intervalScale,
      scaledIntervalCoverage: estimateMean(scales.map((scale) => Number(scale <= intervalScale))),
      rmsError: {
        floor: computeRms('floor'),
        correctedFloor: computeRms('correctedFloor'),
        estimatedError: computeRms('estimatedError'),
      },
    };
  });
}

/** The first steps of a Fisher–Yates shuffle, ascending. A shorter draw from the same uniforms is a subset of a longer one. */
function drawWithoutReplacement(poolSize: number, uniforms: Float64Array): Int32Array {
  const swapped = new Map<number, number>();
  return Int32Array.from(uniforms, (uniform, i) => {
    const target = i + Math.floor(uniform * (poolSize - i));
    const drawn = swapped.get(target) ?? target;
    swapped.set(target, swapped.get(i) ?? i);
    return drawn;
  }).sort();
}

/** `trueScores` is B'Y for the drawn observations. */
function fitDraw(
  { options, returns, directions, products }: ResamplingPool,
  indexes: Int32Array,
): { decomposition: FullDecomposition; trueScores: Matrix } {
  const { demean: demeaned, standardize, solver } = options;
  if (products) {
    const gramMatrix = gatherColumns(products.gramMatrix, indexes, indexes);
    const decomposition = decomposeGramFully(
      demeaned ? demeanGram(gramMatrix) : gramMatrix,
      returns.rows,
      demeaned,
      solver,
    );
    // Demeaned scores sum to zero, so the true scores need no demeaning.
    return { decomposition, trueScores: gatherColumns(products.trueScores, indexes) };
  }
  const drawn = gatherColumns(returns, indexes);
  if (demeaned) demeanRows(drawn);
  if (standardize) standardizeRows(drawn);
  return {
    decomposition: decomposeFully({ returns: drawn, demeaned }, solver),
    trueScores: multiply(directions, drawn),
  };
}

function measurePath(decomposition: FullDecomposition, trueScores: Matrix, k: number): PathMeasures[] {
  // h_j = Y z_j/λ_j, so entry (i, j) over λ_j is b_i·h_j.
  const overlaps = multiply(trueScores, viewColumns(decomposition.scores, 0, k));
  const factorCount = estimateFactorCounts(decomposition)?.onatski ?? k;
  return createErrorEstimator(decomposition)(k).map((estimate, j) => {
    const squaredCosines = range(k).map(
      (i) => (getEntry(overlaps, i, j) / decomposition.gramEigenvalues[j]) ** 2,
    );
    const total = clampUnit(1 - squaredCosines[j]);
    const outOfSubspace = clampUnit(squaredCosines.reduce((rest, value) => rest - value, 1));
    const { floor, correctedFloor, estimatedError } = estimate;
    return {
      total,
      angleDeg: convertToAngleDeg(total),
      outOfSubspace,
      outOfSubspaceDeg: convertToAngleDeg(outOfSubspace),
      floor,
      floorDeg: convertToAngleDeg(floor),
      correctedFloor,
      correctedFloorDeg: convertToAngleDeg(correctedFloor),
      estimatedError,
      estimatedErrorDeg: convertToAngleDeg(estimatedError),
      intervalCoverage: Number(findCoveringScale(estimate, false, outOfSubspace) <= 1),
      coveringScale: findCoveringScale(estimate, j >= factorCount, outOfSubspace),
    };
  });
}

/** In scratch space. Takes every row unless `rowIndexes` is given. */
function gatherColumns(
  { rows, stride, data }: Matrix,
  columnIndexes: Int32Array,
  rowIndexes?: Int32Array,
): Matrix {
  const output = allocateMatrix(rowIndexes?.length ?? rows, columnIndexes.length);
  for (let i = 0, offset = 0; i < output.rows; i++) {
    const start = (rowIndexes ? rowIndexes[i] : i) * stride;
    for (let t = 0; t < columnIndexes.length; t++) output.data[offset++] = data[start + columnIndexes[t]];
  }
  return output;
}
