import { mean, min } from 'd3-array';
import { Refusal, type Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatPercent, formatTruncatedList } from '../../common/format.ts';
import type { Universe } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { MIN_FORECAST_RATIO, type RawRiskAnalysis } from '../../engine/portfolio/analyze-risk.ts';
import type { RiskAttribution, WalkForward } from '../../engine/portfolio/result.ts';
import { MIN_LISTED_FRACTION, type PeriodForecast } from '../../engine/portfolio/walk-forward.ts';
import { MODELS } from '../backtest/model-labels.ts';
import { describeFailure, formatOmittedHoldings } from '../errors.ts';

export function listRiskFindings(
  { portfolio, benchmark, snapshotDate, end }: RawRiskAnalysis,
  universe: Universe | undefined,
): Finding[] {
  const findings: Finding[] = [];
  if (portfolio) findings.push(...describeLowForecast(portfolio), ...describeOmittedHoldings(portfolio));
  if (portfolio?.active) findings.push(...describeLowForecast(portfolio.active, true));
  if (benchmark) findings.push(...describeOmittedHoldings(benchmark, true));
  if (universe && !snapshotDate)
    findings.push({
      code: 'no-snapshot',
      severity: 'note',
      message: `The universe has no snapshot on or before ${end}, so every security is a candidate. Sectors come from its first snapshot.`,
    });
  return findings;
}

export function describeOmittedHoldings(
  { omitted, covered }: Pick<RiskAttribution, 'omitted' | 'covered'>,
  isBenchmark = false,
): Finding[] {
  if (omitted.length === 0) return [];
  const peers = omitted.some(({ sector }) => sector) ? ' (of the same sector, where that is known)' : '';
  const count = formatCountWithNoun(omitted.length, isBenchmark ? 'benchmark holding' : 'holding');
  const message = `The risk of a median security${peers} stands in for ${count}, ${formatPercent(1 - covered)} of the absolute weights: ${formatOmittedHoldings(omitted)}.`;
  return [
    { code: isBenchmark ? 'benchmark-holdings-omitted' : 'holdings-omitted', severity: 'warning', message },
  ];
}

export function describeExampleHoldings(names: string[]): string {
  return `An example until you give your own: equal weights in ${formatTruncatedList(names, String, 3)}.`;
}

export function listWalkForwardFindings(
  { periods, scores, skippedCount, settings }: Omit<WalkForward, 'findings'>,
  periodForecasts: PeriodForecast[],
): Finding[] {
  const findings: Finding[] = [];
  const unscored = settings.models.filter((name) => !scores.some(({ model }) => model === name));
  if (unscored.length > 0)
    findings.push({
      code: 'models-skipped',
      severity: 'warning',
      message: `The test leaves out what could not be fitted at most refits: ${unscored.map((name) => MODELS[name].label).join(', ')}. ${describeFirstFailure(periodForecasts)}`,
    });
  if (skippedCount > 0)
    findings.push({
      code: 'refits-skipped',
      severity: 'note',
      message: `The test leaves out ${formatCountWithNoun(skippedCount, 'refit')} at which under ${formatPercent(MIN_LISTED_FRACTION, 0)} of the absolute weights was listed, or a forecast could not be made.`,
    });
  const coverages = periods.map(({ covered }) => covered);
  if (coverages.some((covered) => covered < 1))
    findings.push({
      code: 'holdings-unlisted',
      severity: 'note',
      message: `A holding with no price at a refit is left out of both the forecast and the returns until the next. The test covers ${formatPercent(mean(coverages))} of the absolute weights on average, and ${formatPercent(min(coverages))} at least.`,
    });
  return findings;
}

export function createLoneBenchmarkError(): Refusal {
  return new Refusal({
    code: 'bad-setting',
    message: "A benchmark's weights were given without holdings to compare with them.",
    remedy: 'Provide the holdings too, or leave the benchmark out.',
  });
}

export function createShortHistoryError(
  { dates }: Panel,
  { window, anchor, from, end }: { window: number; anchor: number; from?: string; end?: string },
): Refusal {
  return new Refusal({
    code: 'no-test-dates',
    message: `The walk-forward test needs a date from ${from ?? dates[0]} to ${end ?? dates.at(-1)} with ${formatCountWithNoun(window + anchor, 'return')} before it, and the data (${dates[0]} to ${dates.at(-1)}) have none.`,
    remedy: 'Shorten the window and the anchor, widen the range of dates, or load a longer history.',
  });
}

export function createUntestableError(refitCount: number, periods: PeriodForecast[]): Refusal {
  const cause =
    periods.length === 0
      ? `At each, under ${formatPercent(MIN_LISTED_FRACTION, 0)} of the absolute weights was listed, or no holding had usable returns.`
      : describeFirstFailure(periods);
  return new Refusal({
    code: 'no-test-dates',
    message:
      `The walk-forward test needs at least 2 returns with a forecast, and has fewer after ${formatCountWithNoun(refitCount, 'refit')}. ${cause}`.trim(),
    remedy: 'Shorten the window and the anchor, or load a longer history of these holdings.',
  });
}

export function describeLowForecast(
  {
    forecastVolatility,
    calibratedVolatility,
  }: Pick<RiskAttribution, 'forecastVolatility' | 'calibratedVolatility'>,
  isActive = false,
): Finding[] {
  if (calibratedVolatility === null || forecastVolatility >= MIN_FORECAST_RATIO * calibratedVolatility)
    return [];
  return [
    {
      code: isActive ? 'tracking-error-too-low' : 'forecast-too-low',
      severity: 'warning',
      message: `The model's ${isActive ? 'tracking error' : 'forecast'}, ${formatPercent(forecastVolatility)}, is under half of the calibrated one, ${formatPercent(calibratedVolatility)}. The model misses most of this risk, as it does for weights that were optimised on the window. Such weights have no honest past, so the calibrated forecast may be too low as well.`,
      remedy: "For optimised weights, use the calibrated forecast of the strategy's backtest.",
    },
  ];
}

function describeFirstFailure(periods: PeriodForecast[]): string {
  const failure = periods.flatMap(({ failures }) => Object.values(failures)).at(0);
  return failure ? describeFailure(failure).message : '';
}
