import { bisectLeft, range } from 'd3-array';
import { Refusal, type Finding } from '../../common/finding.ts';
import { listRebalanceIndexes } from '../../engine/backtest/schedule.ts';
import { doesEstimateApply } from '../../engine/diagnosis/checks.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import type { Market } from '../../engine/panel/market.ts';
import type { RawRiskAnalysis, RiskBooks } from '../../engine/portfolio/analyze-risk.ts';
import { resolveModelSettings, type ResolvedModelSettings } from '../../engine/portfolio/fit-model.ts';
import { convertToBook, type Book, type Holding } from '../../engine/portfolio/holdings.ts';
import type { FactorError, RiskAnalysis, WalkForward } from '../../engine/portfolio/result.ts';
import { countDatesThrough } from '../../engine/windows/panel-window.ts';
import type { ParsedHoldings } from '../../io/weights/read-weights.ts';
import * as findings from '../../presentation/portfolio/risk-findings.ts';
import { DEFAULT_WINDOWS } from '../../settings/default-windows.ts';
import { MAX_DIAGNOSED_FACTOR_COUNT, windowSettings } from '../../settings/diagnosis.ts';
import {
  modelSettings,
  walkForwardSettings,
  type ModelInput,
  type RiskModelName,
  type WalkForwardInput,
} from '../../settings/portfolio.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { createMarketArguments } from '../diagnosis/market-arguments.ts';
import type { JobContext } from '../pool.ts';
import { iterateCooperatively } from '../scheduler.ts';
import { createScopeSelector } from './scope.ts';

const EXAMPLE_HOLDING_COUNT = 20;
const UNDECOMPOSABLE_CODES = [
  'bad-setting',
  'too-many-factors',
  'rank-too-low',
  'too-few-securities',
  'no-universe',
];
/** The others take their factors from the short window. */
const LONG_WINDOW_MODELS: RiskModelName[] = ['pca-long', 'ledoit-wolf', 'james-stein-long'];

/** One model through one date, with the risk of the holdings under it. */
export async function runRisk(
  market: Market,
  { holdings, benchmark }: RiskBooks<Book | Holding[]>,
  input: ModelInput,
  context: JobContext,
): Promise<RiskAnalysis> {
  const { panel } = market;
  const settings = resolveModelSettings(panel, resolveSettings(modelSettings, input));
  if (benchmark && !holdings) throw findings.createLoneBenchmarkError();
  const books = {
    holdings: holdings && convertToBook(holdings),
    benchmark: benchmark && convertToBook(benchmark),
  };
  const scope = createScopeSelector(market, settings)(settings.end);
  const raw = await context.pool.run(
    'portfolio.analyzeRisk',
    [panel, scope, settings, books],
    context.signal,
  );
  const errorWindow = settings.window + (LONG_WINDOW_MODELS.includes(settings.model) ? settings.anchor : 0);
  const errors = await estimateFactorErrors(market, raw, settings, errorWindow, context);
  const { assets, start, end, snapshotDate, model, factors, portfolio } = raw;
  return {
    assets,
    start,
    end,
    snapshotDate,
    model,
    factors: factors.map((factor, j) => ({ ...factor, error: errors.at(j) ?? null })),
    errorWindow,
    portfolio,
    settings,
    findings: findings.listRiskFindings(raw, market.universe),
  };
}

