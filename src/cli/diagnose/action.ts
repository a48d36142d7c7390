import { basename, join } from 'node:path';
import type { Diagnosis } from '../../engine/diagnosis/result.ts';
import {
  createComponentFiles,
  createWindowFiles,
  formatDiagnosisJson,
  formatRollingCsv,
  type CsvFiles,
} from '../../io/export/diagnosis-files.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { readHoldings } from '../../io/weights/read-weights.ts';
import { runComponents, runDiagnosis, runPortfolioRisk } from '../../runtime/diagnosis/diagnose.ts';
import { runPanelHistory } from '../../runtime/diagnosis/history.ts';
import { runResamplingStudy } from '../../runtime/diagnosis/resample.ts';
import { runRollingDiagnosis } from '../../runtime/diagnosis/rolling.ts';
import type { JobContext } from '../../runtime/pool.ts';
import {
  componentSettings,
  diagnosisSettings,
  resamplingSettings,
  rollingSettings,
  windowSettings,
} from '../../settings/diagnosis.ts';
import { weightsSettings } from '../../settings/import.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { pickGivenSettings, runJob, type JobOptions } from '../job.ts';
import { formatDataHeading, listMarketPaths, loadMarket, openSource } from '../market-files.ts';
import { writeOutputs, type OutputFile } from '../output-file.ts';
import { joinParagraphs } from '../terminal.ts';
import {
  formatComponents,
  formatHistory,
  formatPortfolio,
  formatResamplingStudy,
  formatRollingDiagnosis,
  formatVerdict,
  formatWindowDiagnosis,
} from './text.ts';

export interface DiagnoseCommandOptions extends JobOptions {
  rolling?: boolean;
  acrossLengths?: boolean;
  lengths?: number[];
  weights?: string;
  angle?: number;
  direction?: number;
  export?: string;
  report?: string;
}

interface DiagnoseOutput {
  result: object;
  text: string;
  files: CsvFiles;
  renderReport(renderers: typeof import('../../presentation/diagnosis/report.ts')): Iterable<string>;
}

/** `onPartial` receives the start of the text, as soon as the rest can no longer change it. */
type DiagnoseContext = JobContext<string>;

/** Erases the progress line. */
const CLEAR_LINE = '\r\x1b[K';

export async function runDiagnoseCommand(paths: string[], options: DiagnoseCommandOptions): Promise<void> {
  // Validate the flags before reading any file.
  resolveSettings(diagnosisSettings, pickGivenSettings(diagnosisSettings, options));
  if (isStudyRequested(options)) resolveSettings(resamplingSettings, pickStudySettings(options));
  let printedLength = 0;
  const { loaded, result, text, files, renderReport } = await runJob(options, async (context) => {
    const [loaded] = await Promise.all([
      loadMarket(paths, options, context),
      context.pool.prepare('diagnosis'),
    ]);
    // A terminal shows the verdict while resampling runs. A pipe gets the whole text or, on an error, none.
    const onPartial = (opening: string): void => {
      if (options.json || !process.stdout.isTTY) return;
      const printed = `${formatDataHeading(loaded)}\n${opening}\n`;
      process.stdout.write(CLEAR_LINE + printed);
      printedLength = printed.length;
    };
    const diagnose = options.rolling ? diagnoseRollingWindows : diagnoseSingleWindow;
    return { loaded, ...(await diagnose(loaded, options, { ...context, onPartial })) };
  });
  const formatJson = (): string => formatDiagnosisJson(result, loaded);
  const outputs: OutputFile[] = [];
  if (options.report) {
    const renderers = await import('../../presentation/diagnosis/report.ts');
    outputs.push([options.report, () => renderReport(renderers)]);
  }
  if (options.export) {
    for (const [name, formatFile] of Object.entries({ 'diagnosis.json': formatJson, ...files }))
      outputs.push([join(options.export, name), formatFile]);
  }
  if (outputs.length > 0)
    await writeOutputs(outputs, [...(await listMarketPaths(paths, options)), options.weights], options);
  process.stdout.write(
    options.json ? formatJson() : `${formatDataHeading(loaded)}\n${text}\n`.slice(printedLength),
  );
}

async function diagnoseSingleWindow(
  loaded: LoadedMarket,
  options: DiagnoseCommandOptions,
  { onPartial, ...context }: DiagnoseContext,
): Promise<DiagnoseOutput> {
  const { market } = loaded;
  const { weights: path, angle, direction } = options;
  const weights =
    path &&
    (await readHoldings(
      await openSource(path, basename(path)),
      pickGivenSettings(weightsSettings, options),
      market.panel.assets,
    ));
  const diagnosis = await runDiagnosis(market, pickGivenSettings(diagnosisSettings, options), {
    ...context,
    onPartial: (partial: Diagnosis) => onPartial?.(formatVerdict(partial)),
  });
  const components =
    options.apc || options.export || options.report
      ? await runComponents(market, pickGivenSettings(componentSettings, options), context)
      : undefined;
  const window = pickGivenSettings(windowSettings, options);
  const portfolio = weights
    ? { ...(await runPortfolioRisk(market, weights.book, window, context)), reading: weights.reading }
    : undefined;
  const study =
    isStudyRequested(options) || (options.report && diagnosis.resampling)
      ? await runResamplingStudy(market, pickStudySettings(options), context)
      : undefined;
  const history =
    (angle ?? direction) === undefined
      ? undefined
      : await runPanelHistory(market, diagnosis, { angle, direction }, context);
  const sections = [
    formatWindowDiagnosis(diagnosis),
    study && isStudyRequested(options) && formatResamplingStudy(study),
    components && !!options.apc && formatComponents(components, diagnosis),
    portfolio && formatPortfolio(portfolio, diagnosis),
    history && formatHistory(history, diagnosis),
  ];
  return {
    result: { ...diagnosis, acrossLengths: study, components, portfolio, history },
    text: joinParagraphs(sections),
    files: {
      ...createWindowFiles(diagnosis, study?.lengths),
      ...(components && createComponentFiles(components)),
    },
    renderReport: ({ renderDiagnosisReport }) =>
      renderDiagnosisReport({
        data: loaded,
        diagnosis,
        lengths: study?.lengths,
        components,
        portfolio,
        history,
      }),
  };
}

async function diagnoseRollingWindows(
  loaded: LoadedMarket,
  options: DiagnoseCommandOptions,
  context: DiagnoseContext,
): Promise<DiagnoseOutput> {
  const singleWindow = options.window === undefined ? {} : { windows: [options.window as number] };
  const settings = { ...singleWindow, ...pickGivenSettings(rollingSettings, options) };
  const study = await runRollingDiagnosis(loaded.market, settings, { ...context, onPartial: undefined });
  return {
    result: study,
    text: formatRollingDiagnosis(study),
    files: { 'rolling.csv': () => formatRollingCsv(study) },
    renderReport: ({ renderRollingReport }) => renderRollingReport(loaded, study),
  };
}

function isStudyRequested({ acrossLengths, lengths }: DiagnoseCommandOptions): boolean {
  return !!(acrossLengths || lengths);
}

function pickStudySettings(options: DiagnoseCommandOptions): Record<string, unknown> {
  return { ...pickGivenSettings(diagnosisSettings, options), windows: options.lengths };
}
