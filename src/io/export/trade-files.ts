import { version } from '../../../package.json';
import type { TradePlan } from '../../engine/portfolio/trade-plan.ts';
import type { LoadedMarket } from '../loaded-market.ts';
import { formatCsv } from './csv.ts';

type DataSource = Pick<LoadedMarket, 'name' | 'hash' | 'synthetic'>;

/** The text of each file, by name. */
export function listTradeFiles(plan: TradePlan, data: DataSource): Record<string, string> {
  return {
    'trades.csv': formatTradesCsv(plan),
    'weights.csv': formatCsv(['security', 'weight'], listTargets(plan)),
    'holdings.csv': formatHoldingsCsv(plan),
    'optimize.json': formatTradesJson(plan, data),
  };
}

export function formatTradesJson(plan: TradePlan, { name, hash, synthetic }: DataSource): string {
  const document = { format: 'eigenfloor-optimize', version, data: { name, hash, synthetic }, ...plan };
  return `${JSON.stringify(document, null, 2)}\n`;
}

/** The columns of a backtest's trades.csv. */
function formatTradesCsv({ trades, end }: TradePlan): string {
  return formatCsv(
    ['date', 'security', 'action', 'shares', 'price', 'commission', 'cash_flow'],
    trades.map((row) => [end, row.security, row.action, row.shares, row.price, row.commission, row.cashFlow]),
  );
}

function listTargets({ positions }: TradePlan): [string, number][] {
  return positions.filter((row) => row.targetWeight > 0).map((row) => [row.security, row.targetWeight]);
}

/** The portfolio after the orders, readable as the next run's holdings: share counts if all are known, else amounts. */
function formatHoldingsCsv({ positions, after }: TradePlan): string {
  const held = positions.filter(({ weightAfter }) => weightAfter !== 0);
  const hasShareCounts = held.every(({ sharesAfter }) => sharesAfter !== null);
  const rows = held.map((row) => [
    row.security,
    hasShareCounts ? row.sharesAfter : row.weightAfter * after.equity,
  ]);
  return formatCsv(['security', hasShareCounts ? 'shares' : 'market_value'], [...rows, ['Cash', after.cash]]);
}
