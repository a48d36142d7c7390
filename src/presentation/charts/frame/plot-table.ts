import type { CsvCell } from '../../../io/export/csv.ts';
import { buildArrayTable, type Table } from '../../table.ts';
import { listMarks, type NumberFormatter, type PlotSpec, type PlotValue } from './spec.ts';
import { collectTooltipTargets, getAxisName, listSeriesColumns } from './tooltip-data.ts';

/** The data of a figure's plots as one table. With several plots, the first column names the panel. */
export function buildFigureTable(label: string, specs: PlotSpec[]): Table<CsvCell[]> {
  if (specs.length === 1) return { ...buildPlotTable(specs[0]), label };
  const columns: { label: string; format?: NumberFormatter }[] = [{ label: 'Panel' }];
  const sparseRows = specs.flatMap((spec, panelIndex) => {
    const table = buildPlotTable(spec);
    const columnIndexes: number[] = [];
    for (const { label, format } of table.columns) {
      const index = columns.findIndex((other, i) => other.label === label && !columnIndexes.includes(i));
      columnIndexes.push(index > 0 ? index : columns.push({ label, format }) - 1);
    }
    return table.rows.map((cells) => {
      const row: CsvCell[] = [spec.title ?? spec.y?.label ?? String(panelIndex + 1)];
      cells.forEach((cell, i) => (row[columnIndexes[i]] = cell));
      return row;
    });
  });
  const rows = sparseRows.map((row) => columns.map((_, i) => row[i] ?? null));
  return buildArrayTable(label, columns, rows);
}

/** One row per tooltip target. Series with the same label use one column unless their values conflict. */
export function buildPlotTable(spec: PlotSpec): Table<CsvCell[]> {
  const { pointer, targets } = collectTooltipTargets(spec);
  const dataBySeries = Map.groupBy(
    targets.flatMap(({ data }, row) => data.map((datum) => ({ ...datum, row }))),
    ({ series }) => series,
  );
  const columns: { label: string; format?: NumberFormatter; cells: PlotValue[] }[] = [];
  if (pointer !== 'xy') {
    const cells = targets.map((target) => target[pointer]);
    columns.push({ label: getAxisName(spec, pointer), format: spec[pointer]?.format, cells });
  } else if ([...dataBySeries.keys()].some(({ label }) => label)) {
    columns.push({ label: 'Series', cells: targets.map(({ data }) => data[0].series.label ?? '') });
  }

  for (const series of listMarks(spec).flatMap((mark) => mark.series ?? [])) {
    const data = dataBySeries.get(series) ?? [];
    const noteLabel = pointer === 'xy' || !series.label ? 'Note' : `${series.label}, note`;
    const notes = series.notes ? [{ label: noteLabel, values: series.notes, format: undefined }] : [];
    for (const { label, format, values } of [...listSeriesColumns(spec, pointer, series), ...notes]) {
      const isCompatible = (cells: PlotValue[]): boolean =>
        data.every(({ row, index }) => cells[row] === undefined || Object.is(cells[row], values[index]));
      let column = columns.find((other) => other.label === label && isCompatible(other.cells));
      if (!column) columns.push((column = { label, format, cells: [] }));
      for (const { row, index } of data) column.cells[row] = values[index];
    }
  }
  const rows = targets.map((_, row) => columns.map(({ cells }) => cells[row] ?? null));
  return buildArrayTable(spec.title ?? '', columns, rows);
}
