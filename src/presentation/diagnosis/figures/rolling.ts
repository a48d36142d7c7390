import { clamp } from 'es-toolkit';
import { formatCount, formatDegrees, formatNumber, formatPercent } from '../../../common/format.ts';
import { MAX_DATE_VARIANCE_RATIO } from '../../../engine/diagnosis/assess.ts';
import type {
  RollingDiagnosis,
  RollingPoint,
  RollingSeries,
} from '../../../engine/diagnosis/rolling-result.ts';
import { formatDayNumber, parseDayNumber } from '../../../engine/panel/calendar.ts';
import type { Axis, FigureSpec, Mark, PlotSpec } from '../../charts/frame/spec.ts';
import { COLORS, getFactorColor, line, points, ruleY, shade } from '../../charts/marks.ts';
import { describeRollingFlags, describeRollingStudy, findLeadingRollingFactor } from '../rolling-summary.ts';

/** Shared by all the charts of one rolling diagnosis. */
export interface RollingChartOptions {
  factorIndex: number;
  dateDomain: [string, string];
}

type PointAccessor = (point: RollingPoint) => number | null | undefined;

const ANGLE_AXIS: Axis = { format: formatDegrees, domain: [0, 90], ticks: [0, 30, 60, 90] };

/** One panel per window length. */
export function buildRollingErrorsFigure(study: RollingDiagnosis, options: RollingChartOptions): FigureSpec {
  return {
    id: 'rolling-floors',
    title: `Factor ${options.factorIndex + 1}’s estimated error and large-p floor, before rotation`,
    caption: `${describeRollingStudy(study)}. Where a floor does not apply, a ring marks it and its line follows the repaired window.`,
    panels: study.series.map((series) => buildErrorsChart(series, options)),
    sideBySide: true,
  };
}

/** The factor counts, the volatilities, the date variance ratio and the direction change between windows. */
export function buildRollingConditionsFigure(
  series: RollingSeries,
  options: RollingChartOptions,
): FigureSpec {
  return {
    id: 'rolling-conditions',
    title: `The ${series.window}-return windows as they are`,
    caption: 'Windows that share dates turn less than their errors would suggest.',
    panels: buildConditionCharts(series, options),
    sideBySide: true,
  };
}

function buildErrorsChart(series: RollingSeries, options: RollingChartOptions): PlotSpec {
  const j = options.factorIndex;
  const getEstimate: PointAccessor = (point) => findLeadingRollingFactor(point, j)?.estimatedErrorDeg;
  const getFloor: PointAccessor = ({ factors, repair }) =>
    [factors[j], repair?.factors[j]].find((factor) => factor && factor.status !== 'unreliable')?.floorDeg;
  const note = (point: RollingPoint): string => describeRollingFlags(point, j);
  return {
    ...buildTimeChart(series, options, [
      buildSeriesLine(series, 'Estimate', COLORS.estimate, getEstimate, { note }),
      buildSeriesLine(series, 'Floor', COLORS.floor, getFloor),
      points(series.points, {
        x: 'end',
        y: (point) => (findLeadingRollingFactor(point, j)?.status === 'doubtful' ? getEstimate(point) : null),
        label: 'Doubtful',
        color: COLORS.warning,
        symbol: 'diamond',
        r: 2,
        opacity: 1,
        tip: false,
      }),
      points(series.points, {
        x: 'end',
        y: ({ factors }) => (factors[j].status === 'unreliable' ? factors[j].floorDeg : null),
        label: 'Misleading floor',
        color: COLORS.error,
        symbol: 'ring',
        r: 2.5,
        opacity: 1,
      }),
    ]),
    title: `${series.window}-return windows`,
    y: ANGLE_AXIS,
  };
}

function buildConditionCharts(series: RollingSeries, options: RollingChartOptions): PlotSpec[] {
  const j = options.factorIndex;
  const buildChart = (title: string, y: Axis, marks: Mark[]): PlotSpec => ({
    ...buildTimeChart(series, options, marks),
    title,
    y,
  });
  const formatRatio = (ratio: number): string => `${formatNumber(ratio, 1)}×`;
  return [
    buildChart('Estimated number of factors', { format: formatCount, zero: true }, [
      buildSeriesLine(series, 'Bai–Ng', COLORS.published, (point) => point.factorCounts?.baiNg, { width: 1 }),
      buildSeriesLine(series, 'Ahn–Horenstein', COLORS.muted, (point) => point.factorCounts?.ahnHorenstein, {
        width: 1,
        dash: 'dashed',
      }),
      buildSeriesLine(series, 'Onatski', COLORS.accent, (point) => point.factorCounts?.onatski, {
        width: 2.25,
      }),
    ]),
    buildChart('Yearly volatility of a security', { format: (y) => formatPercent(y, 0), zero: true }, [
      buildSeriesLine(series, 'Total', COLORS.ink, (point) => point.volatility),
      buildSeriesLine(series, 'Specific', COLORS.accent, (point) => point.specificVolatility),
    ]),
    buildChart('Specific variance, top dates over the median', { format: formatRatio, zero: true }, [
      ruleY(MAX_DATE_VARIANCE_RATIO, { label: 'limit', color: COLORS.error, dash: 'dashed' }),
      buildSeriesLine(series, 'Ratio', COLORS.ink, (point) => point.dateRatio),
    ]),
    buildChart('Angle to the window before', ANGLE_AXIS, [
      buildSeriesLine(series, `Factor ${j + 1}`, getFactorColor(j), (point) => point.turnDeg[j]),
    ]),
  ];
}

function buildSeriesLine(
  series: RollingSeries,
  label: string,
  color: string,
  y: PointAccessor,
  style = {},
): Mark {
  return line(series.points, { x: 'end', y, label, color, ...style });
}

/** Shades the windows in which the selected factor's floor is unreliable. */
function buildTimeChart(series: RollingSeries, options: RollingChartOptions, marks: Mark[]): PlotSpec {
  const getDay = (i: number): number =>
    parseDayNumber(series.points[clamp(i, 0, series.points.length - 1)].end);
  const getMidpoint = (i: number, offset: number): string =>
    formatDayNumber(Math.round((getDay(i) + getDay(i + offset)) / 2));
  const ranges = series.points.flatMap(({ factors }, i) =>
    factors[options.factorIndex].status === 'unreliable'
      ? { from: getMidpoint(i, -1), to: getMidpoint(i, 1) }
      : [],
  );
  return {
    height: 220,
    labels: 'legend',
    pointer: 'x',
    x: { type: 'time', domain: options.dateDomain },
    marks: [
      shade(ranges, { from: 'from', to: 'to', label: 'Unreliable floor', color: COLORS.error, opacity: 0.1 }),
      marks,
    ],
  };
}
