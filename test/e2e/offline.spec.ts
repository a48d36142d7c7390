import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { formatPercent } from '../../src/common/format.ts';
import { runCliJson } from '../support/cli.ts';
import { startHost } from './host.ts';
import { expect, test, waitUntilIdle } from './lab.ts';

const SINGLE_FILE = pathToFileURL('dist/eigenfloor.html').href;
const AWKWARD = 'test/fixtures/awkward.csv';

test.use({ serviceWorkers: 'allow' });

async function runJobsInViews(page) {
  await expect(page.getByTestId('headline')).toHaveAttribute('data-state', 'done');
  await expect(page.getByRole('group', { name: 'Direction 3', exact: true })).toContainText(
    /(4[89]|50)\.\d°/,
  );

  await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: 'Backtest' }).click();
  await page.getByLabel('Choose files').setInputFiles(AWKWARD);
  await expect(page.getByTestId('market-name')).toHaveText('awkward.csv');
  await waitUntilIdle(page);
  const { metrics } = runCliJson(['backtest', AWKWARD]);
  await expect(page.getByRole('group', { name: 'Total return' })).toContainText(
    formatPercent(metrics.totalReturn),
  );

  await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: 'Portfolio' }).click();
  await expect(page.getByRole('group', { name: 'Calibrated forecast' })).toContainText(/\d%/);

  await page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name: 'Learn' }).click();
  await waitUntilIdle(page);
}

test('after one visit under a sub-path, the jobs run with the server stopped', async ({ page }) => {
  const host = await startHost('dist/site', '/courses/risk/');
  await page.goto(host.url);
  await expect(page.getByText('Saved for use offline')).toBeVisible();
  expect(host.requests.filter((path) => !path.startsWith('/courses/risk/'))).toEqual([]);

  const browser = await page.context().newCDPSession(page);
  const { installabilityErrors } = await browser.send('Page.getInstallabilityErrors');
  expect(installabilityErrors.map(({ errorId }) => errorId).filter((id) => id !== 'in-incognito')).toEqual(
    [],
  );

  host.stop();
  await browser.send('Network.clearBrowserCache');
  await page.reload();
  await runJobsInViews(page);
});

test('eigenfloor.html runs the jobs from file://, and requests no other file', async ({ page }) => {
  const files = new Set();
  page.on('request', (request) => /^(blob|data):/.test(request.url()) || files.add(request.url()));
  await page.goto(SINGLE_FILE);
  await runJobsInViews(page);
  expect([...files]).toEqual([SINGLE_FILE]);
});

test('a new version activates only on request, and keeps the settings', async ({ page }, info) => {
  const directory = info.outputPath('site');
  cpSync('dist/site', directory, { recursive: true });
  const host = await startHost(directory);
  await page.goto(`${host.url}#/simulate?v=1&paths=20`);
  await expect(page.getByText('Saved for use offline')).toBeVisible();
  await expect(page.locator('[data-code=update-ready]')).toHaveCount(0);

  appendFileSync(`${directory}/index.html`, '<p id="new-version"></p>');
  const worker = readFileSync(`${directory}/sw.js`, 'utf8');
  writeFileSync(`${directory}/sw.js`, worker.replace(/(index\.html",revision:")\w+/, '$1next'));
  await page.reload();
  await expect(page.locator('[data-code=update-ready]')).toBeVisible();
  await expect(page.locator('#new-version')).toHaveCount(0);

  await page.getByRole('button', { name: 'Reload with it' }).click();
  await expect(page.locator('#new-version')).toBeAttached();
  await expect(page).toHaveURL(/paths=20/);
  host.stop();
});

for (const [name, url] of [
  ['the site', './'],
  ['the single file', SINGLE_FILE],
]) {
  test(`neither the page of ${name} nor its workers can connect out`, async ({ page, faults }) => {
    const otherHost = await startHost('public');
    await page.goto(`${url}#/simulate?v=1&paths=20`);
    await waitUntilIdle(page);
    for (const scope of [page, page.workers()[0]]) {
      const tryFetch = (target) =>
        fetch(target, { mode: 'no-cors' }).then(
          () => 'sent',
          () => 'blocked',
        );
      expect(await scope.evaluate(tryFetch, otherHost.url)).toBe('blocked');
    }
    expect(otherHost.requests).toEqual([]);
    otherHost.stop();

    await page.close();
    expect(faults.splice(0).join()).toContain("connect-src 'none'");
  });
}
