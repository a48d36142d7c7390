// Holds one set of weights through the past. Each period's forecasts use only the returns before it.

import { deviation, mean, range, sum } from 'd3-array';
import { withScratch } from '../../linalg/memory.ts';
import { exp, log } from '../../linalg/scalar.ts';
import type { RiskModelName } from '../../settings/portfolio.ts';
import { computeBiasInterval, standardizeReturns } from '../backtest/scoring/bias.ts';
import { tryCompute, type EngineFailure } from '../errors.ts';
import { getSeries, type Panel } from '../panel/panel.ts';
import { getReturn, type DateRange } from '../panel/returns.ts';
import { MAX_RETURN } from '../windows/eligibility.ts';
import { addHeldAssets, computePortfolioMoments } from './attribution.ts';
import {
  createModelFitter,
  selectModelSample,
  type ModelScope,
  type ModelWindowOptions,
} from './fit-model.ts';
import type { ValuedHolding } from './holdings.ts';
import { computePositionsCalibratedVolatility, partitionHoldings } from './positions.ts';
import { rotateToPrincipalFactors } from './principal-factors.ts';
import type { ForecastName, ForecastScore, WalkForward } from './result.ts';

export type WalkForwardOptions = ModelWindowOptions & { models: RiskModelName[] };

export interface PeriodForecast {
  date: string;
  /** The portfolio's returns from `date` until the next refit. */
  returns: number[];
  covered: number;
  /** Yearly volatilities. A forecast that could not be made is absent. */
  forecasts: Partial<Record<ForecastName, number>>;
  failures: Partial<Record<ForecastName, EngineFailure>>;
}

export const EXCEEDANCE_RATE = 0.05;
/** The normal quantile of 1 − EXCEEDANCE_RATE. */
export const LOSS_LIMIT_QUANTILE = 1.6448536269514722;
/** A period is left out if a smaller fraction of the absolute weights was listed before it. */
export const MIN_LISTED_FRACTION = 0.5;
/** A forecast that exists in a smaller fraction of the periods is left out; otherwise the periods without it are. */
const MIN_FORECAST_FRACTION = 0.5;

/** The forecasts for the dates of `period`, and what followed. Undefined if the holdings cannot be tested in it. */
export function forecastPeriod(
  panel: Panel,
  scope: ModelScope,
  options: WalkForwardOptions,
  holdings: ValuedHolding[],
  period: DateRange,
): PeriodForecast | undefined {
  const { periodsPerYear, screens } = options;
  const end = panel.dates[period.from - 1];
  const { value: modelSample } = tryCompute(() => selectModelSample(panel, scope, { ...options, end }));
  if (!modelSample) return undefined;
  const { sample, context } = addHeldAssets(panel, scope, modelSample, holdings, options);
  const modelled = new Set(sample.assetIndexes);
  const listed = holdings.filter(
    ({ assetIndex }) =>
      assetIndex >= 0 &&
      (modelled.has(assetIndex) || !Number.isNaN(getSeries(panel, assetIndex)[period.from - 1])),
  );
  const covered = sumAbsoluteWeights(listed) / sumAbsoluteWeights(holdings);
  const positions = partitionHoldings(context, listed);
  if (covered < MIN_LISTED_FRACTION || positions.measured.length === 0) return undefined;

  const result: Pick<PeriodForecast, 'forecasts' | 'failures'> = { forecasts: {}, failures: {} };
  let omittedVariance: number | undefined;
  withScratch(() => {
    const fitModel = createModelFitter(context.panel, sample, options);
    for (const model of options.models) {
      const { value: fit, failure } = tryCompute(() => fitModel(model));
      if (failure) {
        result.failures[model] = failure;
        continue;
      }
      // Only the medians depend on the rotation.
      const covariance = positions.omitted.length > 0 ? rotateToPrincipalFactors(fit) : fit;
      const moments = computePortfolioMoments(covariance, sample, positions);
      result.forecasts[model] = Math.sqrt(periodsPerYear * moments.variance);
      omittedVariance ??= moments.omittedVariance;
    }
  });
  result.forecasts.calibrated =
    computePositionsCalibratedVolatility(context, positions, sample.ranges.long, {
      omittedVariance: omittedVariance ?? 0,
      periodsPerYear,
    }) ?? undefined;
  const returns = range(period.from, period.to).map((t) =>
    sum(listed, ({ assetIndex, weight }) => {
      const value = getReturn(context.panel, assetIndex, t);
      // As in a backtest, a jump by the screens' factor is taken for a reverse split, while every fall counts.
      return screens && value >= MAX_RETURN ? 0 : weight * value;
    }),
  );
  return { date: panel.dates[period.from], returns, covered, ...result };
}

