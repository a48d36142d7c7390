// The review's published statistics, and whether a run meets the conditions under which they were obtained.

import { min } from 'd3-array';
import { parseDayNumber } from '../panel/calendar.ts';
import type { Quality } from '../panel/quality.ts';
import { REVIEW_PRESET } from './resolve-settings.ts';
import type { Backtest, Review } from './result.ts';

export interface ReviewComparison extends Pick<Review, 'figures'> {
  isMet: Record<'dates' | 'universe' | 'assetCount' | 'delistings' | 'model' | 'gaps' | 'screens', boolean>;
  maxMissing: number;
  /** The total return with `screens` switched the other way. */
  otherScreensReturn: number | null;
  lastDate: string;
  minAssetCount: number;
  delistingCount: number;
}

export const REVIEW_UNIVERSE_SIZE = 1000;
const PUBLISHED_METRICS = [
  ['totalReturn', 0.3066],
  ['volatility', 0.1325],
  ['sharpe', 0.52],
  ['maxDrawdown', -0.3098],
] as const;
/** The first and last trading days may be a holiday weekend away from the calendar's. */
const DATE_TOLERANCE_DAYS = 5;

export function compareWithReview(
  { settings, dates, runs: [run], data }: Pick<Backtest, 'settings' | 'dates' | 'runs' | 'data'>,
  quality: Quality,
  { maxMissing, otherScreensReturn }: Pick<ReviewComparison, 'maxMissing' | 'otherScreensReturn'>,
): ReviewComparison {
  const lastDate = (run.inSample && settings.split) ?? dates[dates.length - 1];
  const isNear = (date: string, expected: string): boolean =>
    Math.abs(parseDayNumber(date) - parseDayNumber(expected)) <= DATE_TOLERANCE_DAYS;
  const minAssetCount = min([...run.rebalances, ...run.skipped], ({ assets }) => assets) ?? 0;
  const delistingCount = quality.delistings.filter(({ date }) => date >= dates[0] && date <= lastDate).length;
  const metrics = run.inSample ?? run.metrics;
  return {
    isMet: {
      dates: isNear(dates[0], REVIEW_PRESET.from) && isNear(lastDate, REVIEW_PRESET.to),
      universe: data.universe && settings.top === REVIEW_UNIVERSE_SIZE && settings.commonOnly,
      assetCount: minAssetCount >= REVIEW_PRESET.minAssets,
      delistings: delistingCount > 0 && !quality.likelySurvivorship,
      model:
        run.model === 'floor-anchored' &&
        (run.factors ?? settings.factors) === 3 &&
        settings.factorRule === 'fixed',
      gaps: maxMissing === REVIEW_PRESET.maxMissing,
      screens: !settings.screens,
    },
    maxMissing,
    otherScreensReturn,
    lastDate,
    minAssetCount,
    delistingCount,
    figures: PUBLISHED_METRICS.map(([metric, published]) => ({ metric, published, ours: metrics[metric] })),
  };
}
