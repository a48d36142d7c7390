import { ascending } from 'd3-array';
import { Refusal } from '../common/finding.ts';
import { formatDayNumber, parseDayNumber } from '../engine/panel/calendar.ts';
import { computeMarketHash, type Universe } from '../engine/panel/market.ts';
import type { Panel } from '../engine/panel/panel.ts';
import { generateSyntheticMarket } from '../engine/synthetic/market.ts';
import { importSettings, type ImportInput } from '../settings/import.ts';
import { resolveSettings } from '../settings/schema.ts';
import type { LoadedMarket } from './loaded-market.ts';
import { screenWithFindings } from './screen-panel.ts';

/** Plain arrays, screened like a file. */
export function loadArrays(
  arrays: PanelArrays,
  universe: Universe | undefined,
  input: ImportInput,
): LoadedMarket {
  const { panel, findings, quality } = screenWithFindings(
    createPanelFromArrays(arrays),
    resolveSettings(importSettings, input),
  );
  const snapshots = universe?.snapshots.toSorted((a, b) => ascending(a.date, b.date));
  const market = snapshots ? { panel, universe: { snapshots } } : { panel };
  return { market, name: 'Arrays', synthetic: false, hash: computeMarketHash(market), findings, quality };
}

/** The synthetic market, screened and labelled like one from a file. */
export function loadSynthetic(seed = 1): LoadedMarket {
  const generated = generateSyntheticMarket({ seed });
  // The generator makes no split or data error, so every move is real.
  const notSplits = [...generated.panel.assets];
  const { panel, findings, quality } = screenWithFindings(generated.panel, { notSplits });
  const market = { ...generated, panel };
  const name = seed === 1 ? 'Synthetic market' : `Synthetic market, seed ${seed}`;
  return { market, name, synthetic: true, hash: computeMarketHash(market), findings, quality };
}

export interface PanelArrays {
  /** YYYY-MM-DD, in any order. */
  dates: readonly string[];
  assets: readonly string[];
  /** One row per date, one entry per asset. Null, undefined and NaN are missing. */
  rows: readonly ArrayLike<number | null | undefined>[];
  /** Defaults to prices. Returns are decimal fractions. */
  kind?: Panel['kind'];
}

export function createPanelFromArrays({ dates, assets, rows, kind = 'prices' }: PanelArrays): Panel {
  if (kind !== 'prices' && kind !== 'returns')
    throwBadPanel(`kind is "${kind}"; expected "prices" or "returns".`);
  if (rows.length !== dates.length)
    throwBadPanel(`rows.length (${rows.length}) differs from dates.length (${dates.length}).`);
  for (const date of dates) {
    const day = parseDayNumber(date);
    if (!Number.isInteger(day) || formatDayNumber(day) !== date)
      throwBadPanel(`"${date}" in dates is not a date in the format YYYY-MM-DD.`);
  }
  assertUnique(dates, 'dates');
  assertUnique(assets, 'assets');

  const order = [...dates.keys()].sort((a, b) => ascending(dates[a], dates[b]));
  const values = new Float64Array(assets.length * dates.length);
  order.forEach((sourceIndex, dateIndex) => {
    const entries = rows[sourceIndex];
    if (entries.length !== assets.length)
      throwBadPanel(`rows[${sourceIndex}] has ${entries.length} entries, for ${assets.length} assets.`);
    for (let assetIndex = 0; assetIndex < assets.length; assetIndex++) {
      const value = entries[assetIndex] ?? NaN;
      if (typeof value !== 'number')
        throwBadPanel(`rows[${sourceIndex}][${assetIndex}] is not a number: its type is ${typeof value}.`);
      values[assetIndex * dates.length + dateIndex] = value;
    }
  });
  return { kind, dates: order.map((sourceIndex) => dates[sourceIndex]), assets: [...assets], values };
}

function assertUnique(labels: readonly string[], parameterName: string): void {
  const seen = new Set<string>();
  for (const label of labels) {
    if (seen.has(label)) throwBadPanel(`"${label}" appears twice in ${parameterName}.`);
    seen.add(label);
  }
}

function throwBadPanel(message: string): never {
  throw new Refusal({ code: 'bad-panel', message });
}
