import { pairs, range } from 'd3-array';
import { formatCount, formatDegrees } from '../../common/format.ts';
import type { HistoryNeeded, HistoryPoint } from '../../engine/simulation/studies.ts';
import { annotation, COLORS, line, ruleX, ruleY, type PlotSpec } from '../charts/marks.ts';
import { meansWithErrorBars } from './sweeps.ts';

const STEPS_PER_INTERVAL = 24;

/** The mean angle at each date count tried, against the target. */
export function buildHistoryChart(
  { angle, dates, points }: HistoryNeeded,
  noun: 'Days' | 'Dates' = 'Days',
): PlotSpec {
  const color = COLORS.accent;
  const curveStyle = { color: COLORS.muted, dash: 'dotted', tip: false } as const;
  return {
    labels: 'none',
    x: { label: `${noun}, n`, format: formatCount, zero: true },
    y: { label: 'Mean miss (degrees)', format: formatDegrees, zero: true },
    marks: [
      ruleY(angle, { color, dash: 'dashed' }),
      annotation(`target ${angle}°`, { x: 0, y: angle, color, anchor: 'start', dx: 4, dy: 12 }),
      dates !== null && ruleX(dates, { label: `${formatCount(dates)} ${noun.toLowerCase()}`, color }),
      line(interpolateAngles(points), { x: 'dates', y: 'angle', ...curveStyle }),
      meansWithErrorBars(
        points.map(({ angleDeg }) => angleDeg),
        { x: points.map((point) => point.dates), label: 'Mean miss', r: 4.5 },
      ),
    ],
  };
}

/** Interpolates linearly in 1/angle², since the angle falls about as 1/√n. */
export function interpolateAngles(points: HistoryPoint[]): { dates: number; angle: number }[] {
  return pairs(points).flatMap(([from, to]) => {
    const [start, end] = [from, to].map(({ angleDeg }) => 1 / angleDeg.mean ** 2);
    return range(STEPS_PER_INTERVAL + 1).map((step) => ({
      dates: from.dates + ((to.dates - from.dates) * step) / STEPS_PER_INTERVAL,
      angle: 1 / Math.sqrt(start + ((end - start) * step) / STEPS_PER_INTERVAL),
    }));
  });
}
