/** The long tables of a run, one chunk at a time. */
import {
  executeChunk,
  type ExecutionChunk,
  type ExecutionObserver,
  type ExecutionOptions,
} from '../../engine/backtest/execution/execute.ts';
import { getSettlementPrice } from '../../engine/backtest/execution/mark-to-market.ts';
import type { Order } from '../../engine/backtest/execution/orders.ts';
import type { PortfolioState } from '../../engine/backtest/execution/portfolio-state.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import { formatCsvRows, type CsvCell } from './csv.ts';

const TRADE_COLUMNS = ['date', 'security', 'action', 'shares', 'price', 'commission', 'cash_flow'];

/** Every change of shares or cash, in order. Shares are signed, and `cash_flow` sums to the cash less the capital. */
export function formatTradeLines(
  panel: Panel,
  options: ExecutionOptions,
  chunk: ExecutionChunk,
): { text: string; portfolio: PortfolioState } {
  const rows: CsvCell[][] = chunk.portfolio ? [] : [TRADE_COLUMNS];
  const observe: ExecutionObserver = ({ dateIndex, interest, incidents, execution }) => {
    const date = panel.dates[dateIndex];
    const addTrade = (action: string, { assetIndex, shares, price, commission }: Order): number =>
      rows.push([
        date,
        panel.assets[assetIndex],
        action,
        shares,
        price,
        commission,
        -shares * price - commission,
      ]);
    if (interest) rows.push([date, '', 'interest', 0, 0, 0, interest]);
    for (const incident of incidents) {
      const { asset: assetIndex, kind, shares } = incident;
      if (kind !== 'move')
        addTrade(kind, { assetIndex, shares: -shares, price: getSettlementPrice(incident), commission: 0 });
    }
    for (const order of execution?.orders ?? []) addTrade(order.shares < 0 ? 'sell' : 'buy', order);
  };
  const { portfolio } = executeChunk(panel, options, chunk, observe);
  return { text: formatCsvRows(rows), portfolio };
}

export function formatWeightLines(
  { dates, assets }: Panel,
  { allocations }: ExecutionChunk,
  includesHeader: boolean,
): string {
  const rows = allocations.flatMap(({ row, held, weights }) =>
    Array.from(held, (asset, i) => [dates[row], assets[asset], weights[i]]),
  );
  return formatCsvRows(includesHeader ? [['date', 'security', 'weight'], ...rows] : rows);
}
