import { least } from 'd3-array';
import {
  formatCount,
  formatCountWithNoun,
  formatMoney,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import { BIAS_INTERVAL_LEVEL } from '../../engine/backtest/scoring/bias.ts';
import type {
  BookRisk,
  ForecastName,
  ForecastScore,
  RiskAnalysis,
  RiskAttribution,
  WalkForward,
} from '../../engine/portfolio/result.ts';
import { EXCEEDANCE_RATE, LOSS_LIMIT_QUANTILE } from '../../engine/portfolio/walk-forward.ts';
import { MODELS } from '../backtest/model-labels.ts';

export const LOSS_LIMIT_LABEL = `${formatPercent(1 - EXCEEDANCE_RATE, 0)} limit`;
export const BIAS_INTERVAL_LABEL = `${formatPercent(BIAS_INTERVAL_LEVEL, 0)} interval`;
export const NO_SECTOR_LABEL = 'No sector';

export const RISK_DEFINITIONS = {
  calibrated:
    'Yearly volatility, from these weights applied to the recent returns, with the latest counting most.',
  forecast:
    'Yearly volatility under the risk model. It takes the securities’ residuals as independent, and so can run low.',
  trackingError: 'The yearly volatility of the holdings’ return less the benchmark’s.',
  contribution:
    'The part of the model’s volatility that is due to this row. The parts sum to the whole, and a hedge’s is negative.',
  exposure: 'The weighted sum of the holdings’ loadings. A typical security’s loading is 1 in size.',
  bias: 'The deviation of the returns, each divided by its forecast. 1 is right; above 1, the forecast was too low.',
  qlike:
    'The mean of ln σ² + r²/σ², less that of the best constant forecast in hindsight. Lower is better; a forecast that is too low costs more than one too high.',
  exceedances: `Losses beyond the ${LOSS_LIMIT_LABEL}, ${formatNumber(LOSS_LIMIT_QUANTILE, 3)} times the forecast for one period. A right forecast of normal returns has ${formatPercent(EXCEEDANCE_RATE, 0)} of them.`,
};

/** Rebuilds Σ in the directory of an export. */
export const NUMPY_SNIPPET = `import numpy as np

def load(name):
    cells = np.loadtxt(name, str, delimiter=",", quotechar='"', comments=None, skiprows=1, ndmin=2, encoding="utf-8")
    return cells[:, 0], cells[:, 1:].astype(float)

names, B = load("loadings.csv")
_, F = load("factor-covariance.csv")
_, d = load("specific-variances.csv")
covariance = B @ F @ B.T + np.diag(d[:, 0])  # yearly, in the order of names
`;

export function getForecastLabel(name: ForecastName): string {
  return name === 'calibrated' ? 'Calibrated forecast' : MODELS[name].label;
}

export function formatRiskHeadline({ portfolio, settings, assets, end }: RiskAnalysis): string {
  if (!portfolio)
    return `${MODELS[settings.model].label} on ${formatCountWithNoun(assets, 'security', 'securities')}, through ${end}`;
  return portfolio.calibratedVolatility === null
    ? `The model forecasts a volatility of ${formatPercent(portfolio.forecastVolatility)} a year`
    : `Expect a volatility of ${formatPercent(portfolio.calibratedVolatility)} a year`;
}

export function describeModel({ settings, assets, start, end, factors, snapshotDate }: RiskAnalysis): string {
  const universe = snapshotDate ? `, from the universe of ${snapshotDate}` : '';
  const factorShare = factors.reduce((total, { varianceShare }) => total + varianceShare, 0);
  return `${MODELS[settings.model].label}, fitted on ${formatCountWithNoun(assets, 'security', 'securities')}${universe}, with a short window of ${formatCount(settings.window)} returns and an anchor of ${formatCount(settings.anchor)}, from ${start} to ${end}. With ${formatCountWithNoun(factors.length, 'factor')} it puts ${formatPercent(factorShare, 0)} of the securities’ variance in common; the rest is specific.`;
}

export function describeBookRisk(risk: BookRisk): string {
  const { calibratedVolatility, forecastVolatility } = risk;
  const forecast =
    calibratedVolatility === null
      ? `These weights have too few returns for a calibrated forecast. The model’s, which often runs low, is ${formatPercent(forecastVolatility)} a year.`
      : `The calibrated forecast, from these weights’ own recent returns, is ${formatPercent(calibratedVolatility)} a year. The model gives ${formatPercent(forecastVolatility)}.`;
  return `${forecast} ${describeBookContributions(risk)}`;
}

/** `describeBookRisk` without the two forecasts. */
export function describeBookContributions(risk: BookRisk): string {
  const { value, cashWeight } = risk;
  const worth =
    value === null
      ? ''
      : ` The weights are fractions of ${formatMoney(value)}, with ${formatPercent(cashWeight)} in cash.`;
  return describeLargestContributions(risk) + worth;
}

export function describeTrackingError(active: RiskAttribution): string {
  const { calibratedVolatility, forecastVolatility } = active;
  if (active.holdings.length === 0)
    return 'The holdings equal the benchmark’s, so the tracking error is zero.';
  const forecast =
    calibratedVolatility === null
      ? `The model’s tracking error against the benchmark is ${formatPercent(forecastVolatility)} a year.`
      : `The calibrated tracking error against the benchmark is ${formatPercent(calibratedVolatility)} a year. The model gives ${formatPercent(forecastVolatility)}.`;
  return `${forecast} ${describeLargestContributions(active)}`;
}

export function describeFactorErrors({ factors, errorWindow }: RiskAnalysis): string {
  const count = factors.filter(({ error }) => error).length;
  if (count === 0) return 'Diagnose cannot decompose this window, so the factors have no estimated error.';
  return `The estimated miss is Diagnose’s, for the principal component of the same rank in the last ${formatCount(errorWindow)} returns, with k = ${count}. The model’s shrinkage or weighting moves its factors from those components. The miss leaves out rotation, which moves risk between factors by an unknown amount.`;
}

/** The verdict on `model`, by default the one with the lowest loss, and on the calibrated forecast. */
export function describeWalkForward(
  { scores, realizedVolatility, start, end }: WalkForward,
  model?: ForecastName,
): string {
  const models = scores.filter((score) => score.model !== 'calibrated');
  const calibrated = scores.find((score) => score.model === 'calibrated');
  const best = least(models, ({ qlike }) => qlike);
  const chosen = models.find((score) => score.model === model) ?? best;
  return [
    `From ${start} to ${end} these weights ran at ${formatPercent(realizedVolatility)} a year.`,
    chosen && `${getForecastLabel(chosen.model)} had ${describeBias(chosen)}.`,
    calibrated && `The calibrated forecast had ${describeBias(calibrated)}.`,
    best && models.length > 1 && `Of the models, ${getForecastLabel(best.model)} had the lowest QLIKE loss.`,
  ]
    .filter(Boolean)
    .join(' ');
}

export function describeWalkForwardMethod({ periods, returnCount, settings }: WalkForward): string {
  return `The weights are held constant. At each of ${formatCountWithNoun(periods.length, `${settings.refit} refit`)}, the forecasts use only earlier returns and stand until the next; all are scored on the same ${formatCountWithNoun(returnCount, 'return')}. Holdings that were chosen for their past returns flatter any test on that past.`;
}

function describeBias({ biasStatistic, biasInterval }: ForecastScore): string {
  if (!biasInterval) return 'no bias statistic';
  const { low, high, verdict } = biasInterval;
  const conclusion = {
    understates: 'it understated risk',
    consistent: 'within noise of 1',
    overstates: 'it overstated risk',
  }[verdict];
  return `a bias statistic of ${formatNumber(biasStatistic)} (${BIAS_INTERVAL_LABEL} ${formatNumber(low)} to ${formatNumber(high)}): ${conclusion}`;
}

function describeLargestContributions({
  holdings,
  sectors,
  forecastVolatility,
  specificContribution,
}: RiskAttribution): string {
  const formatShare = (contribution: number): string => formatPercent(contribution / forecastVolatility, 0);
  const [holding, sector] = [holdings[0], sectors.find(({ sector }) => sector !== null)];
  return `Of the model’s forecast, ${formatShare(forecastVolatility - specificContribution)} comes from the factors. The holding that contributes most is ${holding.security} (${formatShare(holding.contribution)})${sector ? `, and the sector ${sector.sector} (${formatShare(sector.contribution)})` : ''}.`;
}
