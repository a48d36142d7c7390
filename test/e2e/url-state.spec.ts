import { readFileSync } from 'node:fs';
import { clickAndReadDownload, expect, submitText, test, waitUntilIdle } from './lab.ts';

const FAST_URL = './#/simulate?v=1&paths=20';
const getTextbox = (page, name) => page.getByRole('textbox', { name, exact: true });
const getViewLink = (page, name) =>
  page.getByRole('navigation', { name: 'Views' }).getByRole('link', { name });
const downloadAnglesCsv = (page) =>
  clickAndReadDownload(
    page.locator('[data-figure=angles-against-floors]').getByRole('button', { name: 'CSV' }),
  );

test('a copied link gives the same numbers in another tab', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.goto(FAST_URL);
  await waitUntilIdle(page);
  const before = await downloadAnglesCsv(page);
  await submitText(page, 'Stocks, p', '1,200');
  await page.getByRole('button', { name: 'Copy link' }).click();
  await waitUntilIdle(page);
  const after = await downloadAnglesCsv(page);
  expect(after).not.toEqual(before);

  const link = await page.evaluate(() => navigator.clipboard.readText());
  const other = await context.newPage();
  await other.goto(link);
  await waitUntilIdle(other);
  expect(await downloadAnglesCsv(other)).toEqual(after);
});

test('Back and Forward step through drags, tabs and views, and a view keeps its settings', async ({
  page,
}) => {
  await page.goto(FAST_URL);
  const slider = await page.getByRole('slider', { name: 'Days, n' }).first().boundingBox();
  await page.mouse.move(slider.x + slider.width / 2, slider.y + 10);
  await page.mouse.down();
  await page.mouse.move(slider.x, slider.y + 10, { steps: 6 });
  await page.mouse.up();
  await expect(page).toHaveURL(/dates=10/);
  await page.getByRole('tab').nth(1).click();
  await getViewLink(page, 'Learn').click();
  await expect(page).toHaveTitle(/^Learn/);
  await getViewLink(page, 'Simulate').click();
  await expect(getTextbox(page, 'Days, n').first()).toHaveValue('10');

  await page.goBack();
  await expect(page).toHaveTitle(/^Learn/);
  await page.goBack();
  await expect(page.getByRole('tab').nth(1)).toHaveAttribute('aria-selected', 'true');
  await page.goBack();
  await expect(page.getByRole('tab').first()).toHaveAttribute('aria-selected', 'true');
  await page.goBack();
  await expect(getTextbox(page, 'Days, n').first()).toHaveValue('63');
  await page.goForward();
  await expect(getTextbox(page, 'Days, n').first()).toHaveValue('10');
});

test('a malformed link reports each invalid parameter and applies the rest', async ({ page }) => {
  await page.goto(`${FAST_URL}&dates=abc&assets=200&tab=nowhere&see`);
  await expect(page.locator('[data-code=damaged-link]')).toContainText([
    /"dates".*"abc"/,
    /"nowhere"/,
    /"see"/,
  ]);
  await expect(getTextbox(page, 'Stocks, p').first()).toHaveValue('200');
  await expect(page.getByTestId('headline')).toHaveAttribute('data-state', 'done');

  await submitText(page, 'Stocks, p', '100');
  await expect(page.locator('[data-code=damaged-link]')).toHaveCount(0);
  await expect(page).not.toHaveURL(/abc|nowhere|see/);

  await page.goto('./#/simulate?v=2&paths=20');
  await expect(page.locator('[data-code=newer-link]')).toBeVisible();
});

test('an invalid value shows an error beside its control and is not applied', async ({ page }) => {
  await page.goto(FAST_URL);
  await submitText(page, 'Factors, k', '11');
  await expect(getTextbox(page, 'Factors, k')).toHaveAccessibleDescription(
    'Factors, k must be at most 10, not 11.',
  );
  await expect(page).not.toHaveURL(/factors/);
  await submitText(page, 'Factors, k', '2');
  await expect(getTextbox(page, 'Factors, k')).toHaveAttribute('aria-invalid', 'false');
  await expect(page).toHaveURL(/factors=2/);
});

test('links of format 1 still open with their settings', async ({ page }) => {
  for (const { link, boxes } of JSON.parse(readFileSync('test/fixtures/links-v1.json', 'utf8'))) {
    await page.goto(`./${link}`);
    for (const [name, value] of Object.entries(boxes))
      await expect(page.getByLabel(name, { exact: true }).first()).toHaveValue(value);
    await expect(page.locator('[data-code$=-link]')).toHaveCount(0);
  }
});

test('a view that fails to load shows an error, and other views still work', async ({ page, faults }) => {
  await page.route('**/LearnView-*.js', (route) => route.abort());
  await page.goto('./#/learn');
  await expect(page.locator('[data-code=not-loaded]')).toContainText('Reload');
  await getViewLink(page, 'Simulate').click();
  await expect(getTextbox(page, 'Factors, k')).toBeVisible();
  // The browser may request it twice: once to preload the file, and once to import it.
  expect([...new Set(faults.splice(0))]).toEqual([expect.stringContaining('ERR_FAILED')]);
});

test('a malformed link that names a tab keeps its warning in the viewport', async ({ page }) => {
  await page.goto('./#/simulate?v=1&paths=20&assets=many&tab=dial');
  await expect(page.locator('[data-figure=dial]')).toBeVisible();
  await expect(page.locator('[data-code=damaged-link]')).toBeInViewport();
});
