import type { ReturnSeries, Universe } from '../engine/panel/market.ts';
import type { Panel } from '../engine/panel/panel.ts';
import { formatCsv, formatCsvRows } from './export/csv.ts';

const CELLS_PER_CHUNK = 100_000;

/** The panel as a wide CSV, in chunks: a date column, then one column per asset. */
export function* generatePanelCsv({ dates, assets, values }: Panel): Generator<string> {
  yield formatCsvRows([['date', ...assets]]);
  const datesPerChunk = Math.ceil(CELLS_PER_CHUNK / assets.length);
  for (let start = 0; start < dates.length; start += datesPerChunk) {
    const chunkDates = dates.slice(start, start + datesPerChunk);
    yield formatCsvRows(
      chunkDates.map((date, i) => [
        date,
        ...assets.map((_, assetIndex) => values[assetIndex * dates.length + start + i]),
      ]),
    );
  }
}

export function formatUniverseCsv({ snapshots }: Universe): string {
  const rows = snapshots.flatMap(({ date, members }) =>
    members.map(({ ticker, marketCap, commonStock, sector }) => [
      date,
      ticker,
      marketCap,
      commonStock ? 'stock' : 'other',
      sector,
    ]),
  );
  return formatCsv(['date', 'ticker', 'market_cap', 'type', 'sector'], rows);
}

export function formatSeriesCsv({ name, dates, returns }: ReturnSeries): string {
  return formatCsv(
    ['date', name],
    dates.map((date, dateIndex) => [date, returns[dateIndex]]),
  );
}
