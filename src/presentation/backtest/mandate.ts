// What a backtest says and shows about its mandate, its sectors and its distance from the benchmark.

import { greatest, max, maxIndex, mean, sort } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import { formatCount, formatCountWithNoun, formatPercent } from '../../common/format.ts';
import { listRaisedLimits, type MandateConflict, type SectorWeights } from '../../engine/backtest/mandate.ts';
import type { Backtest } from '../../engine/backtest/result.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { Mandate } from '../../settings/mandate.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import { area, COLORS, getFactorColor } from '../charts/marks.ts';
import { createRefusal, describeFailure, formatLimit } from '../errors.ts';
import type { Table } from '../table.ts';

type Sector = SectorWeights['sectors'][number];

const NO_SECTOR_LABEL = 'No sector';
/** With the remainder, one for each of the palette's colours. */
const MAX_CHARTED_SECTORS = 9;

/** A clause with a leading space, or the empty string if only the weight cap applies. */
export function describeMandate({ sectorCap = 1, maxTurnover }: Mandate): string {
  const phrases = [
    sectorCap < 1 && `a sector cap of ${formatLimit(sectorCap)}`,
    maxTurnover !== undefined && `a turnover limit of ${formatLimit(maxTurnover)}`,
  ].filter(Boolean);
  return phrases.length > 0 ? ` under ${phrases.join(' and ')}` : '';
}

export function describeMandateConflict(
  { skipCount, dateIndex, failure, fixes }: MandateConflict,
  { dates }: Panel,
  { exclude }: Mandate,
): Finding {
  const { code, message, remedy } = describeFailure(failure);
  const exclusions = exclude.length > 0 ? `, after ${formatCountWithNoun(exclude.length, 'exclusion')}` : '';
  const text = `The mandate cannot be met at ${formatCountWithNoun(skipCount, 'rebalance')}, where nothing is traded. On ${dates[dateIndex]}${exclusions}: ${message}`;
  return createRefusal({ code, message: text, remedy }, fixes).finding;
}

/** Where the first run's constraints allowed more than their settings suggest. */
export function describeMandateFindings({
  settings: { maxTurnover, sectorCap = 1 },
  runs,
  sectorWeights,
}: Pick<Backtest, 'settings' | 'runs' | 'sectorWeights'>): Finding[] {
  const findings: Finding[] = [];
  // A file's weights are traded as they are.
  const { rebalances, label } = runs.find(({ model }) => model !== 'weights') ?? runs[0];
  const isOptimized = runs[0].model !== 'weights';
  if (!isOptimized && (sectorCap < 1 || maxTurnover !== undefined))
    findings.push({
      code: 'weights-outside-mandate',
      severity: 'note',
      message: `The mandate applies to the models, not to ${runs[0].label}.`,
    });
  const unclassifiedWeight =
    max(sectorWeights?.sectors.find(({ name }) => name === null)?.weights ?? []) ?? 0;
  if (isOptimized && sectorCap < 1 && unclassifiedWeight > 0)
    findings.push({
      code: 'uncapped-securities',
      severity: unclassifiedWeight > sectorCap ? 'warning' : 'note',
      message: `Securities with no sector in the universe are under no sector cap, and reached ${formatPercent(unclassifiedWeight)} of the portfolio.`,
      remedy: 'Give them a sector in the universe, or exclude them.',
    });
  const raised = maxTurnover === undefined ? [] : listRaisedLimits(rebalances, maxTurnover);
  const largest = greatest(raised, ({ forcedTurnover }) => forcedTurnover);
  if (largest)
    findings.push({
      code: 'turnover-limit-raised',
      severity: 'note',
      message: `At ${formatCount(raised.length)} of ${formatCountWithNoun(rebalances.length - 1, 'later rebalance')} of ${label}, cash and forced sales needed more purchases than the turnover limit of ${formatLimit(maxTurnover ?? 0)}, so it was raised to them: at most to ${formatPercent(largest.forcedTurnover)}, on ${largest.date}.`,
    });
  return findings;
}

/** The largest sector weight and the tracking error, where the data give them. */
export function describeConcentration({ runs: [run], sectorWeights, benchmark, settings }: Backtest): string {
  const sentences: string[] = [];
  const named = sectorWeights?.sectors.filter(({ name }) => name !== null) ?? [];
  const sectorCap = run.model === 'weights' ? 1 : (settings.sectorCap ?? 1);
  // Several sectors reach a cap, so the mean tells them apart.
  const largest = greatest(named, ({ weights }) => (sectorCap < 1 ? mean(weights) : max(weights)));
  if (largest && sectorWeights) {
    const [average, peak] = [formatPercent(mean(largest.weights), 0), formatPercent(max(largest.weights), 0)];
    sentences.push(
      sectorCap < 1
        ? `Under a sector cap of ${formatLimit(sectorCap)}, the largest sector of ${run.label} was ${largest.name}, at ${average} on average.`
        : `${run.label} reached ${peak} in ${largest.name} on ${sectorWeights.dates[maxIndex(largest.weights)]}, and held ${average} there on average.`,
    );
  }
  if (benchmark && run.metrics.trackingError !== null)
    sentences.push(
      `The tracking error against the benchmark was ${formatPercent(run.metrics.trackingError)} a year.`,
    );
  return sentences.join(' ');
}

export function buildSectorsFigure(backtest: Backtest, { dates, sectors }: SectorWeights): FigureSpec {
  const sorted = sortByMeanWeight(sectors);
  const chartedCount = sorted.length > MAX_CHARTED_SECTORS + 1 ? MAX_CHARTED_SECTORS : sorted.length;
  const layers = sorted.slice(0, chartedCount).map(({ name, weights }, i) => ({
    label: name ?? NO_SECTOR_LABEL,
    color: getFactorColor(i),
    weights,
  }));
  const others = sorted.slice(chartedCount);
  if (others.length > 0)
    layers.push({
      label: formatCountWithNoun(others.length, 'other sector'),
      color: COLORS.muted,
      weights: dates.map((_, t) => others.reduce((total, { weights }) => total + weights[t], 0)),
    });
  // The last target stays in force until the run ends.
  const lastDate = backtest.dates[backtest.dates.length - 1];
  const x = dates.at(-1) === lastDate ? dates : [...dates, lastDate];
  let top = x.map(() => 0);
  const marks = layers.map(({ weights, ...style }) => {
    const from = top;
    top = from.map((bottom, t) => bottom + weights[Math.min(t, weights.length - 1)]);
    return area(x, { x, from, y: top, step: true, opacity: 0.8, ...style });
  });
  return {
    id: 'sector-weights',
    title: `${backtest.runs[0].label}: weight in each sector`,
    caption: 'The target weights of each rebalance, by the sectors known on its date.',
    panels: [
      { height: 340, labels: 'legend', y: { label: 'Weight', format: formatPercent, domain: [0, 1] }, marks },
    ],
  };
}

export function buildSectorsTable({ sectors }: SectorWeights): Table<Sector> {
  return {
    label: 'Sector weights',
    rows: sortByMeanWeight(sectors),
    columns: [
      { label: 'Sector', value: ({ name }) => name ?? NO_SECTOR_LABEL },
      { label: 'Mean', value: ({ weights }) => mean(weights), format: formatPercent },
      { label: 'Largest', value: ({ weights }) => max(weights), format: formatPercent },
      { label: 'Latest', value: ({ weights }) => weights.at(-1), format: formatPercent },
    ],
  };
}

function sortByMeanWeight(sectors: Sector[]): Sector[] {
  return sort(sectors, ({ weights }) => -(mean(weights) ?? 0));
}
