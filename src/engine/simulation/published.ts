import { listFields } from '../../settings/schema.ts';
import { simulationSettings, type SimulationSettings } from '../../settings/simulation.ts';
import { NO_OPTIONAL_MEASURES, type SimulationCell } from '../../settings/simulation-design.ts';
import type { CellSummary, Estimate } from './summary.ts';

/** A value from the paper of Bernstein, Goldberg, Gunther, Kercheval, Lan, Lin and Yao: 1,000 paths on one draw of loadings. */
export interface PublishedValue extends SimulationCell {
  /** 1-based. */
  factor: number;
  measure: 'angleDeg' | 'floorShare';
  published: number;
}

export interface PublishedComparison extends PublishedValue {
  ours: Estimate;
  difference: number;
}

export interface PublishedTable {
  figures: PublishedComparison[];
  cells: CellSummary[];
  elapsedMs: number;
}

export const PUBLISHED_VALUES: PublishedValue[] = [
  ...createAngles(500, 63, [17, 39, 50]),
  ...createAngles(3000, 20, [30, 56, 66]),
  ...createAngles(3000, 250, [8.5, 19, 24]),
  createFloorFraction(20, 1, 0.885),
  createFloorFraction(20, 3, 0.927),
  createFloorFraction(90, 3, 0.882),
  createFloorFraction(250, 1, 0.917),
  createFloorFraction(250, 3, 0.904),
];

/** Settings that control sampling, and leave the model unchanged. */
const SAMPLING_KEYS = ['assets', 'dates', 'paths', 'seed', 'loadings', 'loadingsDraw', 'solver'];

/** `settings` with every model parameter reset to the paper's value. */
export function applyPaperModel(settings: SimulationSettings): SimulationSettings {
  const model = listFields(simulationSettings).filter(
    ({ key }) => !SAMPLING_KEYS.includes(key) && !(key in NO_OPTIONAL_MEASURES),
  );
  return { ...settings, ...Object.fromEntries(model.map((field) => [field.key, field.default])) };
}

export function isPaperModel(settings: SimulationSettings): boolean {
  const paper = applyPaperModel(settings);
  const serializeValue = (value: unknown): string =>
    String(Array.isArray(value) ? value.slice(0, paper.factors) : value);
  return (Object.keys(paper) as (keyof SimulationSettings)[]).every(
    (key) => serializeValue(settings[key]) === serializeValue(paper[key]),
  );
}

/** Pairs each published value with its estimate in `cells`, which must come from the paper's model. */
export function compareWithPublished(cells: CellSummary[]): PublishedComparison[] {
  return PUBLISHED_VALUES.flatMap((entry) => {
    const cell = cells.find(({ assets, dates }) => assets === entry.assets && dates === entry.dates);
    const ours = cell?.factors[entry.factor - 1][entry.measure];
    return ours ? [{ ...entry, ours, difference: ours.mean - entry.published }] : [];
  });
}

/** The published angles for this model and size; empty if there are none. */
export function getPublishedAngles(settings: SimulationSettings): number[] {
  if (!isPaperModel(settings)) return [];
  return PUBLISHED_VALUES.filter(
    ({ assets, dates, measure }) =>
      measure === 'angleDeg' && assets === settings.assets[0] && dates === settings.dates[0],
  ).map(({ published }) => published);
}

function createAngles(assets: number, dates: number, values: number[]): PublishedValue[] {
  return values.map((published, j) => ({ assets, dates, factor: j + 1, measure: 'angleDeg', published }));
}

function createFloorFraction(dates: number, factor: number, published: number): PublishedValue {
  return { assets: 3000, dates, factor, measure: 'floorShare', published };
}
