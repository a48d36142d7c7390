// The details of one rebalance. A result keeps only totals, so these are recomputed on request.

import type { Universe } from '../panel/market.ts';
import type { Panel } from '../panel/panel.ts';
import { findExclusionCause, type ExclusionCause } from '../windows/eligibility.ts';
import { getWindowRanges } from './estimate.ts';
import { executeChunk, type ExecutionChunk, type ExecutionObserver } from './execution/execute.ts';
import { isExcluded, type BacktestOptions } from './overrides.ts';
import {
  findSnapshotBefore,
  selectLargestMembers,
  type ScheduledRebalance,
  type UniverseOptions,
} from './schedule.ts';

/** `Reason` is a sentence in the public result, and an `AuditReason` in the engine. */
export interface Audit<Reason = string> {
  date: string;
  /** The dates of the first and last return of each window. */
  short: [string, string];
  anchor: [string, string];
  leftOut: { security: string; reason: Reason }[];
  /** Every targeted or held asset, largest target first. `weight` is what is held after trading. */
  positions: { security: string; target: number; weight: number; shares: number }[];
  orders: { security: string; shares: number; price: number; commission: number }[];
  skippedOrders: { security: string; reason: Reason }[];
  /** The factor by which the buys were scaled to fit the cash. */
  buyScale: number;
}

export type AuditReason =
  | { code: ExclusionCause; span: 'short' | 'anchor' }
  | { code: 'no-close'; isHeld: boolean }
  | { code: 'not-in-universe'; snapshotDate: string }
  | { code: 'not-largest'; top: number }
  | { code: 'no-snapshot' | 'no-prices' | 'not-common' | 'excluded' };

/** `chunk` ends on the rebalance's date. `leftOut` lists only candidates: see `listUniverseExclusions`. */
export function auditChunk(
  panel: Panel,
  settings: BacktestOptions,
  shortLength: number,
  rebalance: ScheduledRebalance,
  chunk?: ExecutionChunk,
): Audit<AuditReason> {
  const { assets: assetNames, dates } = panel;
  const ranges = getWindowRanges(rebalance.dateIndex, shortLength, settings.anchor);
  const audit: Audit<AuditReason> = {
    date: dates[rebalance.dateIndex],
    short: [dates[ranges.short.from], dates[ranges.short.to - 1]],
    anchor: [dates[ranges.anchor.from], dates[ranges.anchor.to - 1]],
    leftOut: Array.from(rebalance.candidates ?? assetNames.keys()).flatMap(
      (assetIndex): Audit<AuditReason>['leftOut'] => {
        if (isExcluded(settings, assetIndex, rebalance.dateIndex))
          return [{ security: assetNames[assetIndex], reason: { code: 'excluded' } }];
        for (const span of ['short', 'anchor'] as const) {
          const code = findExclusionCause(panel, assetIndex, ranges[span], settings.screens);
          if (code) return [{ security: assetNames[assetIndex], reason: { code, span } }];
        }
        return [];
      },
    ),
    positions: [],
    orders: [],
    skippedOrders: [],
    buyScale: 1,
  };

  const allocation = chunk?.allocations.find(({ row }) => row === rebalance.dateIndex);
  const targets = new Map(
    Array.from(allocation?.held ?? [], (assetIndex, i) => [assetIndex, allocation?.weights[i] ?? 0]),
  );
  const observe: ExecutionObserver = ({
    dateIndex,
    portfolio: { assetIndexes, shares, lastCloses },
    equity,
    execution,
  }) => {
    if (dateIndex !== rebalance.dateIndex) return;
    audit.positions = Array.from(new Set([...targets.keys(), ...assetIndexes]), (i) => ({
      security: assetNames[i],
      target: targets.get(i) ?? 0,
      weight: equity && (shares[i] * lastCloses[i]) / equity,
      shares: shares[i],
    })).sort((a, b) => b.target - a.target || b.weight - a.weight);
    if (!execution) return;
    audit.orders = execution.orders.map(({ assetIndex, ...order }) => ({
      security: assetNames[assetIndex],
      ...order,
    }));
    audit.skippedOrders = execution.untradable.map((i) => ({
      security: assetNames[i],
      reason: { code: 'no-close', isHeld: shares[i] > 0 },
    }));
    audit.buyScale = execution.buyScale;
  };
  if (chunk) executeChunk(panel, settings, chunk, observe);
  return audit;
}

/** The candidates that have no prices, then why each priced asset is not a candidate on `date`. */
export function listUniverseExclusions(
  universe: Universe,
  date: string,
  assetNames: readonly string[],
  options: UniverseOptions,
): Audit<AuditReason>['leftOut'] {
  const snapshot = findSnapshotBefore(universe, date);
  if (!snapshot) return assetNames.map((security) => ({ security, reason: { code: 'no-snapshot' } }));
  const members = new Map(snapshot.members.map((member) => [member.ticker, member]));
  const selected = new Set(selectLargestMembers(snapshot, options).map(({ ticker }) => ticker));
  const priced = new Set(assetNames);
  const getReason = (ticker: string): AuditReason => {
    const member = members.get(ticker);
    if (!priced.has(ticker)) return { code: 'no-prices' };
    if (!member) return { code: 'not-in-universe', snapshotDate: snapshot.date };
    return options.commonOnly && !member.commonStock
      ? { code: 'not-common' }
      : { code: 'not-largest', top: options.top };
  };
  return [...selected.difference(priced), ...priced.difference(selected)].map((security) => ({
    security,
    reason: getReason(security),
  }));
}
