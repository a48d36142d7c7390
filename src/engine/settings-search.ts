import type { BacktestSettings } from '../settings/backtest.ts';
import type { RollingSettings, WindowSettings } from '../settings/diagnosis.ts';
import type { ModelSettings } from '../settings/portfolio.ts';

/** Settings to override, so that a rejected job can run. */
export type SettingsChange =
  Partial<BacktestSettings> | Partial<WindowSettings> | Partial<RollingSettings> | Partial<ModelSettings>;

/**
 * The search behind every suggested fix. A group lists candidates of one kind, smallest change first, and
 * contributes the first that runs. `runTrial` runs a candidate and returns the whole change that it needed, or undefined.
 * An empty change is never suggested.
 */
export function searchSettings<Candidate, Change extends SettingsChange>(
  groups: Candidate[][],
  runTrial: (candidate: Candidate) => Change | undefined,
): Change[] {
  const isChange = (change?: Change): boolean => !!change && Object.keys(change).length > 0;
  return groups.flatMap((candidates) => candidates.values().map(runTrial).find(isChange) ?? []);
}
