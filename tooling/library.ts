import { svelte } from '@sveltejs/vite-plugin-svelte';
import type { UserConfig } from 'vite';
import { createInlineWorkerConfig } from './inline-worker.ts';
import { createLicencePlugins } from './licences.ts';
import { serverComponents } from './server-components.ts';

/** The command, the library and their worker, for Node. */
export const createNodeConfig = (): UserConfig => ({
  plugins: [svelte(), createLicencePlugins().write()],
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: true,
    target: 'node26',
    outDir: 'dist/node',
    rolldownOptions: {
      input: { cli: 'src/cli/main.ts', index: 'src/index.ts', worker: 'workers/node.ts' },
      // One flat directory, so that every chunk finds worker.js beside itself.
      output: { chunkFileNames: '[name]-[hash].js' },
    },
  },
});

/** The library for browsers: one file with its worker inside, so that no bundler needs setting up. */
export function createBrowserLibraryConfig(): UserConfig {
  const notices = createLicencePlugins();
  return {
    plugins: [serverComponents(), notices.write()],
    publicDir: false,
    ...createInlineWorkerConfig(notices.collect),
    build: {
      outDir: 'dist/browser',
      lib: { entry: 'src/index.ts', formats: ['es'], fileName: 'index' },
      rolldownOptions: { output: { codeSplitting: false } },
    },
  };
}
