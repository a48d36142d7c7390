import { once } from 'node:events';
import { readFile, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { Refusal, type SuggestedFix } from '../../common/finding.ts';
import { formatCount } from '../../common/format.ts';
import type { Audit } from '../../engine/backtest/audit.ts';
import type { Backtest, OtherReading } from '../../engine/backtest/result.ts';
import type { Metrics } from '../../engine/backtest/scoring/metrics.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { formatSettingsJson, streamBacktestJson, type SavedSettings } from '../../io/export/backtest-json.ts';
import {
  checkRestoredInputs,
  checkRestoredRun,
  parseSavedSettings,
  restoreData,
  restoreSettings,
} from '../../io/export/backtest-restore.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import * as auditTables from '../../presentation/backtest/audit-tables.ts';
import { describeForecasts } from '../../presentation/backtest/forecast-verdicts.ts';
import { describeConcentration } from '../../presentation/backtest/mandate.ts';
import * as readings from '../../presentation/backtest/readings.ts';
import * as scores from '../../presentation/backtest/score-tables.ts';
import * as summary from '../../presentation/backtest/summary-text.ts';
import { formatFlags } from '../../presentation/flags.ts';
import { auditRebalance, createExportFiles } from '../../runtime/backtest/replay.ts';
import { runBacktest } from '../../runtime/backtest/run-backtest.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { backtestSettings } from '../../settings/backtest.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { pickGivenSettings, runJob, type JobOptions } from '../job.ts';
import { listMarketPaths, loadMarket, openSource } from '../market-files.ts';
import { writeOutputs, type OutputFile } from '../output-file.ts';
import {
  describeFinding,
  escapeControlCharacters,
  joinParagraphs,
  renderLabelledTable,
  renderTable,
} from '../terminal.ts';

/** Subsets, so that each table fits the terminal width. */
const COMPARED_METRICS: Record<string, readonly (keyof Metrics)[]> = {
  'return and risk': scores.HEADLINE_METRICS,
  forecasts: ['forecastVolatility', 'biasStatistic', 'calibratedVolatility', 'calibratedBiasStatistic'],
};
const MAX_LISTED_ROWS = 10;
const MAX_LISTED_EVENTS = 5;

export interface BacktestCommandOptions extends JobOptions {
  weights?: string;
  settings?: string;
  saveSettings?: string;
  export?: string;
  report?: string;
  audit?: string;
}

export async function runBacktestCommand(paths: string[], options: BacktestCommandOptions): Promise<void> {
  const saved = options.settings === undefined ? undefined : await loadSettings(options.settings);
  const flags = pickGivenSettings(backtestSettings, options);
  // An invalid flag is rejected before the files are read.
  resolveSettings(backtestSettings, flags);
  const weights =
    options.weights === undefined ? undefined : await openSource(options.weights, basename(options.weights));
  const { backtest, audit } = await runJob(options, async (context) => {
    const [loaded] = await Promise.all([
      loadData(paths, options, saved, context),
      context.pool.prepare('backtest'),
    ]);
    const settings = { ...(saved && restoreSettings(saved, loaded)), ...flags };
    const backtest = await runBacktest(loaded, settings, context, { weights });
    if (saved) backtest.findings.unshift(...checkRestoredInputs(saved, backtest.weightsFile));
    const warning = saved && checkRestoredRun(saved, loaded, backtest.chosenSettings);
    if (warning) backtest.findings.unshift(warning);
    const { market } = loaded;
    const audit =
      options.audit && (await auditRebalance(market, backtest, backtest.runs[0], options.audit, context));
    const outputs = await listOutputs(market.panel, backtest, options, context);
    await writeOutputs(
      outputs,
      [...(await listMarketPaths(paths, options)), options.settings, options.weights],
      options,
    );
    return { backtest, audit: audit || undefined };
  });
  if (!options.json) return console.log(audit ? formatAudit(backtest, audit) : formatBacktest(backtest));
  for (const chunk of streamBacktestJson(backtest, { audit })) {
    if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
  }
}

async function loadData(
  paths: string[],
  options: BacktestCommandOptions,
  saved: SavedSettings | undefined,
  context: JobContext,
): Promise<LoadedMarket> {
  const loaded = await loadMarket(paths, { ...saved?.importSettings, ...options }, context);
  if (!saved) return loaded;
  return restoreData(saved, loaded, async (importSettings) => {
    // A pipe can be read only once.
    const stats = await Promise.all((await listMarketPaths(paths, options)).map((path) => stat(path)));
    return stats.every((entry) => entry.isFile())
      ? loadMarket(paths, { ...importSettings, ...options }, context)
      : undefined;
  });
}

async function listOutputs(
  panel: Panel,
  backtest: Backtest,
  options: BacktestCommandOptions,
  context: JobContext,
): Promise<OutputFile[]> {
  const outputs: OutputFile[] = [];
  if (options.saveSettings) outputs.push([options.saveSettings, () => formatSettingsJson(backtest)]);
  if (options.report) {
    const { renderBacktestReport } = await import('../../presentation/backtest/report.ts');
    outputs.push([options.report, () => renderBacktestReport(backtest)]);
  }
  if (options.export) {
    for (const [name, chunks] of Object.entries(createExportFiles(panel, backtest, context)))
      outputs.push([join(options.export, name), () => chunks]);
  }
  return outputs;
}

async function loadSettings(path: string): Promise<SavedSettings> {
  const bytes = await readFile(path).catch(({ code }: NodeJS.ErrnoException) => {
    const message = `The settings file "${path}" cannot be opened (${code}).`;
    throw new Refusal({ code: 'unreadable-file', message, remedy: 'Check the path.', place: { file: path } });
  });
  return parseSavedSettings(new TextDecoder().decode(bytes), path);
}

function formatBacktest(backtest: Backtest): string {
  const { runs, differences, review, data } = backtest;
  const [run] = runs;
  const weightsFile = summary.formatWeightsFile(backtest);
  const periods = scores.listScores(backtest).length > 1 ? scores.listPeriods(backtest) : [];
  return joinParagraphs([
    readings.listOtherFindings(backtest).map(describeFinding).join('\n'),
    [`${summary.formatBacktestHeadline(backtest)}.`, summary.describeBacktest(backtest)]
      .map(escapeControlCharacters)
      .join('\n'),
    run.otherReading && renderTable(readings.buildReadingsTable(run, run.otherReading)),
    run.otherReading && formatAmbiguousEvents(run.otherReading),
    describeForecasts(run).map(escapeControlCharacters).join('\n'),
    escapeControlCharacters(describeConcentration(backtest)),
    renderLabelledTable(scores.buildMetricsTable(backtest)),
    ...periods.flatMap(({ period, label }) =>
      Object.entries(COMPARED_METRICS).map(([group, names]) =>
        renderLabelledTable(scores.buildRunsTable(backtest, period, `${label}: ${group}`, names)),
      ),
    ),
    differences
      .map((difference) => escapeControlCharacters(summary.describeDifference(difference, run.label)))
      .join('\n'),
    review && renderLabelledTable(scores.buildConditionsTable(review, { flags: true })),
    review && renderTable(scores.buildReviewTable(review)),
    renderLabelledTable(auditTables.buildSkippedTable(run), MAX_LISTED_ROWS),
    renderLabelledTable(auditTables.buildEventsTable(run), MAX_LISTED_ROWS),
    `${summary.describeComputation(backtest)} Data: ${escapeControlCharacters(data.name)}, hash ${data.hash}.${weightsFile ? ` Weights: ${escapeControlCharacters(weightsFile)}.` : ''}`,
  ]);
}

/** The events with the largest effect, each with the flags of its answers. */
function formatAmbiguousEvents({ events, offers }: OtherReading): string {
  const formatOffer = (offer: SuggestedFix): string => `  ${offer.label}: ${formatFlags(offer)}`;
  const lines = events
    .slice(0, MAX_LISTED_EVENTS)
    .flatMap((event) => [
      `${event.security} on ${event.date}. ${event.description}. ${readings.describeEventEffect(event)}`,
      ...event.offers.map(formatOffer),
    ]);
  const omittedCount = events.length - MAX_LISTED_EVENTS;
  if (omittedCount > 0) lines.push(`… and ${formatCount(omittedCount)} more (see --json or --report)`);
  else if (events.length > 1) lines.push('All at once', ...offers.map(formatOffer));
  if (events.length > 1) lines.push(readings.COMBINING_FLAGS_NOTE);
  return lines.map(escapeControlCharacters).join('\n');
}

function formatAudit({ runs: [run] }: Backtest, audit: Audit): string {
  const isOnAuditDate = ({ date }: { date: string }): boolean => date === audit.date;
  const skip = run.skipped.find(isOnAuditDate);
  return joinParagraphs([
    escapeControlCharacters(`${run.label} on ${audit.date}. ${summary.describeAuditWindows(audit, run)}`),
    skip
      ? `Skipped: ${skip.message}`
      : renderTable(auditTables.buildRebalancesTable(run.rebalances.filter(isOnAuditDate))),
    renderLabelledTable(auditTables.buildPositionsTable(audit)),
    renderLabelledTable(auditTables.buildOrdersTable(audit)),
    renderLabelledTable(auditTables.buildReasonsTable('Skipped orders', audit.skippedOrders)),
    renderLabelledTable(auditTables.buildReasonsTable('Left out', audit.leftOut)),
  ]);
}
