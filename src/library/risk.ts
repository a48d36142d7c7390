import { mapValues, omit } from 'es-toolkit';
import type { RiskBooks } from '../engine/portfolio/analyze-risk.ts';
import type { Book, Holding } from '../engine/portfolio/holdings.ts';
import type { RiskAnalysis, WalkForward } from '../engine/portfolio/result.ts';
import { listRiskFiles } from '../io/export/risk-files.ts';
import type { Source } from '../io/loaded-market.ts';
import type { ParsedHoldings } from '../io/weights/read-weights.ts';
import { runRisk, runWalkForward, runWalkForwardForReport } from '../runtime/portfolio/risk.ts';
import type { WeightsInput } from '../settings/import.ts';
import {
  riskSettings,
  type ModelInput,
  type RiskInput,
  type WalkForwardInput,
} from '../settings/portfolio.ts';
import { resolveSettings } from '../settings/schema.ts';
import { withLoadedMarket, type Data } from './read-panel.ts';
import type { RunOptions } from './run.ts';

type Books = RiskBooks<Book | Holding[]>;

/** A risk model fitted through one date, with the risk of any `holdings` under it. */
export function risk(
  data: Data,
  { holdings, benchmark, ...settings }: ModelInput & Books = {},
  options: RunOptions = {},
): Promise<RiskAnalysis> {
  return withLoadedMarket(data, options, ({ market }, context) =>
    runRisk(market, { holdings, benchmark }, settings, context),
  );
}

/** How each model's past forecasts of `holdings` scored. */
export function riskWalkForward(
  data: Data,
  { holdings, ...settings }: WalkForwardInput & { holdings: Book | Holding[] },
  options: RunOptions = {},
): Promise<WalkForward> {
  return withLoadedMarket(data, options, ({ market }, context) =>
    runWalkForward(market, holdings, settings, context),
  );
}

/** The files of `eigenfloor risk --export --report` as text, by file name. */
export function riskFiles(
  data: Data,
  { holdings, benchmark, ...input }: RiskInput & Books = {},
  options: RunOptions = {},
): Promise<Record<string, string>> {
  return withLoadedMarket(data, options, async (loaded, context) => {
    const settings = resolveSettings(riskSettings, input);
    const { market } = loaded;
    const analysis = await runRisk(
      market,
      { holdings, benchmark },
      omit(settings, ['models', 'refit', 'from']),
      context,
    );
    const walkForward =
      holdings && (await runWalkForwardForReport(market, holdings, omit(settings, ['model']), context));
    const { renderRiskReport } = await import('../presentation/portfolio/risk-report.ts');
    const files = listRiskFiles(
      analysis,
      walkForward && 'scores' in walkForward ? walkForward : undefined,
      loaded,
    );
    return {
      ...mapValues(files, (formatFile) => formatFile()),
      'report.html': renderRiskReport({ data: loaded, risk: analysis, walkForward }).toArray().join(''),
    };
  });
}

/** Weights, amounts or share counts from a file. `data` tells a row of cash from a security of that name. */
export function readHoldings(
  data: Data,
  file: Source,
  settings: WeightsInput = {},
  options: RunOptions = {},
): Promise<ParsedHoldings> {
  return withLoadedMarket(data, options, async ({ market }, { pool, signal }) => {
    const content = file.data;
    // Node cannot post a file-backed Blob to a worker.
    const bytes =
      typeof content === 'string' || content instanceof Uint8Array
        ? content
        : new Uint8Array(await content.slice(0, content.size).arrayBuffer());
    return pool.run(
      'diagnosis.readHoldings',
      [{ name: file.name, data: bytes }, settings, market.panel.assets],
      signal,
    );
  });
}
