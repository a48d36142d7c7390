import { defineConfig, type UserConfig } from 'vite';
import { createBrowserLibraryConfig, createNodeConfig } from './tooling/library.ts';
import { createSingleFileConfig, createSiteConfig } from './tooling/page.ts';

const BUILDS: Record<string, () => UserConfig> = {
  node: createNodeConfig,
  'browser-library': createBrowserLibraryConfig,
  'single-file': createSingleFileConfig,
};

/** The oldest releases with Uint8Array.fromBase64 and the iterator helpers, which are not polyfilled. */
const BROWSER_TARGETS = ['chrome140', 'edge140', 'firefox133', 'safari18.4', 'ios18.4'];

export default defineConfig(({ mode }) => {
  const config = (BUILDS[mode] ?? createSiteConfig)();
  return { ...config, build: { target: BROWSER_TARGETS, ...config.build } };
});
