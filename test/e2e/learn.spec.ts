import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test, waitUntilIdle } from './lab.ts';
import { fillTextbox, getButton, getFeedback, getFigure, getHeading, openLesson } from './learn-page.ts';

test.describe.configure({ mode: 'parallel' });

test('answering reveals the chapter, and the state survives Back and a reload', async ({ page }) => {
  await page.emulateMedia({ reducedMotion: 'reduce' });
  await openLesson(page, 'seed=7');
  const sampleFigure = getFigure(page, 'sample-pile');
  await getButton(page, 'Draw another').click();
  await expect(sampleFigure).toContainText('2 samples of 15 days');
  await expect(page.getByText('the mean miss is')).toHaveCount(0);

  await fillTextbox(page, 'Days in a sample', '10');
  await getButton(page, 'Hardly at all').click();
  await expect(getFeedback(page)).toContainText('Not quite: it is B.');
  await expect(sampleFigure).toContainText('1,000 samples of 10 days');
  await expect(sampleFigure).toContainText('1,000 samples of 40 days');
  const explanationText = await page.getByText('the mean miss is').innerText();

  await page.getByRole('link', { name: 'Next:' }).click();
  await expect(getHeading(page)).toHaveText('The small matrix holds the whole answer');
  await expect(page.getByRole('article')).toBeFocused();
  await expect(getFeedback(page)).toBeEmpty();
  await page.goBack();
  await page.reload();
  await expect(page.getByText('the mean miss is')).toHaveText(explanationText, { useInnerText: true });
  await getButton(page, 'Ask again').click();
  await expect(getFeedback(page)).toBeEmpty();
});

test('drawing 1,000 samples is animated unless reduced motion is set', async ({ page }) => {
  await openLesson(page);
  const countAnimatedTitles = async () => {
    await getFigure(page, 'sample-pile').evaluate((element) => {
      window.titles = new Set();
      new MutationObserver(() => window.titles.add(element.ariaLabel)).observe(element, { attributes: true });
    });
    await getButton(page, 'Draw a thousand').click();
    await expect(getFigure(page, 'sample-pile')).toContainText('1,000 samples');
    return page.evaluate(() => window.titles.size);
  };
  expect(await countAnimatedTitles()).toBeGreaterThan(1);
  await getButton(page, 'Start from one').click();
  await page.emulateMedia({ reducedMotion: 'reduce' });
  expect(await countAnimatedTitles()).toBe(1);
});

test('the edited panel rotates to its eigenvalues, and an invalid entry keeps the previous value', async ({
  page,
}) => {
  await openLesson(
    page,
    'chapter=matrix&matrix.answer=shown&matrix.returns=3,0,0,0,6,0,0,0,0,0,0,0,0,0,0,0,0,0',
  );
  const jacobi = getFigure(page, 'matrix-jacobi');
  await fillTextbox(page, 'Stock A, Day 2', '3');
  await expect(jacobi).toContainText(/1\.500\s*1\.500\s*0\.000\s*1\.500\s*7\.500/);
  await getButton(page, 'Rotate once').click();
  // [[1.5, 1.5], [1.5, 7.5]] has the eigenvalues 4.5 ∓ √11.25.
  await expect(jacobi).toContainText(/1\.146\s*0\.000\s*0\.000\s*0\.000\s*7\.854/);
  await expect(page.getByRole('row', { name: 'In G' })).toContainText('7.85');

  await fillTextbox(page, 'Stock A, Day 2', 'much');
  await expect(page.getByRole('alert')).toContainText('a number from −50 to 50');
  await expect(page.getByRole('textbox', { name: 'Stock A, Day 2' })).toHaveValue('3');

  await fillTextbox(page, 'Stock B, Day 2', '0');
  await expect(page.locator('[data-code=rank-too-low]')).toContainText('only 1 independent direction');
  await getButton(page, 'Put the numbers back').click();
  await expect(getFigure(page, 'matrix-turn')).toBeVisible();
});

