import { readFileSync } from 'node:fs';
import { expect, waitUntilIdle } from './lab.ts';

export const getHeadline = (page) => page.getByTestId('headline');
export const getTabPanel = (page) => page.getByRole('tabpanel');
export const getFigure = (page, id) => page.locator(`[data-figure=${id}]`);
export const getDirection = (page, j) => page.getByRole('group', { name: `Direction ${j}`, exact: true });

/** Opens the view and its tab, and waits for their jobs. */
export async function openSimulate(page, query = '') {
  await page.goto(`#/simulate?${query}`);
  await expect(getTabPanel(page).getByRole('heading', { level: 2 })).toBeVisible();
  await waitUntilIdle(page);
}

export async function enterValue(page, name, value) {
  const textbox = page.getByRole('textbox', { name, exact: true });
  await textbox.fill(String(value));
  await textbox.press('Enter');
}

/** Clicks the button `name` in `scope` and returns the text of the downloaded file. */
export async function downloadText(scope, name) {
  const [download] = await Promise.all([
    scope.page().waitForEvent('download'),
    scope.getByRole('button', { name, exact: true }).click(),
  ]);
  return readFileSync(await download.path(), 'utf8').replace(/^\uFEFF/, '');
}
