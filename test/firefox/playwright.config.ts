import { defineConfig } from '@playwright/test';
import baseConfig from '../../playwright.config.ts';

export default defineConfig({
  ...baseConfig,
  testDir: '.',
  outputDir: '../../test-results',
  workers: 1,
  webServer: undefined,
});
