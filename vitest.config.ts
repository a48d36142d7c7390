import { svelte } from '@sveltejs/vite-plugin-svelte';
import { defineConfig } from 'vitest/config';

/** Each needs more than a clone (market data, the package registry), and so runs only with its own --mode. */
const OPT_IN_SUITES = ['real-data', 'package'];

export default defineConfig(({ mode }) => ({
  plugins: [svelte()],
  test: {
    include: OPT_IN_SUITES.includes(mode)
      ? [`test/${mode}/*.test.ts`]
      : ['test/**/*.test.ts', ...OPT_IN_SUITES.map((suite) => `!test/${suite}/**`)],
    setupFiles: ['test/support/seed-properties.ts'],
    isolate: false,
    maxWorkers: '100%',
    testTimeout: 300_000,
    hookTimeout: 120_000,
  },
}));
