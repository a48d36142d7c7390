import AxeBuilder from '@axe-core/playwright';
import { VIEW_NAMES } from '../../src/ui/state/link.ts';
import { findViolations } from './axe.ts';
import { expect, test, waitUntilIdle } from './lab.ts';

const FAST_QUERIES = {
  simulate: '?v=1&paths=20',
  backtest: '?v=1&from=2023-01-01',
  portfolio: '?v=1&top=200&test.from=2024-01-01',
};

test.describe.configure({ mode: 'parallel' });

for (const view of VIEW_NAMES) {
  test(`${view} has no axe violation in any tab or chapter: light on a laptop, dark on a phone`, async ({
    page,
  }) => {
    await page.goto(`./#/${view}${FAST_QUERIES[view] ?? ''}`);
    await waitUntilIdle(page);
    await page.locator('details').evaluateAll((all) => all.forEach((details) => (details.open = true)));
    const chapters = page.getByRole('navigation', { name: 'Chapters' }).getByRole('link');
    const tabs = await page.getByRole('tablist').first().getByRole('tab').or(chapters).all();
    for (const tab of [undefined, ...tabs.slice(1)]) {
      await tab?.click();
      for (const [colorScheme, width] of [
        ['light', 1440],
        ['dark', 375],
      ]) {
        await page.emulateMedia({ colorScheme });
        await page.setViewportSize({ width, height: 900 });
        await expect(page.locator('html')).toHaveAttribute('data-theme', colorScheme);
        await waitUntilIdle(page);
        const axe = new AxeBuilder({ page });
        const context = `${(await tab?.textContent()) ?? 'first tab'}, ${colorScheme}`;
        expect
          .soft(await findViolations(tab ? axe.include('[role=tabpanel], article') : axe), context)
          .toEqual([]);
        expect
          .soft(await page.evaluate(() => document.documentElement.scrollWidth), context)
          .toBeLessThanOrEqual(width);
      }
    }
  });
}

test('the keyboard alone skips to the content, and operates each kind of control', async ({ page }) => {
  const { keyboard } = page;
  async function pressTabUntilFocused(target) {
    for (let pressCount = 0; pressCount < 120; pressCount++) {
      if (await target.evaluate((element) => element === document.activeElement)) return;
      await keyboard.press('Tab');
    }
    throw new Error(`Tab never reached ${target}`);
  }
  await page.goto(`./#/simulate${FAST_QUERIES.simulate}`);
  await waitUntilIdle(page);
  await keyboard.press('Tab');
  await keyboard.press('Enter');
  await expect(page.getByRole('main')).toBeFocused();

  await pressTabUntilFocused(page.getByRole('button', { name: 'Explain: Days, n' }).first());
  await keyboard.press('Enter');
  await expect(page.locator(':popover-open')).toBeInViewport({ ratio: 1 });
  await keyboard.press('Escape');
  await expect(page.locator(':popover-open')).toHaveCount(0);

  const steps = [
    [page.getByRole('slider', { name: 'Days, n' }), 'ArrowLeft', /dates=45/],
    [page.getByRole('radio', { name: 'Auto' }), 'ArrowRight', /solver=jacobi/],
    [page.locator('summary', { hasText: 'Sampling' }), 'Enter', /./],
    [page.getByRole('switch'), 'Space', /demean=true/],
    [page.getByRole('tab'), 'ArrowRight', /tab=/],
  ];
  for (const [control, key, expectedUrl] of steps) {
    await pressTabUntilFocused(control.first());
    await keyboard.press(key);
    await expect(page).toHaveURL(expectedUrl);
  }
  await expect(page.getByRole('tab', { selected: true })).toBeFocused();
});

test('with reduced motion, nothing animates', async ({ page }) => {
  await page.addInitScript(() => {
    window.motions = 0;
    for (const event of ['animationstart', 'transitionrun'])
      addEventListener(event, () => window.motions++, true);
  });
  await page.goto(`./#/simulate${FAST_QUERIES.simulate}`);
  await page.getByText('Sampling', { exact: true }).click();
  const countSwitchAnimations = async () => {
    await waitUntilIdle(page);
    await page.evaluate(() => (window.motions = 0));
    await page.getByRole('switch').first().click();
    await waitUntilIdle(page);
    return page.evaluate(() => window.motions);
  };
  expect(await countSwitchAnimations()).toBeGreaterThan(0);
  await page.emulateMedia({ reducedMotion: 'reduce' });
  expect(await countSwitchAnimations()).toBe(0);
});
