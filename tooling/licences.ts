import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Plugin } from 'vite';

const PACKAGE_DIRECTORY = /^\0?(.*\/node_modules\/(?:@[^/]+\/)?[^/]+)\//;
const NOTICE_FILE = /^(licen[cs]e|copying|notice)/i;

/**
 * Ships the licence of every bundled package, in licenses.txt or at the end of a single page. Vite's own list
 * leaves out workers, so give `collect` to their builds. `extraPackages` are packages compiled in by other tools.
 */
export function createLicencePlugins(extraPackages: string[] = []): {
  collect(): Plugin;
  write(page?: string): Plugin;
} {
  const directories = new Set(['assemblyscript', ...extraPackages].map((name) => join('node_modules', name)));
  const collect = (): Plugin => ({
    name: 'collect-licences',
    renderChunk(_, { moduleIds }) {
      for (const id of moduleIds) {
        const directory = PACKAGE_DIRECTORY.exec(id.replaceAll('\\', '/'))?.[1];
        if (directory) directories.add(directory);
      }
    },
  });
  const write = (page?: string): Plugin => ({
    ...collect(),
    name: 'write-licences',
    enforce: 'post',
    generateBundle: {
      order: 'post',
      handler(_, bundle) {
        const source = [
          readFileSync('LICENSE', 'utf8'),
          ...[...new Set([...directories].map(readNotice))].sort(),
        ].join('\n\n');
        const html = page ? bundle[page] : undefined;
        if (html?.type === 'asset') html.source += `\n<!--\n${source.replaceAll('-->', '-- >')}\n-->\n`;
        else this.emitFile({ type: 'asset', fileName: 'licenses.txt', source });
      },
    },
  });
  return { collect, write };
}

function readNotice(directory: string): string {
  const { name, version, license } = JSON.parse(
    readFileSync(join(directory, 'package.json'), 'utf8'),
  ) as Record<string, string>;
  const texts = readdirSync(directory)
    .filter((file) => NOTICE_FILE.test(file))
    .map((file) => readFileSync(join(directory, file), 'utf8').trim());
  return [`===== ${name} ${version} (${license}) =====`, ...texts].join('\n\n');
}
