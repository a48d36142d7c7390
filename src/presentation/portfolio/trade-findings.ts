// What could make today's trades wrong, or unlike what the user asked for.

import { sum } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatMoney, formatPercent, formatTruncatedList } from '../../common/format.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import type { Universe } from '../../engine/panel/market.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { getRepairKey } from '../../engine/panel/repairs.ts';
import { MIN_FORECAST_RATIO } from '../../engine/portfolio/analyze-risk.ts';
import type { UncalibratedPlan } from '../../engine/portfolio/plan-trades.ts';
import { MIN_STALE_RETURN_COUNT, type SuspectPrice } from '../../engine/portfolio/suspect-prices.ts';
import type { PlannedPosition, TradePlan } from '../../engine/portfolio/trade-plan.ts';
import { CALIBRATION_PARAMETERS } from '../../engine/risk/calibrated-forecast.ts';
import { orderSettings } from '../../settings/trades.ts';
import { describeOmittedHoldings } from './risk-findings.ts';

const MAX_NAMED_COUNT = 10;
/** Above this fraction of the equity, cash left by rounding to whole shares is a warning. */
const MAX_CASH_FRACTION = 0.1;
/** The target's own past may exceed the backtest's forecast by this factor without a warning. */
const MAX_IN_SAMPLE_RATIO = 1.1;
/** A turnover limit that is raised by less than this is not reported. */
const MIN_TURNOVER_EXCESS = 0.0005;

export function describeTradeFindings(plan: UncalibratedPlan, { kind }: Panel): Finding[] {
  const { settings, before, after, forcedTurnover, holdingsUnit, positions } = plan;
  const { maxTurnover = 1, capital } = settings;
  const isInMoney = holdingsUnit === 'amounts' || holdingsUnit === 'shares';
  const shorts = positions.filter(({ weightBefore }) => weightBefore < 0);
  const findings: (Finding | false)[] = [
    ...describeSuspectPrices(plan),
    ...describeOmittedHoldings(before),
    before.forecastVolatility < MIN_FORECAST_RATIO * (before.calibratedVolatility ?? 0) && {
      code: 'forecast-too-low',
      severity: 'note',
      message:
        "The model's forecast for the current holdings is under half of their calibrated one, as it is for weights that were optimised on the window. Both may understate the risk before the orders.",
    },
    isInMoney &&
      capital !== orderSettings.shape.capital.parse(undefined) &&
      Math.abs(capital - before.equity) >= 1 && {
        code: 'capital-unused',
        severity: 'warning',
        message: `The holdings are worth ${formatMoney(before.equity)}, so capital (${formatMoney(capital)}) is not used.`,
        remedy: 'To invest more, add a row named Cash to the holdings.',
      },
    !settings.fractional &&
      after.cash > MAX_CASH_FRACTION * after.equity && {
        code: 'much-cash',
        severity: 'warning',
        message: `${formatPercent(after.cash / after.equity, 0)} of the portfolio stays in cash, so it differs from the target.`,
        offers: [{ label: 'Trade fractional shares', settings: { fractional: true } }],
      },
    (forcedTurnover ?? 0) > maxTurnover + MIN_TURNOVER_EXCESS && {
      code: 'turnover-forced',
      severity: before.holdingCount > 0 ? 'warning' : 'note',
      message: `The turnover limit is raised from ${formatPercent(maxTurnover)} to ${formatPercent(forcedTurnover)}: that much must be bought to invest the cash and to replace what is over a cap, excluded or not eligible.`,
    },
    shorts.length > 0 && {
      code: 'shorts-covered',
      severity: 'warning',
      message: `The target is long-only, so it closes ${formatCountWithNoun(shorts.length, 'short position')}: ${formatTruncatedList(shorts, ({ security }) => security)}.`,
    },
    kind === 'returns' && {
      code: 'traded-as-returns',
      severity: 'note',
      message: 'The data are returns and have no share prices, so the orders are amounts of money.',
    },
    kind === 'prices' &&
      holdingsUnit !== 'shares' &&
      before.holdingCount > 0 && {
        code: 'inferred-shares',
        severity: 'note',
        message: `The current share counts are inferred from ${holdingsUnit === 'weights' ? `the weights, a capital of ${formatMoney(capital)}` : 'the amounts'} and the closes of ${plan.end}.`,
        remedy: 'Give share counts for orders that match an account.',
      },
  ];
  return findings.filter((finding) => !!finding);
}