/** Scores `names` on the periods that have all of their forecasts. Undefined if those have under two returns, or only zeros. */
export function scoreWalkForward(
  periods: PeriodForecast[],
  names: ForecastName[],
  { periodsPerYear, blockLength }: { periodsPerYear: number; blockLength: number },
): Pick<WalkForward, 'returnCount' | 'realizedVolatility' | 'periods' | 'scores'> | undefined {
  const scoredNames = names.filter(
    (name) =>
      periods.filter(({ forecasts }) => forecasts[name]).length >= MIN_FORECAST_FRACTION * periods.length,
  );
  const scored = periods.filter(({ forecasts }) => scoredNames.every((name) => forecasts[name]));
  const returns = scored.flatMap((period) => period.returns);
  const computeVolatility = (values: number[]): number =>
    Math.sqrt(periodsPerYear * (mean(values, (value) => value * value) ?? 0));
  const realizedVolatility = computeVolatility(returns);
  if (returns.length < 2 || realizedVolatility === 0 || scoredNames.length === 0) return undefined;

  const scoreForecast = (model: ForecastName): ForecastScore => {
    const forecasts = scored.map((period) => period.forecasts[model] as number);
    const forecastsByDate = scored.flatMap((period, i) => period.returns.map(() => forecasts[i]));
    const standardized = standardizeReturns(returns, forecastsByDate, periodsPerYear);
    const count = standardized.filter((z) => z < -LOSS_LIMIT_QUANTILE).length;
    return {
      model,
      forecasts,
      meanForecastVolatility: mean(forecastsByDate) as number,
      biasStatistic: deviation(standardized) ?? null,
      biasInterval: computeBiasInterval(standardized, blockLength),
      qlike:
        (mean(standardized, (z, t) => 2 * log(forecastsByDate[t] / realizedVolatility) + z * z) as number) -
        1,
      exceedances: {
        count,
        rate: count / returns.length,
        pValue: computeBinomialPValue(count, returns.length, EXCEEDANCE_RATE),
      },
    };
  };
  return {
    returnCount: returns.length,
    realizedVolatility,
    periods: scored.map(({ date, returns, covered }) => ({
      date,
      returnCount: returns.length,
      realizedVolatility: computeVolatility(returns),
      covered,
    })),
    scores: scoredNames.map(scoreForecast),
  };
}

/** Twice the smaller tail probability of `count` successes in `trialCount` trials, at most 1. */
export function computeBinomialPValue(count: number, trialCount: number, probability: number): number {
  let [lowerTail, upperTail] = [0, 0];
  let logMass = trialCount * log(1 - probability);
  for (let k = 0; k <= trialCount; k++) {
    if (k <= count) lowerTail += exp(logMass);
    if (k >= count) upperTail += exp(logMass);
    logMass += log(((trialCount - k) * probability) / ((k + 1) * (1 - probability)));
  }
  return Math.min(2 * Math.min(lowerTail, upperTail), 1);
}

function sumAbsoluteWeights(holdings: ValuedHolding[]): number {
  return sum(holdings, ({ weight }) => Math.abs(weight));
}
