import { getFixturePath } from '../support/cli.ts';
import { expect, test, waitUntilIdle } from './lab.ts';

test('workers that exit without an error fail the run with worker-died, and the loaded data are kept', async ({
  page,
}) => {
  await page.goto('#/backtest');
  await page.getByLabel('Choose files').first().setInputFiles(getFixturePath('awkward.csv'));
  await expect(page.getByTestId('market-name')).toHaveText('awkward.csv');
  await waitUntilIdle(page);
  const totalReturn = page.getByRole('group', { name: 'Total return' }).first();
  await expect(totalReturn).toContainText(/\d%/);
  const expectedText = await totalReturn.textContent();

  await page.evaluate(() => (location.hash = '#/simulate?v=1&assets=20000&paths=100000'));
  await expect(page.getByText('Direction 3').first()).toBeVisible();
  await expect(page.getByText(/left/).first()).toBeVisible();
  // The first exit makes the pool terminate the other workers, which rejects their `evaluate`.
  await Promise.allSettled(
    page.workers().map((worker) => worker.evaluate(() => void setTimeout(() => self.close()))),
  );
  await expect(page.locator('[data-code=worker-died]')).toContainText('the browser ended it');

  await page.getByRole('link', { name: 'Backtest' }).click();
  await expect(totalReturn).toHaveText(expectedText);
  await expect(page.getByTestId('market-name')).toHaveText('awkward.csv');
});