/** `error` is why the calibrating backtest could not run. */
export function describeCalibrationFindings(
  plan: TradePlan,
  { dates }: Panel,
  error: Finding | undefined,
): Finding[] {
  const { calibratedVolatility, inSampleVolatility, settings } = plan;
  if (calibratedVolatility === null) {
    const { minReturnCount } = CALIBRATION_PARAMETERS[detectFrequency(dates)];
    return [
      {
        code: 'no-calibration',
        severity: 'warning',
        message: `The new weights have no calibrated forecast, and the model's runs low. It needs ${minReturnCount} returns of a backtest with the same settings${error ? `, which cannot run. ${error.message}` : '.'}`,
        // Other offers would change the target, or use settings that only a backtest has.
        ...(error?.code === 'zero-close' && { remedy: error.remedy, offers: error.offers }),
      },
    ];
  }
  if (!isCalibrationLow(plan)) return [];
  const cause =
    settings.maxTurnover === undefined ? '' : ' Under a turnover limit, the backtest holds other securities.';
  return [
    {
      code: 'calibration-runs-low',
      severity: 'warning',
      message: `The target's own recent returns ran at ${formatPercent(inSampleVolatility)}, above the ${formatPercent(calibratedVolatility)} of the calibrating backtest: expect at least the higher figure.${cause}`,
    },
  ];
}

/** The target's own past understates its risk, so a backtest that ran calmer still held an unlike portfolio. */
export function isCalibrationLow({ calibratedVolatility, inSampleVolatility }: TradePlan): boolean {
  return (inSampleVolatility ?? 0) > MAX_IN_SAMPLE_RATIO * (calibratedVolatility ?? Infinity);
}

export function describeMissingSnapshot(
  { snapshots }: Universe,
  { dates }: Panel,
  end = dates[dates.length - 1],
): Omit<Finding, 'severity'> {
  return {
    code: 'no-snapshot',
    message: `The universe has no snapshot in force after the close of ${end}${snapshots.length > 0 ? `; its first is dated ${snapshots[0].date}` : ''}.`,
    remedy: 'Use a later end date, date the snapshot on or before that close, or remove the universe.',
  };
}

export function formatSuspectPrice({ kind, date }: SuspectPrice): string {
  if (date === null) return 'no price in the data';
  return {
    pinned: `pinned since ${date}`,
    stale: `unchanged since ${date}`,
    'no-close': `last close ${date}`,
  }[kind];
}

function describeSuspectPrices({ positions, settings, end }: UncalibratedPlan): Finding[] {
  const groups = Map.groupBy(positions, ({ suspect }) => suspect?.kind);
  const createFinding = (
    kind: SuspectPrice['kind'],
    code: string,
    describe: (subject: string, names: string) => string,
  ): Finding[] => {
    const rows = groups.get(kind);
    if (!rows) return [];
    const [heldWeight, targetWeight] = [
      sum(rows, (row) => row.weightBefore),
      sum(rows, (row) => row.targetWeight),
    ];
    const names = formatTruncatedList(rows, formatSuspect, MAX_NAMED_COUNT);
    const targets = rows.filter((row) => row.targetWeight > 0);
    // A dated exclusion leaves the calibrating backtest as it was before the event.
    const entries = targets.map(({ security, suspect }) =>
      getRepairKey({ security, date: suspect?.date ?? end }),
    );
    const offer = {
      label: `Leave ${targets.length > 1 ? 'them' : 'it'} out of the target`,
      settings: { exclude: [...settings.exclude, ...entries] },
    };
    return [
      {
        code,
        severity: 'warning',
        message: `${describe(formatCountWithNoun(rows.length, 'security', 'securities'), names)} That is ${formatPercent(heldWeight)} of the holdings and ${formatPercent(targetWeight)} of the target.`,
        place: { security: rows[0].security },
        ...(targets.length > 0 && { offers: [offer] }),
      },
    ];
  };
  return [
    ...createFinding(
      'no-close',
      'no-last-close',
      (subject, names) =>
        `${subject} had no close on ${end}: ${names}. Without one there is no order: a holding stays, and the purchases shrink to fit the cash.`,
    ),
    ...createFinding(
      'pinned',
      'pinned-prices',
      (subject, names) =>
        `${subject} rose sharply and then barely moved, as under a takeover bid: ${names}. No window shows the risk that a deal fails.`,
    ),
    ...createFinding(
      'stale',
      'stale-prices',
      (subject, names) =>
        `${subject} did not move on the last ${MIN_STALE_RETURN_COUNT} dates or more: ${names}. A stale close hides risk, and may not be a price that trades.`,
    ),
  ];
}

function formatSuspect({ security, suspect }: PlannedPosition): string {
  return suspect ? `${security} (${formatSuspectPrice(suspect)})` : security;
}
