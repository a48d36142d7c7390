import type { Universe, UniverseMember } from '../panel/market.ts';

export const NO_SECTOR = -1;

export interface SectorAssignment {
  /** Sorted. */
  names: string[];
  /** For each asset, an index into `names`, or NO_SECTOR. */
  indexes: Int32Array;
}

/** The sector of each of `assetNames` in one universe snapshot. A ticker's first row counts. */
export function assignSectors(members: UniverseMember[], assetNames: readonly string[]): SectorAssignment {
  const sectorsByTicker = new Map<string, string | undefined>();
  for (let i = members.length - 1; i >= 0; i--) sectorsByTicker.set(members[i].ticker, members[i].sector);
  const sectors = assetNames.map((name) => sectorsByTicker.get(name) ?? '');
  const names = [...new Set(sectors)].filter((name) => name !== '').sort();
  const indexesByName = new Map(names.map((name, index) => [name, index]));
  return { names, indexes: Int32Array.from(sectors, (name) => indexesByName.get(name) ?? NO_SECTOR) };
}

export function hasSectors(universe: Universe | undefined): boolean {
  return !!universe?.snapshots.some(({ members }) => members.some(({ sector }) => sector));
}
