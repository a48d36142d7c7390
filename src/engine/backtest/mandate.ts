// A mandate over a whole run: the rebalances at which it is infeasible, and the weights that it bounds.

import { greatest, max } from 'd3-array';
import type { EngineFailure } from '../errors.ts';
import { NO_SECTOR, type SectorAssignment } from '../optimizer/sectors.ts';
import type { Skip } from './estimate.ts';
import type { Allocation } from './execution/orders.ts';
import type { Target } from './optimize.ts';

export interface MandateConflict {
  /** The rebalances that it stops. */
  skipCount: number;
  /** The most severe of them. */
  dateIndex: number;
  failure: Extract<EngineFailure, { code: 'infeasible-mandate' | 'no-sectors' }>;
  /** Each makes all of them feasible. */
  fixes: { cap?: number; sectorCap?: number }[];
}

/** A run's target weights, by the sectors of the snapshot in force at each rebalance. */
export interface SectorWeights {
  dates: string[];
  /** By name. `name` is null, and last, for the securities that have no sector. */
  sectors: { name: string | null; weights: number[] }[];
}

/** Rounding error, in a sum of weights. */
const TURNOVER_TOLERANCE = 1e-9;

export function findMandateConflict(skips: Skip[]): MandateConflict | undefined {
  const conflicts = skips.flatMap(({ dateIndex, cause }) =>
    cause.code === 'infeasible-mandate' || cause.code === 'no-sectors' ? [{ dateIndex, failure: cause }] : [],
  );
  const worst = greatest(conflicts, ({ failure }) => ('maxInvested' in failure ? -failure.maxInvested : 0));
  if (!worst) return undefined;
  const skipCount = new Set(conflicts.map(({ dateIndex }) => dateIndex)).size;
  if (worst.failure.code === 'no-sectors') return { ...worst, skipCount, fixes: [{ sectorCap: 1 }] };
  const findCommonMin = (key: 'minCap' | 'minSectorCap'): number | undefined => {
    const value = max(conflicts, ({ failure }) => ('cap' in failure ? failure[key] : undefined) ?? Infinity);
    return value === Infinity ? undefined : value;
  };
  const [minCap, minSectorCap] = [findCommonMin('minCap'), findCommonMin('minSectorCap')];
  return {
    dateIndex: worst.dateIndex,
    skipCount,
    failure: { ...worst.failure, minCap, minSectorCap },
    fixes: [...(minSectorCap ? [{ sectorCap: minSectorCap }] : []), ...(minCap ? [{ cap: minCap }] : [])],
  };
}

/** The rebalances after the first purchase whose limit was raised to the forced turnover. */
export function listRaisedLimits<Entry extends Target>(targets: Entry[], maxTurnover: number): Entry[] {
  return targets
    .slice(1)
    .filter(({ forcedTurnover = 0 }) => forcedTurnover > maxTurnover + TURNOVER_TOLERANCE);
}

/** `assignment` covers the panel's assets. The key null collects those with no sector. */
export function sumSectorWeights(
  { held, weights }: Allocation,
  assignment: SectorAssignment | undefined,
): Map<string | null, number> {
  const names = [null, ...(assignment?.names ?? [])];
  const sums = new Float64Array(names.length);
  for (let i = 0; i < held.length; i++)
    sums[(assignment?.indexes[held[i]] ?? NO_SECTOR) - NO_SECTOR] += weights[i];
  return new Map(names.flatMap((name, i) => (sums[i] === 0 ? [] : [[name, sums[i]] as const])));
}

/** Undefined if no holding ever had a sector. */
export function tabulateSectorWeights(
  dates: string[],
  sums: Map<string | null, number>[],
): SectorWeights | undefined {
  const keys = new Set(sums.flatMap((sumsByName) => [...sumsByName.keys()]));
  const names = [...keys].filter((name) => name !== null).sort();
  if (names.length === 0) return undefined;
  const sectors = [...names, ...(keys.has(null) ? [null] : [])].map((name) => ({
    name,
    weights: sums.map((sumsByName) => sumsByName.get(name) ?? 0),
  }));
  return { dates, sectors };
}
