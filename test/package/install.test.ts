import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { build, createServer, preview } from 'vite';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { findChromium } from '../support/chromium.ts';
import { getFixturePath } from '../support/cli.ts';
import { simulateInProcess } from '../support/simulation.ts';

const checkout = resolve(import.meta.dirname, '../..');
const temporaryDirectory = mkdtempSync(join(tmpdir(), 'eigenfloor-install-'));
const appDirectory = join(temporaryDirectory, 'app');
const awkwardPath = getFixturePath('awkward.csv');

// `npm run` exports this checkout's own settings, which a user's shell would not have.
const env = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^npm_(package|lifecycle|config_(local_)?prefix)|^NODE_ENV$/i.test(name),
  ),
);
const runCommand = (command, args, cwd = temporaryDirectory) =>
  execFileSync(command, args, { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const getToolPath = (name) => join(checkout, 'node_modules/.bin', name);

const EXPECTED = {
  angle: simulateInProcess({ paths: 20 })[0].factors[0].angleDeg.mean,
  floor: expect.closeTo(0.028214221, 8),
  totalReturn: expect.closeTo(0.12902, 4),
  eigenvalue: 2.25,
  refusal: 'bad-setting',
};

afterAll(() => rmSync(temporaryDirectory, { recursive: true, force: true }));

async function expectCommandWorks(command) {
  const runJson = (...args) => JSON.parse(runCommand(command, [...args, '--json']));
  expect(runJson('simulate', '--paths', '20').cells[0].factors[0].angleDeg.mean).toBe(EXPECTED.angle);
  expect(runJson('inspect', awkwardPath).assets).toBe(80);
  expect(runJson('diagnose', awkwardPath, '--window', '126', '--factors', '2').factors[0].floor).toEqual(
    EXPECTED.floor,
  );
  expect(
    runJson('backtest', awkwardPath, '--min-assets', '40', '--no-adjust-splits').metrics.totalReturn,
  ).toEqual(EXPECTED.totalReturn);

  const server = spawn(command, ['--port', '0'], { cwd: temporaryDirectory, env });
  onTestFinished(() => server.kill());
  const [url] = /http\S+/.exec(String(await once(server.stdout, 'data')));
  const page = await openPage(url);
  await page
    .getByText(/16\.\d+°/)
    .first()
    .waitFor();
  expect(await (await fetch(`${url}licenses.txt`)).text()).toMatch(/===== katex [^]*===== papaparse /);
}

async function openPage(url) {
  const browser = await chromium.launch({ executablePath: findChromium() });
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  return page;
}

describe('from npm pack', () => {
  let tarball;

  beforeAll(() => {
    tarball = join(
      temporaryDirectory,
      JSON.parse(runCommand('npm', ['pack', '--json', '--pack-destination', temporaryDirectory], checkout))[0]
        .filename,
    );
    mkdirSync(appDirectory);
    writeFileSync(join(appDirectory, 'package.json'), '{ "type": "module" }');
    runCommand('npm', ['install', '--engine-strict', tarball], appDirectory);
    copyFileSync(join(import.meta.dirname, 'consumer.ts'), join(appDirectory, 'consumer.ts'));
  }, 300_000);

  test('publint finds nothing', () => {
    expect(runCommand(getToolPath('publint'), ['run', tarball, '--strict'])).toContain('All good');
  });

  test('the command serves the lab and runs every job', () =>
    expectCommandWorks(join(appDirectory, 'node_modules/.bin/eigenfloor')));

  test('a strict TypeScript program uses the library under Node, and the process exits', () => {
    runCommand(
      getToolPath('tsc'),
      ['--strict', '--module', 'nodenext', '--target', 'es2023', 'consumer.ts', '--outDir', 'compiled'],
      appDirectory,
    );
    const program = `import { readFileSync } from 'node:fs'; import { useLibrary } from './compiled/consumer.js';
      console.log(JSON.stringify(await useLibrary(readFileSync(${JSON.stringify(awkwardPath)}, 'utf8'))));`;
    expect(
      JSON.parse(runCommand(process.execPath, ['--input-type=module', '--eval', program], appDirectory)),
    ).toEqual(EXPECTED);
  });

  test.each(['development', 'production'])('the same program runs under Vite in %s', async (mode) => {
    writeFileSync(
      join(appDirectory, 'index.html'),
      `<script type="module">import { useLibrary } from './consumer.ts'; window.useLibrary = useLibrary;</script>`,
    );
    const config = {
      root: appDirectory,
      configFile: false,
      logLevel: 'error',
      server: { port: 0 },
      preview: { port: 0 },
    };
    if (mode === 'production') await build(config);
    const server =
      mode === 'production' ? await preview(config) : await (await createServer(config)).listen();
    onTestFinished(() => server.close());
    const page = await openPage(server.resolvedUrls.local[0]);
    expect(await page.evaluate((csv) => window.useLibrary(csv), readFileSync(awkwardPath, 'utf8'))).toEqual(
      EXPECTED,
    );
  });
});

test(
  'installed globally from a git URL, the command serves the lab and runs every job',
  { timeout: 300_000 },
  () => {
    const prefix = join(temporaryDirectory, 'global');
    runCommand('npm', [
      'install',
      '--global',
      '--install-links',
      '--prefix',
      prefix,
      `git+${pathToFileURL(checkout)}`,
    ]);
    return expectCommandWorks(join(prefix, 'bin/eigenfloor'));
  },
);
