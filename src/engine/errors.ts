import type { SettingsChange } from './settings-search.ts';

/** Why a computation cannot run: a code and its values. presentation/errors.ts has the messages. */
export type EngineFailure =
  | { code: 'not-finite' }
  | { code: 'too-many-factors'; factorCount: number; assetCount: number; dimensionCount: number }
  | { code: 'rank-too-low'; matrix: 'returns'; factorCount: number; rank: number }
  | { code: 'rank-too-low'; matrix: 'factor-covariance'; factorCount: number }
  | { code: 'rank-too-low'; matrix: 'directions'; factorIndex: number; norm: number; minNorm: number }
  | { code: 'solver-failed'; cause: 'zero-variance'; assetCount: number }
  | {
      code: 'solver-failed';
      cause: 'no-convergence';
      assetCount: number;
      cap: number;
      gap: number;
      maxGap: number;
      iterationCount: number;
    }
  | {
      code: 'infeasible-mandate';
      cap: number;
      /** Absent if no sector cap is part of the conflict. */
      sectorCap?: number;
      assetCount: number;
      sectorCount: number;
      /** The largest total weight that the caps admit. */
      maxInvested: number;
      /** The least feasible value of each cap with the other unchanged, rounded up; absent if there is none. */
      minCap?: number;
      minSectorCap?: number;
    }
  | { code: 'no-sectors'; sectorCap: number; hasUniverse: boolean }
  | { code: 'too-few-dates'; windowLength: number; returnCount: number; firstDate: string; end?: string }
  | { code: 'no-dates'; from?: string; to?: string; firstDate: string; lastDate: string }
  | {
      code: 'too-few-securities';
      start: string;
      end: string;
      minAssetCount: number;
      counts: Record<'eligible' | 'missing' | 'extreme' | 'frozen', number>;
    }
  | { code: 'no-universe'; top: number; end: string; firstSnapshotDate?: string }
  | { code: 'no-risk-free'; isLoaded: boolean; start: string; end: string }
  | { code: 'too-sparse'; cause: 'disjoint-dates' | 'singular-regression' }
  | { code: 'no-equity'; equity: number }
  | { code: 'negative-cash'; cash: number }
  | { code: 'below-min-assets'; end: string; assetCount: number; minAssets: number }
  | { code: 'no-share-price'; securities: string[]; end: string; hasCloses: boolean }
  | {
      code: 'no-holdings';
      omitted: {
        security: string;
        cause: 'unknown' | 'missing' | 'extreme' | 'frozen';
      }[];
      exampleNames: string[];
      isBenchmark: boolean;
    };

/** An expected failure. It reaches callers as a `Refusal`. */
export class EngineError extends Error {
  override readonly name = 'EngineError';
  readonly failure: EngineFailure;
  /** Changes of settings that were each verified to run. */
  readonly fixes: SettingsChange[];

  constructor(failure: EngineFailure, fixes: SettingsChange[] = []) {
    super(failure.code);
    this.failure = failure;
    this.fixes = fixes;
  }
}

/** Returns the result of `compute`, or the failure of its EngineError. Other errors propagate. */
export function tryCompute<T>(
  compute: () => T,
): { value: T; failure?: never } | { value?: never; failure: EngineFailure } {
  try {
    return { value: compute() };
  } catch (error) {
    if (error instanceof EngineError) return { failure: error.failure };
    throw error;
  }
}
