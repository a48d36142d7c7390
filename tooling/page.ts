import { readFileSync } from 'node:fs';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import type { Plugin, UserConfig } from 'vite';
import { VitePWA } from 'vite-plugin-pwa';
import { viteSingleFile } from 'vite-plugin-singlefile';
import { createInlineWorkerConfig } from './inline-worker.ts';
import { createLicencePlugins } from './licences.ts';
import { securityPolicy } from './security-policy.ts';
import { serverComponents } from './server-components.ts';

/** The lab as a static site: any host, any sub-path, and offline after one visit. */
export const createSiteConfig = (notices = createLicencePlugins(['workbox-precaching'])): UserConfig => ({
  base: './',
  plugins: [
    serverComponents(),
    svelte(),
    woff2Only(),
    securityPolicy({ singleFile: false }),
    notices.write(),
    VitePWA({
      injectRegister: false,
      manifest: false,
      workbox: {
        globPatterns: ['**/*.{html,js,css,wasm,woff2,svg,png,webmanifest}'],
        // The lab has one page; other paths on its host are not its own.
        navigateFallback: null,
        ignoreURLParametersMatching: [/./],
        inlineWorkboxRuntime: true,
        clientsClaim: true,
      },
    }),
  ],
  worker: { format: 'es', plugins: () => [serverComponents(), notices.collect()] },
  // A dependency that is found late makes the development server reload the page, mid-run.
  optimizeDeps: {
    entries: ['index.html', 'workers/browser.ts'],
    include: ['svelte/server', 'svelte/internal/server'],
  },
  build: { outDir: 'dist/site', modulePreload: { polyfill: false } },
});

/** The lab as dist/eigenfloor.html, which runs from file://. */
export const createSingleFileConfig = (notices = createLicencePlugins()): UserConfig => ({
  publicDir: false,
  plugins: [
    serverComponents(),
    svelte(),
    woff2Only(),
    viteSingleFile(),
    securityPolicy({ singleFile: true }),
    notices.write('index.html'),
    standalone(),
  ],
  ...createInlineWorkerConfig(notices.collect),
  build: {
    outDir: 'dist',
    emptyOutDir: false,
    modulePreload: false,
    rolldownOptions: {
      // The inliner takes the policy of the HTML report, a string in the script, for the page's own.
      onLog: (level, log, write) =>
        void (log.message.includes('Content-Security-Policy meta tag') || write(level, log)),
    },
  },
});

/** Every browser that runs the kernels reads WOFF2, and KaTeX's other formats are three times its size. */
function woff2Only(): Plugin {
  return {
    name: 'woff2-only',
    enforce: 'pre',
    transform: {
      filter: { id: /katex.*\.css/ },
      handler: (css) => ({
        code: css.replace(/,\s*url\([^)]*\.(woff|ttf)\) format\([^)]*\)/g, ''),
        map: null,
      }),
    },
  };
}

/** Names the file, and leaves it no link to a file beside it. */
function standalone(): Plugin {
  const icon = `data:image/svg+xml,${encodeURIComponent(readFileSync('public/icon.svg', 'utf8'))}`;
  return {
    name: 'standalone',
    enforce: 'post',
    transformIndexHtml: {
      order: 'pre',
      handler: (html) =>
        html.replace(/\s*<link rel="(manifest|apple-touch-icon)"[^>]*>/g, '').replace('/icon.svg', icon),
    },
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const page = bundle['index.html'];
        delete bundle['index.html'];
        if (page.type === 'asset')
          this.emitFile({ type: 'asset', fileName: 'eigenfloor.html', source: page.source });
      },
    },
  };
}
