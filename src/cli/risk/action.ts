import { basename, join } from 'node:path';
import { camelCase, mapKeys, omit } from 'es-toolkit';
import { Refusal, type Finding } from '../../common/finding.ts';
import type { RiskAnalysis, RiskAttribution, WalkForward } from '../../engine/portfolio/result.ts';
import { formatDiagnosisJson } from '../../io/export/diagnosis-files.ts';
import { listRiskFiles } from '../../io/export/risk-files.ts';
import { readBenchmarkWeights, readHoldings, type ParsedHoldings } from '../../io/weights/read-weights.ts';
import type { RiskReportContent } from '../../presentation/portfolio/risk-report.ts';
import * as tables from '../../presentation/portfolio/risk-tables.ts';
import * as text from '../../presentation/portfolio/risk-text.ts';
import { runRisk, runWalkForward, runWalkForwardForReport } from '../../runtime/portfolio/risk.ts';
import { benchmarkWeightsSettings, weightsSettings } from '../../settings/import.ts';
import { modelSettings, riskSettings, walkForwardSettings } from '../../settings/portfolio.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { pickGivenSettings, runJob, type JobOptions } from '../job.ts';
import { formatDataHeading, listMarketPaths, loadMarket, openSource } from '../market-files.ts';
import { writeOutputs, type OutputFile } from '../output-file.ts';
import {
  describeFinding,
  escapeControlCharacters,
  joinParagraphs,
  renderLabelledTable,
} from '../terminal.ts';

export interface RiskCommandOptions extends JobOptions {
  weights?: string;
  benchmarkWeights?: string;
  walkForward?: boolean;
  export?: string;
  report?: string;
}

const MAX_HOLDING_ROW_COUNT = 20;
const UNUSED_SERIES_FINDING: Finding = {
  code: 'benchmark-unused',
  severity: 'note',
  message: '--benchmark gives a series of returns, which this command does not use.',
  remedy: "For a tracking error, pass the benchmark's weights with --benchmark-weights.",
};

export async function runRiskCommand(paths: string[], options: RiskCommandOptions): Promise<void> {
  validateFlags(options);
  const content = await runJob(options, async (context) => {
    const [data] = await Promise.all([
      loadMarket(paths, options, context),
      context.pool.prepare('portfolio'),
    ]);
    const { market } = data;
    const { holdings, benchmark } = await readHoldingFiles(options, market.panel.assets);
    const books = { holdings: holdings?.book, benchmark: benchmark?.book };
    const risk = await runRisk(market, books, pickGivenSettings(modelSettings, options), context);
    if (options.benchmark && !benchmark) risk.findings.push(UNUSED_SERIES_FINDING);
    const runTest = options.walkForward
      ? runWalkForward
      : options.report
        ? runWalkForwardForReport
        : undefined;
    const walkForward =
      holdings &&
      (await runTest?.(market, holdings.book, pickGivenSettings(walkForwardSettings, options), context));
    return { data, risk, walkForward, reading: holdings?.reading, benchmarkReading: benchmark?.reading };
  });
  const { data, risk, walkForward, reading, benchmarkReading } = content;
  const test = walkForward && 'scores' in walkForward ? walkForward : undefined;
  if (walkForward && 'code' in walkForward) console.error(describeFinding(walkForward));

  const outputs: OutputFile[] = [];
  if (options.report) {
    const { renderRiskReport } = await import('../../presentation/portfolio/risk-report.ts');
    outputs.push([options.report, () => renderRiskReport(content)]);
  }
  if (options.export)
    for (const [name, formatFile] of Object.entries(listRiskFiles(risk, test, data)))
      outputs.push([join(options.export, name), formatFile]);
  if (outputs.length > 0) {
    const inputs = [...(await listMarketPaths(paths, options)), options.weights, options.benchmarkWeights];
    await writeOutputs(outputs, inputs, options);
  }
  // The model's arrays can be tens of megabytes, so only --export writes them.
  const result = {
    ...omit(risk, ['model']),
    portfolio: risk.portfolio && { ...risk.portfolio, reading, benchmarkReading },
    walkForward: test ?? null,
  };
  process.stdout.write(
    options.json
      ? formatDiagnosisJson(result, data)
      : `${formatDataHeading(data)}\n${formatRisk(content, test)}\n`,
  );
}

/** Runs before any file is read. */
function validateFlags(options: RiskCommandOptions): void {
  for (const schema of [riskSettings, weightsSettings, benchmarkWeightsSettings])
    resolveSettings(schema, pickGivenSettings(schema, options));
  const flag = options.walkForward
    ? 'The walk-forward test'
    : options.benchmarkWeights && '--benchmark-weights';
  if (flag && options.weights === undefined)
    throw new Refusal({
      code: 'bad-setting',
      message: `${flag} needs holdings.`,
      remedy: 'Pass them with --weights FILE.',
    });
}

async function readHoldingFiles(
  options: RiskCommandOptions,
  assets: readonly string[],
): Promise<{ holdings?: ParsedHoldings; benchmark?: ParsedHoldings }> {
  const { weights: path, benchmarkWeights: benchmarkPath } = options;
  if (path === undefined) return {};
  const source = await openSource(path, basename(path));
  const holdings = await readHoldings(source, pickGivenSettings(weightsSettings, options), assets);
  if (benchmarkPath === undefined) return { holdings };
  const settings = mapKeys(pickGivenSettings(benchmarkWeightsSettings, options), (_, key) =>
    camelCase(key.replace(/^benchmark/, '')),
  );
  try {
    const benchmarkSource =
      benchmarkPath === path ? source : await openSource(benchmarkPath, basename(benchmarkPath));
    return { holdings, benchmark: await readBenchmarkWeights(benchmarkSource, settings, assets) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const offers = error.finding.offers?.map(({ label, settings }) => ({
      label,
      settings: mapKeys(settings, (_, key) => camelCase(`benchmark ${key}`)),
    }));
    throw new Refusal({ ...error.finding, offers });
  }
}

function formatRisk({ risk, reading, benchmarkReading }: RiskReportContent, test?: WalkForward): string {
  const { portfolio } = risk;
  const active = portfolio?.active;
  return joinParagraphs([
    text.describeModel(risk),
    portfolio &&
      joinLines(
        `Holdings: ${reading}`,
        `${text.formatRiskHeadline(risk)}. ${text.describeBookRisk(portfolio)}`,
      ),
    ...risk.findings.map(describeFinding),
    portfolio ? formatAttribution(risk, portfolio) : renderLabelledTable(tables.buildFactorsTable(risk)),
    text.describeFactorErrors(risk),
    active && joinLines(`Benchmark: ${benchmarkReading}`, text.describeTrackingError(active)),
    active && active.holdings.length > 0 && formatAttribution(risk, active),
    test &&
      joinLines(text.describeWalkForward(test, risk.settings.model), text.describeWalkForwardMethod(test)),
    test && renderLabelledTable(tables.buildWalkForwardTable(test)),
    ...(test?.findings.map(describeFinding) ?? []),
  ]);
}

function formatAttribution(risk: RiskAnalysis, attribution: RiskAttribution): string {
  return joinParagraphs([
    renderLabelledTable(tables.buildHoldingsTable(attribution), MAX_HOLDING_ROW_COUNT),
    renderLabelledTable(tables.buildSectorsTable(attribution)),
    renderLabelledTable(tables.buildFactorsTable(risk, attribution)),
  ]);
}

function joinLines(...lines: string[]): string {
  return lines.map(escapeControlCharacters).join('\n');
}
