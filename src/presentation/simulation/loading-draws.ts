import { formatDegrees } from '../../common/format.ts';
import type { LoadingSpread } from '../../engine/simulation/studies.ts';
import { COLORS, points, ruleY, type PlotSpec } from '../charts/marks.ts';
import { formatDirection, formatList } from './format.ts';

/** One direction's mean angle under each fixed draw of loadings. `angles` has a row for each draw. */
export function buildLoadingDrawChart(
  angles: number[][],
  direction: number,
  { drawCount, selectedDraw, published }: { drawCount: number; selectedDraw?: number; published?: number },
): PlotSpec {
  const y = angles.map((row) => row[direction]);
  const ring = { symbol: 'ring', r: 8, color: COLORS.accent, tip: false } as const;
  return {
    title: formatDirection(direction),
    height: 280,
    labels: 'none',
    x: { label: 'Draw of loadings', domain: [-1, drawCount] },
    y: { label: 'Mean miss (degrees)', format: formatDegrees },
    marks: [
      points(y, { x: (_, draw) => draw, y, label: 'Mean miss', color: COLORS.measured, r: 3.5 }),
      published !== undefined &&
        ruleY(published, { label: 'published', color: COLORS.published, width: 1.75 }),
      selectedDraw !== undefined &&
        selectedDraw < y.length &&
        points([selectedDraw], { x: selectedDraw, y: y[selectedDraw], ...ring }),
    ],
  };
}

export function describeLoadingSpread({ angles, factors }: LoadingSpread, directionCount: number): string {
  if (angles.length < 2) return 'One draw is in; a spread takes two.';
  const deviations = factors.slice(0, directionCount).map(({ deviation }) => formatDegrees(deviation));
  return directionCount === 1
    ? `Over ${angles.length} draws, the mean miss has a standard deviation of ${deviations[0]}.`
    : `Over ${angles.length} draws, the mean misses have standard deviations of ${formatList(deviations)}.`;
}
