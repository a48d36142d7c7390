import { omit } from 'es-toolkit';
import { Refusal, type Finding } from '../../common/finding.ts';
import { resolveOverrides } from '../../engine/backtest/overrides.ts';
import { resolveBacktestSettings } from '../../engine/backtest/resolve-settings.ts';
import { computeEquityReturns } from '../../engine/backtest/scoring/curve.ts';
import { assignSectors } from '../../engine/optimizer/sectors.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import { resolveModelSettings } from '../../engine/portfolio/fit-model.ts';
import { convertToBook, type Book, type Holding } from '../../engine/portfolio/holdings.ts';
import type { TradePlan } from '../../engine/portfolio/trade-plan.ts';
import { computeCalibratedVolatility } from '../../engine/risk/calibrated-forecast.ts';
import { countDatesThrough } from '../../engine/windows/panel-window.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { describeUnknownNames } from '../../presentation/backtest/findings-market-events.ts';
import { listReaderFindings, sortFindings } from '../../presentation/backtest/findings.ts';
import {
  describeCalibrationFindings,
  describeMissingSnapshot,
  describeTradeFindings,
} from '../../presentation/portfolio/trade-findings.ts';
import { backtestSettings, type BacktestInput } from '../../settings/backtest.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { tradeSettings, type TradeInput, type TradeSettings } from '../../settings/trades.ts';
import { runBacktest } from '../backtest/run-backtest.ts';
import type { JobContext } from '../pool.ts';
import { createScopeSelector } from './scope.ts';

type Calibration = Pick<TradePlan, 'calibratedVolatility' | 'calibration'> & { error?: Finding };

const NO_CALIBRATION: Calibration = { calibratedVolatility: null, calibration: null };

/** `onPartial` receives the orders before the calibrating backtest starts. Without `holdings`, it starts from cash. */
export async function runTrades(
  loaded: LoadedMarket,
  holdings: Book | Holding[] | undefined,
  input: TradeInput,
  { onPartial, ...context }: JobContext<TradePlan>,
): Promise<TradePlan> {
  const { market, quality } = loaded;
  const { panel, universe } = market;
  const given = resolveSettings(tradeSettings, input);
  const backtestInput = convertToBacktestInput(given);
  const resolved = resolveBacktestSettings(panel, backtestInput);
  const { overrides, unknownNames } = resolveOverrides(panel, quality, resolved);
  const { fractional, commission, minCommission, costBps } = resolved;
  const settings = { ...resolveModelSettings(panel, given), fractional, commission, minCommission, costBps };

  const scope = createScopeSelector(market, settings)(settings.end);
  const snapshot = universe?.snapshots.find(({ date }) => date === scope.snapshotDate);
  if (universe && !snapshot) throw new Refusal(describeMissingSnapshot(universe, panel, settings.end));
  const orders = await context.pool.run(
    'portfolio.planTrades',
    [
      panel,
      {
        book: holdings && convertToBook(holdings),
        scope,
        sectorIndexes: snapshot && assignSectors(snapshot.members, panel.assets).indexes,
        settings,
        backtestOptions: { ...resolved, overrides },
        to: countDatesThrough(panel, settings.end),
      },
    ],
    context.signal,
  );
  const findings = sortFindings([
    ...describeTradeFindings(orders, panel),
    ...describeUnknownNames(unknownNames, resolved),
    ...listReaderFindings(loaded.findings, 'warning'),
  ]);
  const uncalibrated = { ...orders, ...NO_CALIBRATION, findings };
  if (!settings.calibrate) return uncalibrated;
  onPartial?.(uncalibrated);

  const capital = Math.min(
    orders.before.equity,
    backtestSettings.shape.capital.unwrap().maxValue ?? Infinity,
  );
  const { error, ...calibration } = await runCalibration(loaded, { ...backtestInput, capital }, context);
  const plan = { ...uncalibrated, ...calibration };
  return {
    ...plan,
    findings: sortFindings([...findings, ...describeCalibrationFindings(plan, panel, error)]),
  };
}

function convertToBacktestInput(settings: TradeSettings): BacktestInput {
  return { ...omit(settings, ['end', 'calibrate']), to: settings.end };
}

/** The forecast that the backtest would make for a rebalance on the date after its last. */
async function runCalibration(
  loaded: LoadedMarket,
  input: BacktestInput,
  context: JobContext,
): Promise<Calibration> {
  try {
    const { runs, dates, settings } = await runBacktest(loaded, input, context);
    const [{ equity, rebalances }] = runs;
    const calibratedVolatility = computeCalibratedVolatility(
      computeEquityReturns(equity[0], equity.slice(1)),
      {
        frequency: detectFrequency(loaded.market.panel.dates),
        periodsPerYear: settings.periodsPerYear,
      },
    );
    return { calibratedVolatility, calibration: { start: dates[0], rebalanceCount: rebalances.length } };
  } catch (error) {
    // The orders need only one fit, so they stand when the data allow no backtest.
    if (error instanceof Refusal) return { ...NO_CALIBRATION, error: error.finding };
    throw error;
  }
}
