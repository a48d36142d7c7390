// Euler's decomposition of σ = √(w'Σw): holding i contributes w_i(Σw)_i/σ, and factor j contributes (L'w)_j²/σ.

import { bisectLeft, range, rollups, sort, sum } from 'd3-array';
import { getRow } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import { addScaled, dot } from '../../linalg/vector.ts';
import type { Panel } from '../panel/panel.ts';
import type { FactorCovariance } from '../risk/factor-covariance.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import {
  createModelFitter,
  selectModelSample,
  type ModelSample,
  type ModelScope,
  type ModelWindowOptions,
  type ResolvedModelSettings,
} from './fit-model.ts';
import { convertToBook, valueBook, type Holding, type ValuedHolding } from './holdings.ts';
import {
  bridgeHoldingGaps,
  computePeerMedians,
  computePositionsCalibratedVolatility,
  getHoldingSector,
  partitionHoldings,
  sumOmittedVariance,
  type PositionContext,
  type Positions,
} from './positions.ts';
import { rotateToPrincipalFactors, type PrincipalCovariance } from './principal-factors.ts';
import type { HoldingRisk, RiskAttribution } from './result.ts';

export interface HoldingsSample {
  sample: ModelSample;
  context: PositionContext;
}

/** A portfolio under one covariance, for one period. */
interface PortfolioMoments {
  /** The measured holdings, then the omitted. */
  rows: (Holding & { loadings: Float64Array; specificVariance: number })[];
  /** L'w */
  exposures: Float64Array;
  specificVariance: number;
  /** The omitted holdings' part of `specificVariance`. */
  omittedVariance: number;
  variance: number;
}

/** The risk of each list of holdings under one fit. */
export function computeRiskAttributions(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
  holdingLists: Holding[][],
): RiskAttribution[] {
  return fitAndAttribute(panel, scope, settings, holdingLists).attributions;
}

export function fitAndAttribute(
  panel: Panel,
  scope: ModelScope,
  settings: ResolvedModelSettings,
  holdingLists: Holding[][],
): { sample: ModelSample; covariance: PrincipalCovariance; attributions: RiskAttribution[] } {
  const modelSample = selectModelSample(panel, scope, settings);
  const valuedLists = holdingLists.map(
    (list) => valueBook(panel, convertToBook(list), modelSample.to).holdings,
  );
  const held = addHeldAssets(panel, scope, modelSample, valuedLists.flat(), settings);
  const { sample, context } = held;
  const covariance = withScratch(() =>
    rotateToPrincipalFactors(createModelFitter(context.panel, sample, settings)(settings.model)),
  );
  const attributions = valuedLists.map((list) =>
    attributeRisk(held, covariance, list, settings.periodsPerYear),
  );
  return { sample, covariance, attributions };
}

/** Adds to `sample` the holdings with usable returns that it lacks: those with short gaps, or outside the universe. */
export function addHeldAssets(
  panel: Panel,
  scope: ModelScope,
  sample: ModelSample,
  holdings: ValuedHolding[],
  { screens }: ModelWindowOptions,
): HoldingsSample {
  const bridged = holdings.length > 0 ? bridgeHoldingGaps(panel) : panel;
  const ranges = [sample.ranges.short, sample.ranges.anchor];
  const heldIndexes = holdings.map(({ assetIndex }) => assetIndex).filter((assetIndex) => assetIndex >= 0);
  const usable = findEligibleAssets(bridged, heldIndexes, ranges, screens);
  const assetIndexes = Int32Array.from(new Set([...sample.assetIndexes, ...usable])).sort();
  return {
    sample: { ...sample, assetIndexes },
    context: { panel: bridged, scope, assetIndexes, ranges, screens },
  };
}

export function computePortfolioMoments(
  covariance: FactorCovariance,
  { assetIndexes }: ModelSample,
  positions: Positions,
): PortfolioMoments {
  const medians = computePeerMedians(covariance, positions);
  const createRow = (
    { security, weight }: Holding,
    { loadings, specificVariances }: FactorCovariance,
    i: number,
  ): PortfolioMoments['rows'][number] => ({
    security,
    weight,
    loadings: getRow(loadings, i),
    specificVariance: specificVariances[i],
  });
  const rows = [
    ...positions.measured.map((holding) =>
      createRow(holding, covariance, bisectLeft(assetIndexes, holding.assetIndex)),
    ),
    ...positions.omitted.map((holding, i) => createRow(holding, medians, i)),
  ];
  const exposures = new Float64Array(covariance.loadings.columns);
  for (const { loadings, weight } of rows) addScaled(exposures, loadings, weight);
  const specificVariance = sum(rows, (row) => row.weight ** 2 * row.specificVariance);
  return {
    rows,
    exposures,
    specificVariance,
    omittedVariance: sumOmittedVariance(positions, medians),
    variance: dot(exposures, exposures) + specificVariance,
  };
}

function attributeRisk(
  { sample, context }: HoldingsSample,
  covariance: PrincipalCovariance,
  valuedHoldings: ValuedHolding[],
  periodsPerYear: number,
): RiskAttribution {
  const positions = partitionHoldings(context, valuedHoldings);
  const moments = computePortfolioMoments(covariance, sample, positions);
  const { rows, exposures, omittedVariance } = moments;
  const volatility = Math.sqrt(periodsPerYear * moments.variance);
  const getContribution = (variance: number): number =>
    volatility && (periodsPerYear * variance) / volatility;
  const sectorsByName = new Map(
    valuedHoldings.map((holding) => [holding.security, getHoldingSector(context.scope, holding)]),
  );
  const holdings = sortByContribution(
    rows.map(({ security, weight, loadings, specificVariance }) => ({
      security,
      sector: sectorsByName.get(security) ?? null,
      weight,
      volatility: Math.sqrt(periodsPerYear * (dot(loadings, loadings) + specificVariance)),
      contribution: getContribution(weight * (dot(loadings, exposures) + weight * specificVariance)),
    })),
  );
  return {
    calibratedVolatility: computePositionsCalibratedVolatility(context, positions, sample.ranges.long, {
      omittedVariance,
      periodsPerYear,
    }),
    forecastVolatility: volatility,
    contributions: Object.fromEntries(holdings.map(({ security, contribution }) => [security, contribution])),
    holdings,
    sectors: sumBySector(holdings),
    factors: range(exposures.length).map((j) => ({
      exposure: covariance.factorDeviations[j] && exposures[j] / covariance.factorDeviations[j],
      contribution: getContribution(exposures[j] ** 2),
    })),
    specificContribution: getContribution(moments.specificVariance),
    covered: positions.covered,
    omitted: positions.omitted,
  };
}

function sumBySector(holdings: HoldingRisk[]): RiskAttribution['sectors'] {
  if (holdings.every(({ sector }) => sector === null)) return [];
  const totals = rollups(
    holdings,
    (members) => ({
      weight: sum(members, ({ weight }) => weight),
      contribution: sum(members, ({ contribution }) => contribution),
    }),
    ({ sector }) => sector,
  );
  return sortByContribution(totals.map(([sector, total]) => ({ sector, ...total })));
}

function sortByContribution<Row extends { contribution: number }>(rows: Row[]): Row[] {
  return sort(rows, ({ contribution }) => -contribution);
}
