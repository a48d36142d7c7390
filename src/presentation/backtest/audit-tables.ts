import {
  formatCount,
  formatMoney,
  formatNumber,
  formatPercent,
  formatSignificant,
} from '../../common/format.ts';
import type { Audit } from '../../engine/backtest/audit.ts';
import type { Backtest, HoldingEvent, Rebalance, Run } from '../../engine/backtest/result.ts';
import type { Table } from '../table.ts';
import { describeEvent, LEFT_OUT_CAUSES } from './findings.ts';

const formatCents = (amount: number): string => formatMoney(amount, 2);
const formatWeight = (fraction: number): string => formatPercent(fraction, 2);
const ASSET_COLUMN = { label: 'Security', value: (row: { security: string }) => row.security };
const DATE_COLUMN = { key: 'date', label: 'Date', value: (row: { date: string }) => row.date };

export function buildRebalancesTable(rebalances: Rebalance[]): Table<Rebalance> {
  return {
    label: 'Rebalances',
    rows: rebalances,
    columns: [
      DATE_COLUMN,
      { label: 'Usable', value: (row) => row.assets, format: formatCount },
      { label: 'Weighted', value: (row) => row.held.length, format: formatCount },
      { label: 'Factors', value: (row) => row.factors, format: formatCount },
      { label: 'Forecast', value: (row) => row.forecastVolatility, format: formatPercent },
      { label: 'Orders', value: (row) => row.orders, format: formatCount },
      { label: 'Skipped orders', value: (row) => row.skippedOrders, format: formatCount },
      { label: 'Turnover', value: (row) => row.turnover, format: formatPercent },
      { label: 'Commissions', value: (row) => row.commissions, format: formatCents },
      { label: 'Cash after', value: (row) => row.cash, format: formatCents },
      {
        label: 'Optimality gap',
        value: (row) => row.optimalityGap,
        format: formatGap,
        definition: 'No allowed portfolio has a variance lower than this one by more than this fraction.',
      },
      { label: 'Calibrated forecast', value: (row) => row.calibratedVolatility, format: formatPercent },
    ],
  };
}

export function formatGap(gap: number | undefined): string {
  return formatSignificant(gap, 1);
}

export function buildSkippedTable({ skipped }: Run): Table<Run['skipped'][0]> {
  return {
    label: 'Skipped rebalances',
    rows: skipped,
    columns: [DATE_COLUMN, { label: 'Reason', value: (row) => row.message }],
  };
}

export function buildEventsTable({ events }: Run): Table<HoldingEvent> {
  return {
    label: 'Settlements and suspect moves',
    rows: events,
    columns: [
      DATE_COLUMN,
      ASSET_COLUMN,
      { label: 'What happened', value: describeEvent },
      { label: 'Value before', value: ({ shares, before }) => shares * before, format: formatMoney },
    ],
  };
}

export function buildOftenLeftOutTable({ leftOut }: Backtest): Table<Backtest['leftOut'][0]> {
  return {
    label: 'Left out of most windows',
    rows: leftOut,
    columns: [
      ASSET_COLUMN,
      { label: 'Mostly for', value: ({ cause }) => LEFT_OUT_CAUSES[cause] },
      { label: 'Windows', value: (row) => row.fraction, format: (fraction) => formatPercent(fraction, 0) },
    ],
  };
}

export function buildPositionsTable({ positions }: Audit): Table<Audit['positions'][0]> {
  return {
    label: 'Weights',
    rows: positions,
    columns: [
      ASSET_COLUMN,
      { label: 'Target', value: (row) => row.target, format: formatWeight },
      { label: 'Held', value: (row) => row.weight, format: formatWeight },
      { label: 'Shares', value: (row) => row.shares },
    ],
  };
}

export function buildOrdersTable({ orders }: Audit): Table<Audit['orders'][0]> {
  return {
    label: 'Orders',
    rows: orders,
    columns: [
      ASSET_COLUMN,
      { label: 'Shares', value: (row) => row.shares },
      {
        label: 'Price',
        value: (row) => row.price,
        format: (price) => formatNumber(price, price < 1 ? 4 : 2),
      },
      { label: 'Commission', value: (row) => row.commission, format: formatCents },
    ],
  };
}

export function buildReasonsTable(label: string, rows: Audit['leftOut']): Table<Audit['leftOut'][0]> {
  return { label, rows, columns: [ASSET_COLUMN, { label: 'Reason', value: (row) => row.reason }] };
}
