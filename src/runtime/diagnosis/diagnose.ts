import { Refusal, type Finding } from '../../common/finding.ts';
import {
  attachSectors,
  computeSectorLoadings,
  type ComponentFit,
  type SectorLoadings,
} from '../../engine/diagnosis/components.ts';
import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import type { Book, Holding } from '../../engine/portfolio/holdings.ts';
import { MIN_POOL_RATIO } from '../../engine/diagnosis/resampling.ts';
import type { Diagnosis, Resampling } from '../../engine/diagnosis/result.ts';
import type { Market } from '../../engine/panel/market.ts';
import {
  describeConcentratedPool,
  describeDiagnosis,
  describeFailedResampling,
  describePortfolioRisk,
  describeShortPool,
} from '../../presentation/diagnosis/findings.ts';
import {
  componentSettings,
  diagnosisSettings,
  windowSettings,
  type ComponentInput,
  type DiagnosisInput,
  type WindowInput,
} from '../../settings/diagnosis.ts';
import { resolveSettings } from '../../settings/schema.ts';
import type { JobContext } from '../pool.ts';
import { createScopeSelector } from '../portfolio/scope.ts';
import { createMarketArguments } from './market-arguments.ts';
import { resampleWindow } from './resample.ts';

/** How far one window's components miss. The partial result is everything but the resampling. */
export async function runDiagnosis(
  market: Market,
  input: DiagnosisInput,
  context: JobContext<Diagnosis>,
): Promise<Diagnosis> {
  const settings = resolveSettings(diagnosisSettings, input);
  const { pool, signal } = context;
  await pool.prepare('diagnosis');
  const startTime = performance.now();
  const marketArguments = await createMarketArguments(market, settings);
  const raw = await pool.run('diagnosis.diagnoseWindow', [...marketArguments, settings], signal);
  const createResult = (
    findings: Finding[] = [],
    resampling: Resampling | null = null,
    factors = raw.factors,
  ): Diagnosis => {
    const diagnosis = describeDiagnosis({ ...raw, factors }, market.panel.assets);
    return {
      ...diagnosis,
      findings: [...diagnosis.findings, ...findings],
      resampling,
      settings,
      elapsedMs: performance.now() - startTime,
    };
  };
  if (settings.paths === 0) return createResult();

  context.onPartial?.(createResult());
  const poolRange = await pool.run('diagnosis.locatePool', [...marketArguments, settings], signal);
  if (poolRange.dateCount < MIN_POOL_RATIO * raw.dates)
    return createResult([{ ...describeShortPool(poolRange, raw.dates), severity: 'note' }]);
  let resampling: Resampling;
  try {
    resampling = await resampleWindow(marketArguments, settings, poolRange.dateCount, raw.dates, context);
  } catch (error) {
    // The window's own diagnosis stands even if its history cannot be decomposed.
    if (!(error instanceof Refusal && error.finding.code === 'rank-too-low')) throw error;
    return createResult([describeFailedResampling(error.finding)]);
  }
  const scales = resampling.factors.map(({ intervalScale }) => intervalScale);
  const factors = await pool.run('diagnosis.scaleIntervals', [raw.factors, scales], signal);
  return createResult(describeConcentratedPool(resampling), resampling, factors);
}

export interface WindowComponents extends ComponentFit {
  /** Empty unless the market has a universe with sectors. */
  sectors: SectorLoadings[];
}

/** One window's factor histories, loadings and specific variances. */
export async function runComponents(
  market: Market,
  input: ComponentInput,
  { pool, signal }: JobContext,
): Promise<WindowComponents> {
  const settings = resolveSettings(componentSettings, input);
  const fit = await pool.run(
    'diagnosis.fitComponents',
    [...(await createMarketArguments(market, settings)), settings],
    signal,
  );
  const securities = attachSectors(fit.securities, market.universe, fit.dates[fit.dates.length - 1]);
  return { ...fit, securities, sectors: computeSectorLoadings(securities) };
}

/** A portfolio's factor and specific risk in one window. */
export async function runPortfolioRisk(
  market: Market,
  holdings: Book | Holding[],
  input: WindowInput,
  { pool, signal }: JobContext,
): Promise<PortfolioRisk> {
  const settings = resolveSettings(windowSettings, input);
  const scope = createScopeSelector(market, { ...settings, top: settings.top ?? Infinity })(settings.end);
  return describePortfolioRisk(
    await pool.run(
      'diagnosis.computePortfolioRisk',
      [...(await createMarketArguments(market, settings)), holdings, settings, scope],
      signal,
    ),
  );
}
