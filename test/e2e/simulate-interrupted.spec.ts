import { runCliJson } from '../support/cli.ts';
import { expect, test, waitUntilIdle } from './lab.ts';
import {
  downloadText,
  enterValue,
  getDirection,
  getFigure,
  getHeadline,
  getTabPanel,
  openSimulate,
} from './simulate-page.ts';

/** Minutes of work on any machine. */
const LONG_RUN_QUERY = 'assets=20000&paths=100000';

async function expectCliResult(page, flags) {
  await waitUntilIdle(page);
  const { cells } = JSON.parse(await downloadText(getHeadline(page), 'JSON'));
  expect(cells).toEqual(runCliJson(['simulate', ...flags.split(' ')]).cells);
}

async function expectNoLeakedWorkers(page) {
  const cores = await page.evaluate(() => navigator.hardwareConcurrency);
  await expect.poll(() => page.workers().length).toBeLessThanOrEqual(cores);
}

test('a long run streams and shows the time left; its tab waits, and is cancelled with it', async ({
  page,
}) => {
  await page.goto(`#/simulate?${LONG_RUN_QUERY}`);
  await expect(getDirection(page, 3)).toContainText('±');
  await expect(getHeadline(page)).toContainText(/about .* left/);
  await expect(getTabPanel(page)).toContainText('Starting');

  await getHeadline(page).getByRole('button', { name: 'Cancel' }).click();
  expect(await getHeadline(page).getAttribute('data-state')).toBe('cancelled');
  await expect(getTabPanel(page)).toContainText('Cancelled');
  await expect(getDirection(page, 3)).toContainText('±');
  await expect(getHeadline(page).getByRole('button', { name: 'JSON' })).toBeDisabled();
});

test('a sweep shows all its points long before it ends, and Cancel stops it', async ({ page }) => {
  await page.goto('#/simulate?assets=20&paths=10000&tab=sweeps');
  const stocks = page.getByRole('region', { name: 'More stocks', exact: true });
  await expect(stocks).toContainText('with 50,000 stocks');
  await expect(getFigure(page, 'days-gaps')).toBeVisible();
  await expect(stocks).toContainText(/about .* left/);

  await stocks.getByRole('button', { name: 'Cancel' }).click();
  expect(await stocks.locator('[data-status]').getAttribute('data-status')).toBe('cancelled');
  await page.getByRole('tab', { name: 'What data hide' }).click();
  await waitUntilIdle(page);
});

test('dragging a slider through a run never shows a result under other settings', async ({ page }) => {
  await openSimulate(page, 'paths=200');
  const observedFrames = await page.getByRole('slider', { name: 'Factors, k' }).evaluate(async (slider) => {
    const frames = [];
    const recordFrame = () => {
      const element = document.querySelector('[data-figure=angles]');
      if (element && !element.closest('[inert]'))
        frames.push([+slider.value, element.querySelectorAll('.stat').length]);
    };
    const waitForFrame = () => new Promise(requestAnimationFrame).then(recordFrame);
    for (const k of [4, 5, 6, 7, 6, 5, 4, 3, 2, 1, 2, 3, 4]) {
      slider.value = k;
      slider.dispatchEvent(new Event('input', { bubbles: true }));
      await waitForFrame();
      // Every second value waits for a first result, and leaves its run unfinished.
      while (k % 2 === 0 && document.querySelector('[data-testid=headline] [inert]')) await waitForFrame();
    }
    slider.dispatchEvent(new Event('change', { bubbles: true }));
    return frames;
  });
  expect(observedFrames.length).toBeGreaterThan(6);
  expect(observedFrames.filter(([k, directions]) => k !== directions)).toEqual([]);
  await expectCliResult(page, '--paths 200 --factors 4');
});

test('a hundred cancels and restarts, and changes of view, leak no worker and leave no stale result', async ({
  page,
}) => {
  await page.goto(`#/simulate?${LONG_RUN_QUERY}`);
  await expect(getDirection(page, 3)).toBeVisible();
  const states = await getHeadline(page).evaluate(async (element) => {
    const recordedStates = [];
    for (let click = 0; click < 200; click++) {
      element.querySelector('[data-status] button').click();
      await new Promise((resolve) => setTimeout(resolve, click % 7));
      recordedStates.push(element.dataset.state);
    }
    return recordedStates;
  });
  expect(states).toEqual(Array.from({ length: 200 }, (_, click) => (click % 2 ? 'running' : 'cancelled')));

  for (let visit = 0; visit < 3; visit++) {
    await page.getByRole('navigation').getByRole('link', { name: 'Data', exact: true }).click();
    await expect(getHeadline(page)).toHaveCount(0);
    await page.getByRole('navigation').getByRole('link', { name: 'Simulate', exact: true }).click();
    await expect(getHeadline(page)).toHaveAttribute('data-state', 'running');
  }
  await page.goto('#/simulate?paths=30');
  await expectCliResult(page, '--paths 30');
  await expectNoLeakedWorkers(page);
});

test('a worker crash shows an error, and the run can be restarted', async ({ page, faults }) => {
  await page.goto(`#/simulate?${LONG_RUN_QUERY}`);
  await expect(getDirection(page, 3)).toBeVisible();
  await page.workers()[0].evaluate(() => {
    setTimeout(() => {
      throw new Error('killed on purpose');
    });
  });
  await expect(getHeadline(page).locator('[data-code=worker-died]')).toContainText('run it again');
  await expect(getDirection(page, 3)).toHaveCount(0);
  await expect(page.locator('h1')).toContainText('how far does the third principal component miss?');
  await expect(page.getByRole('tab', { name: 'Rotation' })).toBeVisible();

  await getHeadline(page).getByRole('button', { name: 'Run again' }).click();
  await expect(getDirection(page, 3)).toBeVisible();
  await page.getByText('Sampling', { exact: true }).click();
  await enterValue(page, 'Paths', 3);
  await expectCliResult(page, '--paths 3 --assets 20000');
  await expectNoLeakedWorkers(page);
  // The browser itself reports the worker's error; any other fault still fails the test.
  faults.splice(0, Infinity, ...faults.filter((fault) => !fault.includes('killed on purpose')));
});
