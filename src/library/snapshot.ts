// Workers cache a panel by object identity, but a caller can edit its arrays. Jobs therefore run on a private copy,
// which is reused for as long as it equals the caller's panel.

import { isEqual } from 'es-toolkit';
import { computeMarketHash, type Market } from '../engine/panel/market.ts';
import type { Panel } from '../engine/panel/panel.ts';
import type { LoadedMarket } from '../io/loaded-market.ts';
import type { Pool } from '../runtime/pool.ts';

/** By pool, so that the copies are freed with the workers that cache them. */
const snapshotsByPool = new WeakMap<Pool, WeakMap<Panel, Panel>>();
const hashesBySnapshot = new WeakMap<Panel, { auxiliaryJson: string; hash: string }>();

/** `loaded` with a copy of its current panel, and with the hash of its current values. */
export function takeSnapshot(loaded: LoadedMarket, pool: Pool): LoadedMarket {
  const market = { ...loaded.market, panel: getPanelSnapshot(loaded.market.panel, pool) };
  return {
    ...loaded,
    market,
    // Lazy, because only backtests use it.
    get hash() {
      return getMarketHash(market);
    },
  };
}

function getPanelSnapshot(panel: Panel, pool: Pool): Panel {
  const snapshots = snapshotsByPool.get(pool) ?? new WeakMap<Panel, Panel>();
  snapshotsByPool.set(pool, snapshots);
  const { values, ...labels } = panel;
  const cached = snapshots.get(panel);
  if (cached && isEqual({ ...cached, values }, panel) && areBitwiseEqual(cached.values, values))
    return cached;
  const snapshot = { ...structuredClone(labels), values: values.slice() };
  snapshots.set(panel, snapshot);
  return snapshot;
}

/** Serialising the auxiliary data, to detect an edit, takes a fraction of the time that hashing them does. */
function getMarketHash(market: Market): string {
  const { panel, ...auxiliaryData } = market;
  const auxiliaryJson = JSON.stringify(auxiliaryData);
  const cached = hashesBySnapshot.get(panel);
  if (cached?.auxiliaryJson === auxiliaryJson) return cached.hash;
  const hash = computeMarketHash(market);
  hashesBySnapshot.set(panel, { auxiliaryJson, hash });
  return hash;
}

/** Compares bit patterns, so that NaN equals NaN. */
function areBitwiseEqual(first: Float64Array, second: Float64Array): boolean {
  if (first.length !== second.length) return false;
  const [a, b] = [first, second].map(
    ({ buffer, byteOffset, length }) => new BigInt64Array(buffer, byteOffset, length),
  );
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}
