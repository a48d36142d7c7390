import { mkdirSync, writeFileSync } from 'node:fs';
import { startHost } from './host.ts';
import { clickAndReadDownload, expect, test, waitUntilIdle } from './lab.ts';

const FAST_URL = './#/simulate?v=1&paths=20';
const FIGURE = '[data-figure=angles-against-floors]';

test('a figure shows its values in a table and a tooltip, and exports them as CSV, SVG and PNG', async ({
  page,
}) => {
  await page.goto(FAST_URL);
  await waitUntilIdle(page);
  const figure = page.locator(FIGURE);
  const getButton = (name) => figure.getByRole('button', { name, exact: true });

  await getButton('Table').click();
  await figure.getByRole('application').press('Home');
  const firstRow = await figure.locator('tbody tr').first().getByRole('cell').allInnerTexts();
  for (const text of firstRow) await expect(figure.locator('.tooltip')).toContainText(text);

  const lines = String(await clickAndReadDownload(getButton('CSV')))
    .trim()
    .split('\n');
  expect(lines).toHaveLength(1 + 3 * 20);

  const svg = String(await clickAndReadDownload(getButton('SVG')));
  expect(svg).toContain('Direction 3');
  expect(svg).not.toMatch(/var\(|color-mix|color\(|class=/);

  const png = await clickAndReadDownload(getButton('PNG'));
  expect(png.toString('latin1', 1, 4)).toBe('PNG');
  expect(png.readUInt32BE(16)).toBeGreaterThan(1500);
});

test('the embed code shows one figure alone on another site', async ({ page, faults }, info) => {
  await page.goto(FAST_URL);
  await waitUntilIdle(page);
  await page.locator(FIGURE).getByRole('button', { name: 'Embed' }).click();
  await page.getByRole('checkbox', { name: 'Factors, k' }).check();
  mkdirSync(info.outputDir, { recursive: true });
  const code = await page.getByLabel('Embed code').inputValue();
  writeFileSync(info.outputPath('index.html'), `<!doctype html><link rel="icon" href="data:,">${code}`);

  const host = await startHost(info.outputDir);
  await page.goto(host.url);
  const frame = page.frameLocator('iframe');
  await expect(frame.locator(FIGURE).getByRole('application')).toBeVisible();
  await expect(frame.locator('figure:visible')).toHaveCount(1);
  await expect(frame.locator('h1:visible, nav:visible, [role=tab]:visible')).toHaveCount(0);
  await expect(frame.getByRole('slider')).toHaveAccessibleName(/Factors, k/);
  host.stop();
  expect(faults.splice(0)).toEqual([`left the origin: ${host.url}`]);
});

test('presenter mode has a larger font, and only the selected controls', async ({ page }) => {
  await page.goto(FAST_URL);
  const getFontSize = () =>
    page
      .locator('.lede')
      .first()
      .evaluate((lede) => parseFloat(getComputedStyle(lede).fontSize));
  const defaultSize = await getFontSize();
  await page.getByRole('button', { name: 'Present' }).click();
  expect(await getFontSize()).toBeGreaterThan(1.3 * defaultSize);
  await expect(page.getByRole('textbox', { name: 'Seed' })).toHaveCount(0);

  await page.getByRole('button', { name: 'Controls' }).click();
  await page.getByRole('checkbox', { name: 'Seed' }).check();
  await page.getByRole('checkbox', { name: 'Stocks, p' }).uncheck();
  await page.reload();
  await expect(page.getByRole('textbox', { name: 'Seed' })).toBeVisible();
  await expect(page.getByRole('textbox', { name: 'Days, n' })).toBeVisible();
  await expect(page.getByRole('textbox', { name: 'Stocks, p' })).toHaveCount(0);
});

test('the theme follows the system until it is switched, and is then persisted', async ({ page }) => {
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.goto(FAST_URL);
  await expect(page.locator('html')).toHaveCSS('background-color', 'rgb(21, 23, 28)');
  await page.getByRole('button', { name: 'Switch to the light theme' }).click();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('background-color', 'rgb(253, 252, 249)');
});
