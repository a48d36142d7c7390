import { formatCount, formatDegrees } from '../../../common/format.ts';
import type { Resampling } from '../../../engine/diagnosis/result.ts';
import type { Axis, FigureSpec } from '../../charts/frame/spec.ts';
import { bars, COLORS, line, points, ruleX, type PlotSpec } from '../../charts/marks.ts';
import { buildFanChart } from '../../simulation/fan.ts';
import { meansWithErrorBars } from '../../simulation/sweeps.ts';
import {
  describePublishedAngles,
  ESTIMATORS,
  findComparableAngles,
  PUBLISHED_ANGLES,
} from '../resampling-summary.ts';
import { formatWholeDegrees } from '../summary-text.ts';
import { getBarChartHeight } from './checks.ts';

const ANGLE_AXIS: Axis = { format: formatDegrees, domain: [0, 90], ticks: [0, 30, 60, 90] };

/** The Simulate view's protractors, for the resampled windows of one length. */
export function buildResampledAnglesFigure(resampling: Resampling): FigureSpec {
  const { dates, paths, factors } = resampling;
  const anglesDeg = findComparableAngles(dates);
  return {
    id: 'resampled-angles',
    title: `The whole miss in ${formatCount(paths)} resampled windows of ${formatCount(dates)} returns`,
    caption: `Each faint ray is one window; they pile up on the rim, and the arrow is their mean. The shaded wedge is the mean large-p floor${anglesDeg.length > 0 ? ', and the diamond the paper’s angle' : ''}. ${describePublishedAngles(resampling)}`,
    panels: factors.map(({ pathAnglesDeg, angleDeg, floorDeg }, j) => ({
      ...buildFanChart({
        angles: Float64Array.from(pathAnglesDeg),
        mean: angleDeg.mean,
        floor: floorDeg.mean,
        published: anglesDeg.at(j),
      }),
      title: `Factor ${j + 1}: ${formatWholeDegrees(angleDeg.mean)}${j < anglesDeg.length ? ` (the paper: ${anglesDeg[j]}°)` : ''}`,
    })),
    sideBySide: true,
  };
}

export function buildAccuracyFigure({ factors }: Resampling): FigureSpec {
  return {
    id: 'resampled-accuracy',
    title: 'Floor, corrected floor and estimate against the truth',
    caption:
      'Mean angles out of the true factors’ span, over the resampled windows. A bar that stops short of the dashed line understates the error.',
    panels: factors.map((factor, j): PlotSpec => {
      const rows = [
        ...ESTIMATORS.map(({ key, label, color }) => ({ label, color, angle: factor[`${key}Deg`].mean })),
        { label: 'Truth', color: COLORS.measured, angle: factor.outOfSubspaceDeg.mean },
      ];
      return {
        title: `Factor ${j + 1}`,
        height: getBarChartHeight(rows.length),
        labels: 'none',
        x: ANGLE_AXIS,
        marks: [
          rows.map(({ label, color, angle }) =>
            bars([angle], { x: angle, y: () => label, color, label: 'Mean angle' }),
          ),
          ruleX(factor.outOfSubspaceDeg.mean, { color: COLORS.measured, dash: 'dashed' }),
        ],
      };
    }),
    sideBySide: true,
  };
}

/** `lengths` must not be empty. */
export function buildLengthsFigure(lengths: Resampling[]): FigureSpec {
  const x = lengths.map(({ dates }) => dates);
  const published = PUBLISHED_ANGLES.toSorted((a, b) => a.dates - b.dates);
  const sizes = published
    .map(({ assets, dates }) => `${formatCount(assets)} stocks at n = ${dates}`)
    .join(', ');
  return {
    id: 'resampled-lengths',
    title: 'The whole miss, by the length of the window',
    caption: `Whiskers are two standard errors. The paper’s model has ${sizes}. A long window shares more of its dates with the truth, which lowers its miss a little.`,
    panels: lengths[0].factors.map((_, j): PlotSpec => {
      const angles = lengths.map(({ factors }) => factors[j].angleDeg);
      return {
        title: `Factor ${j + 1}`,
        height: 280,
        labels: 'legend',
        x: { label: 'Returns, n', type: 'log', format: formatCount },
        y: ANGLE_AXIS,
        marks: [
          line(angles, { x, y: 'mean', color: COLORS.measured, tip: false }),
          meansWithErrorBars(angles, { x, label: 'Your market', r: 3.5 }),
          j < published[0].anglesDeg.length &&
            points(published, {
              x: 'dates',
              y: ({ anglesDeg }) => anglesDeg[j],
              label: 'The paper',
              color: COLORS.published,
              symbol: 'diamond',
            }),
        ],
      };
    }),
    sideBySide: true,
  };
}
