// The feasible set of a mandate: whether it is empty, the nearest caps under which it is not, and the least turnover.

import { EngineError } from '../errors.ts';
import { NO_SECTOR } from './sectors.ts';

/** The arrays have one entry for each eligible asset. An excluded asset is not eligible. */
export interface Constraints {
  cap: number;
  sectorCap?: number;
  /** The bound on the purchases, Σ max(w − w₀, 0). */
  maxTurnover?: number;
  /** Each asset's sector, or NO_SECTOR. Required with `sectorCap`. */
  sectorIndexes?: Int32Array;
  /** w₀: value over equity, which includes cash and ineligible holdings. Absent: all cash. */
  currentWeights?: Float64Array;
}

const FEASIBILITY_TOLERANCE = 1e-12;
/** Suggested caps are multiples of 1/CAP_RESOLUTION. */
const CAP_RESOLUTION = 10_000;

/** Throws an EngineError whose fixes are the nearest feasible caps. */
export function assertFeasible(assetCount: number, { cap, sectorCap, sectorIndexes }: Constraints): void {
  const sectorSizes = sectorCap === undefined ? [] : sumBySector(sectorIndexes, () => 1);
  if (sectorCap !== undefined && sectorSizes.length === 0)
    throw new EngineError({ code: 'no-sectors', sectorCap, hasUniverse: !!sectorIndexes }, [
      { sectorCap: 1 },
    ]);
  const unclassifiedCount = sectorSizes.reduce((count, size) => count - size, assetCount);
  const computeCapacity = (assetLimit: number, sectorLimit = 1): number =>
    sectorSizes.reduce(
      (total, size) => total + Math.min(size * assetLimit, sectorLimit),
      unclassifiedCount * assetLimit,
    );
  const isFeasible = (assetLimit: number, sectorLimit?: number): boolean =>
    computeCapacity(assetLimit, sectorLimit) >= 1 - FEASIBILITY_TOLERANCE;
  if (isFeasible(cap, sectorCap)) return;

  const minCap = findMinLimit((limit) => isFeasible(limit, sectorCap));
  const minSectorCap = findMinLimit((limit) => isFeasible(cap, limit));
  const fixes: Pick<Partial<Constraints>, 'cap' | 'sectorCap'>[] = [];
  if (minSectorCap) fixes.push({ sectorCap: minSectorCap });
  if (minCap) fixes.push({ cap: minCap });
  const loneMinCap = fixes.length === 0 && findMinLimit(isFeasible);
  if (loneMinCap)
    fixes.push({ cap: loneMinCap, sectorCap: findMinLimit((limit) => isFeasible(loneMinCap, limit)) });
  const maxInvested = computeCapacity(cap, sectorCap);
  throw new EngineError(
    {
      code: 'infeasible-mandate',
      cap,
      sectorCap: maxInvested < computeCapacity(cap) ? sectorCap : undefined,
      assetCount,
      sectorCount: sectorSizes.filter((size) => size > 0).length,
      maxInvested,
      minCap,
      minSectorCap,
    },
    fixes,
  );
}

/** The least total of purchases that any portfolio within the caps needs. */
export function computeForcedTurnover(assetCount: number, constraints: Constraints): number {
  const { sectorCap, sectorIndexes } = constraints;
  let forced = 1;
  for (let i = 0; i < assetCount; i++) forced -= getKeptWeight(constraints, i);
  if (sectorCap !== undefined)
    for (const kept of sumBySector(sectorIndexes, (i) => getKeptWeight(constraints, i)))
      forced += Math.max(kept - sectorCap, 0);
  return Math.max(forced, 0);
}

/** The most of an asset that a portfolio can hold without buying any. */
export function getKeptWeight({ cap, currentWeights }: Constraints, assetIndex: number): number {
  return currentWeights ? Math.min(Math.max(currentWeights[assetIndex], 0), cap) : 0;
}

/** Indexed by sector. */
function sumBySector(sectorIndexes: Int32Array | undefined, getValue: (i: number) => number): number[] {
  const sums: number[] = [];
  for (let i = 0; sectorIndexes && i < sectorIndexes.length; i++) {
    const sector = sectorIndexes[i];
    if (sector === NO_SECTOR) continue;
    while (sums.length <= sector) sums.push(0);
    sums[sector] += getValue(i);
  }
  return sums;
}

/** Bisection over (0, 1]. `isFeasible` is monotonic. */
function findMinLimit(isFeasible: (limit: number) => boolean): number | undefined {
  if (!isFeasible(1)) return undefined;
  let [low, high] = [0, CAP_RESOLUTION];
  while (high - low > 1) {
    const middle = (low + high) >> 1;
    if (isFeasible(middle / CAP_RESOLUTION)) high = middle;
    else low = middle;
  }
  return high / CAP_RESOLUTION;
}
