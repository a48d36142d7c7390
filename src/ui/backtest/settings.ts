import { backtestSettings, type BacktestSettings } from '../../settings/backtest.ts';
import type { LinkedSettings } from '../state/settings.svelte.ts';

const { model } = backtestSettings.shape;

/** The page defaults to three models; the command line defaults to one. */
export const backtestPageSettings = backtestSettings.extend({
  model: model
    .unwrap()
    .default(['floor-anchored', 'pca', 'equal-weight'])
    .meta({ ...model.meta() }),
});

export type BacktestPageSettings = LinkedSettings<BacktestSettings>;
