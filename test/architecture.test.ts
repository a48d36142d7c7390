import { globSync, readFileSync } from 'node:fs';
import { join, posix, resolve } from 'node:path';
import { expect, test } from 'vitest';
import { imports as subpathImports } from '../package.json';

const ROOT = resolve(import.meta.dirname, '..');
/** Static, dynamic and type imports, and re-exports. A specifier with a query, such as `?worker`, is an asset. */
const IMPORT = /\b(?:from|import)\s*\(?\s*'([.#][^'?]*)'/g;
const TYPE_EXPORT = /^\s*export (?:type|interface) (\w+)/gm;

const sources = new Map(
  globSync('{src,workers}/**/*.{ts,svelte}', { cwd: ROOT }).map((path) => [
    path.replaceAll('\\', '/'),
    readFileSync(join(ROOT, path), 'utf8'),
  ]),
);

function listImports(path) {
  return [...sources.get(path).matchAll(IMPORT)]
    .flatMap(([, specifier]) =>
      specifier in subpathImports
        ? Object.values(subpathImports[specifier]).map((target) => posix.normalize(target))
        : posix.join(posix.dirname(path), specifier),
    )
    .filter((target) => sources.has(target));
}

/** One cycle for each back edge of a depth-first search. */
function findCycles(graph) {
  const cycles = [];
  const visited = new Set();
  const visitNode = (node, ancestors) => {
    if (ancestors.includes(node))
      cycles.push([...ancestors.slice(ancestors.indexOf(node)), node].join(' → '));
    if (visited.has(node)) return;
    visited.add(node);
    for (const target of new Set(graph.get(node))) visitNode(target, [...ancestors, node]);
  };
  for (const node of graph.keys()) visitNode(node, []);
  return cycles;
}

test('findCycles reports a cycle and ignores a shared dependency', () => {
  const graph = new Map(Object.entries({ a: ['b', 'd'], b: ['c', 'd'], c: ['b'], d: [] }));
  expect(findCycles(graph)).toEqual(['b → c → b']);
});

test('src/ and workers/ have no import cycle, counting type imports and components', () => {
  const graph = new Map(sources.keys().map((path) => [path, listImports(path)]));
  expect([...graph.values()].flat()).toContainEqual(expect.stringMatching(/\.svelte$/));
  expect(findCycles(graph)).toEqual([]);
});

test('no type or interface name is exported from two files', () => {
  const declarations = [...sources].flatMap(([path, text]) =>
    [...text.matchAll(TYPE_EXPORT)].map(([, name]) => ({ name, path })),
  );
  expect(declarations).toContainEqual({ name: 'Finding', path: 'src/common/finding.ts' });
  const duplicates = [...Map.groupBy(declarations, ({ name }) => name)]
    .filter(([, group]) => group.length > 1)
    .map(([name, group]) => `${name}: ${group.map(({ path }) => path).join(', ')}`);
  expect(duplicates).toEqual([]);
});
