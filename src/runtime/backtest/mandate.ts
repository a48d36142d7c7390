import { Refusal, type Finding } from '../../common/finding.ts';
import type { Allocation } from '../../engine/backtest/execution/orders.ts';
import {
  findMandateConflict,
  sumSectorWeights,
  tabulateSectorWeights,
  type SectorWeights,
} from '../../engine/backtest/mandate.ts';
import type { VariantTargets } from '../../engine/backtest/optimize.ts';
import { findSnapshotBefore } from '../../engine/backtest/schedule.ts';
import { assignSectors, hasSectors, type SectorAssignment } from '../../engine/optimizer/sectors.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { describeMandateConflict } from '../../presentation/backtest/mandate.ts';
import { createRefusal, describeFailure } from '../../presentation/errors.ts';
import type { Mandate } from '../../settings/mandate.ts';
import { iterateCooperatively } from '../scheduler.ts';

export function assertSectorsKnown({ sectorCap = 1 }: Mandate, { universe }: Market): void {
  if (sectorCap === 1 || hasSectors(universe)) return;
  const text = describeFailure({ code: 'no-sectors', sectorCap, hasUniverse: !!universe });
  throw createRefusal(text, [{ sectorCap: 1 }]);
}

/** A warning if the mandate is infeasible at some rebalances. Throws if the first variant then never trades. */
export function checkMandate(variants: VariantTargets[], panel: Panel, mandate: Mandate): Finding[] {
  const conflict = findMandateConflict(variants.flatMap(({ skips }) => skips));
  if (!conflict) return [];
  const finding = describeMandateConflict(conflict, panel, mandate);
  const [{ targets, skips }] = variants;
  if (targets.length === 0 && findMandateConflict(skips)) throw new Refusal(finding);
  return [{ ...finding, severity: 'warning' }];
}

/** It yields to the event loop, as a universe may have hundreds of snapshots. */
export async function computeSectorWeights(
  { panel, universe }: Market,
  allocations: Allocation[],
): Promise<SectorWeights | undefined> {
  if (!universe || !hasSectors(universe)) return undefined;
  let current: { date?: string; assignment?: SectorAssignment } = {};
  const sums = await Array.fromAsync(iterateCooperatively(allocations), (allocation) => {
    const snapshot = findSnapshotBefore(universe, panel.dates[allocation.row]);
    if (snapshot && snapshot.date !== current.date)
      current = { date: snapshot.date, assignment: assignSectors(snapshot.members, panel.assets) };
    return sumSectorWeights(allocation, current.assignment);
  });
  return tabulateSectorWeights(
    allocations.map(({ row }) => panel.dates[row]),
    sums,
  );
}
