import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import { getAngleMeasure, type ErrorMeasure } from '../../engine/simulation/samples.ts';
import type { Estimate, FactorSummary } from '../../engine/simulation/summary.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import { countIdentifiable, type SimulationCell } from '../../settings/simulation-design.ts';
import { COLORS } from '../charts/colors.ts';
import type { Axis } from '../charts/marks.ts';

export type ErrorUnit = 'degrees' | 'sin2';

export const ERROR_UNITS = {
  degrees: { name: 'degrees', format: formatDegrees, domain: [0, 90], ticks: [0, 30, 60, 90] },
  sin2: {
    name: 'sin²',
    format: (value: number | null | undefined, digits = 3): string => formatNumber(value, digits),
    domain: [0, 1],
    ticks: [0, 0.25, 0.5, 0.75, 1],
  },
};

/** The label and appearance of each measure that is compared with the true out-of-subspace error. */
export const ERROR_STYLES = {
  outOfSubspace: { label: 'True', color: COLORS.outOfSubspace, opacity: 0.4 },
  floor: { label: 'Floor', color: COLORS.floor, r: 4.5 },
  correctedFloor: { label: 'Corrected floor', color: COLORS.corrected, symbol: 'diamond', r: 5 },
  estimatedError: { label: 'Cross-validated estimate', color: COLORS.estimate, symbol: 'square' },
} as const;

export type EstimateParts = { value: string; aside?: string };
type Formatter = (value: number, digits?: number) => string;

/** A smaller standard error is rounding noise: the value is the same on every path. */
const MIN_STANDARD_ERROR = 1e-6;
const LIST_FORMAT = new Intl.ListFormat('en-GB');

export function getMeasureName(unit: ErrorUnit, error: ErrorMeasure): ReturnType<typeof getAngleMeasure> {
  return unit === 'degrees' ? getAngleMeasure(error) : error;
}

/** An error that the run did not measure has a mean of NaN, which charts draw as a gap. */
export function getErrorEstimate(unit: ErrorUnit, factor: FactorSummary, error: ErrorMeasure): Estimate {
  return factor[getMeasureName(unit, error)] ?? { mean: NaN, se: null };
}

/** An axis over the full range of errors. */
export function createErrorAxis(unit: ErrorUnit, label: string): Axis {
  const { name, ...axis } = ERROR_UNITS[unit];
  return { label: `${label} (${name})`, ...axis };
}

/** `direction` is 0-based. */
export function formatDirection(direction: number): string {
  return `Direction ${direction + 1}`;
}

export function getTheoremLabel(applies: boolean): string {
  return applies ? 'Theorem 1' : 'Theorem 1 does not apply';
}

/** A line that Theorem 1 predicts: dotted if the theorem does not apply. */
export function getLimitLineStyle(applies: boolean): { label: string; color: string; dash?: 'dotted' } {
  return { label: getTheoremLabel(applies), color: COLORS.rotation, dash: applies ? undefined : 'dotted' };
}

/** "17°, 39° and 49°" */
export function formatList(items: string[]): string {
  return LIST_FORMAT.format(items);
}

export function formatCellSize({ assets, dates }: SimulationCell): string {
  return `${formatCount(assets)} stocks and ${formatCountWithNoun(dates, 'day')}`;
}

export function formatRunSize({ paths, assets: [assets], dates: [dates] }: SimulationSettings): string {
  return `${formatCountWithNoun(paths, 'path')} of ${formatCellSize({ assets, dates })}`;
}

/** A mean and its standard error, with the fewest decimals that show the error. */
export function formatEstimateParts(
  { mean, se }: Estimate,
  format: Formatter = formatDegrees,
): EstimateParts {
  if (se === null || se < MIN_STANDARD_ERROR) return { value: format(mean) };
  const displayedError = format === formatPercent ? 100 * se : se;
  const digits = displayedError >= 2 ? 0 : Math.max(1, -Math.floor(Math.log10(2 * displayedError)));
  return { value: format(mean, digits), aside: `±\u00A0${format(se, digits)}` };
}

export function formatMeanWithError(estimate: Estimate, format: Formatter): string {
  return Object.values(formatEstimateParts(estimate, format)).join('\u00A0');
}

/** One of a direction's mean errors, for a sentence. */
export function formatMeanError(unit: ErrorUnit, factor: FactorSummary, error: ErrorMeasure): string {
  const { mean, se } = getErrorEstimate(unit, factor, error);
  // Limit the precision for readability, even if the standard error supports more.
  const resolution = unit === 'degrees' ? 0.1 : 0.001;
  return formatEstimateParts({ mean, se: se && Math.max(se, resolution) }, ERROR_UNITS[unit].format).value;
}

/** "+0.3°" */
export function addPlusSign(text: string): string {
  return text.startsWith('−') || !/[1-9]/.test(text) ? text : `+${text}`;
}

/** The 0-based direction that summaries describe: the weakest identifiable one, or else the first. */
export function getFocusDirection(settings: SimulationSettings): number {
  return Math.max(0, countIdentifiable(settings) - 1);
}
