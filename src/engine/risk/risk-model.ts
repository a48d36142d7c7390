import type { Solver } from '../../settings/schema.ts';
import { computeComponents, computeSpectrum, type Components } from '../pca/dual-pca.ts';
import { estimateOnatskiCount, getMaxFactorCount } from '../pca/factor-count.ts';
import type { ReturnWindow } from '../windows/return-window.ts';
import type { FactorCovariance } from './factor-covariance.ts';

/** Returns of the same assets. `long` is `anchor` followed by `short`. A model reads only those that it needs. */
export type ModelWindows = Record<'short' | 'anchor' | 'long', ReturnWindow>;

export interface RiskModelOptions {
  factors: number;
  /** `onatski` estimates k from the short window, up to `maxFactors`, in place of `factors`. */
  factorRule: 'fixed' | 'onatski';
  maxFactors: number;
  varianceFloor: number;
  longFactors: number;
  halfLife: number;
  solver: Solver;
}

export interface RiskModelFit extends FactorCovariance {
  /** For a model built on the short window's directions: the large-p floor of each. */
  floors?: number[];
  /** For a model that shrinks its directions toward the anchor: the angle by which each moved. */
  pullDeg?: number[];
}

/** The fit may live in scratch space, so call the model and use its result inside one `withScratch`. */
export type RiskModel = (windows: ModelWindows, options: RiskModelOptions) => RiskModelFit;

/** A caller's risk model. Unlike a built-in one, it is told the names of its assets and dates. */
export interface CustomModel {
  name: string;
  fit(windows: ModelWindows, context: CustomModelContext): FactorCovariance;
}

export interface CustomModelContext {
  /** The date of the rebalance, which follows the last of `dates`. */
  date: string;
  assets: string[];
  dates: Record<'short' | 'anchor', string[]>;
  factors: number;
}

/** Models that are given the same window object share its decompositions. */
const resultsByWindow = new WeakMap<ReturnWindow, Map<string, unknown>>();

/** k. Reads the short window only for Onatski's rule. */
export function getFactorCount(
  windows: ModelWindows,
  { factorRule, factors, maxFactors, solver }: RiskModelOptions,
): number {
  if (factorRule === 'fixed') return factors;
  const { eigenvalues } = memoize(windows.short, solver, () => computeSpectrum(windows.short, solver));
  return Math.max(estimateOnatskiCount(eigenvalues, getMaxFactorCount(eigenvalues, maxFactors)), 1);
}

/** The k leading components of one of the windows. The caller must not modify them. */
export function getComponents(
  windows: ModelWindows,
  span: keyof ModelWindows,
  options: RiskModelOptions,
): Components {
  const { solver } = options;
  const k = getFactorCount(windows, options);
  return memoize(windows[span], `${solver} ${k}`, () => computeComponents(windows[span], k, { solver }));
}

function memoize<T>(window: ReturnWindow, key: string, compute: () => T): T {
  const results = resultsByWindow.get(window) ?? new Map<string, unknown>();
  resultsByWindow.set(window, results);
  if (!results.has(key)) results.set(key, compute());
  return results.get(key) as T;
}
