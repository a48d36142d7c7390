import {
  findSnapshotBefore,
  selectCandidates,
  type UniverseOptions,
} from '../../engine/backtest/schedule.ts';
import type { Market, Universe } from '../../engine/panel/market.ts';
import type { ModelScope } from '../../engine/portfolio/fit-model.ts';
import { countDatesThrough } from '../../engine/windows/panel-window.ts';

type Snapshot = Universe['snapshots'][number];

/**
 * The function returns the scope of a model fitted through `end`, from the snapshot that a backtest would use on the
 * panel's next date. Before the first snapshot, every asset is a candidate. Tasks take this in place of the universe.
 */
export function createScopeSelector(
  { panel, universe }: Market,
  options: UniverseOptions,
): (end?: string) => ModelScope {
  const scopes = new Map<Snapshot | undefined, ModelScope>();
  return (end) => {
    if (!universe) return {};
    const to = countDatesThrough(panel, end);
    const snapshot =
      to < panel.dates.length
        ? findSnapshotBefore(universe, panel.dates[to])
        : universe.snapshots.findLast(({ date }) => date <= (end ?? panel.dates[to - 1]));
    let scope = scopes.get(snapshot);
    if (!scope) {
      const members = (snapshot ?? universe.snapshots.at(0))?.members ?? [];
      const sectorsByTicker = new Map(members.map(({ ticker, sector }) => [ticker, sector]));
      const sectors = panel.assets.map((name) => sectorsByTicker.get(name));
      for (const name of panel.assets) sectorsByTicker.delete(name);
      scope = {
        candidates: snapshot && selectCandidates(snapshot, panel.assets, options),
        snapshotDate: snapshot?.date,
        sectors,
        unpricedSectors: sectorsByTicker,
      };
      scopes.set(snapshot, scope);
    }
    return scope;
  };
}
