// The candidates that `searchSettings` tries when a diagnosis cannot run.

import { range } from 'd3-array';
import { withScratch } from '../../linalg/memory.ts';
import { MIN_WINDOW_LENGTH, type RollingSettings, type WindowSettings } from '../../settings/diagnosis.ts';
import { EngineError, tryCompute } from '../errors.ts';
import { computeComponents } from '../pca/dual-pca.ts';
import { RANK_TOLERANCE } from '../pca/spectrum.ts';
import { searchSettings } from '../settings-search.ts';
import {
  countDatesThrough,
  getFirstReturnIndex,
  getWindowLength,
  hasRiskFreeRates,
  openWindow,
  type PanelWithRiskFree,
} from '../windows/panel-window.ts';

type WindowChange = Partial<Pick<WindowSettings, 'window' | 'end' | 'factors' | 'screens' | 'excess'>>;

const END_CANDIDATE_COUNT = 40;

/** Runs `compute`, and adds to its EngineError the changes that would let it run. */
export function attachSuggestedFixes<T>(
  market: PanelWithRiskFree,
  settings: WindowSettings,
  compute: () => T,
): T {
  const result = tryCompute(compute);
  if (result.failure) throw new EngineError(result.failure, findWindowFixes(market, settings) ?? []);
  return result.value;
}

/** Changes under which the last window of an empty rolling study would run. `window` is its shortest length. */
export function findRollingFixes(
  market: PanelWithRiskFree,
  settings: RollingSettings,
  window: number,
): Partial<RollingSettings>[] {
  const { dates } = market.panel;
  const lastDate = dates[countDatesThrough(market.panel, settings.to) - 1];
  const fixes = findWindowFixes(market, { ...settings, window, end: settings.to }) ?? [{}];
  return fixes.map(({ window: length, end, ...rest }) => ({
    ...rest,
    ...(length && { windows: [length] }),
    ...(end && { to: end }),
    ...(settings.from !== undefined && settings.from > (end ?? lastDate) && { from: dates[0] }),
  }));
}

/**
 * Fewer factors, if that suffices; else the smallest change of each kind: returns, length, end, screens.
 * Undefined if the window can be decomposed as it is.
 */
function findWindowFixes(market: PanelWithRiskFree, settings: WindowSettings): WindowChange[] | undefined {
  const runTrial = (change: WindowChange): WindowChange | undefined => {
    const factors = Math.min(settings.factors, findMaxFactorCount(market, { ...settings, ...change }));
    if (factors === 0) return undefined;
    return factors < settings.factors ? { ...change, factors } : change;
  };
  const unchanged = runTrial({});
  if (unchanged) return unchanged.factors ? [unchanged] : undefined;

  const { dates } = market.panel;
  const lacksRates = settings.excess && !hasRiskFreeRates(market, { from: 1, to: dates.length });
  const noExcess = lacksRates ? { excess: false } : {};
  const shorter = listShorterWindows(market, settings);
  const fixes = searchSettings(
    [
      lacksRates ? [noExcess, ...shorter.map((change) => ({ ...change, ...noExcess }))] : [],
      shorter,
      listOtherEnds(market, settings),
      settings.screens ? [{ screens: false }] : [],
    ],
    runTrial,
  );
  if (fixes.length > 0) return fixes;
  const end = dates.at(-1);
  const atLastDate = listShorterWindows(market, { ...settings, end }).map((change) => ({
    ...change,
    end,
    ...noExcess,
  }));
  return searchSettings([atLastDate], runTrial);
}

/** The largest k that leaves a residual; 0 if the window cannot be decomposed. */
function findMaxFactorCount(market: PanelWithRiskFree, settings: WindowSettings): number {
  const { value } = tryCompute(() =>
    withScratch(() => computeComponents(openWindow(market, settings).window, 1, { fullSpectrum: true })),
  );
  if (!value) return 0;
  const rank = value.eigenvalues.filter(
    (eigenvalue) => eigenvalue > RANK_TOLERANCE * value.eigenvalues[0],
  ).length;
  return Math.max(rank - 1, 1);
}

function listShorterWindows({ panel }: PanelWithRiskFree, settings: WindowSettings): WindowChange[] {
  const returnCount = countDatesThrough(panel, settings.end) - getFirstReturnIndex(panel);
  const maxLength = Math.min(returnCount, getWindowLength(panel, settings));
  const changes: WindowChange[] = [];
  for (let window = maxLength; window >= MIN_WINDOW_LENGTH; window >>= 1) changes.push({ window });
  return changes;
}

/** End dates with enough history, evenly spaced over the panel, nearest first. */
function listOtherEnds({ panel }: PanelWithRiskFree, settings: WindowSettings): WindowChange[] {
  const first = getFirstReturnIndex(panel) + getWindowLength(panel, settings) - 1;
  const step = Math.max(Math.ceil((panel.dates.length - first) / END_CANDIDATE_COUNT), 1);
  const requested = countDatesThrough(panel, settings.end) - 1;
  return range(first, panel.dates.length, step)
    .sort((a, b) => Math.abs(a - requested) - Math.abs(b - requested))
    .map((dateIndex) => ({ end: panel.dates[dateIndex] }));
}
