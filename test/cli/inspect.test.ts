import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { CLEAN, createWideRows, formatCsvText } from '../support/clean-panel.ts';
import { getFixturePath, runCli, runCliJson } from '../support/cli.ts';

const tempDirectory = mkdtempSync(join(tmpdir(), 'eigenfloor-'));
afterAll(() => rmSync(tempDirectory, { recursive: true }));

function writeTempFile(name, text) {
  writeFileSync(join(tempDirectory, name), text);
  return join(tempDirectory, name);
}

test('--json prints the dimensions, the parse summary and the findings', () => {
  expect(runCliJson(['inspect', getFixturePath('formats/crsp-daily.csv')])).toMatchObject({
    assets: 5,
    dates: 39,
    first: '2023-01-03',
    last: '2023-02-24',
    kind: 'returns',
    reading: { layout: 'long', valueColumn: 'RET', idColumn: 'PERMNO' },
    findings: expect.arrayContaining([
      expect.objectContaining({ code: 'late-listings', place: { security: 'ECHO', date: '2023-01-11' } }),
    ]),
  });
});

test.for(['Pacific/Kiritimati', 'Pacific/Pago_Pago'])('--csv prints the same panel in time zone %s', (TZ) => {
  const expected = formatCsvText(createWideRows({ number: Number })).replace('Date', 'date');
  const timestampedFile = writeTempFile(
    'stamped.csv',
    formatCsvText(createWideRows({ date: (date) => `${date}T23:30:00-05:00` })),
  );
  for (const file of [timestampedFile, getFixturePath('formats/workbook.xlsx')])
    expect(runCli(['inspect', file, '--csv'], { env: { ...process.env, TZ } }).stdout).toBe(expected);
});

test('a directory is read as one file per asset, ignoring hidden files', () => {
  mkdirSync(join(tempDirectory, 'each'));
  CLEAN.assets.forEach((ticker, i) =>
    writeTempFile(
      `each/${ticker}.csv`,
      formatCsvText([['Date', 'Close'], ...CLEAN.rows.map(({ date, closes }) => [date, closes[i]])]),
    ),
  );
  writeTempFile('each/.DS_Store', '\0');
  expect(runCliJson(['inspect', join(tempDirectory, 'each')])).toMatchObject({
    name: 'each',
    securities: CLEAN.assets.toSorted(),
  });
});

test('an ambiguous date order exits with code 2 and prints the flags that resolve it', () => {
  const file = writeTempFile('ambiguous.csv', 'Date,A\n01/02/2023,5\n01/03/2023,6\n');
  const { status, stdout, stderr } = runCli(['inspect', file]);
  expect([status, stdout]).toEqual([2, '']);
  expect(stderr).toMatch(
    /^error: ambiguous.csv, row 2, column 1: .*\n.*--date-order day-first\n.*--date-order month-first\n$/,
  );
  expect(runCliJson(['inspect', file, '--date-order', 'day-first']).last).toBe('2023-03-01');
});

test.for([
  [['missing.csv'], /no such file/],
  [[], /No file was given/],
])('arguments %j exit with code 2 and a one-line error', ([args, cause]) => {
  const { status, stderr } = runCli(['inspect', ...args]);
  expect([status, stderr.trim().split('\n')]).toEqual([2, [expect.stringMatching(cause)]]);
});

test('escape characters in an asset name are not written to the terminal', () => {
  const text = readFileSync(getFixturePath('formats/clean.csv'), 'utf8').replace('ECHO', '\x1b[2JECHO');
  expect(runCli(['inspect', writeTempFile('escape.csv', text)]).stdout).not.toContain('\x1b');
});

test('a split is adjusted by default, listed, and left by --not-splits or --no-adjust-splits', () => {
  const file = getFixturePath('awkward.csv');
  expect(runCli(['inspect', file]).stdout).toMatch(/S14 +yes +2022-06-20 .* 1-for-10 +Strong/);
  const countAdjusted = (...flags) => runCliJson(['inspect', file, ...flags]).quality.adjustedSplits.length;
  expect([countAdjusted('--not-splits', 'S14@2022-06-20'), countAdjusted('--no-adjust-splits')]).toEqual([
    0, 0,
  ]);
});

test('--max-missing takes auto or a fraction, and rejects anything else', () => {
  const args = ['inspect', getFixturePath('formats/clean.csv'), '--max-missing'];
  expect(['auto', '0.1'].map((value) => runCliJson([...args, value]).maxMissing)).toEqual([0, 0.1]);
  for (const value of ['5', 'some'])
    expect(runCli([...args, value])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/"max-missing" must be auto or a fraction from 0 to 0.5, not/),
    });
});
