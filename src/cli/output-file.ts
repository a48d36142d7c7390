// Writes a run's files as one transaction: check every path, write temporary files, then rename them all.

import { randomUUID } from 'node:crypto';
import { fstatSync, renameSync, rmSync, type BigIntStats } from 'node:fs';
import { access, chmod, constants, mkdir, readlink, realpath, stat, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { Refusal } from '../common/finding.ts';
import { formatTruncatedList } from '../common/format.ts';
import {
  computeDigest,
  formatManifest,
  hasSignature,
  isOwnFile,
  loadManifest,
  MANIFEST_NAME,
} from './output-ownership.ts';
import { describeSystemError } from './standard-output.ts';

type FileContent = string | Iterable<string> | AsyncIterable<string>;

/** The content is created lazily, just before it is written. */
export type OutputFile = [path: string, createContent: () => FileContent];

interface OutputTarget {
  /** As the user gave it. */
  path: string;
  /** With symbolic links resolved, so that a link is written through and not replaced. */
  realPath: string;
  /** Absent if there is no file yet. */
  stats?: BigIntStats;
  createContent: () => FileContent;
}

interface StagedFile extends OutputTarget {
  temporaryPath: string;
}

const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Writes all of `outputs`, or changes none of them. Never replaces one of `inputs`; replaces a file that eigenfloor
 * did not write only if `force` is set.
 */
export async function writeOutputs(
  outputs: OutputFile[],
  inputs: (string | undefined)[],
  { force = false }: { force?: boolean } = {},
): Promise<void> {
  if (outputs.length === 0) return;
  const targets = await Array.fromAsync(outputs, resolveTarget);
  await assertNoInputs(targets, inputs);
  const files = targets.filter((target) => !isStream(target));
  if (!force) await assertOwnFiles(files);

  using transaction = new FileTransaction();
  const staged = await Array.fromAsync(files, (target) => transaction.stage(target));
  for (const [directory, group] of groupByDirectory(staged)) {
    const manifest = await createManifestTarget(directory, group);
    if (manifest) await transaction.stage(manifest);
  }
  for (const { path, createContent } of targets.filter(isStream))
    await wrapWriteErrors(path, () => writeFile(path, createContent()));
  transaction.commit();
}

/** Temporary files beside their targets. They are removed on disposal, and if a signal ends the process. */
class FileTransaction implements Disposable {
  readonly #files = new Map<string, StagedFile>();
  readonly #temporaryPaths: string[] = [];

  constructor() {
    for (const signal of TERMINATION_SIGNALS) process.on(signal, this.#onSignal);
  }

  async stage(target: OutputTarget): Promise<StagedFile> {
    const { path, realPath, stats, createContent } = target;
    const temporaryPath = join(dirname(realPath), `.eigenfloor-${randomUUID()}.tmp`);
    await wrapWriteErrors(path, async () => {
      // A rename would succeed on a read-only file.
      if (stats) await access(realPath, constants.W_OK);
      await mkdir(dirname(realPath), { recursive: true });
      this.#temporaryPaths.push(temporaryPath);
      const mode = stats && Number(stats.mode);
      await writeFile(temporaryPath, createContent(), { flag: 'wx', flush: true, mode });
      if (mode) await chmod(temporaryPath, mode);
    });
    const earlier = this.#files.get(realPath);
    if (earlier && (await computeDigest(earlier.temporaryPath)) !== (await computeDigest(temporaryPath)))
      throw createWriteError(path, 'two different outputs have this path', 'Give each its own path.');
    const file = { ...target, temporaryPath };
    this.#files.set(realPath, file);
    return file;
  }

  /** Synchronous, so that no signal handler runs between two renames. If one fails, the others are reverted. */
  commit(): void {
    const renames: [from: string, to: string][] = [];
    const rename = (from: string, to: string): void => {
      renameSync(from, to);
      renames.push([from, to]);
    };
    const backupPaths: string[] = [];
    for (const { path, realPath, stats, temporaryPath } of this.#files.values()) {
      try {
        if (stats) {
          rename(realPath, `${temporaryPath}.old`);
          backupPaths.push(`${temporaryPath}.old`);
        }
        rename(temporaryPath, realPath);
      } catch (error) {
        for (const [from, to] of renames.toReversed()) renameSync(to, from);
        throw createWriteError(path, describeSystemError(error as NodeJS.ErrnoException));
      }
    }
    this.#temporaryPaths.push(...backupPaths);
  }

  [Symbol.dispose](): void {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, this.#onSignal);
    for (const path of this.#temporaryPaths) rmSync(path, { force: true });
  }

  readonly #onSignal = (signal: NodeJS.Signals): void => {
    this[Symbol.dispose]();
    process.kill(process.pid, signal);
  };
}

async function resolveTarget([path, createContent]: OutputFile): Promise<OutputTarget> {
  const stats = await getStats(path);
  if (stats?.isDirectory()) throw createWriteError(path, 'it is a directory', 'Give the path of a file.');
  return { path, realPath: await wrapWriteErrors(path, () => resolveLinks(path)), stats, createContent };
}

/** Like `realpath`, but the file and its directories need not exist. */
async function resolveLinks(path: string): Promise<string> {
  try {
    return await realpath(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || dirname(path) === path) throw error;
  }
  const directory = await resolveLinks(dirname(path));
  const linkTarget = await readlink(path).catch(() => undefined);
  return linkTarget ? resolveLinks(resolve(directory, linkTarget)) : join(directory, basename(path));
}

/** True for a device, a pipe, or the file that standard output or error is redirected to. These are written in place. */
function isStream({ stats }: OutputTarget): boolean {
  if (!stats) return false;
  return (
    !stats.isFile() || [1, 2].some((fd) => getFileId(fstatSync(fd, { bigint: true })) === getFileId(stats))
  );
}

async function assertNoInputs(targets: OutputTarget[], inputs: (string | undefined)[]): Promise<void> {
  const inputStats = await Promise.all(inputs.filter((path) => path !== undefined).map(getStats));
  const inputIds = new Set(inputStats.map((stats) => stats && getFileId(stats)));
  const input = targets.find(({ stats }) => stats?.isFile() && inputIds.has(getFileId(stats)));
  if (!input) return;
  throw new Refusal({
    code: 'overwrites-input',
    message: `${input.path} is one of this run's own input files, so nothing was written.`,
    remedy: 'Choose another output path or directory.',
    place: { file: input.path },
  });
}

async function assertOwnFiles(targets: OutputTarget[]): Promise<void> {
  const foreignPaths: string[] = [];
  // An empty file, such as one from mktemp, has no content to lose.
  for (const [directory, group] of groupByDirectory(targets.filter(({ stats }) => stats?.size))) {
    const manifest = await loadManifest(directory);
    for (const { path, realPath } of group)
      if (!(await wrapWriteErrors(path, () => isOwnFile(realPath, manifest)))) foreignPaths.push(path);
  }
  if (foreignPaths.length === 0) return;
  const [verb, pronoun] = foreignPaths.length === 1 ? ['exists', 'it'] : ['exist', 'them'];
  throw new Refusal({
    code: 'overwrites-file',
    message: `${formatTruncatedList(foreignPaths)} already ${verb}, and eigenfloor did not write ${pronoun}, or another program modified ${pronoun}. Nothing was written.`,
    remedy: 'Choose another output path or directory.',
    place: { file: foreignPaths[0] },
    offers: [{ label: `Replace ${pronoun}`, settings: { force: true } }],
  });
}

/** Undefined if every file has a signature and none is in the manifest, so that a lone report adds no manifest. */
async function createManifestTarget(
  directory: string,
  files: StagedFile[],
): Promise<OutputTarget | undefined> {
  const manifest = await loadManifest(directory);
  const needsEntry = await Array.fromAsync(
    files,
    async ({ realPath, temporaryPath }) =>
      manifest.has(basename(realPath)) || !(await hasSignature(temporaryPath)),
  );
  if (!needsEntry.includes(true)) return undefined;
  for (const { realPath, temporaryPath } of files)
    manifest.set(basename(realPath), await computeDigest(temporaryPath));
  return resolveTarget([join(directory, MANIFEST_NAME), () => formatManifest(manifest)]);
}

function groupByDirectory<Target extends OutputTarget>(targets: Target[]): Map<string, Target[]> {
  return Map.groupBy(targets, ({ realPath }) => dirname(realPath));
}

function getStats(path: string): Promise<BigIntStats | undefined> {
  return stat(path, { bigint: true }).catch(() => undefined);
}

/** Device and inode, which are equal for all paths to one file. */
function getFileId({ dev, ino }: BigIntStats): string {
  return `${dev}:${ino}`;
}

async function wrapWriteErrors<Result>(path: string, action: () => Promise<Result>): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const systemError = error as NodeJS.ErrnoException;
    throw systemError.syscall ? createWriteError(path, describeSystemError(systemError)) : error;
  }
}

function createWriteError(
  path: string,
  cause: string,
  remedy = 'Choose a path in a writable directory with free space.',
): Refusal {
  const message = `${path} cannot be written (${cause}). No file was changed.`;
  return new Refusal({ code: 'cannot-write', message, remedy, place: { file: path } });
}
