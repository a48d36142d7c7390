// Charts and summaries of the errors over the cells of a sweep.
import { quantileSorted } from 'd3-array';
import { mapValues } from 'es-toolkit';
import { formatCount, formatCountWithNoun } from '../../common/format.ts';
import { samplesOf, type ErrorMeasure } from '../../engine/simulation/samples.ts';
import type { CellSummary, Estimate, SimulationSummary } from '../../engine/simulation/summary.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { listCells, type SimulationCell } from '../../settings/simulation-design.ts';
import { listViolatedAssumptions } from '../../settings/simulation-stresses.ts';
import { area, boxes, COLORS, line, points, ruleY, text, type Mark, type PlotSpec } from '../charts/marks.ts';
import {
  ERROR_UNITS,
  formatDirection,
  formatMeanError,
  getErrorEstimate,
  getFocusDirection,
  getLimitLineStyle,
  getMeasureName,
  getTheoremLabel,
  type ErrorUnit,
} from './format.ts';

export interface SweepOptions {
  over: keyof SimulationCell;
  direction: number;
  unit: ErrorUnit;
}

const SIZE_NAMES = { assets: 'Stocks, p', dates: 'Days, n' };
const BOX_QUANTILES = { low: 0.05, q1: 0.25, median: 0.5, q3: 0.75, high: 0.95 };

/** Rotation counts as decreasing if its last mean is below this fraction of its first. */
const MAX_ROTATION_RATIO = 0.8;
const NOUNS = { assets: 'stocks', dates: 'days' };

/** The two parts of the limiting error, stacked, under the measured means. */
export function buildSweepChart(
  { cells, theoremsApply }: SimulationSummary,
  options: SweepOptions,
): PlotSpec {
  const { over: x } = options;
  const [floors, totals] = [getMeans(cells, options, 'limitFloor'), getMeans(cells, options, 'limitTotal')];
  const band = { x, opacity: theoremsApply ? 0.45 : 0.15 };
  const warning = { text: () => getTheoremLabel(false), color: COLORS.warning, bold: true };
  const marks = [
    area(cells, { ...band, y: floors, label: 'Floor in the limit', color: COLORS.outOfSubspace }),
    area(cells, { ...band, from: floors, y: totals, label: 'Rotation in the limit', color: COLORS.rotation }),
    measuredMeans(cells, options, 'outOfSubspace', 'Out of subspace'),
    measuredMeans(cells, options, 'total', 'Whole miss'),
    !theoremsApply && text(cells.slice(0, 1), { x, y: 0, anchor: 'start', dx: 8, dy: -13, ...warning }),
  ];
  return { ...createFrame(options, 'Error'), height: 340, labels: 'legend', marks };
}

/** Box plots, over the paths, of each limit minus its measured error. */
export function buildSweepGapChart(run: SimulationSummary, options: SweepOptions): PlotSpec {
  const { over, direction, unit } = options;
  const pairs = [
    { limit: 'limitFloor', measure: 'outOfSubspace', label: 'Out of subspace', color: COLORS.outOfSubspace },
    { limit: 'limitTotal', measure: 'total', label: 'Whole miss', color: COLORS.measured },
  ] as const;
  const marks = pairs.map(({ limit, measure, ...style }, i) => {
    const measures = [limit, measure].map((error) => getMeasureName(unit, error));
    const summaries = run.samples.map((cellSamples) => {
      const [limits, measured] = measures.map((name) => samplesOf(cellSamples, name, direction));
      return computeGapQuantiles(limits, measured);
    });
    const parts = { low: 'low', q1: 'q1', median: 'median', q3: 'q3', high: 'high' } as const;
    return boxes(summaries, { x: run.cells.map((cell) => cell[over]), ...parts, ...style, dodge: [i, 2] });
  });
  const { x, y } = createFrame(options, 'Limit − measured');
  const title = formatDirection(direction) + (run.theoremsApply ? '' : `: ${getTheoremLabel(false)}`);
  return { title, height: 270, x: { ...x, type: 'band' }, y, marks: [ruleY(0), marks] };
}

export function buildRotationSweepChart(run: SimulationSummary, options: SweepOptions): PlotSpec {
  const y = getMeans(run.cells, options, 'limitRotation');
  const marks = [
    line(run.cells, { x: options.over, y, width: 2.5, ...getLimitLineStyle(run.theoremsApply) }),
    measuredMeans(run.cells, options, 'rotation', 'Measured'),
  ];
  return { ...createFrame(options, 'Rotation'), height: 280, labels: 'legend', marks };
}

