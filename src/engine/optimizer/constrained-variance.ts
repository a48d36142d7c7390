/**
 * Extends the dual of minimum-variance.ts with a multiplier λ ≥ 0 for each sector cap and τ ≥ 0 for the turnover limit.
 * A weight is the sum of two segments: the part that is kept, clip(s/d, 0, a) with a = min(w₀, cap), and the part that
 * is bought, clip((s − τ)/d − a, 0, cap − a), where s = ν − λ − Lx. Their sum is a soft threshold about w₀.
 */
import { DualPoint } from '../../linalg/dual-point.ts';
import { createMatrix, type Matrix } from '../../linalg/matrix.ts';
import { allocateMatrix, ensureInWasmMemory, withScratch } from '../../linalg/memory.ts';
import { addScaled, dot } from '../../linalg/vector.ts';
import { computeExposures, multiplyLoadings, type FactorCovariance } from '../risk/factor-covariance.ts';
import { computeBoundedStep, type MultiplierVector } from './bounded-step.ts';
import { getKeptWeight, type Constraints } from './constraints.ts';
import {
  assertOptimal,
  computePrecisions,
  GRADIENT_TOLERANCE,
  type MinimumVarianceSolution,
  type Optimality,
} from './minimum-variance.ts';
import { NO_SECTOR } from './sectors.ts';

/** Indexes of the multipliers: ν, τ, then one λ for each sector. */
const BUDGET = 0;
const TURNOVER = 1;
const FIRST_SECTOR = 2;

const MAX_ITERATION_COUNT = 1000;
/** The dual is linear in a multiplier that no free weight depends on. Levenberg–Marquardt damping bounds that step. */
const DAMPING = 0.1;

/** Segment i < assetCount is asset i's purchase (its whole weight, with no turnover limit). The kept parts follow. */
interface Segments {
  assetCount: number;
  assetIndexes: Int32Array;
  /** The index of the segment's λ, or 0 if it has none. */
  sectorRows: Int32Array;
  point: DualPoint;
}

/** `constraints` must be feasible: `maxTurnover` is at least the forced turnover. */
export function solveConstrainedVariance(
  { loadings, specificVariances }: FactorCovariance,
  constraints: Constraints,
): MinimumVarianceSolution {
  return withScratch(() =>
    solveDual({ loadings: ensureInWasmMemory(loadings), specificVariances }, constraints),
  );
}

/**
 * Checks weights against the problem itself: primal feasibility, the sign of each segment's reduced marginal variance,
 * and complementary slackness. By convexity their violation bounds the suboptimality. `multipliers` is ν, τ, then each λ.
 */
export function checkConstrainedOptimality(
  { loadings, specificVariances }: FactorCovariance,
  weights: Float64Array,
  constraints: Constraints,
  multipliers: Float64Array,
): Optimality {
  const marginal = multiplyLoadings(loadings, computeExposures(loadings, weights));
  const residuals = listLimits(constraints).map((limit) => -limit);
  let violation = 0;
  let infeasibility = 0;
  for (let i = 0; i < weights.length; i++) {
    const sectorRow = getSectorRow(constraints, i);
    marginal[i] += specificVariances[i] * weights[i];
    const excess = marginal[i] - multipliers[BUDGET] + (sectorRow && multipliers[sectorRow]);
    const maxKept = getKeptWeight(constraints, i);
    const kept = Math.min(weights[i], maxKept);
    const bought = weights[i] - kept;
    const buyExcess = excess + multipliers[TURNOVER];
    violation += excess * (excess > 0 ? kept : kept - maxKept);
    violation += buyExcess * (buyExcess > 0 ? bought : bought - (constraints.cap - maxKept));
    infeasibility = Math.max(infeasibility, -weights[i], weights[i] - constraints.cap);
    residuals[BUDGET] += weights[i];
    residuals[TURNOVER] += bought;
    if (sectorRow) residuals[sectorRow] += weights[i];
  }
  for (let j = TURNOVER; j < residuals.length; j++) {
    violation += Math.abs(multipliers[j] * residuals[j]);
    infeasibility = Math.max(infeasibility, residuals[j]);
  }
  const variance = dot(weights, marginal);
  return { variance, gap: Math.max((2 * violation) / variance, infeasibility, Math.abs(residuals[BUDGET])) };
}

