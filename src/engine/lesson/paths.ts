// Individual Monte Carlo paths, regenerated so that the lesson can show the returns and fits behind the summaries.

import { maxIndex, mean } from 'd3-array';
import {
  convertToRows,
  copyMatrix,
  getEntry,
  getRow,
  transpose,
  viewColumns,
  viewRows,
  type Matrix,
} from '../../linalg/matrix.ts';
import { allocateMatrix, withScratch } from '../../linalg/memory.ts';
import { sumRowSquares } from '../../linalg/products.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { simulationSettings, type SimulationInput } from '../../settings/simulation.ts';
import { getFittedCount, TRADING_DAYS_PER_YEAR } from '../../settings/simulation-design.ts';
import {
  computeResidualVarianceByDate,
  DOMINANT_FRACTION,
  getTopDateCount,
  MAX_DATE_VARIANCE_RATIO,
} from '../diagnosis/assess.ts';
import { createErrorEstimator } from '../pca/cross-validation.ts';
import { computeDualPca, type FullDecomposition } from '../pca/dual-pca.ts';
import { estimateOnatskiCount } from '../pca/factor-count.ts';
import { computeErrorFloors, computeNoiseLevel, convertToAngleDeg } from '../pca/floor.ts';
import { drawAssets, startPath } from '../simulation/draws.ts';
import { fitReturns, type PathFit } from '../simulation/fit.ts';
import { compareWithTruth, computeDirectionErrors } from '../simulation/ground-truth.ts';
import { createPopulation, type Population } from '../simulation/population.ts';

export interface AngleDistribution {
  dateCount: number;
  /** For each path, the anticlockwise angle from the true direction to the estimate, in [−90, 90]. */
  anglesDeg: Float64Array;
  meanAbsoluteAngleDeg: number;
}

export interface TwoAssetSimulation {
  /** A unit vector. */
  trueDirection: [number, number];
  /** Each path's returns over the first `dates[0]` dates. */
  samples: Matrix[];
  /** One for each entry of `dates`. */
  distributions: AngleDistribution[];
}

export interface FloorComparison {
  floor: number;
  floorDeg: number;
  estimatedErrorDeg: number;
  outOfSubspaceDeg: number;
}

export interface QuarterAnalysis {
  eigenvalues: number[];
  /** ℓ */
  noiseLevel: number;
  onatskiCount: number;
  directions: FloorComparison[];
  /** The mean squared residual on each date, divided by the median over dates. */
  dateVariances: number[];
  /** Diagnose's check: `ratio` is the mean of the `topDateCount` largest `dateVariances`. */
  spike: { ratio: number; limit: number; topDateCount: number };
}

export interface OutlierAnalysis {
  directions: FloorComparison[];
  directionsWithoutOutlier: FloorComparison[];
  /** The direction in which the outlier has its largest squared entry. */
  directionIndex: number;
  /** That direction's squared entries, which sum to 1. The outlier is at index 0. */
  fractions: number[];
  /** Diagnose rejects the floor of a direction in which one asset's fraction exceeds this. */
  maxFraction: number;
}

/** Runs a one-factor Monte Carlo on two assets, where angles have a sign and returns can be plotted as points. */
export function simulateTwoAssets(input: SimulationInput): TwoAssetSimulation {
  const settings = resolveSettings(simulationSettings, {
    ...input,
    assets: [2],
    factors: 1,
    loadings: 'fixed',
  });
  const angles = settings.dates.map(() => new Float64Array(settings.paths));
  const samples: Matrix[] = [];
  let trueDirection: [number, number] = [1, 0];
  withScratch(() => {
    const population = createPopulation(settings);
    for (let pathIndex = 0; pathIndex < settings.paths; pathIndex++) {
      withScratch(() => {
        const { loadings, returns } = drawPath(population, pathIndex);
        const [x, y] = [getEntry(loadings, 0, 0), getEntry(loadings, 1, 0)];
        const length = Math.sqrt(x * x + y * y);
        trueDirection = [x / length, y / length];
        samples.push(copyMatrix(viewColumns(returns, 0, settings.dates[0])));
        settings.dates.forEach((dateCount, i) => {
          const { directions } = computeDualPca(viewColumns(returns, 0, dateCount), 1);
          angles[i][pathIndex] = computeSignedAngleDeg(trueDirection, getRow(directions, 0));
        });
      });
    }
  });
  const distributions = angles.map((anglesDeg, i) => ({
    dateCount: settings.dates[i],
    anglesDeg,
    meanAbsoluteAngleDeg: mean(anglesDeg, Math.abs) ?? NaN,
  }));
  return { trueDirection, samples, distributions };
}

