import type { Finding } from '../common/finding.ts';
import { formatCountWithNoun, formatTruncatedList } from '../common/format.ts';
import { computeMarketHash, type Market } from '../engine/panel/market.ts';
import type { Quality } from '../engine/panel/quality.ts';
import {
  importSettings,
  pickNonDefaultSettings,
  type ImportInput,
  type ImportSettings,
} from '../settings/import.ts';
import { resolveSettings } from '../settings/schema.ts';
import { readBenchmark, readRiskFree } from './auxiliary/return-series.ts';
import { checkUniverseStart, loadUniverse, suggestOwnUniverse } from './auxiliary/universe.ts';
import { isUniverse } from './auxiliary/universe-columns.ts';
import { isNoTableError } from './layouts/detect-layout.ts';
import type { LoadedMarket, MarketFiles, Source } from './loaded-market.ts';
import { createParseError } from './parse-error.ts';
import { screenWithFindings } from './screen-panel.ts';
import { readRawPanel, type RawPanelResult } from './series/read-raw-panel.ts';
import { convertToPanel, inferValueKind } from './series/value-kind.ts';
import { openFiles } from './tables/open.ts';
import type { ProgressCallback, SourceTable } from './tables/table.ts';

const PARSE_PROGRESS_FRACTION = 0.9;

/** Reads price or return files and their auxiliary files into a screened market. */
export async function readMarket(
  files: MarketFiles,
  input: ImportInput = {},
  onProgress?: ProgressCallback,
): Promise<LoadedMarket> {
  const settings = resolveSettings(importSettings, input);
  const universeTables: SourceTable[] = [];
  const parsed = await readPrices(files.prices, settings, universeTables, filterProgress(onProgress));
  const values = settings.values === 'auto' ? inferValueKind(parsed.rawPanel, parsed.hints) : settings.values;
  const screened = screenWithFindings(convertToPanel(parsed.rawPanel, values, parsed.hints), settings);
  const { panel, quality } = screened;
  const market: Market = { panel };
  const findings = [
    ...parsed.findings,
    ...screened.findings,
    ...buildEmptyAssetFindings(parsed, market, quality),
  ];

  const universe = await loadUniverse(files, universeTables, parsed, settings);
  if (universe) market.universe = universe.universe;
  findings.push(...(universe?.findings ?? suggestOwnUniverse(parsed)), ...checkUniverseStart(market));
  for (const [role, readSeries] of [
    ['benchmark', readBenchmark],
    ['riskFree', readRiskFree],
  ] as const) {
    const result = files[role] && (await readSeries(files[role], panel.dates, settings));
    if (result) market[role] = result.series;
    findings.push(...(result?.findings ?? []));
  }

  return {
    market,
    name: getMarketName(files.prices.filter(({ name }) => !universeTables.some(({ file }) => file === name))),
    synthetic: false,
    hash: computeMarketHash(market),
    findings: findings.toSorted((a, b) => Number(a.severity === 'note') - Number(b.severity === 'note')),
    quality,
    reading: { ...parsed.reading, values },
    importSettings: pickNonDefaultSettings(settings),
  };
}

/** Tables that turn out to be universes are appended to `universeTables`. */
async function readPrices(
  sources: Source[],
  settings: ImportSettings,
  universeTables: SourceTable[],
  onProgress: ProgressCallback,
): Promise<RawPanelResult> {
  const tables = openFiles(sources, settings.encoding, (fraction) =>
    onProgress(PARSE_PROGRESS_FRACTION * fraction),
  );
  try {
    return await readRawPanel(
      tables,
      settings,
      (table, head) => isUniverse(head, settings.valueColumn) && universeTables.push(table) > 0,
    );
  } catch (error) {
    if (!isNoTableError(error) || universeTables.length === 0) throw error;
    const cause = 'this table lists securities but has no closes or returns.';
    throw createParseError({ file: universeTables[0].file }, 'only-universe', cause, {
      remedy: 'Load it as the universe, together with a file of prices.',
    });
  }
}

function buildEmptyAssetFindings(
  { namesByKey }: RawPanelResult,
  { panel }: Market,
  { nonStocks }: Quality,
): Finding[] {
  const screenedNames = new Set([...panel.assets, ...nonStocks.map(({ security }) => security)]);
  const empty = [...namesByKey.values()].filter((name) => !screenedNames.has(name));
  if (empty.length === 0) return [];
  const message = `${formatCountWithNoun(empty.length, 'security has', 'securities have')} no value at all: ${formatTruncatedList(empty)}.`;
  return [{ code: 'empty-securities', severity: 'note', message, place: { security: empty[0] } }];
}

/** The file's name, the name of the common directory, or a list of the first files. */
function getMarketName(sources: Source[]): string {
  const [directory] = sources[0].name.split('/');
  if (sources.length === 1) return sources[0].name;
  return sources.every(({ name }) => name.startsWith(`${directory}/`))
    ? directory
    : formatTruncatedList(sources, ({ name }) => name, 2);
}

/** Forwards progress only in steps of 1% or more. */
function filterProgress(onProgress: ProgressCallback | undefined): ProgressCallback {
  let lastFraction = 0;
  return (fraction) => {
    if (fraction >= lastFraction + 0.01) onProgress?.((lastFraction = fraction));
  };
}