function solveDual(covariance: FactorCovariance, constraints: Constraints): MinimumVarianceSolution {
  const { loadings, specificVariances } = covariance;
  const assetCount = specificVariances.length;
  const { precision, totalPrecision } = computePrecisions(specificVariances);
  const limits = listLimits(constraints);
  const x = new Float64Array(loadings.columns);
  const multipliers = new Float64Array(limits.length);
  multipliers[BUDGET] = 1 / totalPrecision;
  const segments = createSegments(constraints, precision, multipliers[BUDGET]);
  const weights = new Float64Array(assetCount);

  let iterationCount = 0;
  for (; ; iterationCount++) {
    const residuals = sumSegments(segments, limits, weights);
    if (constraints.maxTurnover === undefined) residuals[TURNOVER] = 0;
    const gradient = {
      x: computeExposures(loadings, weights).map((exposure, j) => exposure - x[j]),
      multipliers: residuals,
    };
    const scale = Math.max(assetCount / totalPrecision, dot(x, x));
    const projected = residuals.map((value, j) =>
      j === BUDGET ? value : Math.max(value, -multipliers[j] / scale),
    );
    const gradientNorm = Math.sqrt(dot(projected, projected) + dot(gradient.x, gradient.x) / scale);
    if (!(gradientNorm > GRADIENT_TOLERANCE) || iterationCount === MAX_ITERATION_COUNT) break;

    const damping = (DAMPING * Math.min(gradientNorm, 1)) / Math.max(scale, Math.abs(multipliers[BUDGET]));
    const step = withScratch(() => computeStep(loadings, segments, multipliers, gradient, damping));
    if (!step) break;
    const slope = dot(gradient.x, step.x) + dot(residuals, step.multipliers);
    if (!(slope > 0)) break;
    let maxLength = Infinity;
    for (let j = TURNOVER; j < limits.length; j++)
      if (step.multipliers[j] < 0) maxLength = Math.min(maxLength, -multipliers[j] / step.multipliers[j]);
    setDirection(segments, multiplyLoadings(loadings, step.x), step.multipliers);
    const length = segments.point.runLineSearch(slope, dot(step.x, step.x), maxLength);
    if (length === 0) break;
    addScaled(x, step.x, length);
    addScaled(multipliers, step.multipliers, length);
    for (let j = TURNOVER; j < limits.length; j++) multipliers[j] = Math.max(multipliers[j], 0);
  }

  // The sum of two full segments can round to just above the cap.
  for (let i = 0; i < assetCount; i++) weights[i] = Math.min(weights[i], constraints.cap);
  const optimality = checkConstrainedOptimality(covariance, weights, constraints, multipliers);
  assertOptimal(optimality, { assetCount, cap: constraints.cap, iterationCount });
  return { weights, iterationCount, ...optimality };
}

/** The right-hand side of each multiplier's constraint. */
function listLimits({ sectorCap, sectorIndexes, maxTurnover = 1 }: Constraints): Float64Array {
  const sectorCount =
    sectorCap === undefined ? 0 : 1 + (sectorIndexes?.reduce((a, b) => Math.max(a, b)) ?? -1);
  const limits = new Float64Array(FIRST_SECTOR + sectorCount).fill(sectorCap ?? 1);
  limits[BUDGET] = 1;
  limits[TURNOVER] = maxTurnover;
  return limits;
}

function getSectorRow({ sectorCap, sectorIndexes }: Constraints, assetIndex: number): number {
  const sector = sectorCap === undefined || !sectorIndexes ? NO_SECTOR : sectorIndexes[assetIndex];
  return sector === NO_SECTOR ? 0 : FIRST_SECTOR + sector;
}

