import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { writeOutputs } from '../../src/cli/output-file.ts';
import { CLI_PATH, getFixturePath, runCli } from '../support/cli.ts';

/** What eigenfloor 1.0 wrote for the commands below. */
const LEGACY_DIRECTORY = getFixturePath('cases/files/export-1.0');
const PRICES_PATH = join(LEGACY_DIRECTORY, 'prices.csv');
const splitFlags = (text) => `${text} --threads 1`.split(' ');
const BACKTEST = ['backtest', PRICES_PATH, ...splitFlags('--window 21 --anchor 42 --factors 1 --cap 0.5')];
const DIAGNOSE = ['diagnose', PRICES_PATH, ...splitFlags('--window 21 --factors 1')];
const SIMULATE = ['simulate', ...splitFlags('--paths 1 --assets 20')];
const USER_WEIGHTS = 'date,security,weight\n2021-04-02,S00,0.5\n2021-04-02,S01,0.5\n';
const isLinux = process.platform === 'linux';

let directory;
beforeEach(() => void (directory = fs.mkdtempSync(join(tmpdir(), 'eigenfloor-'))));
afterEach(() => fs.rmSync(directory, { recursive: true }));

const getPath = (name) => join(directory, name);
const readText = (name) => fs.readFileSync(getPath(name), 'utf8');
const writeText = (name, text) => fs.writeFileSync(getPath(name), text);
const copyLegacyFiles = () => fs.cpSync(LEGACY_DIRECTORY, directory, { recursive: true });
const runInDirectory = (...args) => runCli(args.flat(), { cwd: directory });
const writeFiles = (contents, inputs = [], options = {}) =>
  writeOutputs(
    Object.entries(contents).map(([name, content]) => [getPath(name), () => content]),
    inputs.map(getPath),
    options,
  );

function readAllFiles() {
  const entries = fs.readdirSync(directory, { recursive: true, withFileTypes: true });
  const names = entries
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => relative(directory, join(parentPath, name)));
  return Object.fromEntries(names.map((name) => [name, readText(name)]));
}

async function expectRejectionWithoutChange(write, code) {
  const before = readAllFiles();
  await expect(write()).rejects.toMatchObject({ finding: { code } });
  expect(readAllFiles()).toEqual(before);
}

function runInShell(script, args) {
  const options = { cwd: directory, encoding: 'utf8' };
  return spawnSync('sh', ['-c', script, 'sh', process.execPath, CLI_PATH, ...args], options);
}

describe('the commands', () => {
  test.for([
    ['--report', 'other.csv', BACKTEST, '<!doctype html>'],
    ['--save-settings', 'other.csv', BACKTEST, '"eigenfloor-backtest"'],
    ['--per-path', 'other.csv', SIMULATE, 'assets,dates,path'],
    ['--export', 'weights.csv', BACKTEST, ',S02,'],
    ['--export', 'dates.csv', DIAGNOSE, 'mean_squared_residual'],
  ])("%s replaces a user's %s only with --force", ([flag, name, command, expectedText]) => {
    writeText(name, USER_WEIGHTS);
    const args = [...command, flag, flag === '--export' ? '.' : name];
    const { status, stderr } = runInDirectory(args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(`${name} already exists[^]*--force`)]);
    expect(readAllFiles()).toEqual({ [name]: USER_WEIGHTS });
    expect(runInDirectory(args, '--force').stderr).toBe('');
    expect(readText(name)).toContain(expectedText);
  });

  test.for([
    [
      'backtest',
      [BACKTEST, '--export', 'backtest', '--report', 'report.html', '--save-settings', 'settings.json'],
    ],
    ['diagnose', [DIAGNOSE, '--paths', '0', '--export', 'diagnose']],
    ['diagnose --rolling', [DIAGNOSE, '--rolling', '--export', 'rolling']],
    ['simulate', [SIMULATE, '--per-path', 'paths.csv']],
  ])('%s replaces the files of version 1.0, and then its own', ([, args]) => {
    copyLegacyFiles();
    for (let run = 0; run < 2; run++)
      expect(runInDirectory(...args)).toMatchObject({ status: 0, stderr: '' });
  });

  test.runIf(isLinux)('an export that exceeds the file size limit leaves the earlier one whole', () => {
    copyLegacyFiles();
    const before = readAllFiles();
    const args = [...BACKTEST, '--capital', '5000', '--export', 'backtest'];
    const { status, stderr } = runInShell('ulimit -f 4; exec "$@"', args);
    expect([status, stderr]).toEqual([2, expect.stringContaining('cannot be written (EFBIG')]);
    expect(readAllFiles()).toEqual(before);
  });

  test.runIf(isLinux).for([
    ['a full device', 'exec "$@" > /dev/full', 'ENOSPC'],
    ['a file that takes only part of the last write', 'ulimit -f 1; exec "$@" > out.json', 'EFBIG'],
  ])('standard output to %s fails with a message', ([, script, code]) => {
    const { status, stderr } = runInShell(script, [...SIMULATE, '--json']);
    expect([status, stderr]).toEqual([
      1,
      expect.stringContaining(`Standard output cannot be written (${code}`),
    ]);
  });

  test('a closed pipe ends the command quietly', async () => {
    const child = spawn(process.execPath, [CLI_PATH, 'inspect', PRICES_PATH, '--json']);
    child.stdout.destroy();
    const [stderr, [status]] = await Promise.all([child.stderr.toArray(), once(child, 'close')]);
    expect([status, stderr]).toEqual([0, []]);
  });

  test.runIf(isLinux)('--per-path /dev/stdout writes into a pipe', () => {
    const { stdout } = runInShell('"$@" | cat', [...SIMULATE, '--per-path', '/dev/stdout']);
    expect(stdout).toMatch(/^assets,dates,path,factor,/);
  });
});

