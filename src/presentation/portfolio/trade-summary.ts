// The sentences, tables and figure of today's trades.

import { sort } from 'd3-array';
import {
  formatCount,
  formatCountWithNoun,
  formatMoney,
  formatNumber,
  formatPercent,
} from '../../common/format.ts';
import type { PlannedPosition, Trade, TradePlan } from '../../engine/portfolio/trade-plan.ts';
import { MODELS } from '../backtest/model-labels.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import { bars, COLORS } from '../charts/marks.ts';
import type { Column, Table } from '../table.ts';
import { formatSuspectPrice, isCalibrationLow } from './trade-findings.ts';

type SectorRow = TradePlan['sectors'][number];

export const TRADE_DEFINITIONS = {
  calibrated:
    'Yearly volatility. For the new weights, from the recent returns of a backtest with the same settings; for the current ones, from their own.',
  forecast: 'The yearly volatility that the model gives. It runs low for weights that were optimised on it.',
  turnover:
    'Half of the value bought and sold, over the equity. The turnover limit applies to the value bought.',
};

const MAX_BAR_COUNT = 12;
const ROW_PIXELS = 30;
const NO_SECTOR_LABEL = 'No sector';

const formatCents = (amount: number): string => formatMoney(amount, 2);
const formatWeight = (fraction: number): string => formatPercent(fraction, 2);
const formatShares = (shares: number): string => formatNumber(shares, Number.isInteger(shares) ? 0 : 3);

const WEIGHT_COLUMNS: Column<SectorRow>[] = [
  { label: 'Now', value: (row) => row.weightBefore, format: formatWeight },
  { label: 'Target', value: (row) => row.targetWeight, format: formatWeight },
  { label: 'After', value: (row) => row.weightAfter, format: formatWeight },
];

export function formatTradesHeadline({ trades, end }: TradePlan): string {
  if (trades.length === 0) return `No orders after the close of ${end}`;
  const saleCount = trades.filter(({ action }) => action === 'sell').length;
  const parts = [
    saleCount > 0 && formatCountWithNoun(saleCount, 'sale'),
    saleCount < trades.length && formatCountWithNoun(trades.length - saleCount, 'purchase'),
  ];
  return `${parts.filter(Boolean).join(' and ')} after the close of ${end}`;
}

export function describeTrades({ trades, before, after, commissions, purchases }: TradePlan): string {
  const outcome = `${formatCountWithNoun(after.holdingCount, 'holding')} and ${formatMoney(after.cash)} in cash`;
  return trades.length === 0
    ? `The portfolio of ${formatMoney(before.equity)} keeps its ${outcome}.`
    : `The orders buy ${formatPercent(purchases)} of a portfolio of ${formatMoney(before.equity)}, cost ${formatCents(commissions)} in commissions, and leave ${outcome}.`;
}

/** The headline risk of the target. It never shows a fall in risk that the target's own returns contradict. */
export function formatCalibratedForecast(plan: TradePlan): string {
  return isCalibrationLow(plan)
    ? `≥ ${formatPercent(plan.inSampleVolatility)}`
    : formatPercent(plan.calibratedVolatility);
}

export function describeTradeRisk(plan: TradePlan): string {
  const { before, after, calibratedVolatility } = plan;
  const formatChange = (from: number | null, to: string): string =>
    from === null || before.holdingCount === 0 ? `is ${to}` : `goes from ${formatPercent(from)} to ${to}`;
  const model = formatChange(before.forecastVolatility, formatPercent(after.forecastVolatility));
  return calibratedVolatility === null
    ? `The model's forecast of yearly volatility ${model}; it runs low for optimised weights.`
    : `The calibrated forecast of yearly volatility ${formatChange(before.calibratedVolatility, formatCalibratedForecast(plan))}. The model's, which runs low for optimised weights, ${model}.`;
}

export function describeTradeMethod({ assets, end, snapshotDate, calibration, settings }: TradePlan): string {
  const universe = snapshotDate ? ` from the universe of ${snapshotDate}` : '';
  const backtest = calibration
    ? ` Calibrated on a backtest of ${formatCountWithNoun(calibration.rebalanceCount, `${settings.rebalance} rebalance`)} from ${calibration.start}.`
    : '';
  return `Minimum variance over ${formatCount(assets)} securities${universe}, by ${MODELS[settings.model].label} through ${end}. Orders are priced at that close.${backtest}`;
}

export function buildTradesTable({ trades }: TradePlan): Table<Trade> {
  const shareColumns: Column<Trade>[] = [
    { label: 'Shares', value: (row) => row.shares, format: formatShares },
    { label: 'Price', value: (row) => row.price, format: (price) => formatNumber(price, price < 1 ? 4 : 2) },
  ];
  return {
    label: 'Orders',
    rows: sort(trades, ({ amount }) => -Math.abs(amount)),
    columns: [
      { label: 'Security', value: (row) => row.security },
      { label: 'Action', value: (row) => row.action },
      ...(trades.some(({ shares }) => shares !== null) ? shareColumns : []),
      { label: 'Amount', value: (row) => row.amount, format: formatMoney },
      { label: 'Commission', value: (row) => row.commission, format: formatCents },
    ],
  };
}

export function buildPlannedPositionsTable({ positions, sectors }: TradePlan): Table<PlannedPosition> {
  const columns: (Column<PlannedPosition> | false)[] = [
    { label: 'Security', value: (row) => row.security },
    sectors.length > 0 && { label: 'Sector', value: (row) => row.sector ?? NO_SECTOR_LABEL },
    ...WEIGHT_COLUMNS,
    positions.some(({ sharesAfter }) => sharesAfter !== null) && {
      label: 'Shares after',
      value: (row) => row.sharesAfter,
      format: formatShares,
    },
    positions.some(({ suspect }) => suspect) && {
      label: 'Price',
      value: ({ suspect }) => (suspect ? formatSuspectPrice(suspect) : ''),
    },
  ];
  return { label: 'Positions', rows: positions, columns: columns.filter((column) => !!column) };
}

export function buildPlannedSectorsTable({ sectors }: TradePlan): Table<SectorRow> {
  return {
    label: 'Sector weights',
    rows: sectors,
    columns: [{ label: 'Sector', value: (row) => row.sector ?? NO_SECTOR_LABEL }, ...WEIGHT_COLUMNS],
  };
}

export function buildWeightChangeFigure({ positions }: TradePlan): FigureSpec {
  const rows = sort(positions, (row) => -Math.abs(row.weightAfter - row.weightBefore)).slice(
    0,
    MAX_BAR_COUNT,
  );
  const subset = `The ${rows.length} largest changes among ${formatCount(positions.length)} positions.`;
  return {
    id: 'weight-changes',
    title: 'Weights now and after the orders',
    caption: rows.length < positions.length ? subset : '',
    panels: [
      {
        height: 70 + ROW_PIXELS * rows.length,
        x: { label: 'Weight', format: formatPercent, zero: true },
        y: { type: 'band' },
        marks: [
          bars(rows, { x: 'weightBefore', y: 'security', label: 'Now', color: COLORS.muted, dodge: [0, 2] }),
          bars(rows, {
            x: 'weightAfter',
            y: 'security',
            label: 'After',
            color: COLORS.accent,
            dodge: [1, 2],
          }),
        ],
      },
    ],
  };
}