function createSegments(constraints: Constraints, precision: Float64Array, nu: number): Segments {
  const assetCount = precision.length;
  const heldIndexes: number[] = [];
  for (let i = 0; i < assetCount; i++) if (getKeptWeight(constraints, i) > 0) heldIndexes.push(i);
  const segmentCount = assetCount + heldIndexes.length;
  const [assetIndexes, sectorRows] = [new Int32Array(segmentCount), new Int32Array(segmentCount)];
  const point = new DualPoint(segmentCount);
  const { precisions, levels, caps } = point;
  for (let i = 0; i < segmentCount; i++) {
    const isPurchase = i < assetCount;
    const assetIndex = (assetIndexes[i] = isPurchase ? i : heldIndexes[i - assetCount]);
    const maxKept = getKeptWeight(constraints, assetIndex);
    sectorRows[i] = getSectorRow(constraints, assetIndex);
    precisions[i] = precision[assetIndex];
    levels[i] = isPurchase ? nu - maxKept / precision[assetIndex] : nu;
    caps[i] = isPurchase ? constraints.cap - maxKept : maxKept;
  }
  point.updateWeights();
  return { assetCount, assetIndexes, sectorRows, point };
}

/** Writes each asset's weight, and returns the dual's gradient in the multipliers. */
function sumSegments(
  { assetCount, assetIndexes, sectorRows, point }: Segments,
  limits: Float64Array,
  assetWeights: Float64Array,
): Float64Array {
  const { weights } = point;
  const residuals = limits.map((limit) => -limit);
  assetWeights.fill(0);
  for (let i = 0; i < weights.length; i++) {
    const weight = weights[i];
    if (weight === 0) continue;
    assetWeights[assetIndexes[i]] += weight;
    if (sectorRows[i]) residuals[sectorRows[i]] += weight;
    if (i < assetCount) residuals[TURNOVER] += weight;
  }
  residuals[BUDGET] = 1 - point.weightSum;
  return residuals;
}

/** A multiplier at zero whose constraint is slack stays out of the Newton system. */
function computeStep(
  loadings: Matrix,
  segments: Segments,
  multipliers: Float64Array,
  gradient: MultiplierVector,
  damping: number,
): MultiplierVector | undefined {
  const rows = [...multipliers.keys()].filter(
    (j) => j === BUDGET || multipliers[j] > 0 || gradient.multipliers[j] > 0,
  );
  const columns = new Int32Array(multipliers.length).fill(-1);
  rows.forEach((j, column) => (columns[j] = column));
  const step = computeBoundedStep(
    gatherFreeRows(loadings, segments, columns, rows.length),
    { x: gradient.x, multipliers: Float64Array.from(rows, (j) => gradient.multipliers[j]) },
    Float64Array.from(rows, (j) => (j === BUDGET ? -Infinity : -multipliers[j])),
    damping,
  );
  return (
    step && { x: step.x, multipliers: Float64Array.from(columns, (j) => (j < 0 ? 0 : step.multipliers[j])) }
  );
}

/** D^−½ [L, C] for the segments strictly between their bounds, in scratch space. C is ∂s/∂multipliers. */
function gatherFreeRows(
  { columns: factorCount, stride, data }: Matrix,
  { assetCount, assetIndexes, sectorRows, point: { weights, caps, precisions } }: Segments,
  columns: Int32Array,
  columnCount: number,
): Matrix {
  const width = factorCount + columnCount;
  const output = allocateMatrix(weights.length, width).data;
  let rowCount = 0;
  for (let i = 0; i < weights.length; i++) {
    if (!(weights[i] > 0 && weights[i] < caps[i])) continue;
    const root = Math.sqrt(precisions[i]);
    const source = assetIndexes[i] * stride;
    let offset = rowCount++ * width;
    for (let j = 0; j < factorCount; j++) output[offset++] = root * data[source + j];
    for (let j = 1; j < columnCount; j++) output[offset + j] = 0;
    output[offset + BUDGET] = root;
    if (i < assetCount && columns[TURNOVER] > 0) output[offset + columns[TURNOVER]] = -root;
    if (columns[sectorRows[i]] > 0) output[offset + columns[sectorRows[i]]] = -root;
  }
  return createMatrix(rowCount, width, output);
}

function setDirection(
  { assetCount, assetIndexes, sectorRows, point: { direction } }: Segments,
  factorChanges: Float64Array,
  step: Float64Array,
): void {
  for (let i = 0; i < direction.length; i++) {
    const change = step[BUDGET] - (sectorRows[i] && step[sectorRows[i]]);
    direction[i] = change - (i < assetCount ? step[TURNOVER] : 0) - factorChanges[assetIndexes[i]];
  }
}
