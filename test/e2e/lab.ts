import { readFile } from 'node:fs/promises';
import { expect, test as base } from '@playwright/test';

export { expect };

/** Playwright's `test`, which also fails on a console error, an uncaught error or a request that leaves the origin. */
export const test = base.extend<{ faults: string[] }>({
  faults: [
    async ({ context }, use) => {
      const faults: string[] = [];
      const origins = new Set<string>();
      context.on('console', (message) => {
        if (message.type() === 'error') faults.push(`console: ${message.text()}`);
      });
      context.on('weberror', (error) => faults.push(`uncaught: ${error.error().stack}`));
      context.on('request', (request) => {
        const { protocol, origin } = new URL(request.url());
        if (protocol === 'blob:' || protocol === 'data:') return;
        // The first request opens the lab, and so names its origin.
        if (origins.size === 0) origins.add(origin);
        if (!origins.has(origin)) faults.push(`left the origin: ${request.url()}`);
      });
      await use(faults);
      expect(faults).toEqual([]);
    },
    { auto: true },
  ],
});

/** Waits until the view is loaded and none of its jobs is running. */
export async function waitUntilIdle(page) {
  await expect(page.locator('main h1').first()).toBeAttached();
  await expect(page.locator('[data-status=running], [aria-busy=true]')).toHaveCount(0);
}

/** Clicks a button, and returns the bytes of the file that it saves. */
export async function clickAndReadDownload(button) {
  const [file] = await Promise.all([button.page().waitForEvent('download'), button.click()]);
  return readFile(await file.path());
}

export async function submitText(page, name, text) {
  const textbox = page.getByRole('textbox', { name, exact: true });
  await textbox.fill(text);
  await textbox.press('Enter');
}
