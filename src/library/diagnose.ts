import type { PortfolioRisk } from '../engine/diagnosis/portfolio.ts';
import type { Book, Holding } from '../engine/portfolio/holdings.ts';
import type { Diagnosis } from '../engine/diagnosis/result.ts';
import type { RollingDiagnosis } from '../engine/diagnosis/rolling-result.ts';
import { createComponentFiles, createWindowFiles } from '../io/export/diagnosis-files.ts';
import {
  runComponents,
  runDiagnosis,
  runPortfolioRisk,
  type WindowComponents,
} from '../runtime/diagnosis/diagnose.ts';
import { runResamplingStudy, type ResamplingStudy } from '../runtime/diagnosis/resample.ts';
import { runRollingDiagnosis } from '../runtime/diagnosis/rolling.ts';
import type {
  ComponentInput,
  DiagnosisInput,
  ResamplingInput,
  RollingInput,
  WindowInput,
} from '../settings/diagnosis.ts';
import { withLoadedMarket, type Data } from './read-panel.ts';
import type { RunOptions } from './run.ts';

/** One window's estimated errors and floors, with the checks on whether they can be trusted. */
export function diagnose(
  data: Data,
  settings: DiagnosisInput = {},
  options: RunOptions<Diagnosis> = {},
): Promise<Diagnosis> {
  return withLoadedMarket(data, options, ({ market }, context) => runDiagnosis(market, settings, context));
}

/** The text of one window's CSV files and of its report.html, by name. */
export function diagnoseFiles(
  data: Data,
  settings: DiagnosisInput = {},
  options: RunOptions = {},
): Promise<Record<string, string>> {
  return withLoadedMarket(data, options, async (loaded, context) => {
    const { market } = loaded;
    const { renderDiagnosisReport } = await import('../presentation/diagnosis/report.ts');
    const jobContext = { ...context, onPartial: undefined };
    const diagnosis = await runDiagnosis(market, settings, jobContext);
    const { paths, seed, poolDates, ...window } = diagnosis.settings;
    const components = await runComponents(market, window, jobContext);
    const lengths = diagnosis.resampling
      ? (await runResamplingStudy(market, { ...window, paths, seed, poolDates }, jobContext)).lengths
      : undefined;
    const files = Object.entries({
      ...createWindowFiles(diagnosis, lengths),
      ...createComponentFiles(components),
    });
    return {
      ...Object.fromEntries(files.map(([name, formatFile]) => [name, formatFile()])),
      'report.html': [...renderDiagnosisReport({ data: loaded, diagnosis, lengths, components })].join(''),
    };
  });
}

/** The Monte Carlo on the data's own dates, at several window lengths. */
export function diagnoseResampling(
  data: Data,
  settings: ResamplingInput = {},
  options: RunOptions<ResamplingStudy> = {},
): Promise<ResamplingStudy> {
  return withLoadedMarket(data, options, ({ market }, context) =>
    runResamplingStudy(market, settings, context),
  );
}

/** The floors and checks through time. */
export function diagnoseRolling(
  data: Data,
  settings: RollingInput = {},
  options: RunOptions<RollingDiagnosis> = {},
): Promise<RollingDiagnosis> {
  return withLoadedMarket(data, options, ({ market }, context) =>
    runRollingDiagnosis(market, settings, context),
  );
}

/** One window's factor histories, loadings and specific variances. */
export function diagnoseComponents(
  data: Data,
  settings: ComponentInput = {},
  options: RunOptions = {},
): Promise<WindowComponents> {
  return withLoadedMarket(data, options, ({ market }, context) => runComponents(market, settings, context));
}

/** A portfolio's factor and specific risk in one window. */
export function diagnosePortfolio(
  data: Data,
  { holdings, ...settings }: WindowInput & { holdings: Book | Holding[] },
  options: RunOptions = {},
): Promise<PortfolioRisk> {
  return withLoadedMarket(data, options, ({ market }, context) =>
    runPortfolioRisk(market, holdings, settings, context),
  );
}
