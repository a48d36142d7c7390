import { selectCandidates } from '../../engine/backtest/schedule.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { PanelWithRiskFree } from '../../engine/windows/panel-window.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import { iterateCooperatively } from '../scheduler.ts';

/** The first arguments of every diagnosis task. The panel is separate, so that a worker receives it only once. */
export type MarketArguments = [Panel, Omit<PanelWithRiskFree, 'panel'>];

/** Sends each snapshot's candidates in place of the universe, which is far larger. */
export async function createMarketArguments(
  { panel, riskFree, universe }: Market,
  { top, commonOnly }: FitSettings,
): Promise<MarketArguments> {
  if (top === undefined || !universe) return [panel, { riskFree }];
  const candidateSets = await Array.fromAsync(iterateCooperatively(universe.snapshots), (snapshot) => ({
    date: snapshot.date,
    assetIndexes: selectCandidates(snapshot, panel.assets, { top, commonOnly }),
  }));
  return [panel, { riskFree, candidateSets }];
}
