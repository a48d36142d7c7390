import { version } from '../../../package.json';
import type { Finding } from '../../common/finding.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import type { Table } from '../table.ts';

/** One element of a report. */
export type ReportBlock =
  | { kind: 'title' | 'heading' | 'subheading' | 'lede' | 'paragraph' | 'note' | 'code'; text: string }
  | { kind: 'finding'; finding: Finding }
  /** `columnCount` is the number of panels in a row: one by default. */
  | { kind: 'figure'; figure: FigureSpec; columnCount?: number }
  | { kind: 'table'; table: Table<unknown>; collapsed: boolean };

export type DataIdentity = Pick<LoadedMarket, 'name' | 'hash' | 'synthetic' | 'findings' | 'importSettings'>;

const MAX_EXPANDED_ROWS = 40;

/** Yields nothing for an empty table, and collapses a long one. */
export function* generateTableBlock<Row>(table: Table<Row>): Generator<ReportBlock> {
  if (table.rows.length > 0) yield { kind: 'table', table, collapsed: table.rows.length > MAX_EXPANDED_ROWS };
}

export function* generateTitleBlocks(
  subject: string,
  { name, hash, synthetic }: DataIdentity,
): Generator<ReportBlock> {
  yield { kind: 'note', text: `eigenfloor ${version} · data hash ${hash}` };
  yield { kind: 'title', text: `${subject} of ${name}${synthetic ? ' (not real data)' : ''}` };
}

export function* generateSettingsBlocks(
  settings: object,
  { findings, importSettings = {} }: DataIdentity,
): Generator<ReportBlock> {
  yield { kind: 'heading', text: 'How can it be repeated?' };
  yield {
    kind: 'paragraph',
    text: 'Each setting is a flag of the command, a control on the page and a key in the library.',
  };
  yield { kind: 'code', text: JSON.stringify({ settings, importSettings }, null, 2) };
  if (findings.length > 0) yield { kind: 'subheading', text: 'What reading the data found' };
  yield* listFindingBlocks(findings);
}

export function listFindingBlocks(findings: Finding[]): ReportBlock[] {
  return findings.map((finding) => ({ kind: 'finding', finding }));
}
