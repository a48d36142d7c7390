// Theorem 3: the invariant spectrum and the changing error as the true directions rotate. `turn` is in whole degrees.

import { formatDegrees, formatNumber, formatSignificant } from '../../common/format.ts';
import type { Dial } from '../../engine/simulation/dial.ts';
import { bars, COLORS, line, points, ruleY, type PlotSpec } from '../charts/marks.ts';
import type { Table } from '../table.ts';
import { buildFanChart } from './fan.ts';
import { createErrorAxis, getLimitLineStyle, getTheoremLabel } from './format.ts';

const MAX_EIGENVALUE_COUNT = 12;

export function buildDialSpectrumChart({ eigenvalues }: Dial): PlotSpec {
  const values = eigenvalues.slice(0, MAX_EIGENVALUE_COUNT);
  return {
    title: 'What the data show, at any turn',
    height: 320,
    x: { label: 'Component', type: 'band' },
    y: { label: 'Eigenvalue', format: formatSignificant },
    marks: [bars(values, { x: (_, j) => j + 1, y: values, color: COLORS.muted })],
  };
}

export function buildDialAngleChart(dial: Dial, direction: number, turn: number): PlotSpec {
  const { angleDeg } = dial.positions[turn].factors[direction];
  return {
    ...buildFanChart({ angles: new Float64Array(), mean: angleDeg, floor: dial.factors[direction].floorDeg }),
    title: `The miss of direction ${direction + 1}`,
    height: 310,
  };
}

export function buildDialErrorChart(
  dial: Dial,
  direction: number,
  turn: number,
  theoremsApply = true,
): PlotSpec {
  const rows = dial.positions.map(({ turnDeg, factors }) => ({ turnDeg, ...factors[direction] }));
  return {
    title: 'Every turn fits the data alike',
    height: 320,
    labels: 'legend',
    x: createErrorAxis('degrees', 'Turn of the truth'),
    y: { ...createErrorAxis('degrees', 'Miss'), format: formatDegrees },
    marks: [
      ruleY(dial.factors[direction].floorDeg, { label: 'floor', color: COLORS.floor, row: 1 }),
      line(rows, { x: 'turnDeg', y: 'limitTotalDeg', ...getLimitLineStyle(theoremsApply) }),
      line(rows, { x: 'turnDeg', y: 'angleDeg', label: 'Measured', color: COLORS.measured }),
      points([rows[turn]], { x: 'turnDeg', y: 'angleDeg', r: 5.5, color: COLORS.measured, tip: false }),
    ],
  };
}

export function buildDialErrorTable(dial: Dial, turn: number, theoremsApply: boolean): Table<number> {
  const errors = dial.positions[turn].factors;
  const format = formatDegrees;
  return {
    label: 'The complete error at this turn',
    rows: [...errors.keys()],
    columns: [
      { label: 'Direction', value: (j) => String(j + 1) },
      { label: 'Floor, from the data', value: (j) => dial.factors[j].floorDeg, format },
      { label: getTheoremLabel(theoremsApply), value: (j) => errors[j].limitTotalDeg, format },
      { label: 'Measured miss', value: (j) => errors[j].angleDeg, format },
    ],
  };
}

/** A k × k matrix over the factors. */
export function buildMatrixTable(label: string, rows: number[][], digits: number): Table<number[]> {
  const format = (value: number): string => formatNumber(value, digits);
  return {
    label,
    rows,
    columns: rows.map((_, j) => ({ label: `Factor ${j + 1}`, value: (row) => row[j], format })),
  };
}