describe('writeOutputs', () => {
  test('replaces its own tables, but not after they were edited', async () => {
    await writeFiles({ 'out/a.csv': 'a\n1\n', 'out/b.csv': 'b\n1\n' });
    await writeFiles({ 'out/a.csv': 'a\n2\n' });
    await writeFiles({ 'out/a.csv': 'a\n3\n', 'out/b.csv': 'b\n3\n' });
    expect(Object.keys(readAllFiles())).toHaveLength(3);
    writeText('out/b.csv', 'b\n4\n');
    await expectRejectionWithoutChange(
      () => writeFiles({ 'out/a.csv': '', 'out/b.csv': '' }),
      'overwrites-file',
    );
  });

  test.for([
    ['weights of other assets', 'backtest/weights.csv', () => USER_WEIGHTS],
    ['one edited weight', 'backtest/weights.csv', (text) => text.replace(/,0\.\d+\n/, ',0.9\n')],
    ['only a header', 'backtest/weights.csv', () => 'date,security,weight\n'],
    ['other returns', 'diagnose/fitted-returns.csv', () => 'date,A,B\n2024-01-02,0.01,0.02\n'],
  ])('does not take %s for part of an export of version 1.0', async ([, name, edit]) => {
    copyLegacyFiles();
    writeText(name, edit(readText(name)));
    await expectRejectionWithoutChange(() => writeFiles({ [name]: 'new' }), 'overwrites-file');
  });

  test('keeps the weights of version 1.0 if they were saved again an hour after the trades', async () => {
    copyLegacyFiles();
    const later = new Date(Date.now() + 3_600_000);
    fs.utimesSync(getPath('backtest/weights.csv'), later, later);
    await expectRejectionWithoutChange(
      () => writeFiles({ 'backtest/weights.csv': 'new' }),
      'overwrites-file',
    );
  });

  test('still recognises the rest of an export of version 1.0 after replacing a part', async () => {
    copyLegacyFiles();
    await writeFiles({ 'diagnose/diagnosis.json': '{}' });
    await writeFiles({ 'diagnose/floors.csv': 'new' });
    expect(readText('diagnose/floors.csv')).toBe('new');
  });

  test('never replaces an input, even through a link and with force', async () => {
    writeText('prices.csv', 'mine');
    fs.linkSync(getPath('prices.csv'), getPath('link.csv'));
    const write = () => writeFiles({ 'link.csv': 'new' }, ['prices.csv'], { force: true });
    await expectRejectionWithoutChange(write, 'overwrites-input');
  });

  test('changes nothing if generating a later file throws', async () => {
    await writeFiles({ 'a.csv': 'old', 'b.csv': 'old' });
    const before = readAllFiles();
    function* generateThenThrow() {
      yield 'new';
      throw new Error('The worker died.');
    }
    await expect(writeFiles({ 'a.csv': 'new', 'b.csv': generateThenThrow() })).rejects.toThrow('worker died');
    expect(readAllFiles()).toEqual(before);
  });

  test('reverts the earlier renames if a later one fails', async () => {
    await writeFiles({ 'a.csv': 'old' });
    function* createDirectoryAtTarget() {
      fs.mkdirSync(getPath('b.csv'));
      yield 'new';
    }
    const write = () => writeFiles({ 'a.csv': 'new', 'b.csv': createDirectoryAtTarget() });
    await expectRejectionWithoutChange(write, 'cannot-write');
  });

  test('accepts two outputs with one path only if their contents are equal', async () => {
    const writeTwice = (...texts) =>
      writeOutputs(
        texts.map((text) => [getPath('a.csv'), () => text]),
        [],
      );
    await writeTwice('same', 'same');
    await expectRejectionWithoutChange(() => writeTwice('one', 'other'), 'cannot-write');
  });

  test.runIf(isLinux)('writes into an empty file through a symbolic link, and keeps its mode', async () => {
    fs.writeFileSync(getPath('target.json'), '', { mode: 0o600 });
    fs.symlinkSync('target.json', getPath('link.json'));
    const settings = fs.readFileSync(join(LEGACY_DIRECTORY, 'settings.json'), 'utf8');
    await writeFiles({ 'link.json': settings });
    expect(readAllFiles()).toEqual({ 'target.json': settings });
    expect(fs.statSync(getPath('link.json')).mode & 0o777).toBe(0o600);
  });
});
