import { openAsBlob } from 'node:fs';
import { access, constants, readdir, readFile, stat } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import type { Command } from 'commander';
import { Refusal } from '../common/finding.ts';
import { formatCountWithNoun } from '../common/format.ts';
import type { LoadedMarket, Source } from '../io/loaded-market.ts';
import { isIgnoredPath, parsePartition } from '../io/tables/file-names.ts';
import type { JobContext } from '../runtime/pool.ts';
import { importSettings } from '../settings/import.ts';
import { resolveSettings } from '../settings/schema.ts';
import { addSettingFlags, pickGivenSettings } from './job.ts';
import { escapeControlCharacters } from './terminal.ts';

const ERROR_DESCRIPTIONS: Record<string, string> = {
  ENOENT: 'there is no such file',
  EACCES: 'permission is denied',
  EISDIR: 'it is a directory, but a file is expected',
};

/** Adds the `files` argument, the auxiliary file options and the import settings to `command`. */
export function addImportFlags(command: Command): Command {
  command
    .argument(
      '[files...]',
      'Closes or returns: CSV, TSV, gzip, zip, xlsx or Parquet files, or a directory of them',
    )
    .optionsGroup('Reading the files:')
    .option('--synthetic', 'Use the synthetic market in place of files')
    .option('--universe <file>', 'Who could be held at each date')
    .option('--benchmark <file>', 'A series to compare with')
    .option('--risk-free <file>', 'A risk-free rate');
  return addSettingFlags(command, importSettings).optionsGroup('Options:');
}

/** Parses on the calling thread, which is otherwise idle and can stream the files from disk. */
export async function loadMarket(
  paths: string[],
  options: Record<string, unknown>,
  { onProgress }: Pick<JobContext, 'onProgress'>,
): Promise<LoadedMarket> {
  const settings = resolveSettings(importSettings, pickGivenSettings(importSettings, options));
  const auxiliaryPaths = getAuxiliaryPaths(options);
  if (options.synthetic) {
    if (paths.length > 0 || auxiliaryPaths.some(Boolean))
      throw new Refusal({
        code: 'bad-setting',
        message: '--synthetic cannot be combined with files, --universe, --benchmark or --risk-free.',
        remedy: 'Remove --synthetic or the files.',
      });
    return (await import('../io/in-memory-market.ts')).loadSynthetic();
  }
  if (paths.length === 0)
    throw new Refusal({
      code: 'no-files',
      message: 'No file was given.',
      remedy: 'Pass at least one file of closes or returns, or --synthetic.',
    });

  const prices: Source[] = [];
  const names = getSourceNames(paths);
  for (const [i, path] of paths.entries())
    for (const file of await listFiles(path, names[i])) prices.push(await openSource(file.path, file.name));
  const [universe, benchmark, riskFree] = await Promise.all(
    auxiliaryPaths.map((path) => (path === undefined ? undefined : openSource(path, basename(path)))),
  );
  const { readMarket } = await import('../io/read-market.ts');
  return readMarket({ prices, universe, benchmark, riskFree }, settings, (fraction) =>
    onProgress?.({ done: fraction, total: 1, stage: 'reading' }),
  );
}

/** The path of every file that `loadMarket` reads. */
export async function listMarketPaths(paths: string[], options: Record<string, unknown>): Promise<string[]> {
  const files = await Promise.all(paths.map((path) => listFiles(path, '')));
  return [...files.flat().map(({ path }) => path), ...getAuxiliaryPaths(options)].filter(
    (path) => path !== undefined,
  );
}

/** The first line of a command's text. */
export function formatDataHeading({ name, synthetic, findings }: LoadedMarket): string {
  const warningCount = findings.filter(({ severity }) => severity === 'warning').length;
  const notes = [
    synthetic && 'not real data',
    warningCount && `${formatCountWithNoun(warningCount, 'warning')}: see eigenfloor inspect`,
  ];
  return escapeControlCharacters(name) + notes.map((note) => (note ? ` (${note})` : '')).join('');
}

function getAuxiliaryPaths({
  universe,
  benchmark,
  riskFree,
}: Record<string, unknown>): (string | undefined)[] {
  return [universe, benchmark, riskFree] as (string | undefined)[];
}

/** The names appear in results, so they include only partition directories, and the parent if names collide. */
function getSourceNames(paths: string[]): string[] {
  const getNames = (minDepth: number): string[] =>
    paths.map((path) => getPathSuffix(resolve(path), minDepth));
  const names = getNames(1);
  return new Set(names).size === names.length ? names : getNames(2);
}

/** The last `minDepth` segments of `path`, after the partition directories that directly contain them. */
function getPathSuffix(path: string, minDepth: number): string {
  const parent = dirname(path);
  const includesParent = minDepth > 1 || parsePartition(basename(parent));
  return includesParent ? `${getPathSuffix(parent, minDepth - 1)}/${basename(path)}` : basename(path);
}

async function listFiles(path: string, name: string): Promise<{ path: string; name: string }[]> {
  if (!(await wrapFileErrors(path, () => stat(path))).isDirectory()) return [{ path, name }];
  const files = [];
  for (const entry of (await wrapFileErrors(path, () => readdir(path))).sort()) {
    if (!isIgnoredPath(entry)) files.push(...(await listFiles(join(path, entry), `${name}/${entry}`)));
  }
  return files;
}

export function openSource(path: string, name: string): Promise<Source> {
  return wrapFileErrors(path, async () => {
    await access(path, constants.R_OK);
    // A pipe can be read only once, so it is buffered in memory.
    return { name, data: (await stat(path)).isFile() ? await openAsBlob(path) : await readFile(path) };
  });
}

async function wrapFileErrors<Result>(path: string, action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    throw new Refusal({
      code: 'unreadable-file',
      message: `"${path}" cannot be opened: ${ERROR_DESCRIPTIONS[code] ?? message}.`,
      remedy: 'Check the path.',
      place: { file: path },
    });
  }
}
