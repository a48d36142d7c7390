import { readFile } from 'node:fs/promises';
import { compile } from 'svelte/compiler';
import type { Plugin } from 'vite';

const SUFFIX = '-server.js';

/**
 * Reports are rendered to a string in the browser too, so every component that src/presentation/report imports, directly
 * or through another, is compiled for svelte/server, beside the copy that the page mounts.
 */
export function serverComponents(): Plugin {
  return {
    name: 'server-components',
    enforce: 'pre',
    resolveId: {
      filter: { id: /\.svelte(-server\.js)?$|^node:async_hooks$/ },
      async handler(source, importer = '', options) {
        // The dependency scan does not load virtual modules.
        if ('scan' in options && options.scan) return null;
        // svelte/server imports this only to render asynchronously, which reports do not.
        if (source === 'node:async_hooks') return { id: source, external: true };
        const isServerImport =
          source.endsWith(SUFFIX) ||
          importer.endsWith(SUFFIX) ||
          /\/src\/presentation\/report\//.test(importer);
        const resolved = isServerImport && (await this.resolve(source.replace(SUFFIX, ''), importer));
        return resolved ? resolved.id + SUFFIX : null;
      },
    },
    load: {
      filter: { id: /\.svelte-server\.js$/ },
      async handler(id) {
        const filename = id.replace(SUFFIX, '');
        this.addWatchFile(filename);
        return compile(await readFile(filename, 'utf8'), {
          filename,
          generate: 'server',
          runes: true,
          css: 'injected',
        }).js;
      },
    },
  };
}
