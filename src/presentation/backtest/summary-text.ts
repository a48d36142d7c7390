// Sentences about a backtest, shared by the page, the report and the command line.

import { mean, min } from 'd3-array';
import {
  formatCountWithNoun,
  formatDegrees,
  formatDuration,
  formatMoney,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import type { Audit } from '../../engine/backtest/audit.ts';
import type { Backtest, Run } from '../../engine/backtest/result.ts';
import {
  BOOTSTRAP_LEVEL,
  type BootstrapInterval,
  type Difference,
} from '../../engine/backtest/scoring/bootstrap.ts';
import { describeMandate } from './mandate.ts';
import { describeOtherOutcome } from './readings.ts';

export function formatBacktestHeadline({ runs: [{ metrics, label }] }: Backtest): string {
  if (metrics.volatility === null) return `${label} traded on too few dates to be scored`;
  const realised = formatPercent(metrics.volatility);
  const outcome =
    metrics.forecastVolatility === null
      ? `${label} returned ${formatPercent(metrics.totalReturn)} at ${realised} volatility`
      : `The model forecast ${formatPercent(metrics.forecastVolatility)} volatility and delivered ${realised}`;
  return metrics.calibratedVolatility === null
    ? outcome
    : `${outcome}; the calibrated forecast was ${formatPercent(metrics.calibratedVolatility)}`;
}

export function describeBacktest({ runs: [run], dates, settings, data }: Backtest): string {
  const { metrics, equity } = run;
  const construction =
    run.model === 'equal-weight'
      ? 'an equal-weight portfolio'
      : `a minimum-variance portfolio on the ${run.label} model`;
  const portfolio =
    run.model === 'weights'
      ? `the weights in ${run.name}, traded on ${formatCountWithNoun(run.rebalances.length, 'date')}`
      : `${construction}, rebalanced ${settings.rebalance}${describeMandate(settings)}`;
  return (
    `From ${dates[0]} to ${dates.at(-1)}${data.synthetic ? ', in a synthetic market' : ''}, ${portfolio}, ` +
    `turned ${formatMoney(settings.capital)} into ${formatMoney(equity.at(-1))}` +
    `${metrics.maxDrawdown ? `, and at worst stood ${formatPercent(-metrics.maxDrawdown)} below its high` : ''}.` +
    (run.otherReading ? ` ${describeOtherOutcome(run, run.otherReading)}` : '')
  );
}

/** The mean floor and shrinkage angle of the first and last directions. The run must have floors. */
export function describeMeanFloors({ label, rebalances }: Run): string {
  const lastFactorIndex = (min(rebalances, ({ floors }) => floors?.length) ?? 1) - 1;
  const phrases = [...new Set([0, lastFactorIndex])].map((j) => {
    const floor = formatNumber(mean(rebalances, ({ floors }) => floors?.[j]));
    const meanPullDeg = mean(rebalances, ({ pullDeg }) => pullDeg?.[j]);
    const pullClause =
      meanPullDeg === undefined ? '' : ` and turned ${formatDegrees(meanPullDeg)} toward the anchor`;
    return `direction ${j + 1} had a large-p floor of ${floor}${pullClause}`;
  });
  return `On average under ${label}, ${phrases.join('; ')}.`;
}

export function describeDifference({ label, volatility, sharpe }: Difference, baselineLabel: string): string {
  return `${label} against ${baselineLabel}: volatility ${describeInterval(volatility, 100, ' points')}; the Sharpe ratio ${describeInterval(sharpe)}.`;
}

export function describeComputation({ runs: [run], elapsedMs, settings }: Backtest): string {
  return `${formatCountWithNoun(run.rebalances.length, 'rebalance')} in ${formatDuration(elapsedMs)}, solver ${settings.solver}.`;
}

/** The name and hash of the weights file, if the backtest traded one. */
export function formatWeightsFile({ weightsFile }: Backtest): string | undefined {
  return weightsFile && `${weightsFile.name}, hash ${weightsFile.hash}`;
}

export function describeAuditWindows({ short, anchor }: Audit, { model, name }: Run): string {
  if (model === 'weights')
    return `The targets are the latest weights in ${name} that are dated before this day.`;
  return `The short window runs from ${short.join(' to ')} and the anchor from ${anchor.join(' to ')}.`;
}

function describeInterval(interval: BootstrapInterval | null, scale = 1, unit = ''): string {
  if (!interval) return 'cannot be compared';
  const { estimate, low, high, noise } = interval;
  const formatScaled = (value: number): string => formatNumber(scale * value);
  const size = `${formatScaled(Math.abs(estimate))}${unit} ${estimate < 0 ? 'lower' : 'higher'}`;
  return `is ${size}, which is ${noise ? 'within' : 'more than'} noise (${formatPercent(BOOTSTRAP_LEVEL, 0)} interval ${formatScaled(low)} to ${formatScaled(high)})`;
}
