// The flags and the worker pool of a command that runs a job.

import { InvalidArgumentError, Option, type Command } from 'commander';
import { pick, pickBy } from 'es-toolkit';
import { spawnWorker } from '../../workers/spawn-node.ts';
import {
  getDefaultThreadCount,
  MAX_WORKER_COUNT,
  Pool,
  type JobContext,
  type Progress,
} from '../runtime/pool.ts';
import { listFields, parseSettingValue, type SettingField, type SettingsSchema } from '../settings/schema.ts';

export interface JobOptions extends Record<string, unknown> {
  json?: boolean;
  force?: boolean;
  threads: number;
}

const PLACEHOLDERS = { integer: 'n', number: 'x', date: 'date', string: 'text' };

export function addJobFlags(command: Command): Command {
  return command
    .option('--json', 'Print one JSON document')
    .option('--threads <n>', 'Worker threads', parseThreads, getDefaultThreadCount());
}

/** For a command that writes files. */
export function addForceFlag(command: Command): Command {
  return command.option('--force', 'Replace output files that eigenfloor did not write (never an input)');
}

/** Runs `job` on a new worker pool, and shows its progress on a terminal. */
export async function runJob<T>(
  { threads }: JobOptions,
  job: (context: JobContext) => Promise<T>,
): Promise<T> {
  const pool = new Pool(spawnWorker, threads);
  const onProgress = ({ done, total, stage }: Progress): void =>
    showStatus(`${stage}: ${Math.floor((100 * done) / total)}%`);
  try {
    return await job({ pool, onProgress });
  } finally {
    showStatus('');
    pool.close();
  }
}

/** Adds one flag for each setting. */
export function addSettingFlags(command: Command, schema: SettingsSchema): Command {
  for (const field of listFields(schema))
    for (const option of createOptions(field)) command.addOption(option);
  return command;
}

/** The settings that the user gave as flags, not yet validated and with no defaults filled in. */
export function pickGivenSettings(
  schema: SettingsSchema,
  options: Record<string, unknown>,
): Record<string, unknown> {
  const keys = listFields(schema).map(({ key }) => key);
  return pickBy(pick(options, keys), (value) => value !== undefined);
}

function createOptions(field: SettingField): Option[] {
  const { name, title, description, type, choices, list, default: defaultValue } = field;
  if (type === 'boolean') {
    // With no default, both flags are listed, and the first has the description.
    const action = defaultValue === undefined ? title : description;
    const negated = `Do not ${action[0].toLowerCase()}${action.slice(1)}`;
    return [
      new Option(`--${name}`, description).hideHelp(defaultValue === true),
      new Option(`--no-${name}`, negated).hideHelp(defaultValue === false),
    ];
  }
  const placeholder = (choices ? 'choice' : PLACEHOLDERS[type]) + (list ? ',…' : '');
  const notes = [
    choices && `choices: ${choices.join(', ')}`,
    String(defaultValue ?? '') && `default: ${String(defaultValue)}`,
  ].filter(Boolean);
  const help = notes.length > 0 ? `${description} (${notes.join('; ')})` : description;
  return [new Option(`--${name} <${placeholder}>`, help).argParser((text) => parseSettingValue(field, text))];
}

function showStatus(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\x1b[K${text}`);
}

function parseThreads(text: string): number {
  const threads = Number(text);
  if (Number.isInteger(threads) && threads >= 1 && threads <= MAX_WORKER_COUNT) return threads;
  throw new InvalidArgumentError(`Expected an integer from 1 to ${MAX_WORKER_COUNT}.`);
}
