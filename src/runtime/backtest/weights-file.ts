import { Refusal } from '../../common/finding.ts';
import { getTradeIndex } from '../../engine/backtest/dated-weights.ts';
import type { ResolvedBacktestSettings } from '../../engine/backtest/resolve-settings.ts';
import { getEndIndex } from '../../engine/backtest/schedule.ts';
import type { Panel } from '../../engine/panel/panel.ts';
import type { Source } from '../../io/loaded-market.ts';
import type { DatedWeights } from '../../io/weights/read-dated-weights.ts';
import { describeNoOverlap } from '../../presentation/backtest/findings-dated-weights.ts';
import type { JobContext } from '../pool.ts';

/** Reads the file in a worker. `from` delays the models' first rebalance to the file's, so that all start together. */
export async function loadWeightsFile(
  { name, data }: Source,
  panel: Panel,
  settings: ResolvedBacktestSettings,
  { pool, signal }: JobContext,
): Promise<DatedWeights & { from: string }> {
  // Node cannot send a file-backed Blob to a worker.
  const content =
    typeof data === 'string' || data instanceof Uint8Array
      ? data
      : new Uint8Array(await data.slice(0, data.size).arrayBuffer());
  const weights = await pool.run(
    'data.readDatedWeights',
    [{ name, data: content }, settings, panel.assets],
    signal,
  );
  const { rows } = weights;
  const [firstDate, lastDate] = [panel.dates[0], panel.dates[getEndIndex(panel, settings) - 1]];
  if (!rows.some(({ date }) => date >= firstDate && date < lastDate))
    throw new Refusal({ ...describeNoOverlap(name, rows, [firstDate, lastDate]), place: { file: name } });
  const firstTradeDate = panel.dates[getTradeIndex(panel, rows[0].date)];
  return {
    ...weights,
    from: settings.from && settings.from > firstTradeDate ? settings.from : firstTradeDate,
  };
}
