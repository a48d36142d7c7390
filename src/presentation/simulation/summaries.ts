// Sentences and tables that the command line prints. This module imports no chart code.

import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatDuration,
  formatEstimate,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import type { Dial } from '../../engine/simulation/dial.ts';
import { getPublishedAngles } from '../../engine/simulation/published.ts';
import type { HistoryNeeded, HistoryPoint, LoadingSpread } from '../../engine/simulation/studies.ts';
import type { CellSummary, Estimate, FactorSummary } from '../../engine/simulation/summary.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { TRADING_DAYS_PER_YEAR } from '../../settings/simulation-design.ts';
import { buildArrayTable, type Column, type Table } from '../table.ts';
import { formatDirection, formatList } from './format.ts';

type MeasureRow = { name: string; means: (number | undefined)[]; texts: string[] };

const DIAL_STEP_DEG = 15;

const CELL_ROWS = [
  ['Angle to the true direction', 'angleDeg', formatDegrees],
  ['Total error (sin²)', 'total', formatNumber],
  ['  out of subspace', 'outOfSubspace', formatNumber],
  ['  in subspace', 'inSubspace', formatNumber],
  ['Rotation', 'rotation', formatNumber],
  ['Large-p floor', 'floor', formatNumber],
  ['Corrected floor', 'correctedFloor', formatNumber],
  ['Cross-validated estimate', 'estimatedError', formatNumber],
  ['Factor history out of subspace', 'factorOutOfSubspace', formatNumber],
  ['Theorem 1: floor', 'limitFloor', formatNumber],
  ['Theorem 1: total', 'limitTotal', formatNumber],
  ["Theorem 1: floor's share", 'floorShare', formatPercent],
  ['Rescaled: total', 'rescaledTotal', formatNumber],
  ['Rescaled: out of subspace', 'rescaledOutOfSubspace', formatNumber],
  ['Rescaled: large-p floor', 'rescaledFloor', formatNumber],
  ['Rescaled: corrected floor', 'rescaledCorrectedFloor', formatNumber],
  ['Rescaled: cross-validated estimate', 'rescaledEstimatedError', formatNumber],
  ['Risk left, hedging it alone', 'hedgeOne', formatPercent],
  ['Risk left, hedging all', 'hedgeAll', formatPercent],
] satisfies [string, keyof FactorSummary, typeof formatNumber][];

/** One row per measure and one column per direction. */
export function buildCellTable(cell: CellSummary, settings: SimulationSettings): Table<MeasureRow> {
  const { factors } = cell;
  const rows: MeasureRow[] = CELL_ROWS.filter(([, key]) => factors[0][key]).map(([name, key, format]) => ({
    name,
    means: factors.map((factor) => factor[key]?.mean),
    texts: factors.map((factor) => formatMeasure(factor[key], format)),
  }));
  const means = getPublishedAngles({ ...settings, assets: [cell.assets], dates: [cell.dates] });
  if (means.length > 0)
    rows.splice(1, 0, { name: '  published', means, texts: means.map((angle) => `${angle}°`) });
  const label = `p = ${formatCount(cell.assets)}, n = ${formatCount(cell.dates)}`;
  const columns = factors.map((_, j): Column<MeasureRow> => ({
    label: formatDirection(j),
    value: ({ means }) => means[j],
    text: ({ texts }) => texts[j],
  }));
  return { label, rows, columns: [{ label, value: ({ name }) => name }, ...columns] };
}

/** One sentence per line, on the measures that belong to no single direction. */
export function describePathMeasures(cell: CellSummary): string {
  const distance = `Subspace distance ${formatMeasure(cell.subspaceDistance)}; the floors sum to ${formatMeasure(cell.floorSum)}.`;
  if (!cell.trueVolatility) return distance;
  const [forecast, actual, best] = [cell.forecastVolatility, cell.trueVolatility, cell.bestVolatility].map(
    (estimate) => formatMeasure(estimate, formatPercent),
  );
  return `${distance}\nMinimum-variance volatility: forecast ${forecast}, true ${actual}, best possible ${best}.`;
}

