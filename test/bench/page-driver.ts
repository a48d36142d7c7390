import { preview } from 'vite';

const isIdle = () =>
  document.querySelector('main h1') && !document.querySelector('[data-status=running], [aria-busy=true]');
const getErrorText = () => document.querySelector('[data-status=failed]')?.textContent;
const QUIET_MS = 150;

/** The built site in one page. `time` gives how long an action takes to finish, and the longest task on the page's thread. */
export async function openLab(browser) {
  const server = await preview({
    configFile: false,
    logLevel: 'error',
    build: { outDir: 'dist/site' },
    preview: { port: 0 },
  });
  const page = await browser.newPage({ serviceWorkers: 'block' });
  const waitUntilIdle = async () => {
    do {
      await page.waitForFunction(isIdle, undefined, { polling: 20, timeout: 300_000 });
      await page.waitForTimeout(QUIET_MS);
    } while (!(await page.evaluate(isIdle)));
  };
  await page.goto(server.resolvedUrls.local[0]);
  await waitUntilIdle();
  await page.evaluate(() => {
    window.tasks = [];
    // The driver's own work of filling a file input ends in this event, within the same task.
    let changeTime = 0;
    addEventListener('change', () => (changeTime = performance.now()), true);
    const getPageDuration = ({ startTime, duration }) =>
      Math.round(
        startTime +
          duration -
          (changeTime < startTime + duration ? Math.max(startTime, changeTime) : startTime),
      );
    new PerformanceObserver((list) => window.tasks.push(...list.getEntries().map(getPageDuration))).observe({
      type: 'longtask',
    });
  });

  return {
    async time(action) {
      await page.evaluate(() => (window.tasks = []));
      const start = performance.now();
      await action(page);
      await page.waitForTimeout(50);
      await waitUntilIdle();
      const seconds = (performance.now() - start - QUIET_MS) / 1000;
      const errorText = await page.evaluate(getErrorText);
      if (errorText) throw new Error(errorText);
      // The browser reports only tasks over 50 ms.
      return { seconds, longest: await page.evaluate(() => Math.max(0, ...window.tasks)) };
    },
    async close() {
      await page.close();
      await server.close();
    },
  };
}
