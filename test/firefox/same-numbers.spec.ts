import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { startHost } from '../e2e/host.ts';
import { expect, test } from '../e2e/lab.ts';

const LINKS = [
  '#/simulate?v=1',
  '#/simulate?v=1&assets=301&dates=45&paths=200&seed=7&demean=true&solver=jacobi&specific-df=3.5',
  '#/simulate?v=1&paths=200&spike=specific&tab=costs',
  '#/diagnose?v=1',
  '#/backtest?v=1&model=floor-anchored,ledoit-wolf,james-stein-long&tab=compare',
  '#/portfolio?v=1&tab=test&test.from=2023-01-01',
];

let firefox;
let host;

test.beforeAll(async () => {
  const candidatePaths = process.env.PATH.split(delimiter).flatMap((directory) =>
    ['firefox', 'firefox-esr'].map((name) => join(directory, name)),
  );
  const executablePath = process.env.FIREFOX_PATH ?? candidatePaths.find(existsSync);
  if (!executablePath) throw new Error('Firefox was not found: install it, or set FIREFOX_PATH.');
  firefox = await puppeteer.launch({
    browser: 'firefox',
    executablePath,
    defaultViewport: { width: 1440, height: 900 },
  });
  host = await startHost('dist/site');
});

test.afterAll(async () => {
  await firefox?.close();
  host?.stop();
});

/** Runs in either browser: waits for every job, then returns the full-precision CSV of every figure. */
async function exportFigureCsvs() {
  const isBusy = () =>
    !document.querySelector('figure') || document.querySelector('[data-status=running], [aria-busy=true]');
  do await new Promise((resolve) => setTimeout(resolve, 300));
  while (isBusy());

  const files = [];
  URL.createObjectURL = (blob) => void files.push(blob);
  HTMLAnchorElement.prototype.click = () => {};
  for (const button of document.querySelectorAll('figure [aria-label="Figure tools"] button'))
    if (button.textContent.trim() === 'CSV') button.click();
  await new Promise((resolve) => setTimeout(resolve));
  return Promise.all(files.map((file) => file.text()));
}

async function expectSameNumbers(chromium, url) {
  const firefoxPage = await firefox.newPage();
  const numbers = [];
  for (const page of [chromium, firefoxPage]) {
    await page.goto(url);
    numbers.push(await page.evaluate(exportFigureCsvs));
  }
  await firefoxPage.close();
  expect(numbers[0].join()).toMatch(/\d\.\d{12}/);
  expect(numbers[1]).toEqual(numbers[0]);
}

for (const link of LINKS)
  test(`${link} gives the same numbers in Firefox`, ({ page }) => expectSameNumbers(page, host.url + link));

test('the single file gives the same numbers in Firefox', ({ page }) =>
  expectSameNumbers(page, pathToFileURL('dist/eigenfloor.html') + LINKS[0]));

test('after one visit, Firefox gives the same numbers with the server stopped', async () => {
  const temporaryHost = await startHost('dist/site');
  const page = await firefox.newPage();
  await page.goto(`${temporaryHost.url}#/simulate?v=1&paths=20`);
  await expect.poll(() => page.evaluate(() => document.body.innerText)).toContain('Saved for use offline');
  const online = await page.evaluate(exportFigureCsvs);
  temporaryHost.stop();
  await page.reload();
  expect(await page.evaluate(exportFigureCsvs)).toEqual(online);
});
