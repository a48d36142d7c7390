import type { Finding } from '../common/finding.ts';
import type { Market } from '../engine/panel/market.ts';
import type { Quality } from '../engine/panel/quality.ts';
import type { ImportInput, ImportSettings } from '../settings/import.ts';

/** A file or pasted text. `name` gives the asset's name if the content does not. */
export interface Source {
  name: string;
  data: BlobLike | Uint8Array | string;
}

/** The subset of Blob that the reader uses. */
export interface BlobLike {
  size: number;
  slice(start: number, end: number): { arrayBuffer(): Promise<ArrayBuffer> };
}

export interface MarketFiles<FileType = Source> {
  prices: FileType[];
  universe?: FileType;
  benchmark?: FileType;
  riskFree?: FileType;
}

export interface LoadedMarket {
  market: Market;
  name: string;
  synthetic: boolean;
  /** Hash of the screened panel, universe, benchmark and risk-free series. */
  hash: string;
  findings: Finding[];
  quality: Quality;
  /** Absent unless the data were read from files. */
  reading?: ParseSummary;
  /** The import settings that differ from the defaults. */
  importSettings?: ImportInput;
}

type ResolvedSetting<Key extends keyof ImportSettings> = Exclude<ImportSettings[Key], 'auto' | undefined>;

/** How the first table was parsed, for the user to check. */
export interface ParseSummary {
  file: string;
  tables: number;
  layout: ResolvedSetting<'layout'>;
  values: ResolvedSetting<'values'>;
  dateOrder: ResolvedSetting<'dateOrder'>;
  /** Every date order in use, if the tables differ. */
  dateOrders?: ResolvedSetting<'dateOrder'>[];
  decimal: ResolvedSetting<'decimal'>;
  /** The columns by which the closes were adjusted. Absent unless the table has a column that could adjust them. */
  adjustments?: string[];
  valueColumn?: string;
  idColumn?: string;
  dateColumn?: string;
  sheet?: string;
  /** The alternatives for the value column, for the identifier and date columns, and for the sheet. */
  fields: string[];
  columns: string[];
  sheets: string[];
  preview: TablePreview;
}

/** The top left corner of the table as text, with the role detected for each row and column. */
export interface TablePreview {
  rows: { number: number; role: 'skipped' | 'header' | 'data'; cells: string[] }[];
  columns: { number: number; role?: ColumnRole }[];
}

export type ColumnRole = 'date' | 'identifier' | 'value' | 'unused';
