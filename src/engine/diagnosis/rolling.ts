import { mean } from 'd3-array';
import { pick } from 'es-toolkit';
import { createMatrix, getRow, type Matrix } from '../../linalg/matrix.ts';
import { withScratch } from '../../linalg/memory.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import { tryCompute, type EngineFailure } from '../errors.ts';
import { getPeriodsPerYear } from '../panel/calendar.ts';
import { computeComponents } from '../pca/dual-pca.ts';
import { convertToAngleDeg } from '../pca/floor.ts';
import { createBandedWindowSource } from '../windows/banded-gram.ts';
import { findEligibleAssets } from '../windows/eligibility.ts';
import {
  getCandidates,
  getFirstReturnIndex,
  requireAssets,
  type PanelWindow,
  type PanelWithRiskFree,
} from '../windows/panel-window.ts';
import { assessWindow, computeLeadingDiagnostics, findDominantAssets, type Assessment } from './assess.ts';
import { summarizeFactor } from './diagnose-window.ts';
import { repairWindow } from './repair.ts';
import type { RollingChunk } from './rolling-plan.ts';
import type { RollingFit, RollingPoint } from './rolling-result.ts';

export interface ChunkResult {
  points: RollingPoint[];
  skipped: { window: number; end: string; failure: EngineFailure }[];
}

export function diagnoseChunk(
  market: PanelWithRiskFree,
  windowLengths: number[],
  chunk: RollingChunk,
  settings: FitSettings,
): ChunkResult {
  const { panel } = market;
  const { factors: k, solver, screens } = settings;
  const periodsPerYear = getPeriodsPerYear(panel.dates);
  const getNames = (assetIndexes: number[]): string[] =>
    assetIndexes.map((assetIndex) => panel.assets[assetIndex]);
  const ends = chunk.previous === undefined ? chunk.ends : [chunk.previous, ...chunk.ends];
  const requests = windowLengths
    .flatMap((length) => ends.map((to) => ({ from: to - length, to })))
    .filter(({ from }) => from >= getFirstReturnIndex(panel))
    .map((range) => {
      // A window before the universe's first snapshot has no assets; `requireAssets` reports why.
      const { value: candidates, failure } = tryCompute(() => getCandidates(market, range.to, settings));
      return {
        ...range,
        assetIndexes: findEligibleAssets(panel, failure ? [] : candidates, [range], screens),
      };
    });
  const result: ChunkResult = { points: [], skipped: [] };
  const previousByLength = new Map<number, Matrix | undefined>();

  /** Adds the window's point to `result`, and returns its directions. */
  const diagnosePoint = (window: PanelWindow, to: number): Matrix => {
    const scatter = ({ directions }: { directions: Matrix }): Matrix =>
      scatterDirections(directions, window.assetIndexes, panel.assets.length);
    if (to === chunk.previous) return scatter(computeComponents(window, k, { solver }));
    const assessment = assessWindow(window, computeLeadingDiagnostics(window, k, solver), solver);
    const directions = scatter(assessment.components);
    // A standardised window's mean square is 1, so its volatilities are restored from its scales.
    const annualization = periodsPerYear * (mean(window.scales ?? [], (scale) => scale * scale) ?? 1);
    const previous = previousByLength.get(window.returns.columns);
    const repair = repairWindow(window, assessment, solver);
    result.points.push({
      window: window.returns.columns,
      end: panel.dates[to - 1],
      ...summarizeRollingFit(assessment),
      volatility: Math.sqrt(annualization * assessment.components.trace),
      specificVolatility: Math.sqrt(annualization * (mean(assessment.dateVariances.variances) ?? NaN)),
      turnDeg: previous ? computeDirectionChangeDeg(previous, directions) : new Array<null>(k).fill(null),
      dominant: getNames(findDominantAssets(assessment.loadingShares)),
      repair: repair
        ? {
            without: getNames(repair.removedAssetIndexes),
            datesRescaled: repair.datesRescaled,
            serialCorrelationRemoved: repair.serialCorrelationRemoved,
            ...summarizeRollingFit(repair.assessment),
          }
        : null,
    });
    return directions;
  };

  withScratch(() => {
    const source = createBandedWindowSource(market, requests, settings);
    for (const { from, to, assetIndexes } of requests) {
      const { value, failure } = tryCompute(() => {
        requireAssets(market, { from, to }, assetIndexes.length, settings);
        return withScratch(() => diagnosePoint(source.getWindow({ from, to }, assetIndexes), to));
      });
      previousByLength.set(to - from, value);
      if (failure && to !== chunk.previous)
        result.skipped.push({ window: to - from, end: panel.dates[to - 1], failure });
    }
  });
  return result;
}

function summarizeRollingFit(assessment: Assessment): RollingFit {
  return {
    assets: assessment.components.assetCount,
    factors: assessment.estimates.map((_, j) => {
      const factor = summarizeFactor(assessment, j);
      return {
        ...pick(factor, [
          'floor',
          'correctedFloor',
          'estimatedError',
          'floorDeg',
          'correctedFloorDeg',
          'estimatedErrorDeg',
          'status',
        ]),
        flags: factor.flags.map(({ code }) => code),
      };
    }),
    factorCounts: assessment.factorCounts,
    dateRatio: assessment.dateVariances.ratio,
    splitHalf: assessment.splitHalves?.at(-1) ?? null,
  };
}

/** Directions over all the panel's assets, with NaN for those that the window excludes. */
function scatterDirections(directions: Matrix, assetIndexes: ArrayLike<number>, assetCount: number): Matrix {
  const scattered = createMatrix(directions.rows, assetCount);
  scattered.data.fill(NaN);
  for (let j = 0; j < directions.rows; j++) {
    const [source, target] = [getRow(directions, j), getRow(scattered, j)];
    for (let i = 0; i < assetIndexes.length; i++) target[assetIndexes[i]] = source[i];
  }
  return scattered;
}

/** The angle between directions of equal rank, over the assets in both, ignoring sign. */
function computeDirectionChangeDeg(before: Matrix, after: Matrix): (number | null)[] {
  return Array.from({ length: after.rows }, (_, j) => {
    const [a, b] = [getRow(before, j), getRow(after, j)];
    let [aa, ab, bb] = [0, 0, 0];
    for (let i = 0; i < a.length; i++) {
      const product = a[i] * b[i];
      if (Number.isNaN(product)) continue;
      ab += product;
      aa += a[i] * a[i];
      bb += b[i] * b[i];
    }
    return aa * bb > 0 ? convertToAngleDeg(1 - (ab * ab) / (aa * bb)) : null;
  });
}
