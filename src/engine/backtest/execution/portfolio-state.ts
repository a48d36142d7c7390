import { getSeries, type Panel } from '../../panel/panel.ts';

/** A portfolio at a close. The arrays have one entry for each asset of the panel. */
export interface PortfolioState {
  cash: number;
  /** The held assets, ascending. */
  assetIndexes: number[];
  shares: Float64Array;
  /** For a held asset: its latest close, and its date index. */
  lastCloses: Float64Array;
  lastCloseIndexes: Int32Array;
}

export function createPortfolioState(assetCount: number, capital: number): PortfolioState {
  return {
    cash: capital,
    assetIndexes: [],
    shares: new Float64Array(assetCount),
    lastCloses: new Float64Array(assetCount),
    lastCloseIndexes: new Int32Array(assetCount),
  };
}

export function computeEquity({ cash, assetIndexes, shares, lastCloses }: PortfolioState): number {
  let invested = 0;
  for (let i = 0; i < assetIndexes.length; i++)
    invested += shares[assetIndexes[i]] * lastCloses[assetIndexes[i]];
  return cash + invested;
}

const INDEX_BASE = 100;

const closesByPanel = new WeakMap<Panel, Float64Array>();

/**
 * The prices that trade, laid out like the panel's values. Returns compound into an index that is absent on
 * a missing date and resumes from its last level. It is zero on the date of a total loss, and only then.
 */
export function getCloses(panel: Panel): Float64Array {
  if (panel.kind === 'prices') return panel.values;
  let closes = closesByPanel.get(panel);
  if (!closes) closesByPanel.set(panel, (closes = compoundReturns(panel)));
  return closes;
}

function compoundReturns(panel: Panel): Float64Array {
  const closes = new Float64Array(panel.values.length);
  for (let assetIndex = 0, offset = 0; assetIndex < panel.assets.length; assetIndex++) {
    const returns = getSeries(panel, assetIndex);
    let level = INDEX_BASE;
    for (let dateIndex = 0; dateIndex < returns.length; dateIndex++) {
      const close = (closes[offset++] = Math.max(level * (1 + returns[dateIndex]), 0));
      if (close > 0) level = close;
    }
  }
  return closes;
}
