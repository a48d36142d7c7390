import { maxIndex, mean, range, sum } from 'd3-array';
import { getRow, type Matrix } from '../../linalg/matrix.ts';
import { sumRowSquares } from '../../linalg/products.ts';
import { exp, log } from '../../linalg/scalar.ts';
import { simulationSettings } from '../../settings/simulation.ts';
import type { Components } from '../pca/dual-pca.ts';
import { computeNoiseLevel } from '../pca/floor.ts';
import { computeResiduals } from '../pca/residuals.ts';
import type { Spectrum } from '../pca/spectrum.ts';
import { getReturns, type ReturnWindow } from '../windows/return-window.ts';
import type { Calibration } from './result.ts';

const MAX_SPECIFIC_SPREAD = 1.5;
const MAX_DEGREES_OF_FREEDOM = 100;
const SECTOR_LIMITS = { maxCount: 20, minMemberCount: 5, maxCorrelation: 0.9 };
/** Independent noise can spread its eigenvalues this much more than usual by chance. */
const MAX_CHANCE_WIDENING = 1.3;

/** The model y = Bf + z that would give a window like this one. Null if it exceeds the Monte Carlo's limits. */
export function calibrateSimulation(
  window: ReturnWindow,
  components: Components,
  periodsPerYear: number,
): Calibration | null {
  const { directions, assetCount: p, dimensionCount: m } = components;
  const { rows: k } = directions;
  const n = window.returns.columns;
  const annualize = (meanSquare: number): number => roundSignificant(Math.sqrt(meanSquare * periodsPerYear));

  // Loadings have a mean square of 1. Two factors with a mean would not be orthogonal, so only one keeps its own.
  const levels = range(k).map((j) => Math.abs(sum(getRow(directions, j))) / Math.sqrt(p));
  const means = levels.map((level, j) => (j === maxIndex(levels) ? Math.min(level, 0.999) : 0));
  const distribution = estimateSpecificDistribution(computeResiduals(getReturns(window), directions));
  const calibration = {
    assets: [p],
    dates: [n],
    demean: window.demeaned,
    factors: k,
    factorVolatilities: range(k).map((j) => annualize((estimateFactorEigenvalue(components, k, j) * n) / m)),
    loadingMeans: means.map(roundSignificant),
    loadingDeviations: means.map((level) => roundSignificant(Math.sqrt(1 - level * level))),
    specificVolatility: annualize((computeNoiseLevel(components, k) * n * p) / (p - k)),
    ...distribution,
    ...estimateSectorBlocks(components, k, distribution.specificSpread),
  };
  return simulationSettings.safeParse(calibration).success ? calibration : null;
}

/** The eigenvalue of the factors alone that noise would lift to θ_j: 1/D(θ_j), with the corrected floor's D. */
function estimateFactorEigenvalue(
  { eigenvalues, assetCount, dimensionCount }: Spectrum,
  k: number,
  j: number,
): number {
  const z = Math.max(eigenvalues[j], 1.001 * eigenvalues[k]);
  const lift = sum(eigenvalues.subarray(k), (value) => value / (z - value));
  return z / ((1 + lift / (dimensionCount - k)) * (1 + lift / (assetCount - k)));
}

/** The t with the residuals' mean kurtosis, and the log-normal volatilities whose variances vary as much as theirs. */
function estimateSpecificDistribution(residuals: Matrix): Pick<Calibration, 'specificSpread' | 'specificDf'> {
  const { rows: p, columns: n, data } = residuals;
  const squares = sumRowSquares(residuals);
  const fourthPowers = new Float64Array(p);
  for (let i = 0; i < p; i++)
    for (let offset = i * n; offset < (i + 1) * n; offset++)
      fourthPowers[i] += (data[offset] * data[offset]) ** 2;
  const kurtosis = mean(squares, (total, i) => ((n + 2) * fourthPowers[i]) / total ** 2) ?? 3;
  // Products of squares on different dates estimate σ⁴ without the bias that heavy tails would give.
  const quartic = (mean(squares, (total, i) => total ** 2 - fourthPowers[i]) ?? 0) / (n * (n - 1));
  const dispersion = quartic / ((mean(squares) ?? 0) / n) ** 2;
  return {
    specificSpread:
      dispersion > 1 ? roundSignificant(Math.min(Math.sqrt(log(dispersion)) / 2, MAX_SPECIFIC_SPREAD)) : 0,
    specificDf: roundSignificant(estimateDegreesOfFreedom(kurtosis, n)),
  };
}

/**
 * Real residuals move together, which widens the noise bulk and raises every error. Blocks of correlated assets
 * stand for that. Over m dates the bulk's variance, in units of ℓ², is about m·tr Σ²/(tr Σ)² for residual covariance Σ.
 */
function estimateSectorBlocks(
  spectrum: Spectrum,
  k: number,
  spread: number,
): Pick<Calibration, 'sectors' | 'sectorCorrelation'> {
  const { eigenvalues, assetCount, dimensionCount } = spectrum;
  const m = dimensionCount - k;
  const level = computeNoiseLevel(spectrum, k);
  const observed = sum(eigenvalues.subarray(k), (value) => (value / level) ** 2) / m - 1;
  const independent = (m * exp(4 * spread * spread)) / (assetCount - k);
  if (!(observed > MAX_CHANCE_WIDENING * independent)) return {};
  const sectors = Math.max(
    1,
    Math.min(SECTOR_LIMITS.maxCount, Math.floor(assetCount / SECTOR_LIMITS.minMemberCount)),
  );
  const correlation = Math.sqrt(((observed - independent) * sectors) / m);
  return {
    sectors,
    sectorCorrelation: roundSignificant(Math.min(correlation, SECTOR_LIMITS.maxCorrelation)),
  };
}

/** A t with ν degrees of freedom has kurtosis 3 + 6/(ν − 4). */
function estimateDegreesOfFreedom(kurtosis: number, n: number): number {
  return Math.min(4 + 6 / Math.max(kurtosis - 3, 1 / n), MAX_DEGREES_OF_FREEDOM);
}

function roundSignificant(value: number): number {
  return Number(value.toPrecision(3));
}
