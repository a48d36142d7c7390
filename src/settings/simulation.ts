import * as z from 'zod';
import { formatCount, formatCountWithNoun } from '../common/format.ts';
import { factorCholesky } from '../linalg/cholesky.ts';
import { solverSetting } from './schema.ts';
import {
  canCrossValidate,
  createFactorReturnCovariance,
  getFittedCount,
  listCells,
  PER_FACTOR_KEYS,
  SIMULATION_LIMITS,
} from './simulation-design.ts';

export const boundedInt = (min: number, max: number): z.ZodInt => z.int().min(min).max(max);
export const sizeList = (max: number): z.ZodArray<z.ZodInt> =>
  z.array(boundedInt(2, max)).min(1).max(SIMULATION_LIMITS.sweepLength);
const boundedNumber = (min: number, max: number): z.ZodNumber => z.number().min(min).max(max);
const flag = z.boolean().default(false);
const perFactor = (value: z.ZodNumber): z.ZodArray<z.ZodNumber> =>
  z.array(value).max(SIMULATION_LIMITS.factors);
const volatility = boundedNumber(1e-4, 100);
const tails = z.enum(['t', 'normal']).default('t');
const degreesOfFreedom = z.number().gt(2).max(1000);

const fields = z.strictObject({
  assets: sizeList(SIMULATION_LIMITS.assets)
    .default([500])
    .meta({ title: 'Stocks', description: 'Securities, p; several make a sweep' }),
  dates: sizeList(SIMULATION_LIMITS.dates)
    .default([63])
    .meta({ title: 'Days', description: 'Dates, n; several make a sweep' }),
  paths: boundedInt(1, SIMULATION_LIMITS.paths)
    .default(1000)
    .meta({ title: 'Paths', description: 'Independent histories to draw' }),
  seed: boundedInt(0, 0xffff_ffff)
    .default(1)
    .meta({ title: 'Seed', description: 'The same seed gives the same numbers' }),
  loadings: z.enum(['per-path', 'fixed']).default('per-path').meta({
    title: 'Loadings',
    description: 'Draw loadings for each path, or once for all as the paper does',
  }),
  loadingsDraw: boundedInt(0, 1e6)
    .default(0)
    .meta({ title: 'Draw of loadings', description: 'Which draw the fixed loadings are' }),
  demean: flag.meta({ title: 'Demean', description: "Subtract each security's mean return first" }),
  corrected: flag.meta({
    title: 'Corrected floor',
    description: 'Also compute the finite-p corrected floor',
  }),
  crossValidated: flag.meta({
    title: 'Cross-validated estimate',
    description: 'Also estimate the out-of-subspace error by holding out each date in turn',
  }),
  rescaled: flag.meta({
    title: 'Date rescaling',
    description: 'Also compute errors and floors after rescaling the dates',
  }),
  costs: flag.meta({
    title: 'Portfolio costs',
    description: 'Also compute minimum-variance risk and the risk left by hedges',
  }),
  solver: solverSetting,

  factors: boundedInt(0, SIMULATION_LIMITS.factors)
    .default(3)
    .meta({ title: 'Factors', description: 'True factors, k; 0 is pure noise' }),
  factorVolatilities: perFactor(volatility)
    .default([0.16, 0.08, 0.06, 0.05, 0.045, 0.04, 0.035, 0.03, 0.025, 0.02])
    .meta({ title: 'Factor volatilities', description: 'One for each factor; the first k are used' }),
  factorCorrelations: z.array(z.number().gt(-1).lt(1)).max(45).default([0]).meta({
    title: 'Factor correlations',
    description: 'One for all pairs, or one for each: 1–2, 1–3, …, 2–3, …',
  }),
  loadingMeans: perFactor(boundedNumber(-100, 100))
    .default([1, 0, 0, 0, 0, 0, 0, 0, 0, 0])
    .meta({ title: 'Loading means', description: 'Mean loading on each factor; the first k are used' }),
  loadingDeviations: perFactor(boundedNumber(0.01, 100)).default([0.5, 1, 1, 1, 1, 1, 1, 1, 1, 1]).meta({
    title: 'Loading deviations',
    description: 'Deviation of the loadings on each factor; the first k are used',
  }),
  specificVolatility: volatility
    .default(0.4)
    .meta({ title: 'Specific volatility', description: 'δ, the root mean square over securities' }),
  factorTails: tails.meta({ title: 'Factor tails', description: "Student's t or normal factor returns" }),
  factorDf: degreesOfFreedom
    .default(6)
    .meta({ title: 'Factor degrees of freedom', description: "Of the factor returns' t; fewer is heavier" }),
  specificTails: tails.meta({
    title: 'Specific tails',
    description: "Student's t or normal specific returns",
  }),
  specificDf: degreesOfFreedom.default(5).meta({
    title: 'Specific degrees of freedom',
    description: "Of the specific returns' t; fewer is heavier",
  }),

  specificSpread: boundedNumber(0, 1.5).default(0).meta({
    title: 'Unequal specific volatilities',
    description: 'Deviation of log specific volatility across securities',
  }),
  autocorrelation: boundedNumber(-0.99, 0.99)
    .default(0)
    .meta({ title: 'Factor autocorrelation', description: 'AR(1) coefficient of the factor returns' }),
  garchAlpha: boundedNumber(0, 0.9).default(0).meta({
    title: 'GARCH α',
    description: "Weight of the last squared factor shock in the next date's variance; 0 is off",
  }),
  garchBeta: boundedNumber(0, 0.99)
    .default(0.85)
    .meta({ title: 'GARCH β', description: 'Weight of the last variance in the next' }),
  fittedFactors: boundedInt(1, SIMULATION_LIMITS.fittedFactors).optional().meta({
    title: 'Fitted factors',
    description: 'The k that PCA assumes (default: the true k, or 3 on pure noise)',
  }),
  sectorCorrelation: boundedNumber(0, 0.95)
    .default(0)
    .meta({ title: 'Sector correlation', description: 'Correlation of specific returns within a sector' }),
  sectors: boundedInt(1, 100).default(10).meta({ title: 'Sectors', description: 'Sectors of equal size' }),
  spike: z.enum(['none', 'specific', 'shared']).default('none').meta({
    title: 'Volatility spike',
    description: 'In specific returns alone, or shared with the factors',
  }),
  spikeDates: boundedInt(1, SIMULATION_LIMITS.dates)
    .default(5)
    .meta({ title: 'Spike dates', description: 'How many of the first dates spike' }),
  spikeSize: boundedNumber(1, 20)
    .default(3)
    .meta({ title: 'Spike size', description: 'Volatility on those dates, as a multiple' }),
});

