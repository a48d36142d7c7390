import { readFileSync } from 'node:fs';
import AxeBuilder from '@axe-core/playwright';
import { findViolations } from './axe.ts';
import { expect, test, waitUntilIdle } from './lab.ts';
import { getButton, getFeedback, openLesson } from './learn-page.ts';

// chapters.ts imports Svelte modules, which only the bundler can load, so its ids are parsed from the source.
const CHAPTERS = Array.from(
  readFileSync('src/ui/learn/chapters.ts', 'utf8').matchAll(/\{ id: '(\w+)'/g),
  ([, id]) => id,
);

test.describe.configure({ mode: 'parallel' });

// accessibility.spec.ts covers each chapter before its reveal.
for (const [index, id] of CHAPTERS.entries()) {
  test(`chapter "${id}" reveals by keyboard, is accessible on a phone, and opens in Simulate`, async ({
    page,
  }) => {
    const article = page.getByRole('article');
    await page.emulateMedia({ reducedMotion: 'reduce', colorScheme: index % 2 ? 'dark' : 'light' });
    await page.setViewportSize({ width: 375, height: 800 });
    await openLesson(page, `chapter=${id}`);
    await expect(article).toContainText(`Chapter ${index + 1} of ${CHAPTERS.length}`);
    await expect(article.getByRole('slider')).toHaveCount(1);
    await expect(article.locator(`[data-figure^=${id}-]`).first()).toBeVisible();

    await getButton(page, /^A /).press('Enter');
    await expect(getFeedback(page)).toContainText(/^(Right|Not quite)/);
    await waitUntilIdle(page);
    expect(await findViolations(new AxeBuilder({ page }).include('article'))).toEqual([]);
    await expect(article).not.toContainText(/NaN|undefined|Infinity/);
    await expect(page.locator('[data-code]')).toHaveCount(0);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(375);

    await page.getByRole('link', { name: 'Open this experiment in Simulate' }).click();
    await expect(page.getByRole('tablist').first()).toBeVisible();
    await expect(page.locator('[data-code=damaged-link]')).toHaveCount(0);
  });
}
