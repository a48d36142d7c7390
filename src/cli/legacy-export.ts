// Recognises the exports of eigenfloor 1.0, which have no manifest.

import { createReadStream } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { csvParseRows } from 'd3-dsv';

interface LegacyExport {
  /** The JSON file that every such export has, and a pattern that its start matches. */
  marker: [name: string, pattern: RegExp];
  /** The start of each table, by file name. */
  headers: Record<string, RegExp>;
}

/** A table whose header a user's file could also have. It must agree with a table that was written with it. */
interface AmbiguousTable {
  companion: string;
  isConsistent(path: string, companionPath: string): Promise<boolean>;
}

const SAMPLE_BYTES = 1024;
/** The longest time between the writes of a table and of its companion. */
const MAX_WRITE_DELAY_MS = 60_000;
/** Weights below `zeroWeight` are omitted, so a rebalance's weights sum to slightly less than 1. */
const WEIGHT_SUM_TOLERANCE = 1e-3;
const DATE_LENGTH = 'YYYY-MM-DD'.length;

const LEGACY_EXPORTS: LegacyExport[] = [
  {
    marker: ['settings.json', /^\{\s*"format": "eigenfloor-backtest"/],
    headers: {
      'equity.csv': /^date,equity,cash,drawdown,forecast_volatility[,\n]/,
      'trades.csv': /^date,security,action,shares,price,commission,cash_flow\n/,
      'weights.csv': /^date,security,weight\n/,
    },
  },
  {
    marker: ['diagnosis.json', /^\{("assets":\d+,"dates":\d+,"start":"[\d-]+","end":"[\d-]+",)?"centring":"/],
    headers: {
      'diagnosis.json': /^\{/,
      'floors.csv': /^factor,eigenvalue,status,flags,floor,corrected_floor,floor_deg,/,
      'spectrum.csv': /^rank,eigenvalue\n/,
      'dates.csv': /^date,mean_squared_residual\n/,
      'histories.csv': /^date(,factor_\d+)+\n/,
      'loadings.csv': /^security,sector(,loading_\d+)+,specific_variance,fit\n/,
      'variance-explained.csv': /^factor,share\n/,
      'fitted-returns.csv': /^date,/,
      'rolling.csv': /^window,end,factor,assets,status,flags,floor,corrected_floor,/,
    },
  },
];

const AMBIGUOUS_TABLES: Partial<Record<string, AmbiguousTable>> = {
  'weights.csv': { companion: 'trades.csv', isConsistent: doWeightsMatchTrades },
  'fitted-returns.csv': { companion: 'loadings.csv', isConsistent: doReturnsMatchLoadings },
};

/** The names of the files in `directory` that belong to such an export. */
export async function listLegacyExportFiles(directory: string): Promise<string[]> {
  const names: string[] = [];
  for (const { marker, headers } of LEGACY_EXPORTS) {
    if (!(await startsWith(join(directory, marker[0]), marker[1]))) continue;
    for (const [name, header] of Object.entries(headers)) {
      if (!(await startsWith(join(directory, name), header))) continue;
      const table = AMBIGUOUS_TABLES[name];
      if (!table || (names.includes(table.companion) && (await matchesCompanion(directory, name, table))))
        names.push(name);
    }
  }
  return names;
}

async function startsWith(path: string, pattern: RegExp): Promise<boolean> {
  const stats = await stat(path).catch(() => undefined);
  if (!stats?.isFile()) return false;
  return pattern.test(await text(createReadStream(path, { end: SAMPLE_BYTES })).catch(() => ''));
}

async function matchesCompanion(directory: string, name: string, table: AmbiguousTable): Promise<boolean> {
  const paths = [join(directory, name), join(directory, table.companion)] as const;
  const [stats, companionStats] = await Promise.all(paths.map((path) => stat(path)));
  if (Math.abs(stats.mtimeMs - companionStats.mtimeMs) > MAX_WRITE_DELAY_MS) return false;
  return table.isConsistent(...paths);
}

/** True if each date's weights sum to 1, and each purchase is of an asset that has a weight on that date. */
async function doWeightsMatchTrades(weightsPath: string, tradesPath: string): Promise<boolean> {
  const purchases = generatePurchaseKeys(tradesPath);
  try {
    let purchase = await purchases.next();
    let date = '';
    let total = 1;
    const keys = new Set<string>();
    // Both tables ascend by date, so only one date's weights are held in memory.
    const finishDate = async (): Promise<boolean> => {
      while (!purchase.done && keys.has(purchase.value)) purchase = await purchases.next();
      keys.clear();
      return Math.abs(total - 1) <= WEIGHT_SUM_TOLERANCE;
    };
    for await (const line of readDataLines(weightsPath)) {
      if (line.slice(0, DATE_LENGTH) !== date) {
        if (!(await finishDate())) return false;
        [date, total] = [line.slice(0, DATE_LENGTH), 0];
      }
      const separatorIndex = line.lastIndexOf(',');
      keys.add(line.slice(0, separatorIndex));
      total += Number(line.slice(separatorIndex + 1));
    }
    return (await finishDate()) && purchase.done === true;
  } finally {
    await purchases.return(undefined);
  }
}

/** Yields the text "date,security" of each purchase. */
async function* generatePurchaseKeys(tradesPath: string): AsyncGenerator<string> {
  for await (const line of readDataLines(tradesPath)) {
    const key = /^(.*),buy(,[^,]*){4}$/.exec(line)?.[1];
    if (key) yield key;
  }
}

/** True if the columns of the returns are the assets of the loadings, in the same order. */
async function doReturnsMatchLoadings(returnsPath: string, loadingsPath: string): Promise<boolean> {
  const assets = csvParseRows(await readFile(loadingsPath, 'utf8')).map(([asset]) => asset);
  for await (const header of readLines(returnsPath))
    return csvParseRows(header)[0].slice(1).join() === assets.slice(1).join();
  return false;
}

async function* readDataLines(path: string): AsyncGenerator<string> {
  const lines = readLines(path);
  await lines.next();
  yield* lines;
}

async function* readLines(path: string): AsyncGenerator<string> {
  const input = createReadStream(path);
  try {
    yield* createInterface({ input });
  } finally {
    input.destroy();
  }
}
