// The sentences and findings of the first screen. They must be true for every model.

import type { Finding } from '../../common/finding.ts';
import { formatCount, formatCountWithNoun, formatDegrees } from '../../common/format.ts';
import { getPublishedAngles } from '../../engine/simulation/published.ts';
import type { CellSummary } from '../../engine/simulation/summary.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { countIdentifiable } from '../../settings/simulation-design.ts';
import { listViolatedAssumptions } from '../../settings/simulation-stresses.ts';
import { formatList } from './format.ts';

const ORDINALS = 'first second third fourth fifth sixth seventh eighth ninth tenth'.split(' ');
const TIE_TOLERANCE = 1e-6;

/** A run that stopped (`isStopped`) without a `cell` gets a question instead of a result. */
export function formatHeadline(settings: SimulationSettings, cell?: CellSummary, isStopped = false): string {
  if (settings.factors === 0) return 'Principal components turn up even in pure noise';
  const last = countIdentifiable(settings) - 1;
  const days = `With ${formatCount(settings.dates[0])} days of data`;
  const component = `the ${ORDINALS[last]} principal component`;
  if (isStopped && !cell) return `${days}, how far does ${component} miss?`;
  const mean = cell?.factors[last].angleDeg.mean;
  const angle = mean === undefined ? '…' : formatDegrees(mean, mean < 1 ? 2 : 0);
  return `${days}, ${component} misses by ${angle}`;
}

export function describeExperiment(settings: SimulationSettings): string {
  const [stocks, days] = [settings.assets[0], settings.dates[0]].map(formatCount);
  const method = `give principal component analysis (PCA) ${days} days of their returns`;
  return settings.factors === 0
    ? `We invent ${stocks} stocks with no factor behind them, and ${method}. It reports directions all the same, and with no true one to find, each counts as 90° off.`
    : `We invent ${stocks} stocks driven by ${formatCountWithNoun(settings.factors, 'known factor')}, ${method}, and measure the angle between each direction it finds and the true one: 0° is a perfect match, 90° no relation at all.`;
}

export function describeMeanAngles(settings: SimulationSettings, { factors, paths }: CellSummary): string {
  const identifiableCount = countIdentifiable(settings);
  const prefix = paths === 1 ? 'On one simulated history' : `Over ${formatCount(paths)} simulated histories`;
  if (identifiableCount === 0)
    return `${prefix}, PCA reports ${formatCountWithNoun(factors.length, 'direction')} of pure noise`;
  const angles = factors.slice(0, identifiableCount).map(({ angleDeg }) => formatDegrees(angleDeg.mean, 0));
  const angleText =
    identifiableCount > 4
      ? `${angles[0]} on the first direction and ${angles.at(-1)} on the ${ORDINALS[identifiableCount - 1]}`
      : formatList(angles);
  const surplusCount = factors.length - identifiableCount;
  const noise =
    surplusCount > 0
      ? `; ${formatCountWithNoun(surplusCount, 'more direction has', 'more directions have')} nothing to find`
      : '';
  return `${prefix}, PCA misses${paths > 1 ? ' on average' : ''} by ${angleText}${noise}`;
}

export function explainPublishedDifference(settings: SimulationSettings): string {
  const published = formatList(getPublishedAngles(settings).map((angle) => `${angle}°`));
  const ours =
    settings.loadings === 'fixed'
      ? 'this run uses another'
      : 'this run averages over a new draw for each history';
  return `A run lands near the published ${published}, and not on them, because the paper used one random draw of the stocks’ factor loadings, ${ours}, and both carry sampling error.`;
}

/** `strengths` are the true directions' variances, in descending order. */
export function collectSimulationFindings(settings: SimulationSettings, strengths: number[]): Finding[] {
  const findings: Finding[] = [];
  const violated = listViolatedAssumptions(settings);
  if (violated.length > 0) {
    findings.push({
      code: 'theorems-do-not-apply',
      severity: 'warning',
      message: `The theorems exclude ${violated.join(' and ').toLowerCase()}, so the limits and the floor need not hold in this run.`,
    });
  }
  const tiedIndex = strengths.findIndex(
    (strength, j) => strength - strengths[j + 1] < TIE_TOLERANCE * strength,
  );
  if (tiedIndex >= 0) {
    findings.push({
      code: 'tied-factors',
      severity: 'warning',
      message: `True directions ${tiedIndex + 1} and ${tiedIndex + 2} are equally strong, so only their span is defined: their angles and rotation mean little.`,
      remedy: 'Read their out-of-subspace errors, or give them different volatilities.',
    });
  }
  return findings;
}
