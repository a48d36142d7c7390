// What prevents a backtest, and what could make its result misleading. presentation/backtest/findings.ts has the messages.

import { greatest, max, sum } from 'd3-array';
import type { Market } from '../panel/market.ts';
import type { Panel } from '../panel/panel.ts';
import { getMinAssetCountForCap, REVIEW_PRESET, type ResolvedBacktestSettings } from './resolve-settings.ts';
import type { Backtest, Run } from './result.ts';
import { getEndIndex, getFirstTradableIndex, listRebalanceIndexes } from './schedule.ts';
import { findUncoveredDates } from './scoring/score.ts';

export type PreconditionFailure =
  | { code: 'too-few-assets' | 'dates-reversed' | 'no-dates-in-range' }
  | { code: 'too-little-history'; requiredCount: number; dateCount: number }
  | { code: 'cap-too-low'; minAssetCount: number };

export type BacktestWarning =
  | { code: 'commission-cap-binds'; cappedCommissions: number; commissions: number }
  | { code: 'many-skipped' | 'much-cash'; run: Run }
  | { code: 'benchmark-too-short' | 'risk-free-too-short'; dates: string[] }
  | { code: 'out-of-sample-available'; fix: { to: string; split: string } }
  | { code: 'short-run' | 'split-outside-run' | 'traded-as-returns' | 'no-universe' };

const MAX_SKIPPED_FRACTION = 0.1;
const MAX_CASH_FRACTION = 0.1;
const MAX_CAPPED_COMMISSION_FRACTION = 0.25;

/** The first failure that is detectable before any fit. */
export function checkPreconditions(
  panel: Panel,
  settings: ResolvedBacktestSettings,
): PreconditionFailure | undefined {
  const { from, to, cap } = settings;
  if (panel.assets.length < 2) return { code: 'too-few-assets' };
  if (from !== undefined && to !== undefined && from > to) return { code: 'dates-reversed' };
  const requiredCount = getFirstTradableIndex(panel, settings) + 1;
  const dateCount = getEndIndex(panel, settings);
  if (dateCount > 0 && dateCount < requiredCount)
    return { code: 'too-little-history', requiredCount, dateCount };
  if (listRebalanceIndexes(panel, settings).length === 0) return { code: 'no-dates-in-range' };
  const minAssetCount = getMinAssetCountForCap(cap);
  return panel.assets.length < minAssetCount ? { code: 'cap-too-low', minAssetCount } : undefined;
}

export function collectRunWarnings(
  { settings, dates, runs }: Pick<Backtest, 'settings' | 'dates' | 'runs'>,
  market: Market,
  cappedCommissions: number,
): BacktestWarning[] {
  const [first] = runs;
  // A file's weights have no schedule to skip.
  const firstScheduled = runs.find(({ model }) => model !== 'weights') ?? first;
  const skippedCount = firstScheduled.skipped.length;
  const commissions = first.metrics.commissions ?? 0;
  const [benchmarkGaps, riskFreeGaps] = [market.benchmark, market.riskFree].map((series) =>
    series ? findUncoveredDates(dates, series) : [],
  );
  const hasMuchCash = ({ model, metrics, rebalances }: Run): boolean => {
    const intendedCash = model === 'weights' ? (max(rebalances, ({ weights }) => 1 - sum(weights)) ?? 0) : 0;
    return !settings.fractional && (metrics.cashShare ?? 0) - intendedCash > MAX_CASH_FRACTION;
  };
  const warnings: (BacktestWarning | false)[] = [
    skippedCount > MAX_SKIPPED_FRACTION * (skippedCount + firstScheduled.rebalances.length) && {
      code: 'many-skipped',
      run: firstScheduled,
    },
    settings.maxCommission > 0 &&
      cappedCommissions > MAX_CAPPED_COMMISSION_FRACTION * commissions && {
        code: 'commission-cap-binds',
        cappedCommissions,
        commissions,
      },
    ...runs.filter(hasMuchCash).map((run) => ({ code: 'much-cash' as const, run })),
    dates.length < settings.periodsPerYear / 2 && { code: 'short-run' },
    settings.split !== undefined && !first.outOfSample && { code: 'split-outside-run' },
    benchmarkGaps.length > 0 && { code: 'benchmark-too-short', dates: benchmarkGaps },
    riskFreeGaps.length > 0 && { code: 'risk-free-too-short', dates: riskFreeGaps },
    market.panel.kind === 'returns' && { code: 'traded-as-returns' },
    !market.universe && { code: 'no-universe' },
  ];
  return warnings.filter((warning) => !!warning);
}

/** The review leaves the dates after its own for an out-of-sample check. */
export function collectReviewWarnings(
  { preset, to }: ResolvedBacktestSettings,
  { dates }: Panel,
): BacktestWarning[] {
  const lastDate = dates[dates.length - 1];
  const canExtend = preset === 'review' && to === REVIEW_PRESET.to && lastDate > to;
  return canExtend ? [{ code: 'out-of-sample-available', fix: { to: lastDate, split: to } }] : [];
}

/** The latest skip among those with the most frequent code. */
export function findTypicalSkip(skips: Run['skipped']): Run['skipped'][number] {
  const groups = Map.groupBy(skips, ({ code }) => code).values();
  return greatest(groups, (group) => group.length)?.at(-1) ?? skips[0];
}
