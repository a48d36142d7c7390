import { waitUntilIdle } from './lab.ts';

export async function openLesson(page, query = '') {
  await page.goto(`./#/learn?v=1${query && `&${query}`}`);
  await waitUntilIdle(page);
}

export const getHeading = (page) => page.getByRole('heading', { level: 1 });
export const getFigure = (page, id) => page.locator(`[data-figure=${id}]`);
export const getFeedback = (page) => page.getByRole('article').getByRole('status');
export const getButton = (page, name) => page.getByRole('button', { name });

export async function fillTextbox(page, name, text) {
  const box = page.getByRole('textbox', { name, exact: true });
  await box.fill(text);
  await box.press('Enter');
  await waitUntilIdle(page);
}
