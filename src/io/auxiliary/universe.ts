import { Refusal, type Finding } from '../../common/finding.ts';
import { formatCountWithNoun, formatTruncatedList } from '../../common/format.ts';
import type { Market, Universe } from '../../engine/panel/market.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { detectDecimalMark } from '../cells/decimal-mark.ts';
import { normalizeLabel } from '../cells/name.ts';
import { NumberReader } from '../cells/number.ts';
import type { MarketFiles } from '../loaded-market.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import type { RawPanelResult } from '../series/read-raw-panel.ts';
import { openFiles } from '../tables/open.ts';
import { peekTable, type SourceTable } from '../tables/table.ts';
import { readAuxiliaryFile } from './settings.ts';
import { UniverseCollector } from './universe-collector.ts';
import { findUniverseColumns, hasMarketCaps, isUndated, type UniverseColumns } from './universe-columns.ts';

/** Reads the universe from its own file, from the price file's columns, or from `universeTables`. */
export function loadUniverse(
  files: MarketFiles,
  universeTables: SourceTable[],
  { namesByKey, reading }: RawPanelResult,
  settings: ImportSettings,
): ReturnType<typeof readUniverse> | undefined {
  const { universe, prices } = files;
  if (universe)
    return readAuxiliaryFile(settings, {}, (fileSettings) =>
      readUniverse(openFiles([universe], fileSettings.encoding), universe.name, namesByKey, fileSettings),
    );
  if (settings.ownUniverse) {
    if (reading.layout !== 'long')
      throw new Refusal({
        code: 'no-universe',
        message: `ownUniverse requires the long layout, but the layout is ${reading.layout}.`,
        remedy: 'Provide a universe file.',
      });
    return readUniverse(openFiles(prices, settings.encoding), reading.file, namesByKey, settings);
  }
  if (universeTables.length === 0 || !settings.bundledUniverse) return undefined;
  const tablesByFile = universeTables.map((table) => [table]);
  return readAuxiliaryFile(settings, {}, (fileSettings) =>
    readUniverse(tablesByFile, universeTables[0].file, namesByKey, fileSettings),
  );
}

/** Suggested and never applied automatically, because a universe changes which assets a backtest may hold. */
export function suggestOwnUniverse({ reading }: RawPanelResult): Finding[] {
  const columns = reading.layout === 'long' ? findUniverseColumns([reading.columns]) : undefined;
  if (!columns || !hasMarketCaps(columns)) return [];
  const offers = [{ label: 'Take the universe from this file', settings: { ownUniverse: true } }];
  const message = 'The file’s own columns give market caps, so it can also serve as the universe.';
  return [{ code: 'own-universe', severity: 'note', message, offers }];
}

export function checkUniverseStart({ panel: { dates }, universe }: Market): Finding[] {
  const [first, last] = [universe?.snapshots[0].date, dates[dates.length - 1]];
  if (first === undefined || first < last) return [];
  const message = `The universe starts on ${first} and the panel ends on ${last}, so nothing could ever be held.`;
  const remedy = 'Use a universe for the panel’s dates, or none.';
  return [{ code: 'late-universe', severity: 'warning', message, remedy }];
}

/** The panel's asset names, keyed by their identifiers in the price file. */
type AssetNamesByKey = Map<string, string>;

/** Reads the dated membership, with each member under its asset name in the panel. */
async function readUniverse(
  files: AsyncIterable<SourceTable[]> | SourceTable[][],
  file: string,
  namesByKey: AssetNamesByKey,
  settings: ImportSettings,
): Promise<{ universe: Universe; findings: Finding[] }> {
  const collector = new UniverseCollector(settings, createNameMatcher(namesByKey));
  let firstColumns: UniverseColumns | undefined;
  for await (const sheets of files) {
    for (const table of sheets.filter(
      ({ sheet }) => !sheet || (settings.sheet ?? sheet) === sheet || settings.sheet === '*',
    )) {
      const { head, batches } = await peekTable(table);
      const columns = findUniverseColumns(head);
      if (!columns) continue;
      firstColumns ??= columns;
      collector.beginTable(table.file, head, columns);
      const firstRow = columns.headerRow + 1;
      const numericColumns = [columns.marketCap, columns.price].filter((column) => column !== undefined);
      const mark =
        settings.decimal === 'auto'
          ? (await detectDecimalMark(table, { head, firstRow, columns: numericColumns })).mark
          : settings.decimal;
      const numberReader = new NumberReader(mark);
      let rowNumber = 0;
      for await (const batch of batches) {
        for (const row of batch)
          if (rowNumber++ >= firstRow) collector.add(row, rowNumber - 1, columns, numberReader, table.file);
      }
      if (settings.sheet !== '*') break;
    }
  }
  const { snapshots, dateCount } = collector.finish();
  if (!firstColumns || snapshots.length === 0) {
    throw createParseError({ file }, 'no-universe', 'no identifier column with data rows was found.', {
      remedy:
        'A universe has a header such as date, ticker, market_cap, type, sector; or ticker, start, end.',
    });
  }
  const universe = { snapshots };
  return { universe, findings: buildUniverseFindings(universe, dateCount, firstColumns, namesByKey, file) };
}

