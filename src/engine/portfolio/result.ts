// Volatilities, variances and contributions are yearly. Weights are fractions of the portfolio's value.

import type { Finding } from '../../common/finding.ts';
import type { RiskModelName, WalkForwardSettings } from '../../settings/portfolio.ts';
import type { BiasInterval } from '../backtest/scoring/bias.ts';
import type { CheckStatus } from '../diagnosis/checks.ts';
import type { ExclusionCause } from '../windows/eligibility.ts';
import type { ResolvedModelSettings } from './fit-model.ts';
import type { Holding } from './holdings.ts';

/** Σ = loadings × factorCovariance × loadings' + diag(specificVariances), the yearly covariance of simple returns. */
export interface FactorModel {
  securities: string[];
  /** Securities × factors. Each column has a mean square of 1, and the columns are orthogonal. */
  loadings: number[][];
  /** Factors × factors. It is diagonal, with the largest variance first. */
  factorCovariance: number[][];
  specificVariances: number[];
}

/** Diagnose's out-of-subspace error for the principal component of the same rank, in the model's window. */
export interface FactorError {
  estimatedErrorDeg: number | null;
  /** Of the floor. */
  status: CheckStatus;
}

export interface ModelFactor {
  volatility: number;
  /** Its fraction of the securities' total variance. */
  varianceShare: number;
  /** Null if Diagnose does not cover this factor. */
  error: FactorError | null;
}

/** It has no usable returns in the window, so it takes median loadings and a median specific variance. */
export interface OmittedHolding extends Holding {
  cause: ExclusionCause | 'unknown';
  /** The sector whose medians it takes; absent if it takes those of every security. */
  sector?: string;
}

export interface HoldingRisk extends Holding {
  sector: string | null;
  volatility: number;
  /** w_i (Σw)_i / √(w'Σw). */
  contribution: number;
}

/** The risk of one vector of weights. Each list's contributions sum to `forecastVolatility`, the factors' with `specificContribution`. */
export interface RiskAttribution {
  /** From these weights' own returns over the long window; null if those are too few. */
  calibratedVolatility: number | null;
  /** The model's: √(w'Σw). */
  forecastVolatility: number;
  /** The holdings' contributions by name. */
  contributions: Record<string, number>;
  /** Largest contribution first. */
  holdings: HoldingRisk[];
  /** Largest contribution first. Empty if no holding has a sector; null collects those without one. */
  sectors: { sector: string | null; weight: number; contribution: number }[];
  /** In the model's order. `exposure` is the weighted sum of the loadings. */
  factors: { exposure: number; contribution: number }[];
  specificContribution: number;
  /** The fraction of the absolute weights that is measured on its own returns. */
  covered: number;
  omitted: OmittedHolding[];
}

export interface BookRisk extends RiskAttribution {
  /** In money; null for a book of weights. */
  value: number | null;
  cashWeight: number;
  /** The risk of the weights less the benchmark's: its volatilities are tracking errors. Null without a benchmark. */
  active: RiskAttribution | null;
}

export interface RiskAnalysis {
  /** The number of securities in the model. */
  assets: number;
  /** The dates of the first and last return of the anchor and the short window together. */
  start: string;
  end: string;
  /** The universe's snapshot in force; null if every security was a candidate. */
  snapshotDate: string | null;
  model: FactorModel;
  factors: ModelFactor[];
  /** The length of the window in which the factors' errors were estimated. */
  errorWindow: number;
  /** Null without holdings. */
  portfolio: BookRisk | null;
  settings: ResolvedModelSettings;
  findings: Finding[];
}

export type ForecastName = RiskModelName | 'calibrated';

export interface ForecastScore {
  model: ForecastName;
  /** The forecast of each of the test's `periods`. */
  forecasts: number[];
  meanForecastVolatility: number;
  /** The deviation of the returns, each divided by its forecast; 1 is right. */
  biasStatistic: number | null;
  biasInterval: BiasInterval | null;
  /** The mean of ln σ² + r²/σ², less that of the best constant σ in hindsight. Lower is better. */
  qlike: number;
  /** Losses beyond the one-sided 95% normal limit, 1.645σ. `pValue` is the two-sided binomial test of a rate of 5%. */
  exceedances: { count: number; rate: number; pValue: number };
}

/** The holdings' weights held constant through the past. Every forecast is scored on the same returns. */
export interface WalkForward {
  start: string;
  end: string;
  returnCount: number;
  realizedVolatility: number;
  /** `date` is the first return under a forecast, which uses only earlier returns. `covered` is the fraction of the absolute weights that was listed. */
  periods: { date: string; returnCount: number; realizedVolatility: number; covered: number }[];
  /** Refits left out: too little of the portfolio was listed, or a model could not be fitted. */
  skippedCount: number;
  /** The calibrated forecast first, then `settings.models`. */
  scores: ForecastScore[];
  settings: WalkForwardSettings;
  findings: Finding[];
}