/** Scores each model's forecasts of these holdings, at their weights on `end`, through the past. */
export async function runWalkForward(
  market: Market,
  holdings: Book | Holding[],
  input: WalkForwardInput,
  { pool, signal, onProgress }: JobContext,
): Promise<WalkForward> {
  const { panel } = market;
  const given = resolveSettings(walkForwardSettings, input);
  const settings = resolveModelSettings(panel, { ...given, models: [...new Set(given.models)] });
  const { window, anchor, from, end, refit, periodsPerYear } = settings;
  const to = countDatesThrough(panel, end);
  const starts = listRebalanceIndexes(panel, { window: [window], anchor, from, to: end, rebalance: refit });
  if (starts.length === 0) throw findings.createShortHistoryError(panel, settings);
  const valued = await pool.run('portfolio.valueKnownHoldings', [panel, convertToBook(holdings), to], signal);
  const selectScope = createScopeSelector(market, settings);
  const scopes = await Array.fromAsync(iterateCooperatively(starts, signal), (start) => {
    const { candidates, sectors } = selectScope(panel.dates[start - 1]);
    return { candidates, sectors };
  });
  let done = 0;
  const outcomes = await pool.map(
    'portfolio.forecastPeriod',
    starts.map((start, i) => [
      panel,
      scopes[i],
      settings,
      valued,
      { from: start, to: starts.at(i + 1) ?? to },
    ]),
    { signal, onResult: () => onProgress?.({ done: ++done, total: starts.length, stage: 'refits' }) },
  );
  const periods = outcomes.filter((period) => !!period);
  const blockLength = DEFAULT_WINDOWS[detectFrequency(panel.dates)].block;
  const scored = await pool.run(
    'portfolio.scoreWalkForward',
    [periods, ['calibrated', ...settings.models], { periodsPerYear, blockLength }],
    signal,
  );
  if (!scored) throw findings.createUntestableError(starts.length, periods);
  const last = scored.periods[scored.periods.length - 1];
  const test = {
    start: scored.periods[0].date,
    end: panel.dates[bisectLeft(panel.dates, last.date) + last.returnCount - 1],
    ...scored,
    skippedCount: starts.length - scored.periods.length,
    settings,
  };
  return { ...test, findings: findings.listWalkForwardFindings(test, periods) };
}

/** `runWalkForward`, or a warning if the history is too short for it: the rest of a report stands without it. */
export async function runWalkForwardForReport(
  ...args: Parameters<typeof runWalkForward>
): Promise<WalkForward | Finding> {
  try {
    return await runWalkForward(...args);
  } catch (error) {
    if (!(error instanceof Refusal && error.finding.code === 'no-test-dates')) throw error;
    return { ...error.finding, severity: 'warning' };
  }
}

/** Equal weights in securities of the model, evenly spaced through its list. */
export async function createExampleHoldings(
  market: Market,
  input: ModelInput,
  { pool, signal }: JobContext,
): Promise<ParsedHoldings> {
  const { panel } = market;
  const settings = resolveModelSettings(panel, resolveSettings(modelSettings, input));
  const scope = createScopeSelector(market, settings)(settings.end);
  const securities = await pool.run('portfolio.listUsableSecurities', [panel, scope, settings], signal);
  const count = Math.min(EXAMPLE_HOLDING_COUNT, securities.length);
  const names = range(count).map((i) => securities[Math.floor((i * securities.length) / count)]);
  return {
    book: convertToBook(names.map((security) => ({ security, weight: 1 / count }))),
    reading: findings.describeExampleHoldings(names),
  };
}

/** Empty if Diagnose cannot decompose the window: the model stands without its errors. */
async function estimateFactorErrors(
  market: Market,
  { factors, snapshotDate }: RawRiskAnalysis,
  settings: ResolvedModelSettings,
  window: number,
  { pool, signal }: JobContext,
): Promise<FactorError[]> {
  const { model, end, screens, commonOnly, solver } = settings;
  // Ledoit–Wolf keeps a factor for every date, of which only the first few are more than noise.
  const factorCount =
    model === 'ledoit-wolf' ? Math.min(settings.factors, factors.length - 1) : factors.length;
  try {
    const diagnosisSettings = resolveSettings(windowSettings, {
      window,
      end,
      factors: Math.min(factorCount, MAX_DIAGNOSED_FACTOR_COUNT),
      top: snapshotDate ? settings.top : undefined,
      commonOnly,
      screens,
      solver,
    });
    const marketArguments = await createMarketArguments(market, diagnosisSettings);
    const diagnosis = await pool.run(
      'diagnosis.diagnoseWindow',
      [...marketArguments, diagnosisSettings],
      signal,
    );
    return diagnosis.factors.map(({ estimatedErrorDeg, flags, status }) => ({
      estimatedErrorDeg: doesEstimateApply(flags.map(({ code }) => code)) ? estimatedErrorDeg : null,
      status,
    }));
  } catch (error) {
    if (error instanceof Refusal && UNDECOMPOSABLE_CODES.includes(error.finding.code)) return [];
    throw error;
  }
}