/** Matches names exactly, or else ignoring letter case and a Bloomberg suffix such as "US Equity". */
function createNameMatcher(namesByKey: AssetNamesByKey): (key: string, ticker: string) => string {
  const normalizeName = (name: string): string =>
    name
      .normalize('NFKC')
      .replace(/ [A-Z]{2} Equity$/i, '')
      .toUpperCase();
  const assetNames = new Set(namesByKey.values());
  const namesByNormalized = new Map([...assetNames].map((name) => [normalizeName(name), name]));
  return (key, ticker) => {
    const name = ticker || key;
    if (namesByKey.has(key)) return namesByKey.get(key) as string;
    return assetNames.has(name) ? name : (namesByNormalized.get(normalizeName(name)) ?? name);
  };
}

function buildUniverseFindings(
  { snapshots }: Universe,
  dateCount: number,
  columns: UniverseColumns,
  namesByKey: AssetNamesByKey,
  file: string,
): Finding[] {
  const members = [...new Set(snapshots.map((snapshot) => snapshot.members).flat())];
  const tickers = new Set(members.map(({ ticker }) => ticker));
  const assetNames = [...namesByKey.values()];
  const matchedCount = assetNames.filter((name) => tickers.has(name)).length;
  if (matchedCount === 0) {
    const cause = `none of its names (${formatTruncatedList([...tickers], quoteCell, 3)}) is in the panel (${formatTruncatedList(assetNames, quoteCell, 3)}).`;
    throw createParseError({ file }, 'universe-unmatched', cause, {
      remedy: 'Use the same identifiers in both files.',
    });
  }
  if (!members.some(({ commonStock }) => commonStock)) {
    const cause = `the column ${quoteCell(columns.labels[columns.type ?? columns.adr ?? columns.shareFlags[0]?.column ?? 0])} marks no security as a common stock.`;
    throw createParseError({ file }, 'no-common-stock', cause, {
      remedy: 'Write "stock" or "common" there for those that are, or remove the column.',
    });
  }

  const findings: Finding[] = [];
  const addFinding = (code: string, severity: Finding['severity'], message: string): void =>
    void findings.push({ code, severity, message, place: { file } });
  const notes = [
    columns.date === undefined &&
      columns.year !== undefined &&
      'A year’s list counts as known on 31 December, and is used for the year after.',
    snapshots.length < dateCount &&
      `Of its ${formatCountWithNoun(dateCount, 'date')}, only the last of each month or year is kept.`,
    !hasMarketCaps(columns) && 'It has no market caps.',
  ];
  const summary = `The universe, from ${file}, has ${formatCountWithNoun(snapshots.length, 'snapshot')}${isUndated(columns) ? '' : `, the last of ${snapshots[snapshots.length - 1].date},`} and names ${matchedCount.toLocaleString('en-US')} of the panel’s ${formatCountWithNoun(assetNames.length, 'security', 'securities')}.`;
  addFinding('universe', 'note', [summary, ...notes].filter(Boolean).join(' '));
  if (isUndated(columns)) {
    const message = 'The universe has no dates, so today’s members are used for the past as well.';
    addFinding('undated-universe', 'warning', message);
  }
  const spellings = new Set([...tickers].map(normalizeLabel));
  const misspelledNames = assetNames.filter(
    (name) => !tickers.has(name) && /[^\p{L}\p{N}]/u.test(name) && spellings.has(normalizeLabel(name)),
  );
  if (misspelledNames.length > 0) {
    const message = `The universe spells some tickers with other punctuation, so they are never candidates: ${formatTruncatedList(misspelledNames)}.`;
    addFinding('universe-spelling', 'warning', message);
  }
  return findings;
}
