import { basename, join } from 'node:path';
import type { TradePlan } from '../../engine/portfolio/trade-plan.ts';
import { formatTradesJson, listTradeFiles } from '../../io/export/trade-files.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { readHoldings } from '../../io/weights/read-weights.ts';
import * as summary from '../../presentation/portfolio/trade-summary.ts';
import { runTrades } from '../../runtime/portfolio/trades.ts';
import { weightsSettings } from '../../settings/import.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { tradeSettings } from '../../settings/trades.ts';
import { pickGivenSettings, runJob, type JobOptions } from '../job.ts';
import { formatDataHeading, listMarketPaths, loadMarket, openSource } from '../market-files.ts';
import { writeOutputs, type OutputFile } from '../output-file.ts';
import {
  describeFinding,
  escapeControlCharacters,
  joinParagraphs,
  renderLabelledTable,
} from '../terminal.ts';

export interface OptimizeCommandOptions extends JobOptions {
  holdings?: string;
  export?: string;
}

const MAX_LISTED_POSITIONS = 15;

export async function runOptimizeCommand(paths: string[], options: OptimizeCommandOptions): Promise<void> {
  // An invalid flag is rejected before the files are read.
  const settings = resolveSettings(tradeSettings, pickGivenSettings(tradeSettings, options));
  const readerSettings = resolveSettings(weightsSettings, pickGivenSettings(weightsSettings, options));
  const { holdings: path, export: directory } = options;
  const source = path === undefined ? undefined : await openSource(path, basename(path));
  const { loaded, plan, reading } = await runJob(options, async ({ pool, onProgress }) => {
    const [loaded] = await Promise.all([
      loadMarket(paths, options, { onProgress }),
      pool.prepare('portfolio'),
    ]);
    const parsed = source && (await readHoldings(source, readerSettings, loaded.market.panel.assets, true));
    return {
      loaded,
      reading: parsed?.reading,
      plan: await runTrades(loaded, parsed?.book, settings, { pool, onProgress }),
    };
  });
  if (directory) {
    const outputs = Object.entries(listTradeFiles(plan, loaded)).map(([name, text]): OutputFile => [
      join(directory, name),
      () => text,
    ]);
    await writeOutputs(outputs, [...(await listMarketPaths(paths, options)), path], options);
  }
  process.stdout.write(
    options.json ? formatTradesJson(plan, loaded) : `${formatPlan(plan, loaded, reading)}\n`,
  );
}

function formatPlan(plan: TradePlan, loaded: LoadedMarket, reading: string | undefined): string {
  return joinParagraphs([
    formatDataHeading(loaded) + (reading ? `\nHoldings: ${escapeControlCharacters(reading)}` : ''),
    plan.findings.map(describeFinding).join('\n'),
    `${summary.formatTradesHeadline(plan)}.\n${summary.describeTrades(plan)}\n${summary.describeTradeRisk(plan)}`,
    renderLabelledTable(summary.buildTradesTable(plan)),
    renderLabelledTable(summary.buildPlannedPositionsTable(plan), MAX_LISTED_POSITIONS),
    renderLabelledTable(summary.buildPlannedSectorsTable(plan)),
    summary.describeTradeMethod(plan),
  ]);
}
