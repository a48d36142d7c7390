import type { Finding, SuggestedFix } from '../../common/finding.ts';
import type { BacktestSettings } from '../../settings/backtest.ts';
import type { ImportInput } from '../../settings/import.ts';
import type { TradingTotals } from './execution/execute.ts';
import type { HoldingIncident } from './execution/mark-to-market.ts';
import type { LeftOutAsset } from './left-out.ts';
import type { SectorWeights } from './mandate.ts';
import type { Target } from './optimize.ts';
import type { Overrides } from './overrides.ts';
import type { ResolvedBacktestSettings, Variant } from './resolve-settings.ts';
import type { Difference } from './scoring/bootstrap.ts';
import type { Metrics } from './scoring/metrics.ts';
import type { Score } from './scoring/score.ts';

export interface Backtest {
  settings: ResolvedBacktestSettings;
  /** `settings` before the preset and the data filled anything in: these are saved, and apply to other data. */
  chosenSettings: BacktestSettings;
  /** What a replay of the trades needs besides `settings`. Not part of the JSON. */
  overrides: Overrides;
  /** The import settings that differ from their defaults. */
  importSettings: ImportInput;
  data: { name: string; hash: string; synthetic: boolean; assets: readonly string[]; universe: boolean };
  /** The file of dated weights that the first run traded. */
  weightsFile?: { name: string; hash: string };
  /** From the first executed rebalance to the end: the dates of every series below. */
  dates: string[];
  /** The first is the one reported in full. */
  runs: Run[];
  benchmark?: Score & { label: string };
  /** Every other run, and the benchmark, against the first run. */
  differences: Difference[];
  /** The candidates that most of the first run's windows cannot use. */
  leftOut: LeftOutAsset[];
  /** Of the first run, if the universe has sectors. */
  sectorWeights?: SectorWeights;
  /** With the review preset. */
  review?: Review;
  /** What could make the result wrong, most severe first. */
  findings: Finding[];
  elapsedMs: number;
}

export interface Run extends Variant, Score {
  label: string;
  cash: number[];
  rebalances: Rebalance[];
  /** `row` is the date's index in the panel, and `assets` the number eligible. */
  skipped: { date: string; row: number; assets: number; code: string; message: string }[];
  events: HoldingEvent[];
  /** Present only if it differs materially from this run. */
  otherReading?: OtherReading;
}

/** The run repeated with each of `events` read the other way. */
export interface OtherReading {
  metrics: Metrics;
  /** Largest effect first. The first offer keeps the run's reading, and the second takes the other. */
  events: (AmbiguousEvent & { description: string; offers: SuggestedFix[] })[];
  /** The same two, for all of the events at once. */
  offers: SuggestedFix[];
}

/** `held` indexes `data.assets`. */
export type Rebalance = Target & TradingTotals & { date: string; calibratedVolatility: number | null };

export interface AmbiguousEvent {
  kind: 'jump' | 'suspected-split' | 'adjusted-split' | 'fall' | 'rise' | 'bad-tick' | 'delisting';
  security: string;
  date: string;
  /** The move in question, as a return. For a delisting, the loss under the other reading. */
  move: number;
  /** To first order, the change of that date's equity under the other reading. Zero if it was not held then. */
  effect: number;
}

/** A settlement, or a held move that may be a data error. */
export interface HoldingEvent extends Omit<HoldingIncident, 'kind'> {
  kind: Exclude<HoldingIncident['kind'], 'move'> | 'suspected-split' | 'fall' | 'rise';
  date: string;
  security: string;
  /** What the move from `before` to `after` is worth, as a fraction of the equity at that close. */
  effect: number;
}

export interface Review {
  conditions: { name: string; met: boolean; detail: string; offers?: SuggestedFix[] }[];
  /** `ours` is in-sample if the run is split. */
  figures: { metric: keyof Metrics; published: number; ours: number | null }[];
}
