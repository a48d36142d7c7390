// Number formats shared by the page, the reports and the command line.

import { format } from 'd3-format';

type OptionalNumber = number | null | undefined;

const MISSING = '–';
const formatters = new Map<number, Intl.NumberFormat>();
/** Not `toLocaleString`, whose first call in a worker takes over 10 ms. */
const formatGrouped = format(',');

/** 1234.5 is "1,234.50". */
export function formatNumber(value: OptionalNumber, digits = 2): string {
  if (!isFiniteNumber(value)) return MISSING;
  let formatter = formatters.get(digits);
  if (!formatter) {
    const options = { minimumFractionDigits: digits, maximumFractionDigits: digits };
    formatter = new Intl.NumberFormat('en-US', { ...options, signDisplay: 'negative' });
    formatters.set(digits, formatter);
  }
  return formatter.format(value).replace('-', '−');
}

/** 1500 is "1,500". */
export function formatCount(value: OptionalNumber): string {
  return formatNumber(value, 0);
}

/** 0.1234 is "12.3%". */
export function formatPercent(fraction: OptionalNumber, digits = 1): string {
  return isFiniteNumber(fraction) ? `${formatNumber(100 * fraction, digits)}%` : MISSING;
}

export function formatDegrees(degrees: OptionalNumber, digits = 1): string {
  return isFiniteNumber(degrees) ? `${formatNumber(degrees, digits)}°` : MISSING;
}

export function formatMoney(dollars: OptionalNumber, digits = 0): string {
  return isFiniteNumber(dollars) ? formatNumber(dollars, digits).replace(/^−?/, '$&$$') : MISSING;
}

/** For a number of unknown magnitude: integers in full, others to `digits` significant digits or more. */
export function formatSignificant(value: OptionalNumber, digits = 3): string {
  if (!isFiniteNumber(value)) return MISSING;
  const power = getDecimalExponent(value);
  if (power < -4 || power > 14) return value.toExponential(digits - 1).replaceAll('-', '−');
  return formatNumber(value, Number.isInteger(value) ? 0 : Math.max(0, digits - 1 - power));
}

/** "38.7° ± 0.3°" with `format` formatDegrees; "38.7 ± 0.3" by default. Takes fractions with formatPercent. */
export function formatEstimate(
  mean: OptionalNumber,
  standardError: OptionalNumber,
  format: (value: OptionalNumber, digits?: number) => string = formatNumber,
): string {
  if (!isFiniteNumber(mean) || !isFiniteNumber(standardError)) return format(mean);
  const digits = getSupportedDecimals(format === formatPercent ? 100 * standardError : standardError);
  return `${format(mean, digits)} ± ${format(standardError, digits)}`;
}

export function formatDuration(ms: number): string {
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 90_000) return `${formatNumber(ms / 1000, ms < 9950 ? 1 : 0)} s`;
  return ms < 5_400_000 ? `${Math.round(ms / 60_000)} min` : `${formatNumber(ms / 3_600_000, 1)} h`;
}

/** "1 row", "2,408 rows". */
export function formatCountWithNoun(count: number, singular: string, plural = `${singular}s`): string {
  return `${formatGrouped(count)} ${count === 1 ? singular : plural}`;
}

/** "A, B, C and 12 more". */
export function formatTruncatedList<Item>(
  items: readonly Item[],
  formatItem: (item: Item) => string = String,
  maxCount = 5,
): string {
  const list = items.slice(0, maxCount).map((item) => formatItem(item));
  return (
    list.join(', ') + (items.length > maxCount ? ` and ${formatGrouped(items.length - maxCount)} more` : '')
  );
}

/** The decimals that a standard error supports: down to its first digit, or its second if that is a 1. */
function getSupportedDecimals(standardError: number): number {
  if (standardError <= 0) return 2;
  const second = standardError.toExponential().startsWith('1') ? 1 : 0;
  return Math.min(6, Math.max(0, second - getDecimalExponent(standardError)));
}

function isFiniteNumber(value: OptionalNumber): value is number {
  return Number.isFinite(value);
}

function getDecimalExponent(value: number): number {
  return Number(value.toExponential().split('e')[1]);
}
