import { range, sum } from 'd3-array';
import { withScratch } from '../../linalg/memory.ts';
import type { WindowSettings } from '../../settings/diagnosis.ts';
import type { Solver } from '../../settings/schema.ts';
import { getPeriodsPerYear } from '../panel/calendar.ts';
import { withMaxMissing, type Panel } from '../panel/panel.ts';
import { gatherReturns, type DateRange } from '../panel/returns.ts';
import {
  computeErrorInterval,
  INTERVAL_LEVEL,
  type ErrorEstimate,
  type IntervalShape,
} from '../pca/cross-validation.ts';
import { computeNoiseLevel, convertToAngleDeg } from '../pca/floor.ts';
import { MAX_JACOBI_SIZE, RANK_TOLERANCE } from '../pca/spectrum.ts';
import type { EligibilityGroups } from '../windows/eligibility.ts';
import { getCentring, getEndDates, openWindow, type PanelWithRiskFree } from '../windows/panel-window.ts';
import {
  assessWindow,
  computeLeadingDiagnostics,
  CONCENTRATED_FRACTION,
  findDominantAssets,
  MAX_DATE_VARIANCE_RATIO,
  type Assessment,
} from './assess.ts';
import { calibrateSimulation } from './calibration.ts';
import {
  findTopDates,
  getCheckStatus,
  getSplitHalfStatus,
  listFailedChecks,
  REPAIRABLE_CODES,
  type FailedCheck,
} from './checks.ts';
import { MIN_ASSETS_PER_FACTOR, repairWindow } from './repair.ts';
import type { AngleInterval, FactorStatistics, FitStatistics, WindowDiagnosis } from './result.ts';
import { attachSuggestedFixes } from './suggest-settings.ts';

export type DiagnosisWarning =
  | { code: 'dominant-security'; assetIndexes: number[] }
  | { code: 'few-securities'; assetCount: number }
  | { code: 'cannot-rescale'; factorCount: number; minAssetCount: number };

/** A diagnosis with codes and values in place of its messages. */
export type RawDiagnosis = WindowDiagnosis<FailedCheck, DiagnosisWarning>;

const MIN_ASSETS_WITHOUT_WARNING = 200;
const MAX_TABULATED_FACTOR_COUNT = 8;

/** One window's floors, checks and repairs: everything but the resampling. */
export function diagnoseWindow(market: PanelWithRiskFree, settings: WindowSettings): RawDiagnosis {
  return attachSuggestedFixes(market, settings, () => withScratch(() => computeDiagnosis(market, settings)));
}

function computeDiagnosis(market: PanelWithRiskFree, settings: WindowSettings): RawDiagnosis {
  const { panel } = market;
  const { factors: k, solver } = settings;
  const { range: dateRange, groups, window } = openWindow(market, settings);
  const windowDates = panel.dates.slice(dateRange.from, dateRange.to);
  const assetCount = groups.eligible.length;
  const assessment = assessWindow(window, computeLeadingDiagnostics(window, k, solver), solver);
  const repair = repairWindow(window, assessment, solver);
  const { assets, ...statistics } = summarizeFit(assessment, panel, windowDates, solver);
  const best = repair ?? { window, assessment };
  const dominant = findDominantAssets(assessment.loadingShares);
  const minAssetCount = MIN_ASSETS_PER_FACTOR * k;
  const warnings: (DiagnosisWarning | false)[] = [
    dominant.length > 0 && !settings.standardize && { code: 'dominant-security', assetIndexes: dominant },
    assetCount < MIN_ASSETS_WITHOUT_WARNING && { code: 'few-securities', assetCount },
    !statistics.checks.dates.passed &&
      assetCount < minAssetCount && { code: 'cannot-rescale', factorCount: k, minAssetCount },
  ];
  return {
    assets,
    dates: windowDates.length,
    ...getEndDates(panel, dateRange),
    centring: getCentring(settings),
    standardized: settings.standardize,
    factors: range(k).map((j) => {
      const factor = summarizeFactor(assessment, j);
      const isRepaired = repair && factor.flags.some(({ code }) => REPAIRABLE_CODES.includes(code));
      return isRepaired ? { ...factor, repaired: summarizeFactor(repair.assessment, j) } : factor;
    }),
    ...statistics,
    repair: repair
      ? {
          without: repair.removedAssetIndexes.map((assetIndex) => panel.assets[assetIndex]),
          datesRescaled: repair.datesRescaled,
          serialCorrelationRemoved: repair.serialCorrelationRemoved,
          ...summarizeFit(
            repair.assessment,
            panel,
            windowDates.slice(-repair.window.returns.columns),
            solver,
          ),
        }
      : null,
    windowDates,
    leftOut: listExcludedAssets(panel, dateRange, groups),
    calibration: calibrateSimulation(best.window, best.assessment.components, getPeriodsPerYear(panel.dates)),
    findings: warnings.filter((warning) => !!warning),
  };
}

