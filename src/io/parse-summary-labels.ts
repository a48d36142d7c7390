import type { ImportSettings } from '../settings/import.ts';
import type { ParseSummary } from './loaded-market.ts';

export const LAYOUT_LABELS: Record<ParseSummary['layout'], string> = {
  wide: 'a column per security',
  across: 'a row per security',
  long: 'a row per value',
  single: 'a table per security',
};

export const VALUE_LABELS: Record<ParseSummary['values'], string> = {
  prices: 'closes',
  returns: 'decimal returns',
  percent: 'percent returns',
  log: 'log returns',
  gross: 'gross returns',
};

export const DATE_ORDER_LABELS: Record<ParseSummary['dateOrder'], string> = {
  'day-first': 'day first',
  'month-first': 'month first',
  'year-first': 'year first',
  minguo: 'year first in Taiwan’s calendar',
};

export const ADJUSTMENT_COLUMN_LABELS: Record<ImportSettings['adjustmentColumns'], string> = {
  auto: 'applied if they remove jumps',
  apply: 'always applied',
  ignore: 'ignored',
};

export type RiskFreeUnit = Exclude<ImportSettings['riskFreeUnit'], 'auto'>;

export const RISK_FREE_UNIT_LABELS: Record<RiskFreeUnit, string> = {
  'annual-percent': 'a yield in percent a year',
  'annual-decimal': 'a yield a year, as a decimal',
  percent: 'a return for each row, in percent',
  decimal: 'a return for each row, as a decimal',
  prices: 'the level of a cash index',
};

/** For example: closes from "Adj Close", a table per security, dates day first. */
export function formatParseSummary({
  values,
  valueColumn,
  layout,
  dateOrder,
  dateOrders = [dateOrder],
  decimal,
  adjustments = [],
}: ParseSummary): string {
  const parts = [
    VALUE_LABELS[values] + (valueColumn === undefined ? '' : ` from "${valueColumn}"`),
    adjustments.length > 0 && `adjusted by ${adjustments.map((label) => `"${label}"`).join(' and ')}`,
    LAYOUT_LABELS[layout],
    dateOrders.join() !== 'year-first' &&
      `dates ${dateOrders.map((order) => DATE_ORDER_LABELS[order]).join(' or ')}${dateOrders.length > 1 ? ' by file' : ''}`,
    decimal === 'comma' && 'decimal commas',
  ];
  return parts.filter(Boolean).join(', ');
}
