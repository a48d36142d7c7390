import { readFileSync } from 'node:fs';
import { createPricesCsv } from '../cli/diagnose-panels.ts';
import { getFixturePath, runCliJson } from '../support/cli.ts';
import { clickAndReadDownload, expect, submitText, test, waitUntilIdle } from './lab.ts';

async function openDiagnose(page, query, file) {
  await page.goto(`./#/diagnose?${query}`);
  await expect(page.getByTestId('market-name')).toContainText('Synthetic');
  if (file) {
    await page.getByLabel('Choose files').setInputFiles(file);
    await expect(page.getByTestId('market-name')).not.toContainText('Synthetic');
  }
  await waitUntilIdle(page);
}

async function downloadText(page, name) {
  return String(await clickAndReadDownload(page.getByRole('button', { name: `Download ${name}` })));
}

function createUpload(options) {
  return { name: 'prices.csv', mimeType: 'text/csv', buffer: Buffer.from(createPricesCsv(options)) };
}

test("shows the summary, with the command line's numbers", async ({ page }) => {
  await openDiagnose(page, 'window=126&factors=2', getFixturePath('awkward.csv'));
  await expect(page.getByTestId('verdict')).toHaveText(
    /we estimate \d+° .* \(90% interval: .*\); the large-p floor is \d+°\. Rotation adds an unknown amount\./,
  );
  const { factors } = runCliJson([
    'diagnose',
    getFixturePath('awkward.csv'),
    '--window',
    '126',
    '--factors',
    '2',
  ]);
  expect(JSON.parse(await downloadText(page, 'diagnosis.json')).factors).toEqual(factors);
  await expect(page.getByRole('group', { name: 'Factor 2', exact: true })).toContainText(
    `${Math.round(factors[1].estimatedErrorDeg)}° estimate`,
  );

  await page.getByRole('tab', { name: 'How many factors?' }).click();
  await expect(page.getByRole('table', { name: 'Estimate and floor by k' }).getByRole('row')).toHaveCount(9);
  await page.getByRole('tab', { name: 'The components' }).click();
  await page.getByRole('radio', { name: 'unbalanced' }).check();
  await waitUntilIdle(page);
  expect((await downloadText(page, 'loadings.csv')).trim().split('\n').length).toBeGreaterThan(1 + 73);
});

test('a dominant asset is named as text, loses only its floor, and is standardised in one click', async ({
  page,
}) => {
  await openDiagnose(page, '', createUpload({ dominantName: '<b>X</b>' }));
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(
    'One security, <b>X</b>, poses as factor 1',
  );
  const first = page.getByRole('group', { name: 'Factor 1', exact: true });
  await expect(first).toContainText(/\d+° estimate.*unreliable/s);
  await expect(first.locator('s')).toHaveCount(1);
  await expect(page.getByRole('table', { name: 'The corrected floor and the repaired fit' })).toContainText(
    '1, repaired',
  );
  await expect(page.locator('[data-code=pool-concentrated]').getByRole('button')).toHaveText(
    'Standardise the returns',
  );

  await page.locator('[data-code=dominant-security]').getByRole('button').click();
  await expect(page).toHaveURL(/standardize=true/);
  await expect(page.locator('[data-figure=verdict]')).toContainText('63 standardised, uncentred returns');
  await expect(first.locator('s')).toHaveCount(0);
  await page.getByRole('tab', { name: 'Through time' }).click();
  await expect(page.locator('[data-figure=rolling-floors]')).toContainText('standardised');
});

test('serially correlated returns lead with the repaired estimate', async ({ page }) => {
  await openDiagnose(page, 'paths=0', createUpload({ serialCorrelation: 0.7 }));
  await expect(page.getByRole('group', { name: 'Factor 1', exact: true })).toContainText(
    'Factor 1, repaired',
  );
  await expect(page.getByRole('heading', { name: /Is each date’s noise its own/ })).toContainText('failed');
});

test("resampling shows the command line's angles beside the paper's, at this length and others", async ({
  page,
}) => {
  await openDiagnose(page, '', getFixturePath('awkward.csv'));
  const { resampling } = runCliJson(['diagnose', getFixturePath('awkward.csv')]);
  const angles = resampling.factors.map(({ angleDeg }) => Math.round(angleDeg.mean));
  await expect(page.getByTestId('resampled')).toContainText(`${angles[0]}°, ${angles[1]}° and ${angles[2]}°`);
  await expect(page.locator('[data-figure=verdict]')).toContainText(/Resampling has (scaled|checked)/);

  await page.getByTestId('resampled').getByRole('button').click();
  await expect(page.locator('[data-figure=resampled-angles]')).toContainText('the paper 50°');
  await expect(page.getByRole('table', { name: /coverage/ }).getByRole('row')).toHaveCount(4);
  await waitUntilIdle(page);
  await page.getByRole('radio', { name: '21', exact: true }).check();
  await expect(page.locator('[data-figure=resampled-angles-by-length]')).toContainText('the paper 66°');
  expect(await downloadText(page, 'resampling.csv')).toContain(`,${resampling.factors[2].angleDeg.mean},`);
});

