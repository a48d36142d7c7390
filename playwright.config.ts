import { defineConfig } from '@playwright/test';
import { findChromium } from './test/support/chromium.ts';

const port = Number(process.env.EIGENFLOOR_TEST_PORT ?? 4317);

export default defineConfig({
  testDir: 'test/e2e',
  testMatch: '*.spec.ts',
  reporter: 'list',
  timeout: 120_000,
  expect: { timeout: 30_000 },
  workers: 2,
  use: {
    baseURL: `http://127.0.0.1:${port}/`,
    // Saving the lab for use offline would slow every test, and has tests of its own.
    serviceWorkers: 'block',
    viewport: { width: 1440, height: 900 },
    launchOptions: { executablePath: findChromium() },
  },
  webServer: { command: `node dist/node/cli.js serve --port ${port}`, port },
});
