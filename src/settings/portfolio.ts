import * as z from 'zod';
import { backtestSettings, MODEL_NAMES } from './backtest.ts';
import { formatDefaultWindows } from './default-windows.ts';

const riskModelSchema = z.enum(MODEL_NAMES).exclude(['equal-weight']);
export const RISK_MODEL_NAMES = riskModelSchema.options;
export type RiskModelName = (typeof RISK_MODEL_NAMES)[number];

const { shape } = backtestSettings;

/** One risk model, fitted through one date. The defaults are the backtest's, but for `model`. */
export const modelSettings = z.strictObject({
  model: riskModelSchema.default('james-stein-long').meta({
    title: 'Risk model',
    description: 'The risk model to fit',
  }),
  end: z.iso.date().optional().meta({
    title: 'End date',
    description: 'Fit on the returns through this date: the last one unless given',
  }),
  window: shape.anchor.meta({
    title: 'Short window',
    description: `Returns in the short window (${formatDefaultWindows('window')})`,
  }),
  anchor: shape.anchor,
  factors: z.int().min(1).max(50).default(3).meta({
    title: 'Factors',
    description: 'Number of factors, k; james-stein-long and ledoit-wolf do not use it',
  }),
  factorRule: shape.factorRule.meta({
    title: 'Choice of k',
    description: "onatski chooses k from the short window's spectrum (at least 1)",
  }),
  maxFactors: shape.maxFactors,
  longFactors: shape.longFactors,
  halfLife: shape.halfLife,
  varianceFloor: shape.varianceFloor,
  top: shape.top,
  commonOnly: shape.commonOnly,
  screens: shape.screens,
  periodsPerYear: shape.periodsPerYear,
  solver: shape.solver,
});

export const walkForwardSettings = modelSettings.omit({ model: true }).extend({
  models: z.array(riskModelSchema).min(1).default(RISK_MODEL_NAMES).meta({
    title: 'Models to test',
    description: 'The risk models of the walk-forward test',
  }),
  refit: z.enum(['daily', 'weekly', 'monthly', 'quarterly']).default('monthly').meta({
    title: 'Refit',
    description: 'The walk-forward test refits the models before the first date of each such period',
  }),
  from: z.iso.date().optional().meta({
    title: 'Test from',
    description: 'First date of the walk-forward test; earlier rows still serve as history',
  }),
});

/** The settings of `modelSettings` and `walkForwardSettings` together. */
export const riskSettings = modelSettings.extend(walkForwardSettings.shape);

export type ModelSettings = z.output<typeof modelSettings>;
export type ModelInput = z.input<typeof modelSettings>;
export type WalkForwardSettings = z.output<typeof walkForwardSettings>;
export type WalkForwardInput = z.input<typeof walkForwardSettings>;
export type RiskInput = z.input<typeof riskSettings>;
