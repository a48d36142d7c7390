import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { sum } from 'd3-array';
import { startHost } from './host.ts';
import { expect, test, waitUntilIdle } from './lab.ts';

test('the first screen needs under 200 kB of gzipped script and wasm, its workers included', async ({
  page,
}) => {
  const host = await startHost('dist/site');
  await page.goto(host.url);
  await waitUntilIdle(page);
  host.stop();
  const code = new Set(host.requests.filter((path) => /\.(js|wasm)$/.test(path)));
  const bytes = sum(code, (path) => gzipSync(readFileSync(`dist/site${path}`)).length);
  expect([...code].join()).toContain('/tasks-');
  // Only the workers run the kernels. A page script has them if a view's imports reach the engine's tasks.
  const pageScripts = [...code].filter((path) => /\/(index|mount-app)-/.test(path));
  expect(pageScripts).toHaveLength(2);
  for (const path of pageScripts)
    expect(readFileSync(`dist/site${path}`, 'utf8').includes('data:application/wasm'), path).toBe(false);
  expect(bytes).toBeLessThan(200_000);
});
