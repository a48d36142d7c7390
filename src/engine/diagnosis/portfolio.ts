import { mean, range, sum } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { getRow, viewAsRow } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import { multiply } from '../../linalg/products.ts';
import { addScaled } from '../../linalg/vector.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import type { WindowSettings } from '../../settings/diagnosis.ts';
import { detectFrequency, getPeriodsPerYear } from '../panel/calendar.ts';
import type { ModelScope } from '../portfolio/fit-model.ts';
import { convertToBook, valueBook, type Book, type Holding } from '../portfolio/holdings.ts';
import {
  bridgeHoldingGaps,
  computePeerMedians,
  computePositionsCalibratedVolatility,
  partitionHoldings,
  requireMeasuredHoldings,
  sumOmittedVariance,
} from '../portfolio/positions.ts';
import type { OmittedHolding } from '../portfolio/result.ts';
import { computeExposures } from '../risk/factor-covariance.ts';
import { gatherWindow, openWindow, type PanelWithRiskFree } from '../windows/panel-window.ts';
import { fitPlainApc, regressOnHistories } from './apc.ts';
import { attachSuggestedFixes } from './suggest-settings.ts';

/** Volatilities are yearly. They rest on the window's components as they are, before any repair. */
export interface PortfolioRisk {
  holdings: number;
  /** The fraction of the absolute weights that is measured on its own returns. */
  covered: number;
  omitted: OmittedHolding[];
  /** From these weights' own returns over the window and an anchor before it; null if those are too few. */
  calibratedVolatility: number | null;
  /** The factor model's forecast. */
  volatility: number;
  factorVolatility: number;
  specificVolatility: number;
  /** What the weights would have shown in the window. It differs if specific returns move together. */
  windowVolatility: number;
  /** `exposure` is signed: the volatility that the factor alone gives the portfolio. */
  factors: { exposure: number; varianceShare: number }[];
  /** The standard error that specific returns put on each exposure. */
  exposureError: number;
  findings: Finding[];
}

/** Of `scope`, only the sectors are read. */
export function computePortfolioRisk(
  market: PanelWithRiskFree,
  holdings: Book | Holding[],
  settings: WindowSettings,
  scope: ModelScope = {},
): Omit<PortfolioRisk, 'findings'> {
  const periodsPerYear = getPeriodsPerYear(market.panel.dates);
  const panel = bridgeHoldingGaps(market.panel);
  return withScratch(() => {
    const {
      range: dateRange,
      groups,
      model,
    } = attachSuggestedFixes(market, settings, () => {
      const opened = openWindow(market, settings);
      return { ...opened, model: fitPlainApc(opened.window, settings.factors, settings.solver) };
    });
    const context = {
      panel,
      scope,
      assetIndexes: groups.eligible,
      ranges: [dateRange],
      screens: settings.screens,
    };
    const positions = partitionHoldings(
      context,
      valueBook(panel, convertToBook(holdings), dateRange.to).holdings,
    );
    const { measured, omitted, covered } = positions;
    requireMeasuredHoldings(panel, omitted, measured.length);
    const assetIndexes = measured.map(({ assetIndex }) => assetIndex);
    const weights = Float64Array.from(measured, ({ weight }) => weight);
    const { returns } = gatherWindow({ ...market, panel }, assetIndexes, dateRange, {
      ...settings,
      standardize: false,
    });
    const held = regressOnHistories(model.histories, returns);
    const medians = computePeerMedians(model, positions);
    const omittedExposures = new Float64Array(settings.factors);
    omitted.forEach(({ weight }, i) => addScaled(omittedExposures, getRow(medians.loadings, i), weight));
    const omittedVariance = sumOmittedVariance(positions, medians);

    const exposures = computeExposures(held.loadings, weights);
    addScaled(exposures, omittedExposures, 1);
    const factorVariance = sum(exposures, (exposure) => exposure ** 2);
    const specificVariance =
      sum(weights, (weight, i) => weight ** 2 * held.specificVariances[i]) + omittedVariance;
    const windowReturns = multiply(viewAsRow(weights), returns).data.slice();
    addScaled(windowReturns, multiply(viewAsRow(omittedExposures), model.histories).data, 1);
    const anchorStart = dateRange.from - DEFAULT_WINDOWS[detectFrequency(panel.dates)].anchor;
    const annualize = (variance: number): number => Math.sqrt(periodsPerYear * variance);
    return {
      holdings: assetIndexes.length,
      covered,
      omitted,
      calibratedVolatility: computePositionsCalibratedVolatility(
        context,
        positions,
        { from: anchorStart, to: dateRange.to },
        { omittedVariance, periodsPerYear },
      ),
      volatility: annualize(factorVariance + specificVariance),
      factorVolatility: annualize(factorVariance),
      specificVolatility: annualize(specificVariance),
      windowVolatility: annualize((mean(windowReturns, (value) => value ** 2) as number) + omittedVariance),
      factors: range(settings.factors).map((j) => ({
        exposure: Math.sqrt(periodsPerYear) * exposures[j],
        varianceShare: exposures[j] ** 2 / (factorVariance + specificVariance) || 0,
      })),
      exposureError: annualize(specificVariance / returns.columns),
    };
  });
}