export function summarizeFactor(assessment: Assessment, j: number): FactorStatistics<FailedCheck> {
  const flags = listFailedChecks(assessment, j);
  const { floor, correctedFloor, estimatedError } = assessment.estimates[j];
  return {
    eigenvalue: assessment.components.eigenvalues[j],
    floor,
    correctedFloor,
    estimatedError,
    floorDeg: convertToAngleDeg(floor),
    correctedFloorDeg: convertToAngleDeg(correctedFloor),
    estimatedErrorDeg: convertToAngleDeg(estimatedError),
    interval: createInterval(assessment.estimates[j], flags, null),
    status: getCheckStatus(flags.at(0)?.code),
    flags,
  };
}

/** Widens each factor's interval, and its repaired one, by the scale that resampling found for that direction. */
export function scaleIntervals(factors: RawDiagnosis['factors'], scales: number[]): RawDiagnosis['factors'] {
  return factors.map((factor, j) => {
    const scaleInterval = (statistics: FactorStatistics<FailedCheck>): FactorStatistics<FailedCheck> => {
      const { estimatedError, interval, flags } = statistics;
      return { ...statistics, interval: createInterval({ estimatedError, ...interval }, flags, scales[j]) };
    };
    return { ...scaleInterval(factor), ...(factor.repaired && { repaired: scaleInterval(factor.repaired) }) };
  });
}

function createInterval(shape: IntervalShape, flags: FailedCheck[], scale: number | null): AngleInterval {
  const { lowerExponent, upperExponent } = shape;
  const mayBeNoise = flags.some(({ code }) => code === 'possibly-noise');
  return {
    level: INTERVAL_LEVEL,
    ...computeErrorInterval(shape, mayBeNoise, scale ?? 1),
    lowerExponent,
    upperExponent,
    scale,
  };
}

function summarizeFit(assessment: Assessment, panel: Panel, dates: string[], solver: Solver): FitStatistics {
  const { components, factorCounts, loadingShares, dateVariances, splitHalves } = assessment;
  const { eigenvalues, assetCount, dimensionCount } = components;
  const k = loadingShares.length;
  const largest = loadingShares.map(([{ assetIndex, fraction }]) => ({
    security: panel.assets[assetIndex],
    share: fraction,
  }));
  const sumErrors = (measure: keyof ErrorEstimate): number =>
    sum(assessment.estimates, (estimate) => estimate[measure]);
  const splitHalf = splitHalves?.at(-1);
  const noiseLevel = computeNoiseLevel(components, k);
  const bulkWidth = Math.sqrt((dimensionCount - k) / (assetCount - k));
  return {
    assets: assetCount,
    factorCounts,
    subspaceDistance: {
      floor: sumErrors('floor'),
      correctedFloor: sumErrors('correctedFloor'),
      estimatedError: sumErrors('estimatedError'),
    },
    checks: {
      securities: { passed: largest.every(({ share }) => share <= CONCENTRATED_FRACTION), largest },
      dates: {
        passed: dateVariances.ratio <= MAX_DATE_VARIANCE_RATIO,
        ratio: dateVariances.ratio,
        topDates: findTopDates(dateVariances).map((t) => dates[t]),
        median: dateVariances.median,
        residualVariances: Array.from(dateVariances.variances),
      },
      splitHalf: splitHalf
        ? {
            passed: getSplitHalfStatus(splitHalf) === 'passed',
            status: getSplitHalfStatus(splitHalf),
            ...splitHalf,
          }
        : null,
      serialCorrelation: assessment.serialCorrelation,
    },
    spectrum: {
      eigenvalues: Array.from(eigenvalues),
      solver:
        solver === 'jacobi' || Math.min(assetCount, dates.length) <= MAX_JACOBI_SIZE
          ? 'Jacobi'
          : 'tridiagonal QR',
      noiseLevel,
      bulk: { low: noiseLevel * (1 - bulkWidth) ** 2, high: noiseLevel * (1 + bulkWidth) ** 2 },
    },
    floorsByK: range(1, Math.min(Math.max(MAX_TABULATED_FACTOR_COUNT, k) + 1, eigenvalues.length))
      .filter((count) => eigenvalues[count - 1] > RANK_TOLERANCE * eigenvalues[0])
      .map((count) => {
        const estimates = assessment.estimateErrors(count);
        const listAngles = (measure: keyof ErrorEstimate): number[] =>
          estimates.map((estimate) => convertToAngleDeg(estimate[measure]));
        return {
          k: count,
          floorDeg: listAngles('floor'),
          correctedFloorDeg: listAngles('correctedFloor'),
          estimatedErrorDeg: listAngles('estimatedError'),
        };
      }),
  };
}

function listExcludedAssets(
  panel: Panel,
  dateRange: DateRange,
  groups: EligibilityGroups,
): RawDiagnosis['leftOut'] {
  const getNames = (assetIndexes: number[]): string[] =>
    assetIndexes.map((assetIndex) => panel.assets[assetIndex]);
  const partial = groups.missing.filter((assetIndex) =>
    gatherReturns(withMaxMissing(panel, 0), [assetIndex], dateRange).data.some(Number.isFinite),
  );
  return {
    outsideUniverse: panel.assets.length - sum(Object.values(groups), ({ length }) => length),
    absent: groups.missing.length - partial.length,
    missing: getNames(partial),
    extreme: getNames(groups.extreme),
    frozen: getNames(groups.frozen),
  };
}
