import { sum } from 'd3-array';
import { withScratch } from '../../linalg/memory.ts';
import { MIN_WINDOW_LENGTH } from '../../settings/diagnosis.ts';
import type { ModelSettings } from '../../settings/portfolio.ts';
import { getWindowRanges } from '../backtest/estimate.ts';
import { EngineError, tryCompute } from '../errors.ts';
import type { Panel } from '../panel/panel.ts';
import { searchSettings } from '../settings-search.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import { countDatesThrough, getEndDates, getFirstReturnIndex } from '../windows/panel-window.ts';
import { fitAndAttribute } from './attribution.ts';
import {
  fitModelThrough,
  selectModelSample,
  type ModelScope,
  type ResolvedModelSettings,
} from './fit-model.ts';
import { valueBook, type Book, type Holding, type ValuedHolding } from './holdings.ts';
import { requireMeasuredHoldings } from './positions.ts';
import { convertToFactorModel } from './principal-factors.ts';
import type { RiskAnalysis, RiskAttribution } from './result.ts';

export interface RiskBooks<BookType = Book> {
  holdings?: BookType;
  /** Used only with `holdings`. */
  benchmark?: BookType;
}

/** An analysis before Diagnose's errors and the messages are added. */
export interface RawRiskAnalysis extends Omit<RiskAnalysis, 'errorWindow' | 'settings' | 'findings'> {
  /** The benchmark's own risk. */
  benchmark: RiskAttribution | null;
}

/** Weights that were optimised on the window have a model forecast under this fraction of the calibrated one. */
export const MIN_FORECAST_RATIO = 0.5;

type ModelChange = Partial<Pick<ModelSettings, 'window' | 'anchor' | 'factors' | 'screens'>>;

/** The model through `settings.end`, with the risk of the holdings under it. */
export function analyzeRisk(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
  books: RiskBooks,
): RawRiskAnalysis {
  return attachModelFixes(panel, scope, settings, () => computeAnalysis(panel, scope, settings, books));
}

/** The securities of the model; if it has none, those of the longest shorter window that has any. */
export function listUsableSecurities(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
): string[] {
  const { window, anchor, end, screens } = settings;
  const to = countDatesThrough(panel, end);
  const { short, anchor: anchorRange } = getWindowRanges(to, window, anchor);
  const rangeLists = [[short, anchorRange]];
  for (let length = window; length >= MIN_WINDOW_LENGTH; length >>= 1)
    rangeLists.push([{ from: to - length, to }]);
  const assetIndexes =
    rangeLists
      .values()
      .map((ranges) => findEligibleAssets(panel, scope.candidates, ranges, screens))
      .find(({ length }) => length > 0) ??
    attachModelFixes(panel, scope, settings, () => selectModelSample(panel, scope, settings)).assetIndexes;
  return Array.from(assetIndexes, (assetIndex) => panel.assets[assetIndex]);
}

/** The holdings of `valueBook`. Throws if the panel has none of them. */
export function valueKnownHoldings(panel: Panel, book: Book, to: number): ValuedHolding[] {
  const { holdings } = valueBook(panel, book, to);
  const unknown = holdings.flatMap(({ security, weight, assetIndex }) =>
    assetIndex < 0 ? { security, weight, cause: 'unknown' as const } : [],
  );
  requireMeasuredHoldings(panel, unknown, holdings.length - unknown.length);
  return holdings;
}

/** Runs `compute`, and adds to its EngineError the changes under which the model can be fitted. */
export function attachModelFixes<Result>(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
  compute: () => Result,
): Result {
  const result = tryCompute(compute);
  if (result.failure) throw new EngineError(result.failure, findModelFixes(panel, scope, settings));
  return result.value;
}

/** Fewer factors, shorter windows or no screens. Empty if the model can be fitted as it is. */
function findModelFixes(panel: Panel, scope: ModelScope, settings: ResolvedModelSettings): ModelChange[] {
  const runTrial = (change: ModelChange): ModelChange | undefined => {
    const { failure } = tryCompute(() =>
      withScratch(() => fitModelThrough(panel, scope, { ...settings, ...change })),
    );
    if (!failure) return change;
    const factors =
      failure.code === 'too-many-factors' ? Math.min(failure.assetCount, failure.dimensionCount) - 1 : 0;
    return factors > 0 && change.factors === undefined ? runTrial({ ...change, factors }) : undefined;
  };
  const unchanged = runTrial({});
  if (unchanged) return unchanged.factors ? [unchanged] : [];
  const returnCount = countDatesThrough(panel, settings.end) - getFirstReturnIndex(panel);
  const shorter: ModelChange[] = [];
  for (
    let total = Math.min(returnCount, settings.window + settings.anchor);
    total >= 2 * MIN_WINDOW_LENGTH;
    total >>= 1
  ) {
    const window = Math.min(settings.window, total >> 1);
    shorter.push({ window, anchor: Math.min(settings.anchor, total - window) });
  }
  return searchSettings([shorter, settings.screens ? [{ screens: false }] : []], runTrial);
}

function computeAnalysis(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
  books: RiskBooks,
): RawRiskAnalysis {
  const { to } = selectModelSample(panel, scope, settings);
  const book = books.holdings && valueBook(panel, books.holdings, to);
  const benchmark = book && books.benchmark && valueBook(panel, books.benchmark, to).holdings;
  const lists: Holding[][] = book ? [book.holdings] : [];
  if (benchmark)
    lists.push(benchmark, [
      ...book.holdings,
      ...benchmark.map(({ security, weight }) => ({ security, weight: -weight })),
    ]);
  const { sample, covariance, attributions } = fitAndAttribute(panel, scope, settings, lists);
  // Active weights may all be zero.
  for (const [i, { holdings, omitted }] of attributions.slice(0, 2).entries())
    requireMeasuredHoldings(panel, omitted, holdings.length - omitted.length, i === 1);

  const securities = Array.from(sample.assetIndexes, (assetIndex) => panel.assets[assetIndex]);
  const model = convertToFactorModel(covariance, securities, settings.periodsPerYear);
  const factorVariances = model.factorCovariance.map((row, j) => row[j]);
  const meanVariance = sum(factorVariances) + sum(model.specificVariances) / securities.length;
  return {
    assets: securities.length,
    ...getEndDates(panel, sample.ranges.long),
    snapshotDate: scope.snapshotDate ?? null,
    model,
    factors: factorVariances.map((variance) => ({
      volatility: Math.sqrt(variance),
      varianceShare: variance / meanVariance,
      error: null,
    })),
    portfolio: book
      ? {
          ...attributions[0],
          value: book.value,
          cashWeight: book.cashWeight,
          active: attributions.at(2) ?? null,
        }
      : null,
    benchmark: attributions.at(1) ?? null,
  };
}