export function describeSampling(settings: SimulationSettings, elapsedMs: number): string {
  const { paths, seed, loadings, demean, solver } = settings;
  return `Means ± standard errors over ${formatCount(paths)} paths; seed ${seed}, ${loadings} loadings, ${demean ? 'demeaned' : 'uncentred'}, solver ${solver}; ${formatDuration(elapsedMs)}.`;
}

/** `unit` is 'dates' where the frequency of the returns may not be daily. */
export function describeHistoryNeeded(
  result: HistoryNeeded,
  isFinished: boolean,
  unit: 'days' | 'dates' = 'days',
): string {
  const { direction, angle, dates, se, points } = result;
  const universe = `${formatCount(result.assets)} ${unit === 'days' ? 'stocks' : 'securities'}`;
  const goal = `direction ${direction} under ${angle}° with ${universe}`;
  if (!isFinished)
    return `The search for the history that brings ${goal} has tried ${formatCountWithNoun(points.length, 'length')} so far.`;
  if (dates === null) {
    const longest = points[points.length - 1];
    return `No history that the lab can simulate brings ${goal}: after ${formatCount(longest.dates)} ${unit} it still misses by ${formatDegrees(longest.angleDeg.mean)}.`;
  }
  const error = se !== null && se >= 0.5 ? ` ± ${formatCount(se)}` : '';
  const years = dates / TRADING_DAYS_PER_YEAR;
  const duration = unit === 'days' && years >= 1 ? `, or ${formatNumber(years, 1)} years of trading` : '';
  return `With ${universe}, direction ${direction}’s mean miss falls under ${angle}° at ${formatCount(dates)}${error} ${unit}${duration}.`;
}

export function buildHistoryTable({ points }: HistoryNeeded): Table<HistoryPoint> {
  const text = ({ angleDeg }: HistoryPoint): string => formatMeasure(angleDeg, formatDegrees);
  const columns: Column<HistoryPoint>[] = [
    { label: 'Dates', value: ({ dates }) => dates, format: formatCount },
    { label: 'Mean angle', value: ({ angleDeg }) => angleDeg.mean, text },
  ];
  return { label: 'Lengths tried', rows: points, columns };
}

export function describeDialInvariants({ path, plane, eigenvalues, factors }: Dial): string {
  const invariants = plane.map(
    (j) => `θ${j} = ${formatNumber(eigenvalues[j - 1], 5)} (floor ${formatDegrees(factors[j - 1].floorDeg)})`,
  );
  return `Path ${path}: at every turn the data are the same, with ${formatList(invariants)}.`;
}

export function buildDialTable({ plane, positions }: Dial): Table<Dial['positions'][number]> {
  const format = formatDegrees;
  const columns = plane.flatMap((j): Column<Dial['positions'][number]>[] => [
    { label: `Error ${j}`, value: ({ factors }) => factors[j - 1].angleDeg, format },
    { label: 'Theorem 1', value: ({ factors }) => factors[j - 1].limitTotalDeg, format },
  ]);
  return {
    label: 'Errors by turn',
    rows: positions.filter(({ turnDeg }) => turnDeg % DIAL_STEP_DEG === 0),
    columns: [{ label: 'Turn', value: ({ turnDeg }) => `${turnDeg}°` }, ...columns],
  };
}

export function buildSpreadTable(spread: LoadingSpread): ReturnType<typeof buildArrayTable> {
  const { angles, factors, paths } = spread;
  const label = `Mean angle of ${formatCount(paths)} paths`;
  const columns = [
    { label },
    ...factors.map((_, j) => ({ label: formatDirection(j), format: formatDegrees })),
  ];
  return buildArrayTable(label, columns, [
    ...angles.map((values, draw) => [`Draw ${draw}`, ...values]),
    ['Mean', ...factors.map(({ mean }) => mean)],
    ['Deviation', ...factors.map(({ deviation }) => deviation)],
  ]);
}

function formatMeasure(estimate: Estimate | undefined, format?: typeof formatNumber): string {
  return formatEstimate(estimate?.mean, estimate?.se, format);
}