test('the 3-D figure tooltip omits the total angle until the reveal', async ({ page }) => {
  await openLesson(page, 'chapter=parts');
  const scene = getFigure(page, 'parts-span').getByRole('application');
  await scene.hover();
  await expect(scene.locator('.tooltip')).toContainText(/Out of subspace \d+\.\d°\s*Rotation \d+\.\d°\s*$/);
  await openLesson(page, 'chapter=parts&parts.answer=shown');
  await scene.hover({ position: { x: 50, y: 50 } });
  await expect(scene.locator('.tooltip')).toContainText(/Whole miss \d+\.\d°/);
});

test('the 3-D figure rotates by keyboard and by dragging, and a drag adds one history entry', async ({
  page,
}) => {
  await openLesson(page, 'chapter=parts&parts.yaw=0&parts.pitch=30');
  const scene = getFigure(page, 'parts-span').getByRole('application');
  const before = await scene.innerHTML();
  await scene.press('ArrowRight');
  await scene.press('ArrowDown');
  await expect(page).toHaveURL(/parts\.yaw=10&parts\.pitch=35/);
  expect(await scene.innerHTML()).not.toBe(before);

  const { x, y } = await scene.boundingBox();
  await page.mouse.move(x + 100, y + 100);
  await page.mouse.down();
  await page.mouse.move(x + 300, y + 100, { steps: 5 });
  await page.mouse.up();
  await expect(page).toHaveURL(/parts\.yaw=100&/);
  await page.goBack();
  await expect(page).toHaveURL(/parts\.yaw=10&/);
});

test('rotating the true directions changes the angle but not the floor', async ({ page }) => {
  await openLesson(page, 'chapter=rotation&rotation.answer=shown&rotation.turn=0');
  const readAngles = async () =>
    (await getFigure(page, 'rotation-miss').getAttribute('aria-label')).match(/\d+/g).map(Number);
  const [floor, minAngle] = await readAngles();
  await page.getByRole('slider', { name: 'Turn the truth' }).press('End');
  const [sameFloor, maxAngle] = await readAngles();
  expect(sameFloor).toBe(floor);
  expect(Math.abs(minAngle - floor)).toBeLessThan(3);
  expect(maxAngle).toBeGreaterThan(80);
});

test("Simulate opens on the chapter's experiment, with the same numbers", async ({ page }) => {
  await openLesson(page, 'chapter=quarter&quarter.noise=0.2&seed=5');
  const third = page.getByRole('group', { name: 'Direction 3', exact: true });
  const [angle] = (await third.innerText()).match(/[\d.]+°/);
  await page.getByRole('link', { name: 'Open this experiment in Simulate' }).click();
  await expect(page.getByTestId('headline')).toHaveAttribute('data-state', 'done');
  await expect(third.first()).toContainText(angle);
});

test('Page Down and Page Up step through reveals and chapters in presenter mode', async ({ page }) => {
  await page.setViewportSize({ width: 1920, height: 1080 });
  await openLesson(page, 'chapter=parts&present=true');
  await expect(page.getByText('An estimate can go wrong')).toBeHidden();
  await page.keyboard.press('PageDown');
  await expect(getFeedback(page)).toContainText('The answer is B.');
  await page.keyboard.press('PageUp');
  await expect(getFeedback(page)).toBeEmpty();
  await page.keyboard.press('PageUp');
  await expect(getHeading(page)).toContainText('A quarter’s data');
  await page.keyboard.press('PageDown');
  await page.keyboard.press('PageDown');
  await expect(getHeading(page)).toHaveText('The error has two parts');
  await expect(page).toHaveURL(/present=true/);
});

test('an embedded figure opens its chapter, even if it is shown only after the reveal', async ({ page }) => {
  await openLesson(page, 'embed=matrix-turn');
  await expect(page.locator('figure:visible')).toHaveCount(1);
  await expect(getFigure(page, 'matrix-turn')).toBeVisible();
});

test('formulas are typeset in their own fonts from the single file', async ({ page }) => {
  await page.goto(`${pathToFileURL(resolve('dist/eigenfloor.html'))}#/learn?chapter=matrix`);
  await waitUntilIdle(page);
  await expect(page.locator('.katex math')).toHaveCount(1);
  await expect(getFigure(page, 'matrix-jacobi')).toBeVisible();
  const listLoadedFonts = () =>
    [...document.fonts].filter(({ status }) => status === 'loaded').map(({ family }) => family);
  await expect.poll(() => page.evaluate(listLoadedFonts)).toContain('KaTeX_Math');
});
