// Resampling on a panel: which dates and assets form the pool, and what its result changes in a diagnosis.

import { range } from 'd3-array';
import { createMatrix, getRow } from '../../linalg/matrix.ts';
import type { DiagnosisSettings } from '../../settings/diagnosis.ts';
import type { Panel } from '../panel/panel.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import {
  gatherExcessReturns,
  getCandidates,
  getEndDates,
  getFirstReturnIndex,
  hasRiskFreeRates,
  locateWindow,
  type PanelWithRiskFree,
} from '../windows/panel-window.ts';
import { CONCENTRATED_FRACTION, findLoadingShares } from './assess.ts';
import {
  createResamplingPool,
  resamplePaths,
  summarizePaths,
  type PathMeasures,
  type ResamplingPool,
} from './resampling.ts';
import type { Resampling } from './result.ts';

type PoolSettings = Omit<DiagnosisSettings, 'paths' | 'seed'>;

/** `limit` is what keeps the pool from being longer. */
export interface PoolRange {
  dateCount: number;
  assetCount: number;
  limit: 'pool-dates' | 'history' | 'assets' | 'risk-free';
}

/** The pool is shortened until this fraction of the window's assets is eligible throughout. */
export const MIN_POOL_ASSET_FRACTION = 0.5;

/** A job's paths come in many short tasks, so each worker keeps its latest pool. */
const poolsByPanel = new WeakMap<Panel, { key: string; pool: ResamplingPool; assetIndexes: Int32Array }>();

/** The pool is the `dateCount` returns up to the window's end. */
export function locatePool(market: PanelWithRiskFree, settings: PoolSettings): PoolRange {
  const { panel } = market;
  const windowRange = locateWindow(panel, settings);
  const { to } = windowRange;
  const windowAssets = findEligibleAssets(
    panel,
    getCandidates(market, to, settings),
    [windowRange],
    settings.screens,
  );
  const countAssets = (dateCount: number): number =>
    findEligibleAssets(panel, windowAssets, [{ from: to - dateCount, to }], settings.screens).length;
  const findLimit = (dateCount: number): PoolRange['limit'] | undefined => {
    const poolRange = { from: to - dateCount, to };
    if (dateCount > settings.poolDates) return 'pool-dates';
    if (poolRange.from < getFirstReturnIndex(panel)) return 'history';
    if (settings.excess && !hasRiskFreeRates(market, poolRange)) return 'risk-free';
    return countAssets(dateCount) <
      Math.max(MIN_POOL_ASSET_FRACTION * windowAssets.length, settings.factors + 1)
      ? 'assets'
      : undefined;
  };
  let [feasible, infeasible] = [0, Math.min(settings.poolDates, to - getFirstReturnIndex(panel)) + 1];
  for (let count = infeasible - 1; infeasible - feasible > 1; count = (feasible + infeasible) >> 1) {
    if (findLimit(count)) infeasible = count;
    else feasible = count;
  }
  return { dateCount: feasible, assetCount: countAssets(feasible), limit: findLimit(infeasible) ?? 'assets' };
}

export function resamplePanel(
  market: PanelWithRiskFree,
  settings: DiagnosisSettings,
  poolDateCount: number,
  windowLength: number,
  first: number,
  count: number,
): PathMeasures[][] {
  return resamplePaths(
    getPool(market, settings, poolDateCount).pool,
    windowLength,
    settings.seed,
    first,
    count,
  );
}

export function summarizeResampling(
  market: PanelWithRiskFree,
  settings: PoolSettings,
  poolDateCount: number,
  windowLength: number,
  paths: PathMeasures[][],
): Resampling {
  const { panel } = market;
  const { pool, assetIndexes } = getPool(market, settings, poolDateCount);
  const { to } = locateWindow(panel, settings);
  return {
    assets: assetIndexes.length,
    poolDates: poolDateCount,
    ...getEndDates(panel, { from: to - poolDateCount, to }),
    dates: windowLength,
    paths: paths.length,
    factors: summarizePaths(paths),
    concentrated: range(settings.factors).flatMap((j) =>
      findLoadingShares(getRow(pool.directions, j), { assetIndexes })
        .filter(({ fraction }) => fraction > CONCENTRATED_FRACTION)
        .map(({ assetIndex, fraction }) => ({
          factor: j + 1,
          security: panel.assets[assetIndex],
          share: fraction,
        })),
    ),
  };
}

function getPool(
  market: PanelWithRiskFree,
  settings: PoolSettings,
  dateCount: number,
): { pool: ResamplingPool; assetIndexes: Int32Array } {
  const { panel, riskFree } = market;
  const { factors, demean, standardize, solver, excess, screens } = settings;
  const { to } = locateWindow(panel, settings);
  const poolRange = { from: to - dateCount, to };
  const assetIndexes = findEligibleAssets(panel, getCandidates(market, to, settings), [poolRange], screens);
  const options = { factors, demean, standardize, solver };
  const key = [
    JSON.stringify([poolRange, options]),
    assetIndexes,
    excess && [riskFree?.dates[0], riskFree?.returns],
  ].join(' ');
  let entry = poolsByPanel.get(panel);
  if (entry?.key !== key) {
    const returns = gatherExcessReturns(
      market,
      assetIndexes,
      poolRange,
      settings,
      createMatrix(assetIndexes.length, dateCount),
    );
    poolsByPanel.set(panel, (entry = { key, assetIndexes, pool: createResamplingPool(returns, options) }));
  }
  return entry;
}
