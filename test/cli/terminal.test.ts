import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { renderTable } from '../../src/cli/terminal.ts';
import { buildArrayTable } from '../../src/presentation/table.ts';
import { getFixturePath, runCli } from '../support/cli.ts';

const renderLines = (rows) =>
  renderTable(buildArrayTable('', [{ label: 'Name' }, { label: 'Value' }], rows)).split('\n');

test.each([
  ['ASCII', 'ABC', 3],
  ['narrow symbols', '−1°±α', 5],
  ['CJK', '贵州茅台', 8],
  ['an emoji', '🚀', 2],
  ['a joined emoji sequence', '👩‍👩‍👧', 2],
  ['a flag', '🇯🇵', 2],
  ['a combining accent', 'Nestle\u0301', 6],
])('a cell with %s is padded by its display width', (_, name, width) => {
  expect(
    renderLines([
      [name, 1],
      ['0123456789', 22],
    ]),
  ).toEqual([
    'Name        Value',
    '──────────  ─────',
    `${name}${' '.repeat(10 - width)}      1`,
    '0123456789     22',
  ]);
});

test('a column is as wide as the display width of its widest cell', () => {
  expect(renderLines([['贵州茅台', 1]])).toEqual(['Name      Value', '────────  ─────', '贵州茅台      1']);
});

test('the built command renders a table of CJK names', () => {
  const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-table-'));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const path = join(directory, 'prices.csv');
  const [header, ...rows] = readFileSync(getFixturePath('awkward.csv'), 'utf8').split('\n');
  writeFileSync(path, [header.replaceAll(',', ',茅台'), ...rows].join('\n'));
  const { status, stdout, stderr } = runCli(['backtest', path, '--audit', '2022-07-04']);
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/^茅台\S+ {2}/m);
});