/** The quartiles, and the 5th and 95th percentiles, of limit minus measured. */
export function computeGapQuantiles(limits: Float64Array, measured: Float64Array): typeof BOX_QUANTILES {
  const gaps = limits.map((limit, path) => limit - measured[path]).sort() as unknown as number[];
  return mapValues(BOX_QUANTILES, (probability) => quantileSorted(gaps, probability) as number);
}

export function formatSweepHeading(model: SimulationSettings): string {
  if (model.factors === 0) return 'No amount of data finds a factor that is not there';
  return listViolatedAssumptions(model).length > 0
    ? 'Outside the theory, more data need not bring the error to its limit'
    : 'More stocks soon stop helping; more days keep on helping';
}

/** For a sweep over the dates. */
export function formatRotationHeading({ settings, cells }: SimulationSummary): string {
  if (settings.factors === 1) return 'It is zero for any length of history';
  const rotations = cells.map(({ factors }) => factors[getFocusDirection(settings)].rotationDeg.mean);
  return rotations[rotations.length - 1] < MAX_ROTATION_RATIO * rotations[0]
    ? 'Rotation fades as the history grows'
    : 'In this run, a longer history does little for rotation';
}

/** Describes `error` at both ends of a sweep, and Theorem 1's limit at the last cell. */
export function describeSweep(
  { settings, cells, theoremsApply }: SimulationSummary,
  { over, unit }: Omit<SweepOptions, 'direction'>,
  error: 'total' | 'rotation',
): string {
  const direction = getFocusDirection(settings);
  const [first, last] = [cells[0], cells[cells.length - 1]];
  const formatMean = (cell: CellSummary, measure: ErrorMeasure): string =>
    formatMeanError(unit, cell.factors[direction], measure);
  const formatEndpoint = (cell: CellSummary): string =>
    `${formatMean(cell, error)} with ${formatCount(cell[over])} ${NOUNS[over]}`;
  const measured =
    first === last ? formatEndpoint(last) : `${formatEndpoint(first)} and ${formatEndpoint(last)}`;
  const limit = formatMean(last, error === 'total' ? 'limitTotal' : 'limitRotation');
  const theory = theoremsApply
    ? `With infinitely many stocks${over === 'dates' ? ` and ${formatCount(last.dates)} days` : ''}, Theorem 1 gives ${limit}.`
    : 'This model breaks the assumptions of Theorem 1, so its limit does not apply.';
  return `Direction ${direction + 1} ${error === 'total' ? 'misses' : 'is rotated'} by ${measured}. ${theory}`;
}

/** Measured means, with error bars of ±2 standard errors. */
export function meansWithErrorBars(
  estimates: Estimate[],
  options: { x: number[]; label: string; r: number; symbol?: 'dot' | 'ring' },
): Mark[] {
  // NaN breaks the line between error bars.
  const errorBars = estimates.flatMap(({ mean, se }, i) =>
    [-2, 2, NaN].map((multiplier) => ({ x: options.x[i], y: Math.max(0, mean + multiplier * (se ?? NaN)) })),
  );
  const means = points(estimates, { ...options, y: 'mean', color: COLORS.measured });
  const extras = [{ name: 'standard error', values: estimates.map(({ se }) => se) }];
  return [
    line(errorBars, { x: 'x', y: 'y', color: COLORS.measured, width: 1.25, tip: false }),
    { ...means, series: means.series && { ...means.series, extras } },
  ];
}

export function formatSweepSize(settings: SimulationSettings): string {
  return `${formatCountWithNoun(settings.paths, 'path')} at ${formatCountWithNoun(listCells(settings).length, 'size')}`;
}

function getMeans(cells: CellSummary[], { direction, unit }: SweepOptions, error: ErrorMeasure): number[] {
  return cells.map(({ factors }) => getErrorEstimate(unit, factors[direction], error).mean);
}

function measuredMeans(
  cells: CellSummary[],
  options: SweepOptions,
  error: ErrorMeasure,
  label: string,
): Mark[] {
  const { over, direction, unit } = options;
  const estimates = cells.map(({ factors }) => getErrorEstimate(unit, factors[direction], error));
  const symbol = error === 'outOfSubspace' ? 'ring' : 'dot';
  return meansWithErrorBars(estimates, { x: cells.map((cell) => cell[over]), label, symbol, r: 3.25 });
}

function createFrame({ over, direction, unit }: SweepOptions, yLabel: string): Omit<PlotSpec, 'marks'> {
  const { name, format } = ERROR_UNITS[unit];
  const tickFormat = (size: number): string => (size >= 1000 ? `${size / 1000}k` : String(size));
  return {
    title: formatDirection(direction),
    x: { label: SIZE_NAMES[over], type: 'log', format: formatCount, tickFormat },
    y: { label: `${yLabel} (${name})`, format, zero: true },
  };
}