export type SimulationSettings = z.output<typeof fields>;
export type SimulationInput = z.input<typeof fields>;
type SettingsConflict = { key: keyof SimulationSettings; message: string };

export const simulationSettings = fields.superRefine((settings, context) => {
  const conflict = context.issues.length === 0 ? findConflict(settings) : undefined;
  if (conflict) context.addIssue({ code: 'custom', path: [conflict.key], message: conflict.message });
});

/** The unit in which the page displays errors. */
export const unitSettings = z.strictObject({
  unit: z.enum(['degrees', 'sin2']).default('degrees').meta({
    title: 'Unit',
    description: 'An error as an angle, or as its squared sine, in which the parts add up',
  }),
});

/** The first violated constraint between settings that are individually valid. */
export function findConflict(settings: SimulationSettings): SettingsConflict | undefined {
  return findModelConflict(settings) ?? findSizeConflict(settings);
}

export function getMaxPathCount(settings: SimulationSettings): number {
  return Math.floor(
    SIMULATION_LIMITS.storedDirections / (listCells(settings).length * getFittedCount(settings)),
  );
}

function findModelConflict(settings: SimulationSettings): SettingsConflict | undefined {
  const { factors: k, factorCorrelations, garchAlpha, garchBeta } = settings;
  const shortKey = PER_FACTOR_KEYS.find((key) => settings[key].length < k);
  if (shortKey) {
    const name = fields.shape[shortKey].meta()?.title?.toLowerCase();
    const message = `${formatCountWithNoun(k, 'factor')} need as many ${name}, not ${settings[shortKey].length}. Give more, or use fewer factors.`;
    return { key: shortKey, message };
  }
  const pairCount = (k * (k - 1)) / 2;
  if (k > 1 && ![1, pairCount].includes(factorCorrelations.length)) {
    const message = `Give one factor correlation for all pairs, or ${pairCount} for ${k} factors, not ${factorCorrelations.length}.`;
    return { key: 'factorCorrelations', message };
  }
  if (!factorCholesky(createFactorReturnCovariance(settings))) {
    const message = `The matrix of factor correlations ${factorCorrelations.join(', ')} is not positive definite. Move them toward 0.`;
    return { key: 'factorCorrelations', message };
  }
  if (garchAlpha > 0 && garchAlpha + garchBeta >= 1) {
    return { key: 'garchAlpha', message: `GARCH α + β must be below 1, not ${garchAlpha} + ${garchBeta}.` };
  }
}

function findSizeConflict(settings: SimulationSettings): SettingsConflict | undefined {
  const k = Math.max(settings.factors, getFittedCount(settings));
  const requiredDateCount = k + (settings.demean ? 2 : 1);
  const [minP, minN] = [Math.min(...settings.assets), Math.min(...settings.dates)];
  if (minP <= k)
    return { key: 'assets', message: `k = ${k} needs at least ${k + 1} securities, not ${minP}.` };
  if (minN < requiredDateCount)
    return { key: 'dates', message: `k = ${k} needs at least ${requiredDateCount} dates, not ${minN}.` };

  const [p, n] = [Math.max(...settings.assets), Math.max(...settings.dates)];
  const { storedDirections, retainedReturns, denseOrder } = SIMULATION_LIMITS;
  const maxPathCount = getMaxPathCount(settings);
  if (settings.paths > maxPathCount) {
    const message = `Paths × cells × factors is limited to ${formatCount(storedDirections)}: use at most ${formatCount(maxPathCount)} paths, not ${formatCount(settings.paths)}.`;
    return { key: 'paths', message };
  }
  if (settings.costs && p * n > retainedReturns) {
    const message = `Portfolio costs are limited to securities × dates of ${formatCount(retainedReturns)}, not ${formatCount(p * n)}.`;
    return { key: 'costs', message };
  }
  if (settings.rescaled && n > denseOrder) {
    const message = `Date rescaling is limited to ${formatCount(denseOrder)} dates, not ${formatCount(n)}.`;
    return { key: 'rescaled', message };
  }
  if (settings.crossValidated && !canCrossValidate(settings)) {
    const message = `The cross-validated estimate is limited to ${formatCount(denseOrder)} securities or dates, whichever is fewer, not ${formatCount(Math.min(p, n))}.`;
    return { key: 'crossValidated', message };
  }
  if (settings.solver === 'jacobi' && Math.min(p, n) > denseOrder) {
    const message = `The Jacobi solver is limited to ${formatCount(denseOrder)} securities or dates, whichever is fewer, not ${formatCount(Math.min(p, n))}. Set solver to auto.`;
    return { key: 'solver', message };
  }
}
