import type { Panel } from '../../panel/panel.ts';
import { isInSpans, type OverrideOptions } from '../overrides.ts';
import type { ResolvedBacktestSettings } from '../resolve-settings.ts';
import { getCloses, type PortfolioState } from './portfolio-state.ts';

/** Something that happened to a holding between trades. */
export interface HoldingIncident {
  /** `delisting`, `jump` and `write-off` settle the holding; after a `move` it is still held. */
  kind: 'delisting' | 'jump' | 'write-off' | 'move';
  /** The date's and the asset's indexes in the panel. These names are in the public result. */
  row: number;
  asset: number;
  shares: number;
  /** The holding's latest close before this date. */
  before: number;
  /** The close on this date; for a delisting, the price it was settled at. */
  after: number;
}

export type SettlementRules = OverrideOptions &
  Pick<ResolvedBacktestSettings, 'settleAfter' | 'haircut' | 'jumpFactor' | 'jumpRows'>;

/** Wide enough to include a three-for-two split, so that suspected splits can be matched to incidents. */
const MAX_INCIDENT_FALL_RATIO = 0.75;
const MIN_INCIDENT_RISE_RATIO = 1.3;

/** Revalues the holdings at the closes of `dateIndex`, before any trading, and settles those that meet a rule. */
export function markToMarket(
  portfolio: PortfolioState,
  panel: Panel,
  dateIndex: number,
  rules: SettlementRules,
): HoldingIncident[] {
  const closes = getCloses(panel);
  const { assetIndexes, lastCloses, lastCloseIndexes, shares } = portfolio;
  const { length } = panel.dates;
  const { overrides } = rules;
  const incidents: HoldingIncident[] = [];
  for (let i = 0; i < assetIndexes.length; i++) {
    const assetIndex = assetIndexes[i];
    const before = lastCloses[assetIndex];
    let after = closes[assetIndex * length + dateIndex];
    let kind: HoldingIncident['kind'] | undefined;
    if (Number.isNaN(after)) {
      if (overrides?.writeOffIndexes[assetIndex] === dateIndex) {
        kind = 'write-off';
        after = 0;
      } else {
        if (dateIndex - lastCloseIndexes[assetIndex] !== rules.settleAfter) continue;
        // With a later close it is halted, and stays invested. Only the holdings depend on this look ahead.
        const laterCloses = closes.subarray(assetIndex * length + dateIndex, (assetIndex + 1) * length);
        if (laterCloses.some((close) => close >= 0)) continue;
        kind = 'delisting';
        after = before * (1 - (overrides?.haircuts[assetIndex] ?? rules.haircut));
      }
    } else {
      lastCloses[assetIndex] = after;
      lastCloseIndexes[assetIndex] = dateIndex;
      if (after > MAX_INCIDENT_FALL_RATIO * before && after < MIN_INCIDENT_RISE_RATIO * before) continue;
      const history = closes.subarray(assetIndex * length, assetIndex * length + dateIndex);
      const isReal = isInSpans(overrides?.realMoves[assetIndex], dateIndex);
      kind = after === 0 ? 'write-off' : !isReal && isJump(after, history, rules) ? 'jump' : 'move';
    }
    incidents.push({ kind, row: dateIndex, asset: assetIndex, shares: shares[assetIndex], before, after });
  }
  if (incidents.length > 0) settleHoldings(portfolio, incidents);
  return incidents;
}

/** A jump settles at the previous close, so that an unadjusted reverse split does not count as a gain. */
export function getSettlementPrice({ kind, before, after }: Omit<HoldingIncident, 'row' | 'asset'>): number {
  return kind === 'jump' ? before : after;
}

function settleHoldings(portfolio: PortfolioState, incidents: HoldingIncident[]): void {
  for (const incident of incidents) {
    if (incident.kind === 'move') continue;
    portfolio.cash += incident.shares * getSettlementPrice(incident);
    portfolio.shares[incident.asset] = 0;
  }
  portfolio.assetIndexes = portfolio.assetIndexes.filter((assetIndex) => portfolio.shares[assetIndex] > 0);
}

/** A look-back date with no close uses the close before it. */
function isJump(close: number, history: Float64Array, { jumpFactor, jumpRows }: SettlementRules): boolean {
  if (jumpRows === 0) return false;
  for (let dateIndex = history.length - 1; dateIndex >= 0; dateIndex--) {
    if (close < jumpFactor * history[dateIndex]) return false;
    if (dateIndex <= history.length - jumpRows && history[dateIndex] > 0) break;
  }
  return true;
}
