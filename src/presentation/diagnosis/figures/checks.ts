import { formatCount, formatNumber, formatPercent } from '../../../common/format.ts';
import {
  CONCENTRATED_FRACTION,
  DOMINANT_FRACTION,
  MAX_DATE_VARIANCE_RATIO,
} from '../../../engine/diagnosis/assess.ts';
import type { Checks, FitStatistics, WindowDiagnosis } from '../../../engine/diagnosis/result.ts';
import type { SplitHalf } from '../../../engine/diagnosis/split-half.ts';
import { RANK_TOLERANCE } from '../../../engine/pca/spectrum.ts';
import type { FigureSpec } from '../../charts/frame/spec.ts';
import { band, bars, COLORS, points, ruleX, ruleY, type Mark, type PlotSpec } from '../../charts/marks.ts';

const BAR_PIXELS = 34;
const AXIS_PIXELS = 70;

export function getBarChartHeight(barCount: number): number {
  return AXIS_PIXELS + BAR_PIXELS * barCount;
}

/** Each component's largest asset, against the two thresholds. */
export function buildConcentrationChart({ largest }: Checks['securities']): PlotSpec {
  const rows = largest.map(({ security, share }, j) => ({ name: `${j + 1}: ${security}`, share }));
  const barsInRange = (low: number, high: number, color: string): Mark =>
    bars(
      rows.filter(({ share }) => share > low && share <= high),
      { x: 'share', y: 'name', color, horizontal: true, label: 'Share', legend: false },
    );
  return {
    height: getBarChartHeight(rows.length + 1),
    x: { label: 'Share of the component', format: (value) => formatPercent(value, 0), domain: [0, 1] },
    y: { type: 'band', domain: rows.map(({ name }) => name) },
    marks: [
      barsInRange(-1, CONCENTRATED_FRACTION, COLORS.muted),
      barsInRange(CONCENTRATED_FRACTION, DOMINANT_FRACTION, COLORS.warning),
      barsInRange(DOMINANT_FRACTION, Infinity, COLORS.error),
      ruleX(CONCENTRATED_FRACTION, { color: COLORS.warning, dash: 'dashed' }),
      ruleX(DOMINANT_FRACTION, { color: COLORS.error, dash: 'dashed' }),
    ],
  };
}

/** The mean squared residual by date, as a multiple of the median date's. */
export function buildDatesChart(dates: string[], check: Checks['dates']): PlotSpec {
  const topDates = new Set(check.topDates);
  const rows = dates.map((date, dateIndex) => ({
    date,
    multiple: check.residualVariances[dateIndex] / check.median,
  }));
  const dateBars = (isTop: boolean, label: string, color: string): Mark =>
    bars(rows, {
      x: 'date',
      y: ({ date, multiple }) => (topDates.has(date) === isTop ? multiple : null),
      label,
      color,
      horizontal: false,
    });
  return {
    height: 240,
    y: {
      label: 'Multiple of the median date',
      format: (multiple) => `${formatNumber(multiple, 1)}×`,
      zero: true,
    },
    marks: [
      dateBars(true, 'The top dates', check.passed ? COLORS.accent : COLORS.error),
      dateBars(false, 'Other dates', 'var(--edge)'),
      ruleY(MAX_DATE_VARIANCE_RATIO, { label: 'limit for their mean', color: COLORS.error, dash: 'dashed' }),
    ],
  };
}

export function buildSplitHalfChart(splitHalf: SplitHalf): PlotSpec {
  const rows: [string, number, string][] = [
    ['By the floor', splitHalf.predictedByFloor, COLORS.floor],
    ['By the estimate', splitHalf.predictedByEstimatedError, COLORS.estimate],
    ['Seen', splitHalf.overlap, COLORS.measured],
  ];
  return {
    height: getBarChartHeight(rows.length + 1),
    x: {
      label: 'Overlap of the two halves’ spans',
      format: (value) => formatNumber(value, 3),
      domain: [0, 1],
    },
    marks: rows.map(([name, value, color]) =>
      bars([value], { x: value, y: () => name, color, label: 'Overlap', legend: false }),
    ),
  };
}

/** Every eigenvalue against the band that pure noise would fill, before and after any repair. */
export function buildSpectrumFigure(diagnosis: WindowDiagnosis): FigureSpec {
  const { spectrum, factors, repair } = diagnosis;
  const k = factors.length;
  const aboveBulkCount = spectrum.eigenvalues.slice(k).filter((value) => value > spectrum.bulk.high).length;
  return {
    id: 'spectrum',
    title: 'Every eigenvalue, against what noise alone would give',
    caption: `The band is Marchenko and Pastur’s bulk, for independent noise of one size. ${aboveBulkCount} of the eigenvalues taken as noise lie above it; unequal volatilities and sectors that move together both lift them. Spectrum by ${spectrum.solver}.`,
    panels: repair
      ? [
          { ...buildSpectrumChart(diagnosis, k), title: 'As it is' },
          { ...buildSpectrumChart(repair, k), title: 'Repaired' },
        ]
      : [buildSpectrumChart(diagnosis, k)],
    sideBySide: true,
  };
}

function buildSpectrumChart({ spectrum, factorCounts }: FitStatistics, k: number): PlotSpec {
  const { eigenvalues, bulk } = spectrum;
  const ranked = eigenvalues
    .map((value, i) => ({ rank: i + 1, value }))
    .filter(({ value }) => value > RANK_TOLERANCE * eigenvalues[0]);
  // With p near n the band's lower edge is nearly zero, which a log axis cannot show.
  const low = Math.max(bulk.low, ranked[ranked.length - 1].value / 2);
  const position = { x: 'rank', y: 'value' } as const;
  return {
    height: 340,
    labels: 'legend',
    x: { label: 'Rank', type: 'log', format: formatCount, domain: [0.9, 1.05 * eigenvalues.length] },
    y: {
      label: 'Eigenvalue θ',
      type: 'log',
      format: (value) => value.toExponential(2),
      tickFormat: (value) => value.toExponential(0),
    },
    marks: [
      bulk.high > low &&
        band([1, eigenvalues.length], {
          x: (rank) => rank,
          low,
          high: bulk.high,
          label: 'Noise bulk',
          color: COLORS.muted,
          tip: false,
        }),
      !!factorCounts?.onatski &&
        ruleX(factorCounts.onatski + 0.5, {
          label: `Onatski: k = ${factorCounts.onatski}`,
          color: COLORS.accent,
          dash: 'dashed',
        }),
      points(ranked.slice(0, k), { ...position, label: 'Taken as factors', color: COLORS.accent, r: 5 }),
      points(ranked.slice(k), {
        ...position,
        label: 'Taken as noise',
        color: COLORS.ink,
        r: 2.5,
        opacity: 0.8,
      }),
    ],
  };
}
