import { mean, sort } from 'd3-array';
import type { Finding } from '../../common/finding.ts';
import type { RollingSettings } from '../../settings/diagnosis.ts';
import type { FactorCounts } from '../pca/factor-count.ts';
import type { Centring } from '../windows/panel-window.ts';
import type { CheckStatus, FlagCode } from './checks.ts';
import type { SplitHalf } from './split-half.ts';

export interface RollingFactor {
  floor: number;
  correctedFloor: number;
  estimatedError: number;
  floorDeg: number;
  correctedFloorDeg: number;
  estimatedErrorDeg: number;
  status: CheckStatus;
  flags: FlagCode[];
}

/** The statistics of a window, original or repaired. */
export interface RollingFit {
  assets: number;
  factors: RollingFactor[];
  factorCounts: FactorCounts | null;
  /** The mean squared residual of the top dates, over the median date's. */
  dateRatio: number;
  splitHalf: SplitHalf | null;
}

export interface RollingPoint extends RollingFit {
  window: number;
  end: string;
  /** Yearly root mean squares, over securities and dates, of the returns and of their residuals. */
  volatility: number;
  specificVolatility: number;
  /** Each direction's angle to the previous window's; null where there is none. */
  turnDeg: (number | null)[];
  /** Assets that are a component of their own. */
  dominant: string[];
  repair:
    | (RollingFit & { without: string[]; datesRescaled: boolean; serialCorrelationRemoved: number | null })
    | null;
}

export interface SkippedWindow {
  window: number;
  end: string;
  code: string;
  message: string;
}

/** Means over a group of windows. */
export interface RollingSummary {
  regime: 'all' | 'calm' | 'middle' | 'turbulent';
  windows: number;
  volatility: number;
  /** Counts of windows in which a floor does not apply, and of those by cause. */
  unreliable: number;
  oneSecurity: number;
  dateSpike: number;
  /** From here on, a window that has a repair counts as repaired. */
  factorCounts: Omit<FactorCounts, 'most'> | null;
  floorDeg: number[];
  correctedFloorDeg: number[];
  /** The estimate and the overlap are of each window as it is, unless that is serially correlated. */
  estimatedErrorDeg: number[];
  splitHalf: SplitHalf | null;
}

export interface RollingSeries {
  window: number;
  points: RollingPoint[];
  /** All windows, then the thirds of them by volatility. */
  summaries: RollingSummary[];
}

export interface RollingDiagnosis {
  centring: Centring;
  series: RollingSeries[];
  skipped: SkippedWindow[];
  findings: Finding[];
  settings: RollingSettings;
  elapsedMs: number;
}

const REGIMES = ['calm', 'middle', 'turbulent'] as const;
const MIN_WINDOWS_FOR_REGIMES = 9;

/** Means over all windows and, if they are enough, over each third of them by volatility. */
export function summarizeRolling(points: RollingPoint[]): RollingSummary[] {
  if (points.length === 0) return [];
  const ranked = sort(points, ({ volatility }) => volatility);
  const getBoundary = (thirds: number): number => Math.round((thirds * ranked.length) / 3);
  const regimes = ranked.length < MIN_WINDOWS_FOR_REGIMES ? [] : REGIMES;
  return [
    summarizeWindows('all', points),
    ...regimes.map((regime, i) => summarizeWindows(regime, ranked.slice(getBoundary(i), getBoundary(i + 1)))),
  ];
}

function summarizeWindows(regime: RollingSummary['regime'], points: RollingPoint[]): RollingSummary {
  const countFlagged = (code: FlagCode): number =>
    points.filter(({ factors }) => factors.some(({ flags }) => flags.includes(code))).length;
  const fits = points.map((point) => point.repair ?? point);
  const estimatedFits = points.map((point) =>
    point.repair && point.repair.serialCorrelationRemoved !== null ? point.repair : point,
  );
  const averageByFactor = (
    key: `${string}Deg` & keyof RollingFactor,
    source: RollingFit[] = fits,
  ): number[] => points[0].factors.map((_, j) => mean(source, ({ factors }) => factors[j][key]) ?? NaN);
  return {
    regime,
    windows: points.length,
    volatility: mean(points, ({ volatility }) => volatility) ?? NaN,
    unreliable: points.filter(({ factors }) => factors.some(({ status }) => status === 'unreliable')).length,
    oneSecurity: countFlagged('one-security'),
    dateSpike: countFlagged('date-spike'),
    factorCounts: averageFields(
      fits.flatMap(({ factorCounts }) => factorCounts ?? []),
      ['onatski', 'ahnHorenstein', 'baiNg'],
    ),
    floorDeg: averageByFactor('floorDeg'),
    correctedFloorDeg: averageByFactor('correctedFloorDeg'),
    estimatedErrorDeg: averageByFactor('estimatedErrorDeg', estimatedFits),
    splitHalf: averageFields(
      estimatedFits.flatMap(({ splitHalf }) => splitHalf ?? []),
      ['overlap', 'predictedByFloor', 'predictedByCorrectedFloor', 'predictedByEstimatedError'],
    ),
  };
}

function averageFields<Key extends string>(
  records: Record<Key, number>[],
  keys: Key[],
): Record<Key, number> | null {
  if (records.length === 0) return null;
  const entries = keys.map((key) => [key, mean(records, (record) => record[key])]);
  return Object.fromEntries(entries) as Record<Key, number>;
}
