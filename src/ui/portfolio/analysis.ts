// The Portfolio view's two computations, from the tables that the user gave.

import { omit } from 'es-toolkit';
import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
import type { Book } from '../../engine/portfolio/holdings.ts';
import type { BookRisk, RiskAnalysis, WalkForward } from '../../engine/portfolio/result.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { runRisk, runWalkForward, runWalkForwardForReport } from '../../runtime/portfolio/risk.ts';
import type { ModelSettings, WalkForwardSettings } from '../../settings/portfolio.ts';
import type { HoldingsRequest } from './holdings-store.svelte.ts';
import { loadHoldings, readBenchmarkInWorker } from './load-holdings.ts';

export interface AnalysisInputs {
  loaded: LoadedMarket;
  settings: ModelSettings;
  /** Undefined selects the example. */
  holdings: HoldingsRequest | undefined;
  benchmark: HoldingsRequest | undefined;
}

export interface PortfolioAnalysis {
  risk: RiskAnalysis;
  portfolio: BookRisk;
  /** How the holdings were read. */
  reading: string;
  /** A benchmark that cannot be read has an `error`, and the analysis goes on without it. */
  benchmark: { book?: Book; reading?: string; error?: Finding };
}

export interface WalkForwardRequest {
  loaded: LoadedMarket;
  settings: WalkForwardSettings;
  holdings: HoldingsRequest | undefined;
}

/** The test is slow, so its tab and the report share one result for as long as the request is current. */
const walkForwardCache = new WeakMap<WalkForwardRequest, WalkForward>();

export async function analyzePortfolio(
  inputs: AnalysisInputs,
  context: JobContext,
): Promise<PortfolioAnalysis> {
  const { market } = inputs.loaded;
  const { book, reading } = await loadHoldings(inputs.holdings, market, inputs.settings, context);
  const benchmark: PortfolioAnalysis['benchmark'] = inputs.benchmark
    ? await readBenchmarkInWorker(inputs.benchmark, market, context).catch((error) => ({
        error: convertErrorToFinding(error),
      }))
    : {};
  const risk = await runRisk(market, { holdings: book, benchmark: benchmark.book }, inputs.settings, context);
  return { risk, portfolio: risk.portfolio as BookRisk, reading, benchmark };
}

export function getWalkForward(request: WalkForwardRequest, context: JobContext): Promise<WalkForward> {
  return runUnlessCached(runWalkForward, request, context);
}

/** The test, or the warning that says why it cannot run. */
export function getWalkForwardForReport(
  request: WalkForwardRequest,
  context: JobContext,
): Promise<WalkForward | Finding> {
  return runUnlessCached(runWalkForwardForReport, request, context);
}

async function runUnlessCached<Result extends WalkForward | Finding>(
  runTest: (...args: Parameters<typeof runWalkForward>) => Promise<Result>,
  request: WalkForwardRequest,
  context: JobContext,
): Promise<WalkForward | Result> {
  const cached = walkForwardCache.get(request);
  if (cached) return cached;
  const { loaded, settings, holdings } = request;
  const fitSettings = omit(settings, ['models', 'refit', 'from']);
  const { book } = await loadHoldings(holdings, loaded.market, fitSettings, context);
  const result = await runTest(loaded.market, book, settings, context);
  if ('scores' in result) walkForwardCache.set(request, result);
  return result;
}