/** Computes the observable statistics of the first path, and its true errors. */
export function analyzeQuarter(input: SimulationInput): QuarterAnalysis {
  return withFirstPath(input, (population, { returns, loadings }) => {
    const factorCount = getFittedCount(population.settings);
    const components = computeDualPca(returns, factorCount, { fullSpectrum: true });
    const dateSquares = sumRowSquares(transpose(returns));
    const { variances, median, ratio } = computeResidualVarianceByDate(dateSquares, components);
    return {
      eigenvalues: [...components.eigenvalues],
      noiseLevel: computeNoiseLevel(components, factorCount),
      onatskiCount: estimateOnatskiCount(components.eigenvalues),
      directions: compareFloors(fitReturns(returns, loadings, population.settings), population),
      dateVariances: Array.from(variances, (variance) => variance / median),
      spike: { ratio, limit: MAX_DATE_VARIANCE_RATIO, topDateCount: getTopDateCount(returns.columns) },
    };
  });
}

/** Fits the first path after adding `jump`, a one-day return (1.5 is +150%), to asset 0 on date 0. */
export function analyzeOutlier(input: SimulationInput, jump: number): OutlierAnalysis {
  return withFirstPath(input, (population, { returns, loadings }) => {
    getRow(returns, 0)[0] += jump * Math.sqrt(TRADING_DAYS_PER_YEAR);
    const fitAssets = (startIndex: number): ReturnType<typeof fitReturns> =>
      fitReturns(
        viewRows(returns, startIndex, returns.rows),
        viewRows(loadings, startIndex, returns.rows),
        population.settings,
      );
    const fit = fitAssets(0);
    const squares = convertToRows(fit.directions).map((direction) => direction.map((weight) => weight ** 2));
    const directionIndex = maxIndex(squares, ([outlierFraction]) => outlierFraction);
    return {
      directions: compareFloors(fit, population),
      directionsWithoutOutlier: compareFloors(fitAssets(1), population),
      directionIndex,
      fractions: squares[directionIndex],
      maxFraction: DOMINANT_FRACTION,
    };
  });
}

type PathMatrices = Record<'loadings' | 'returns', Matrix>;

/** Draws a path into scratch memory, with the first asset count and the largest date count of the settings. */
function drawPath(population: Population, pathIndex: number): PathMatrices {
  const { assets, dates, factors } = population.settings;
  const [p, n] = [assets[0], Math.max(...dates)];
  const path = { loadings: allocateMatrix(p, factors), returns: allocateMatrix(p, n) };
  drawAssets(startPath(population, pathIndex, n), 0, path.loadings, path.returns);
  return path;
}

function withFirstPath<T>(input: SimulationInput, use: (population: Population, path: PathMatrices) => T): T {
  const settings = resolveSettings(simulationSettings, { ...input, crossValidated: true });
  return withScratch(() => {
    const population = createPopulation(settings);
    return use(population, drawPath(population, 0));
  });
}

function compareFloors(fit: PathFit, { factorRoot }: Population): FloorComparison[] {
  const { overlaps } = compareWithTruth(fit, factorRoot);
  const floors = computeErrorFloors(fit.spectrum, overlaps.rows);
  const estimates = createErrorEstimator(fit.decomposition as FullDecomposition)(overlaps.rows);
  return estimates.map(({ estimatedError }, j) => ({
    floor: floors[j],
    floorDeg: convertToAngleDeg(floors[j]),
    estimatedErrorDeg: convertToAngleDeg(estimatedError),
    outOfSubspaceDeg: convertToAngleDeg(computeDirectionErrors(overlaps, j).outOfSubspace),
  }));
}

/** The sign of an eigenvector is arbitrary, so `estimate` and its negation give the same angle. */
function computeSignedAngleDeg([x, y]: [number, number], estimate: Float64Array): number {
  const cosine = x * estimate[0] + y * estimate[1];
  const sine = x * estimate[1] - y * estimate[0];
  return (cosine * sine < 0 ? -1 : 1) * convertToAngleDeg(sine * sine);
}
