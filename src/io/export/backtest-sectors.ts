import type { SectorWeights } from '../../engine/backtest/mandate.ts';
import { formatCsv } from './csv.ts';

/** One row per rebalance and sector. An empty sector is the securities that have none. */
export function formatSectorWeightsCsv({ dates, sectors }: SectorWeights): string {
  return formatCsv(
    ['date', 'sector', 'weight'],
    dates.flatMap((date, t) => sectors.map(({ name, weights }) => [date, name, weights[t]])),
  );
}
