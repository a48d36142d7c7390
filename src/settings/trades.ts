import * as z from 'zod';
import { backtestSettings } from './backtest.ts';
import { mandateFields } from './mandate.ts';
import { modelSettings } from './portfolio.ts';

const { shape } = backtestSettings;

/** What turns a fitted model into orders. Every key but `calibrate` means what it means in a backtest. */
export const orderSettings = z.strictObject({
  cap: shape.cap,
  ...mandateFields,
  minAssets: shape.minAssets.meta({
    title: 'Fewest securities',
    description: 'Refuse to trade with fewer usable securities (half of those priced, at most 500)',
  }),
  zeroWeight: shape.zeroWeight,
  capital: shape.capital.meta({
    title: 'Capital',
    description: 'The value of the portfolio, unless its holdings are amounts or share counts',
  }),
  fractional: shape.fractional,
  commission: shape.commission,
  minCommission: shape.minCommission,
  maxCommission: shape.maxCommission,
  costBps: shape.costBps,
  calibrate: z.boolean().default(true).meta({
    title: 'Calibrate the forecast',
    description: 'Run a backtest with the same settings, for the calibrated forecast of the new weights',
  }),
  rebalance: shape.rebalance.meta({
    title: 'Rebalance',
    description: 'How often the calibrating backtest trades',
  }),
  from: shape.from.meta({ title: 'From', description: 'First date of the calibrating backtest' }),
  haircuts: shape.haircuts,
});

export const tradeSettings = modelSettings.extend(orderSettings.shape);

export type OrderSettings = z.output<typeof orderSettings>;
export type TradeSettings = z.output<typeof tradeSettings>;
export type TradeInput = z.input<typeof tradeSettings>;
