import type { PathShape, PointSymbol } from './spec.ts';

export type Point = [number, number];

export const DASHES = { dashed: '6 5', dotted: '0.5 4.5' };

export function areAllFinite(pixels: number[]): boolean {
  return pixels.every(Number.isFinite);
}

export function buildSegmentPath(x1: number, y1: number, x2: number, y2: number): string {
  return areAllFinite([x1, y1, x2, y2]) ? `M${formatPoint(x1, y1)}L${formatPoint(x2, y2)}` : '';
}

export function buildRectanglePath(x1: number, y1: number, x2: number, y2: number): string {
  if (!areAllFinite([x1, y1, x2, y2])) return '';
  return `M${formatPoint(x1, y1)}H${roundPixel(x2)}V${roundPixel(y2)}H${roundPixel(x1)}Z`;
}

/** Any number of symbols as one path. */
export function buildSymbolPath(symbol: PointSymbol, points: Point[], r: number, color: string): PathShape {
  const repeatOutline = (outline: string): string =>
    points.map(([x, y]) => (areAllFinite([x, y]) ? `M${formatPoint(x, y)}${outline}` : '')).join('');
  // A zero-length stroke with round caps is the cheapest disc to draw.
  if (symbol === 'dot') return { d: repeatOutline('h0'), stroke: color, width: 2 * r };
  const circle = `m${-r},0a${r},${r} 0 1 0 ${2 * r},0a${r},${r} 0 1 0 ${-2 * r},0`;
  if (symbol === 'ring') return { d: repeatOutline(circle), stroke: color, width: 1.5 };
  const square = `m${-r},${-r}h${2 * r}v${2 * r}h${-2 * r}z`;
  if (symbol === 'square') return { d: repeatOutline(square), fill: color };
  const size = roundPixel(1.3 * r);
  return { d: repeatOutline(`m0,${-size}l${size},${size}l${-size},${size}l${-size},${-size}z`), fill: color };
}

/**
 * A polyline through rows of [x, y] or, with rows of [x, y, baseY], a closed area. Non-finite rows are gaps.
 * Written here because d3-shape's bundle does not tree-shake: it adds every curve type to the first screen.
 */
export function buildCurvePath(rows: number[][], step = false): string {
  const runs: number[][][] = [[]];
  for (const row of rows) {
    if (areAllFinite(row)) runs[runs.length - 1].push(row);
    else runs.push([]);
  }
  const listVertices = (run: number[][], column: number): string[] =>
    run.flatMap((row, i) => {
      const vertex = formatPoint(row[0], row[column]);
      return step && i > 0 ? [formatPoint(row[0], run[i - 1][column]), vertex] : vertex;
    });
  const paths = runs.map((run) => {
    if (run.length === 0) return '';
    const baseline = run[0].length > 2 ? listVertices(run, 2).reverse() : [];
    // Closing a single point makes its line cap visible.
    const isClosed = baseline.length > 0 || run.length === 1;
    return `M${listVertices(run, 1).concat(baseline).join('L')}${isClosed ? 'Z' : ''}`;
  });
  return paths.join('');
}

export function formatPoint(x: number, y: number): string {
  return `${roundPixel(x)},${roundPixel(y)}`;
}

function roundPixel(pixel: number): number {
  return Math.round(10 * pixel) / 10;
}
