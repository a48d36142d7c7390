import type { Finding } from '../../common/finding.ts';
import type { DiagnosisSettings } from '../../settings/diagnosis.ts';
import type { SimulationSettings } from '../../settings/simulation.ts';
import type { IntervalShape } from '../pca/cross-validation.ts';
import type { FactorCounts } from '../pca/factor-count.ts';
import type { HistoryNeeded } from '../simulation/studies.ts';
import type { Centring } from '../windows/panel-window.ts';
import type { SerialCorrelation } from './assess.ts';
import type { CheckStatus, FlagCode } from './checks.ts';
import type { ResampledFactor } from './resampling.ts';
import type { SplitHalf } from './split-half.ts';

/** A check that a floor failed, with its cause. */
export interface Flag {
  code: FlagCode;
  status: CheckStatus;
  message: string;
  securities?: string[];
  dates?: string[];
}

/** Where the true out-of-subspace angle lies, with probability about `level`. */
export interface AngleInterval extends Omit<IntervalShape, 'estimatedError'> {
  level: number;
  lowDeg: number;
  highDeg: number;
  /** What resampling multiplied the exponents by; null without resampling. */
  scale: number | null;
}

/** The Monte Carlo on the data's own dates: `paths` windows of `dates` returns, drawn from a pool of `poolDates`. */
export interface Resampling {
  assets: number;
  poolDates: number;
  start: string;
  end: string;
  dates: number;
  paths: number;
  factors: ResampledFactor[];
  /** Assets with over CONCENTRATED_FRACTION of a true direction, which make the estimate too low. `factor` counts from 1. */
  concentrated: { factor: number; security: string; share: number }[];
}

export interface PanelHistory extends HistoryNeeded {
  /** Where the angles come from: draws of the panel's own dates, or a model calibrated to the window. */
  source: 'resampling' | 'simulation';
}

/** One component's out-of-subspace error, in sin² units and as an angle. Rotation adds to it. */
export interface FactorStatistics<Check = Flag> {
  eigenvalue: number;
  /** q_j, a lower bound as p → ∞. */
  floor: number;
  /** The floor at this p, if every date had the same noise. */
  correctedFloor: number;
  /** The cross-validated estimate. It stands whatever the status, unless `doesEstimateApply` is false. */
  estimatedError: number;
  floorDeg: number;
  correctedFloorDeg: number;
  estimatedErrorDeg: number;
  interval: AngleInterval;
  /** Of the floor. */
  status: CheckStatus;
  flags: Check[];
}

export interface FactorDiagnosis<Check = Flag> extends FactorStatistics<Check> {
  /** The component of the same rank after the repair, if this one needs it. */
  repaired?: FactorStatistics<Check>;
}

export interface Checks {
  securities: {
    passed: boolean;
    /** For each factor, the asset with the largest entry of h_j². */
    largest: { security: string; share: number }[];
  };
  dates: {
    passed: boolean;
    /** The mean squared residual of the top dates, over the median date's. */
    ratio: number;
    topDates: string[];
    median: number;
    residualVariances: number[];
  };
  /** Null if a half has too few dates for k factors. */
  splitHalf: (SplitHalf & { passed: boolean; status: 'passed' | 'inconclusive' | 'failed' }) | null;
  serialCorrelation: SerialCorrelation;
}

export interface SpectrumStatistics {
  /** All min(m, p) of them, largest first. */
  eigenvalues: number[];
  solver: 'Jacobi' | 'tridiagonal QR';
  /** ℓ */
  noiseLevel: number;
  /** Marchenko and Pastur's edges for independent noise at that level. */
  bulk: { low: number; high: number };
}

/** The statistics of a window, original or repaired. */
export interface FitStatistics {
  assets: number;
  /** Null if the spectrum is too short to estimate k. */
  factorCounts: FactorCounts | null;
  /** ½‖Π_H − Π_B‖², from 0 to k: the sum of each estimator over the factors. */
  subspaceDistance: { floor: number; correctedFloor: number; estimatedError: number };
  checks: Checks;
  spectrum: SpectrumStatistics;
  /** The floors that each choice of k would give. The checks cover only the chosen k. */
  floorsByK: { k: number; floorDeg: number[]; correctedFloorDeg: number[]; estimatedErrorDeg: number[] }[];
}

export interface RepairStatistics extends FitStatistics {
  without: string[];
  datesRescaled: boolean;
  /** If not null, the ρ of y_t − ρ·y_{t−1}. The repaired window then lacks the first date. */
  serialCorrelationRemoved: number | null;
}

/** Monte Carlo settings. Volatilities are yearly, and every number is short enough to read in a link. */
export type Calibration = Pick<
  SimulationSettings,
  | 'assets'
  | 'dates'
  | 'demean'
  | 'factors'
  | 'factorVolatilities'
  | 'loadingMeans'
  | 'loadingDeviations'
  | 'specificVolatility'
  | 'specificSpread'
  | 'specificDf'
> &
  Partial<Pick<SimulationSettings, 'sectors' | 'sectorCorrelation'>>;

export interface WindowDiagnosis<Check = Flag, Warning = Finding> extends FitStatistics {
  dates: number;
  start: string;
  end: string;
  centring: Centring;
  standardized: boolean;
  factors: FactorDiagnosis<Check>[];
  repair: RepairStatistics | null;

  windowDates: string[];
  /** Excluded assets, by cause. Those with no return at all in the window are only counted. */
  leftOut: {
    outsideUniverse: number;
    absent: number;
    missing: string[];
    extreme: string[];
    frozen: string[];
  };
  /** Monte Carlo settings that mimic the window, after any repair. Null if the Monte Carlo cannot. */
  calibration: Calibration | null;
  findings: Warning[];
}

export interface Diagnosis extends WindowDiagnosis {
  /** Null until it finishes, with `paths: 0`, and if a finding says why it cannot run. */
  resampling: Resampling | null;
  settings: DiagnosisSettings;
  elapsedMs: number;
}
