// Holdings in a window. None counts as cash: short gaps are bridged, and the median of its peers stands in for the rest.

import { mean, median, range, sum } from 'd3-array';
import { memoize } from 'es-toolkit';
import { createMatrixFromRows, getEntry } from '../../linalg/matrix.ts';
import { EngineError } from '../errors.ts';
import { detectFrequency } from '../panel/calendar.ts';
import { withMaxMissing, type Panel } from '../panel/panel.ts';
import { getReturn, type DateRange } from '../panel/returns.ts';
import { computeCalibratedVolatility } from '../risk/calibrated-forecast.ts';
import type { FactorCovariance } from '../risk/factor-covariance.ts';
import { MAX_RETURN, MIN_RETURN } from '../windows/eligibility.ts';
import { getFirstReturnIndex } from '../windows/panel-window.ts';
import { findSampleExclusionCause, type ModelScope } from './fit-model.ts';
import type { ValuedHolding } from './holdings.ts';
import type { OmittedHolding } from './result.ts';

export interface Positions {
  /** The holdings that have usable returns. */
  measured: ValuedHolding[];
  omitted: OmittedHolding[];
  /** For each omitted holding, the rows of the model that stand in for it. Holdings of one sector share an array. */
  peerRows: number[][];
  /** The fraction of the absolute weights that is measured. */
  covered: number;
}

/** The assets of a fitted model, and the windows in which a holding needs usable returns. */
export interface PositionContext {
  /** From `bridgeHoldingGaps`. */
  panel: Panel;
  scope: ModelScope;
  assetIndexes: ArrayLike<number>;
  ranges: DateRange[];
  screens: boolean;
}

/** A holding's gaps are bridged up to this fraction of a window, whatever the panel allows. */
const HOLDING_MAX_MISSING = 0.05;

export function bridgeHoldingGaps(panel: Panel): Panel {
  return withMaxMissing(panel, Math.max(panel.maxMissing ?? 0, HOLDING_MAX_MISSING));
}

export function getHoldingSector(
  { sectors, unpricedSectors }: ModelScope,
  { security, assetIndex }: ValuedHolding,
): string | undefined {
  return (assetIndex < 0 ? unpricedSectors?.get(security) : sectors?.[assetIndex]) || undefined;
}

export function partitionHoldings(context: PositionContext, holdings: ValuedHolding[]): Positions {
  const { panel, scope, assetIndexes, ranges, screens } = context;
  const allRows = range(assetIndexes.length);
  const rowsBySector = Map.groupBy(allRows, (row) => scope.sectors?.[assetIndexes[row]]);
  const positions: Omit<Positions, 'covered'> = { measured: [], omitted: [], peerRows: [] };
  for (const holding of holdings) {
    const { security, weight, assetIndex } = holding;
    const cause = assetIndex < 0 ? 'unknown' : findSampleExclusionCause(panel, assetIndex, ranges, screens);
    if (!cause) {
      positions.measured.push(holding);
      continue;
    }
    const sector = getHoldingSector(scope, holding);
    const sectorRows = sector ? rowsBySector.get(sector) : undefined;
    positions.omitted.push({ security, weight, cause, ...(sectorRows && { sector }) });
    positions.peerRows.push(sectorRows ?? allRows);
  }
  const [measuredWeight, grossWeight] = [positions.measured, holdings].map((list) =>
    sum(list, ({ weight }) => Math.abs(weight)),
  );
  return { ...positions, covered: grossWeight ? measuredWeight / grossWeight : 1 };
}

/** Throws if no holding is measured, since the result would then describe only medians. */
export function requireMeasuredHoldings(
  { assets }: Panel,
  omitted: OmittedHolding[],
  measuredCount: number,
  isBenchmark = false,
): void {
  if (measuredCount === 0)
    throw new EngineError({ code: 'no-holdings', omitted, exampleNames: assets.slice(0, 3), isBenchmark });
}

/** A row for each omitted holding: the median loadings and specific variance of its peers in `model`. */
export function computePeerMedians(model: FactorCovariance, { peerRows }: Positions): FactorCovariance {
  const getMedians = memoize((rows: number[]) => ({
    loadings: range(model.loadings.columns).map(
      (j) => median(rows, (i) => getEntry(model.loadings, i, j)) as number,
    ),
    variance: median(rows, (i) => model.specificVariances[i]) as number,
  }));
  const medians = peerRows.map((rows) => getMedians(rows));
  return {
    loadings: createMatrixFromRows(medians.map(({ loadings }) => loadings)),
    specificVariances: Float64Array.from(medians, ({ variance }) => variance),
  };
}

/**
 * The calibrated forecast from the positions' returns in `dateRange`. The mean of its peers stands in for the return
 * of an omitted holding, and that of the model's assets for any other that is not usable. Such means have no specific
 * risk, so `omittedVariance`, for one period, is added.
 */
export function computePositionsCalibratedVolatility(
  { panel, assetIndexes, screens }: PositionContext,
  { measured, omitted, peerRows }: Positions,
  dateRange: DateRange,
  { omittedVariance, periodsPerYear }: { omittedVariance: number; periodsPerYear: number },
): number | null {
  const getUsableReturn = (assetIndex: number, t: number): number | undefined => {
    const value = getReturn(panel, assetIndex, t);
    return (screens ? value > MIN_RETURN && value < MAX_RETURN : Number.isFinite(value)) ? value : undefined;
  };
  const allRows = range(assetIndexes.length);
  const returns = range(Math.max(dateRange.from, getFirstReturnIndex(panel)), dateRange.to).flatMap((t) => {
    const getMean = memoize((rows: number[]) => mean(rows, (row) => getUsableReturn(assetIndexes[row], t)));
    const terms = [
      ...measured.map(
        ({ assetIndex, weight }) => weight * (getUsableReturn(assetIndex, t) ?? getMean(allRows) ?? NaN),
      ),
      ...omitted.map(({ weight }, i) => weight * (getMean(peerRows[i]) ?? getMean(allRows) ?? NaN)),
    ];
    return terms.some(Number.isNaN) ? [] : sum(terms);
  });
  const calibrated = computeCalibratedVolatility(returns, {
    frequency: detectFrequency(panel.dates),
    periodsPerYear,
  });
  return calibrated === null ? null : Math.sqrt(calibrated ** 2 + periodsPerYear * omittedVariance);
}

/** Σ w_i² d_i over the omitted holdings, for their `medians`. */
export function sumOmittedVariance({ omitted }: Positions, medians: FactorCovariance): number {
  return sum(omitted, ({ weight }, i) => weight ** 2 * medians.specificVariances[i]);
}
