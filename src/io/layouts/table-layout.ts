import type { ParseSummary } from '../loaded-market.ts';
import type { AdjustmentRole, LabelRole } from './vocabulary.ts';

/** Where a table keeps its dates, assets and values. Throughout the parser, `column` is a zero-based index. */
export interface TableLayout {
  kind: ParseSummary['layout'];
  /** The zero-based index of the first data row. */
  firstRow: number;
  headerRowIndexes: number[];
  columnCount: number;
  /** Usually one; several when each asset has its own date column. */
  blocks: ColumnBlock[];
  /** Set when each row names its asset. */
  assetId?: AssetIdColumns;
  /** Set when a column names the field that each row holds. Rows of other fields are skipped. */
  fieldNameColumn?: number;
  /** Set when the header names what the values are. */
  field?: ValueField;
  /** Includes the columns that are not read. */
  numericColumns: number[];
  /** The name of each column, or of its field. */
  labels: string[];
  /** The labels of text columns that might have been intended as assets. */
  ignoredLabels: string[];
}

/** Value columns that share their dates. */
export interface ColumnBlock {
  /** One column, or year, month and optionally day. Empty when the dates are in the header. */
  dateColumns: number[];
  /** `label` is an asset name, or a date in the `across` layout. Without it, the row or file names the asset. */
  values: { column: number; label?: string }[];
}

export interface AssetIdColumns {
  columns: number[];
  /** The ticker to display instead of a permanent identifier. */
  tickerColumn?: number;
  /** For merged cells: a blank name or date repeats the one above. */
  fillDown: boolean;
}

export interface ValueField {
  name: string;
  role?: LabelRole;
  /** Every field that could be selected. */
  availableNames: string[];
  adjustmentColumns?: { role: AdjustmentRole; column: number }[];
  delistingReturnColumn?: number;
}
