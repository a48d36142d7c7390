import type { Backtest } from '../../engine/backtest/result.ts';
import { formatCsv } from './csv.ts';

/** One row per date. New columns go last, so that the positions of the others never change. */
export function formatEquityCsv({ dates, runs: [run, ...others], benchmark }: Backtest): string {
  const compared = benchmark ? [...others, benchmark] : others;
  const columns = [
    ['equity', run.equity],
    ['cash', run.cash],
    ['drawdown', run.drawdown],
    ['forecast_volatility', run.forecast],
    ...compared.map(({ label, equity }) => [label, equity] as const),
    ['calibrated_volatility', run.calibratedForecast],
  ] as const;
  return formatCsv(
    ['date', ...columns.map(([name]) => name)],
    dates.map((date, dateIndex) => [date, ...columns.map(([, series]) => series[dateIndex])]),
  );
}
