import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { median, sum } from 'd3-array';
import { preview } from 'vite';

/** The gzipped script (the wasm is inside it) that a first visit loads until the headline is finished, and how long that takes. */
export async function measureFirstScreen(browser, rounds) {
  const scripts = new Set();
  const recordPlugin = {
    name: 'record-scripts',
    configurePreviewServer: ({ middlewares }) =>
      void middlewares.use(
        ({ url }, _, next) => (/^\/assets\/.*\.js$/.test(url) && scripts.add(url), next()),
      ),
  };
  const server = await preview({
    configFile: false,
    logLevel: 'error',
    plugins: [recordPlugin],
    build: { outDir: 'dist/site' },
    preview: { port: 0 },
  });
  const times = [];
  let loadedScripts;
  for (let round = 0; round < rounds; round++) {
    const page = await browser.newPage({ serviceWorkers: 'block' });
    await page.goto(server.resolvedUrls.local[0], { waitUntil: 'commit' });
    times.push(
      await (
        await page.waitForFunction(() => document.querySelector('[data-status=done]') && performance.now())
      ).jsonValue(),
    );
    loadedScripts ??= [...scripts];
    await page.close();
  }
  await server.close();
  return {
    kilobytes: sum(loadedScripts, (url) => gzipSync(readFileSync(join('dist/site', url))).length) / 1000,
    ms: median(times),
  };
}
