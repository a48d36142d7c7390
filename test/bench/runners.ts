import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { build } from 'vite';
import { createBrowserLibraryConfig, createNodeConfig } from '../../tooling/library.ts';

export const SCRATCH_DIRECTORY = 'build/bench';
/** Opening or closing a page keeps the browser's other processes busy for a while, which would slow either side. */
const SETTLE_MS = 500;

const runForLastLine = (command, args, env = process.env) =>
  execFileSync(command, args.map(String), { env, encoding: 'utf8', maxBuffer: 2 ** 30 })
    .trim()
    .split('\n')
    .at(-1);

const buildBundle = (config, overrides) =>
  build({ ...config, configFile: false, logLevel: 'error', build: { ...config.build, ...overrides } });

export async function createNodeRunner(prices) {
  const config = createNodeConfig();
  const input = { subject: 'test/bench/in-node.ts', worker: 'workers/node.ts' };
  await buildBundle(config, {
    outDir: join(SCRATCH_DIRECTORY, 'node'),
    rolldownOptions: { ...config.build.rolldownOptions, input },
  });
  return ([name, settings, files = [prices]]) =>
    Number(
      runForLastLine(process.execPath, [
        join(SCRATCH_DIRECTORY, 'node/subject.js'),
        name,
        JSON.stringify(settings),
        ...files,
      ]),
    );
}

export async function createChromiumRunner(prices, browser) {
  await buildBundle(createBrowserLibraryConfig(), {
    outDir: join(SCRATCH_DIRECTORY, 'page'),
    lib: { entry: 'test/bench/in-page.ts', formats: ['es'], fileName: 'subject' },
  });
  const pagePath = join(SCRATCH_DIRECTORY, 'page/index.html');
  writeFileSync(pagePath, '<input type="file" multiple />');
  return async ([name, settings, files = [prices]]) => {
    const page = await browser.newPage();
    await page.goto(pathToFileURL(pagePath).href);
    await page.addScriptTag({ path: join(SCRATCH_DIRECTORY, 'page/subject.js'), type: 'module' });
    await page.setInputFiles('input', files);
    await page.waitForFunction(() => window.measure);
    await setTimeout(SETTLE_MS);
    const ms = await page.evaluate((args) => window.measure(...args), [name, settings]);
    await page.close();
    await setTimeout(SETTLE_MS);
    return ms;
  };
}

/** One thread, on the kernels that OpenBLAS picks for this processor. */
export function createPythonRunner(python) {
  const env = {
    ...process.env,
    OPENBLAS_NUM_THREADS: '1',
    OPENBLAS_CORETYPE: undefined,
    OPENBLAS_L2_SIZE: undefined,
  };
  const timeScript = ([script, ...args]) =>
    JSON.parse(runForLastLine(python, ['-B', join('test/bench/reference', script), ...args], env)).elapsedMs;
  return (scripts) => scripts.reduce((total, script) => total + timeScript(script), 0);
}
