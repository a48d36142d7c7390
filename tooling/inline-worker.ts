import type { Plugin, UserConfig } from 'vite';
import { serverComponents } from './server-components.ts';

/** Puts the whole worker inside the script that starts it, as a classic one: Chromium starts no module worker from file://. */
export function createInlineWorkerConfig(
  collectLicences: () => Plugin,
): Pick<UserConfig, 'resolve' | 'worker'> {
  return {
    resolve: { alias: { './start-worker.ts': './start-inline-worker.ts' } },
    worker: {
      format: 'iife',
      plugins: () => [serverComponents(), collectLicences()],
      rolldownOptions: { output: { codeSplitting: false } },
    },
  };
}
