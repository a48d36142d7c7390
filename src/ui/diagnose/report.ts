// Computes what a report holds beyond the result on screen. The renderer is loaded on first use.

import type { Diagnosis } from '../../engine/diagnosis/result.ts';
import type { RollingDiagnosis } from '../../engine/diagnosis/rolling-result.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { runComponents, runPortfolioRisk } from '../../runtime/diagnosis/diagnose.ts';
import { runResamplingStudy } from '../../runtime/diagnosis/resample.ts';
import type { JobContext } from '../../runtime/pool.ts';
import { holdingsInput } from '../portfolio/holdings-store.svelte.ts';
import { readHoldingsInWorker } from '../portfolio/load-holdings.ts';
import { pickWindowSettings } from './settings.ts';

/** The sections of `eigenfloor diagnose --report`, with the portfolio if the user has given holdings. */
export async function createWindowReport(
  data: LoadedMarket,
  diagnosis: Diagnosis,
  { pool, signal, onProgress }: JobContext,
): Promise<Iterable<string>> {
  const { market } = data;
  const context = { pool, signal, onProgress };
  const settings = pickWindowSettings(diagnosis);
  const { request } = holdingsInput;
  const holdings = request && (await readHoldingsInWorker(request, market, context));
  const portfolio = holdings && {
    ...(await runPortfolioRisk(market, holdings.book, settings, context)),
    reading: holdings.reading,
  };
  const components = await runComponents(market, settings, context);
  const study = diagnosis.resampling && (await runResamplingStudy(market, diagnosis.settings, context));
  const { renderDiagnosisReport } = await import('../../presentation/diagnosis/report.ts');
  return renderDiagnosisReport({ data, diagnosis, lengths: study?.lengths, components, portfolio });
}

export async function createRollingReport(
  data: LoadedMarket,
  study: RollingDiagnosis,
  factorIndex: number,
): Promise<Iterable<string>> {
  const { renderRollingReport } = await import('../../presentation/diagnosis/report.ts');
  return renderRollingReport(data, study, factorIndex);
}
