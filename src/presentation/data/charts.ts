import { bisectLeft, bisectRight } from 'd3-array';
import { formatCount, formatPercent, formatSignificant } from '../../common/format.ts';
import { getSeries, type Panel } from '../../engine/panel/panel.ts';
import type { Quality } from '../../engine/panel/quality.ts';
import { COLORS } from '../charts/colors.ts';
import type { PlotSpec } from '../charts/frame/spec.ts';
import { area, line, ruleX } from '../charts/marks.ts';

const CONTEXT_DATE_COUNT = 90;

/** The number of assets on each date, stacked by whether they have a value and, if not, why. */
export function buildCoverageChart({ dates, assets }: Panel, { coverage, lateListings }: Quality): PlotSpec {
  const { live, present } = coverage;
  const total = assets.length;
  const listingDates = lateListings.map(({ date }) => date).sort();
  const listed = dates.map((date) => total - listingDates.length + bisectRight(listingDates, date));
  const hasGaps = live.some((count, t) => count > present[t]);
  const hasEnded = listed.some((count, t) => count > live[t]);
  const hasLate = listingDates.length > 0;
  const layers = [
    { y: present, label: 'With a value', color: COLORS.accent, opacity: 0.45 },
    hasGaps && { from: present, y: live, label: 'In a gap', color: COLORS.error, opacity: 0.9 },
    hasEnded && { from: live, y: listed, label: 'Ended', color: COLORS.warning, opacity: 0.45 },
    hasLate && { from: listed, y: total, label: 'Not yet listed', color: COLORS.muted, opacity: 0.18 },
  ];
  return {
    y: { label: 'Securities', format: formatCount, zero: true },
    height: 300,
    labels: 'legend',
    marks: layers.map((layer) => layer && area(dates, { x: (date) => date, step: true, ...layer })),
  };
}

/** One asset's closes or returns: those around `date` if it is given, otherwise all. */
export function buildAssetChart(panel: Panel, assetName: string, date?: string): PlotSpec {
  const dateIndex = date === undefined ? 0 : bisectLeft(panel.dates, date);
  const from = Math.max(dateIndex - CONTEXT_DATE_COUNT, 0);
  const to = date === undefined ? panel.dates.length : dateIndex + CONTEXT_DATE_COUNT;
  const y = getSeries(panel, panel.assets.indexOf(assetName)).subarray(from, to);
  const isPrices = panel.kind === 'prices';
  return {
    y: isPrices
      ? { label: 'Close', type: 'log', format: (close) => formatSignificant(close, 4) }
      : { label: 'Return', format: formatPercent },
    height: 260,
    labels: 'none',
    marks: [
      date !== undefined && ruleX(date, { color: COLORS.warning, dash: 'dashed' }),
      line(panel.dates.slice(from, to), { x: (day) => day, y, label: assetName, color: COLORS.accent }),
    ],
  };
}
