// The sizes and the factor model that the simulation settings imply. Workers load this module, so it has no schema.

import { createMatrix, type Matrix } from '../linalg/matrix.ts';

export const SIMULATION_LIMITS = {
  assets: 100_000,
  dates: 2520,
  paths: 100_000,
  factors: 10,
  fittedFactors: 20,
  /** Values of p, or of n, in one sweep. */
  sweepLength: 24,
  /** Paths × cells × fitted factors: the per-path table stores them all. */
  storedDirections: 600_000,
  /** Returns of one path that a worker keeps in memory. Larger paths are streamed. */
  retainedReturns: 8_000_000,
  /** Order of the Gram matrix for the Jacobi solver, date rescaling and cross-validation. */
  denseOrder: 1000,
};

/** Simulated returns are daily, with annualised volatilities. */
export const TRADING_DAYS_PER_YEAR = 252;

export const PAPER_SWEEPS = {
  assets: { assets: [100, 500, 5000, 10_000, 20_000, 50_000], dates: [63] },
  dates: { assets: [3000], dates: [20, 30, 45, 60, 63, 90, 120, 180, 250] },
};

/** Overrides that disable every optional measure. */
export const NO_OPTIONAL_MEASURES = {
  corrected: false,
  crossValidated: false,
  rescaled: false,
  costs: false,
};

/** The settings that hold one value for each factor. */
export const PER_FACTOR_KEYS = ['factorVolatilities', 'loadingMeans', 'loadingDeviations'] as const;

/** One panel size in a run. */
export interface SimulationCell {
  assets: number;
  dates: number;
}

type FactorCountSettings = { factors: number; fittedFactors?: number };

/** Every pair of the distinct p and n, ascending by p and then by n. */
export function listCells({ assets, dates }: Record<keyof SimulationCell, number[]>): SimulationCell[] {
  const sortDistinct = (values: number[]): number[] => [...new Set(values)].sort((a, b) => a - b);
  return sortDistinct(assets).flatMap((p) => sortDistinct(dates).map((n) => ({ assets: p, dates: n })));
}

/** Whether the largest cell is within the limit for computing every eigenvector. */
export function canCrossValidate({ assets, dates }: Record<keyof SimulationCell, number[]>): boolean {
  return Math.min(Math.max(...assets), Math.max(...dates)) <= SIMULATION_LIMITS.denseOrder;
}

/** The number of directions that PCA extracts. */
export function getFittedCount({ factors, fittedFactors }: FactorCountSettings): number {
  return fittedFactors ?? (factors || 3);
}

/** The number of fitted directions that have a true counterpart. */
export function countIdentifiable(settings: FactorCountSettings): number {
  return Math.min(settings.factors, getFittedCount(settings));
}

/** Σ_f */
export function createFactorReturnCovariance(
  settings: { factors: number } & Record<'factorVolatilities' | 'factorCorrelations', number[]>,
): Matrix {
  const { factors: k, factorVolatilities, factorCorrelations } = settings;
  const covariance = createMatrix(k, k);
  for (let i = 0, pair = 0; i < k; i++) {
    for (let j = i; j < k; j++) {
      const correlation = i === j ? 1 : (factorCorrelations[pair++] ?? factorCorrelations[0]);
      covariance.data[i * k + j] = covariance.data[j * k + i] =
        correlation * factorVolatilities[i] * factorVolatilities[j];
    }
  }
  return covariance;
}
