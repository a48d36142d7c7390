import { spawnSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { getFixturePath, runCli } from './support/cli.ts';

const root = resolve(import.meta.dirname, '..');
const pages = [
  'README.md',
  ...readdirSync(join(root, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
];
const readPage = (page) => readFileSync(resolve(root, page), 'utf8');
const listCodeBlocks = (language) =>
  pages.flatMap((page) =>
    [...readPage(page).matchAll(new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, 'gs'))].map(([, code]) => ({
      page,
      code,
    })),
  );

const SKIPPED_COMMANDS = /\.csv\.gz|^eigenfloor$/;
const commands = listCodeBlocks('sh')
  .flatMap(({ code }) => code.split('\n'))
  .map((line) => line.replace(/^npx |\s+#.*/g, ''))
  .filter((line) => line.startsWith('eigenfloor') && !SKIPPED_COMMANDS.test(line));

const directory = mkdtempSync(join(tmpdir(), 'eigenfloor-docs-'));

beforeAll(() => {
  const prices = runCli(['inspect', '--synthetic', '--csv']).stdout;
  const tickers = prices.slice(0, prices.indexOf('\n')).split(',').slice(1);
  const listedAtEnd = prices.trimEnd().split('\n').at(-1).split(',').slice(1);
  writeFileSync(join(directory, 'prices.csv'), prices);
  writeFileSync(
    join(directory, 'universe.csv'),
    `date,ticker,market_cap,sector\n${tickers.map((ticker, i) => `2018-01-01,${ticker},${i + 1}e9,Sector ${i % 11}\n`).join('')}`,
  );
  writeFileSync(
    join(directory, 'mine.csv'),
    tickers
      .filter((_, i) => listedAtEnd[i])
      .slice(0, 4)
      .map((ticker) => `${ticker},0.25\n`)
      .join(''),
  );
  writeFileSync(
    join(directory, 'dated-weights.csv'),
    readFileSync(join(directory, 'mine.csv'), 'utf8').replace(/^(?=.)/gm, '2022-06-30,'),
  );
  cpSync(getFixturePath(''), join(directory, 'test/fixtures'), { recursive: true });
  mkdirSync(join(directory, 'node_modules'));
  symlinkSync(root, join(directory, 'node_modules/eigenfloor'), 'junction');
});

afterAll(() => rmSync(directory, { recursive: true }));

test.each([...new Set(commands)])('%s', (command) => {
  const { status, stdout, stderr } = runCli(command.split(/ +/).slice(1), { cwd: directory });
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/\d/);
  expect(stdout).not.toMatch(/NaN|undefined/);
});

test.each(listCodeBlocks('js'))('example %# in $page runs', ({ code }) => {
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--input-type=module', '--eval', code], {
    cwd: directory,
    encoding: 'utf8',
  });
  expect(status, stderr).toBe(0);
  expect(stdout).toMatch(/\S/);
  expect(stdout).not.toMatch(/NaN|undefined/);
});

test.each(pages)('the links in %s resolve', (page) => {
  const listAnchors = (file) =>
    [...readPage(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = [...readPage(page).matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].filter(
    ([, path, anchor]) => {
      const file = path ? resolve(root, dirname(page), path) : resolve(root, page);
      return !existsSync(file) || (anchor && !listAnchors(file).includes(anchor));
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
