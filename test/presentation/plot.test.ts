import * as fc from 'fast-check';
import { render } from 'svelte/server';
import { describe, expect, test } from 'vitest';
import { formatPercent } from '../../src/common/format.ts';
import Drawing from '../../src/presentation/charts/frame/Drawing.svelte';
import { computeLayout } from '../../src/presentation/charts/frame/layout.ts';
import { buildCurvePath } from '../../src/presentation/charts/frame/paths.ts';
import { buildPlotTable } from '../../src/presentation/charts/frame/plot-table.ts';
import * as marks from '../../src/presentation/charts/marks.ts';

const { area, band, bars, boxes, cells, errorBars, histogram, line, points, ruleX, ruleY, shade, text } =
  marks;
const renderSvg = (spec) =>
  render(Drawing, { props: { label: 'Test', layout: computeLayout(spec, 760) } }).body;
const getTickLabels = (spec, axis, width = 760) =>
  computeLayout(spec, width)[axis].ticks.map(({ text }) => text);
const createLine = (xs, ys, options = {}) => line(xs, { x: xs, y: ys, ...options });

test('no missing or infinite value reaches the drawing, on any scale', async () => {
  const value = fc.oneof(
    fc.double({ min: -1e9, max: 1e9 }),
    fc.constantFrom(NaN, null, undefined, Infinity, 0),
  );
  const type = fc.constantFrom('linear', 'log', 'band');
  await fc.assert(
    fc.property(
      fc.array(fc.record({ x: value, y: value, z: value }), { maxLength: 6 }),
      type,
      type,
      (data, x, y) => {
        const all = [
          ...[line, area, points, bars].map((mark) => mark(data, { x: 'x', y: 'y', label: 'Series' })),
          ...[band, errorBars].map((mark) => mark(data, { x: 'x', low: 'y', high: 'z' })),
          boxes(data, { x: 'x', low: 'y', q1: 'y', median: 'z', q3: 'z', high: 'z' }),
          cells(data, { x: 'x', y: 'y', value: 'z' }),
          text(data, { x: 'x', y: 'y', text: () => 'Words' }),
          shade(data, { from: 'x', to: 'z' }),
          histogram(data.map(({ z }) => z)),
          ruleX(data[0]?.x, { label: 'Rule' }),
          ruleY(data[0]?.y, { label: 'Rule' }),
        ];
        expect(renderSvg({ marks: all, x: { type: x }, y: { type: y } })).not.toMatch(
          /NaN|Infinity|null|undefined/,
        );
      },
    ),
  );
});

test('a gap in a series breaks its line', () => {
  const [{ d }] = computeLayout({ marks: [createLine([1, 2, 3, 4, 5], [1, 2, NaN, 4, 5])] }, 600).paths;
  expect(d.match(/[ML]/g).join('')).toBe('MLML');
});

test('markup in a category name is escaped', () => {
  const svg = renderSvg({ marks: [bars(['<script>', '__proto__'], { y: (name) => name, x: [1, 2] })] });
  expect(svg).toContain('&lt;script>');
  expect(svg).toContain('__proto__');
  expect(svg).not.toContain('<script');
});

test('overlapping end labels are separated, and become a legend in a narrow plot', () => {
  const spec = { marks: ['a', 'b', 'c'].map((label) => createLine([0, 1], [1, 0], { label })) };
  const getLabelYs = (width) =>
    computeLayout(spec, width).foreground.flatMap((shape) => (shape.text ? shape.y : []));
  const [first, second, third] = getLabelYs(760).toSorted((a, b) => a - b);
  expect(Math.min(second - first, third - second)).toBeGreaterThan(12);
  expect(new Set(getLabelYs(340)).size).toBe(1);
});

test('a square plot has equal sides', () => {
  const { x, y } = computeLayout({ marks: [createLine([0, 1], [0, 1])], square: true }, 900);
  expect(x.range[1] - x.range[0]).toBe(y.range[0] - y.range[1]);
});

describe('ticks', () => {
  test('are round on a log axis', () => {
    expect(getTickLabels({ marks: [createLine([20, 250], [0, 1])], x: { type: 'log' } }, 'x')).toEqual([
      '20',
      '50',
      '100',
      '200',
    ]);
  });

  test('take the unit of the format, without its trailing zeros', () => {
    const spec = { marks: [createLine([0, 1], [0, 0.1])], y: { format: formatPercent } };
    expect(getTickLabels(spec, 'y')).toEqual(['0%', '2%', '4%', '6%', '8%', '10%']);
  });

  test('are fewer where the format has too few digits to distinguish them', () => {
    const spec = {
      marks: [createLine([0, 1], [0, 0.025])],
      y: { format: (fraction) => formatPercent(fraction, 0) },
    };
    expect(getTickLabels(spec, 'y')).toEqual(['0%', '1%', '2%']);
  });

  test('include the year on any date range', () => {
    expect(getTickLabels({ marks: [createLine(['2019-06-03', '2024-06-28'], [0, 1])] }, 'x')).toContain(
      '2022',
    );
    expect(
      getTickLabels({ marks: [createLine(['2022-03-31', '2022-06-30'], [0, 1])] }, 'x').join(),
    ).toContain('2022');
  });
});

describe('the table', () => {
  test('joins series on x, and reports a stacked area as its thickness', () => {
    const table = buildPlotTable({
      x: { label: 'n' },
      marks: [
        area([2, 1], { x: [2, 1], from: [1, 2], y: [4, 8], label: 'Top' }),
        createLine([2, 3], [5, 6], { label: 'Line' }),
        createLine([2, 3], [0, 0], { tip: false }),
      ],
    });
    expect(table.columns.map(({ label }) => label)).toEqual(['n', 'Top', 'Line']);
    expect(table.rows).toEqual([
      [1, 6, null],
      [2, 3, 5],
      [3, null, 6],
    ]);
  });

  test('merges series with the same label into one column, unless their values conflict', () => {
    const createLabelledLine = (xs, ys) => createLine(xs, ys, { label: 'Share' });
    expect(
      buildPlotTable({ marks: [createLabelledLine([1], [5]), createLabelledLine([2], [6])] }).rows,
    ).toEqual([
      [1, 5],
      [2, 6],
    ]);
    expect(
      buildPlotTable({ marks: [createLabelledLine([1], [5]), createLabelledLine([1], [6])] }).rows,
    ).toEqual([[1, 5, 6]]);
  });

  test('keeps every point of a scatter, even at one x', () => {
    const { rows } = buildPlotTable({
      marks: [points([1, 2, 3], { x: [1, 1, 0], y: (y) => y, label: 'Paths' })],
    });
    expect(rows).toEqual([
      ['Paths', 0, 3],
      ['Paths', 1, 1],
      ['Paths', 1, 2],
    ]);
  });

  test('of a histogram counts every value once', () => {
    const { rows } = buildPlotTable({ marks: [histogram([0, 1, 44, 45, 90], { domain: [0, 90], bins: 2 })] });
    expect(rows).toEqual([
      [22.5, 3],
      [67.5, 2],
    ]);
  });
});

test('step curves hold each value, an isolated point is closed, and an area returns along its baseline', () => {
  expect(
    buildCurvePath(
      [
        [0, 1],
        [2, 3],
        [4, NaN],
        [5, 6],
      ],
      true,
    ),
  ).toBe('M0,1L2,1L2,3M5,6Z');
  expect(
    buildCurvePath(
      [
        [0, 1, 8],
        [2, 3, 9],
      ],
      true,
    ),
  ).toBe('M0,1L2,1L2,3L2,9L2,8L0,8Z');
});