test('without resampling, the page says what is missing', async ({ page }) => {
  await openDiagnose(page, 'tab=resampling&paths=0');
  await expect(page.locator('[data-figure=verdict]')).toContainText('Resampling is off');
  await page.getByText('Resampling', { exact: true }).click();
  await submitText(page, 'Pool of dates', '100');
  await page.getByRole('button', { name: 'Turn resampling on' }).click();
  await expect(page.getByRole('tabpanel').locator('[data-code=cannot-resample]')).toContainText(
    'needs 252 returns',
  );
  await expect(page.locator('[data-figure=resampled-angles-by-length]')).toContainText('of 21 returns');
});

test("the report is the command line's", async ({ page }, testInfo) => {
  await openDiagnose(page, '', getFixturePath('awkward.csv'));
  const report = await clickAndReadDownload(page.getByRole('button', { name: 'HTML report', exact: true }));
  const path = testInfo.outputPath('report.html');
  runCliJson(['diagnose', getFixturePath('awkward.csv'), '--report', path]);
  const extractText = (html) =>
    html
      .slice(html.indexOf('<main>'))
      .replace(/<[^>]*>/g, ' ')
      .replace(/\s+/g, ' ');
  expect(extractText(String(report))).toContain('your market’s components miss by');
  expect(extractText(String(report))).toBe(extractText(readFileSync(path, 'utf8')));
});

test('a published link keeps its settings and its embedded figure', async ({ page }) => {
  await page.goto('./#/diagnose?v=1&window=42&factors=2&demean=true&paths=100&seed=7&embed=split-half');
  await expect(page.locator('[data-figure=split-half]')).toBeVisible();
  await expect(page.locator('[data-code=damaged-link]')).toHaveCount(0);
  await expect(page.locator('[data-figure=verdict]')).toContainText('42 demeaned returns');
});

test('a short file runs after the suggested fix', async ({ page }) => {
  await openDiagnose(page, '', getFixturePath('formats/clean.csv'));
  await page.locator('[data-code=too-few-dates]').getByRole('button').first().click();
  await expect(page.getByTestId('verdict')).toContainText('Factor');
});

test('picking a date of the rolling study opens that window', async ({ page }) => {
  await openDiagnose(page, 'tab=time', getFixturePath('awkward.csv'));
  const chart = page.locator('[data-figure=rolling-floors]').getByRole('application', { name: /126-return/ });
  await chart.press('Home');
  await chart.press('Enter');
  await expect(page).toHaveURL(/window=126/);
  await expect(page.locator('[data-figure=verdict]')).toContainText(
    /126 uncentred returns, .* to 2021-0[67]/,
  );
});

test('pasted weights give their risk, and are not written to the URL', async ({ page }) => {
  await openDiagnose(page, 'tab=portfolio', getFixturePath('awkward.csv'));
  await page.getByLabel('Your holdings').fill('BRK.B 30\nGONE 10');
  await page.getByRole('button', { name: /^Amounts/ }).click();
  await expect(page.locator('[data-code=holdings-omitted]')).toContainText(/25\.0%.*GONE/);
  await expect(page.getByRole('group', { name: 'Calibrated forecast' })).toContainText(/\d%/);
  await expect(page.getByRole('table', { name: 'Exposures and errors' }).getByRole('row')).toHaveCount(4);
  expect(page.url()).not.toContain('BRK');
});

test('the weights reader’s questions are answered one after another', async ({ page }) => {
  await openDiagnose(page, 'tab=portfolio&paths=0', createUpload({ dominantName: 'CASH' }));
  await page
    .getByLabel('Your holdings')
    .fill('ticker,weight A,weight B\nS1,60%,10%\nS2,30%,80%\nCASH,10%,10%');
  await page
    .locator('[data-code=ambiguous-weights-column]')
    .getByRole('button', { name: /weight B/ })
    .click();
  await page.locator('[data-code=ambiguous-cash]').getByRole('button').first().click();
  await expect(page.getByRole('tabpanel')).toContainText('weight B');
  await expect(page.getByRole('group', { name: 'Calibrated forecast' })).toContainText(/\d%/);
});

test('"History needed" shows the required history, and links to the fitted model', async ({ page }) => {
  await openDiagnose(page, 'tab=history&history.direction=1&history.angle=10', getFixturePath('awkward.csv'));
  await expect(
    page.getByRole('heading', { name: /Factor 1 would need about \d+ dates to get under 10°/ }),
  ).toBeVisible();
  const { assets } = JSON.parse(await downloadText(page, 'diagnosis.json'));
  await page.getByRole('link', { name: 'Simulate my panel' }).click();
  await expect(page).toHaveURL(new RegExp(`#/simulate.*assets=${assets}.*factor-volatilities=`));
  await expect(page.locator('[data-figure=angles]')).toBeVisible();
});
