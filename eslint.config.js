import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

// A directory may import only from directories on earlier rows.
const LAYERS = [
  ['src/common', 'src/linalg'],
  ['src/settings'],
  ['src/engine'],
  ['src/io'],
  ['src/presentation'],
  ['src/runtime'],
  ['workers'],
  ['src/cli', 'src/ui', 'src/library'],
];

const oneWayImports = LAYERS.flatMap((row, level) =>
  row.map((directory) => {
    const forbidden = LAYERS.slice(level)
      .flat()
      .filter((other) => other !== directory)
      .map((other) => other.split('/').at(-1));
    const regex = `^(\\.\\./)+(src/)?(${forbidden.join('|')})/`;
    const patterns = [{ regex, message: 'Imports run one way: see LAYERS in eslint.config.js.' }];
    return { files: [`${directory}/**`], rules: { 'no-restricted-imports': ['error', { patterns }] } };
  }),
);

const ENGINE_DEPENDENT = ['exp', 'expm1', 'log', 'log1p', 'log2', 'log10', 'pow', 'cbrt', 'hypot', 'random'];
const TRIGONOMETRY = ['sin', 'cos', 'tan', 'asin', 'acos', 'atan', 'atan2'];
const engineDependentMessage = 'This differs between JavaScript engines: use src/linalg/scalar.ts.';

export default defineConfig(
  globalIgnores(['build', 'dist', 'test-results']),
  js.configs.recommended,
  ts.configs.strict,
  svelte.configs.recommended,
  { languageOptions: { globals: { ...globals.browser, ...globals.node } } },
  { files: ['**/*.svelte', '**/*.svelte.ts'], languageOptions: { parserOptions: { parser: ts.parser } } },
  // AssemblyScript's 64-bit integer literals are exact.
  { files: ['assembly/**'], rules: { 'no-loss-of-precision': 'off' } },
  {
    files: ['src/engine/**'],
    rules: {
      '@typescript-eslint/no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              group: ['**/common/*'],
              allowTypeImports: true,
              message: 'The engine returns codes and values: format them in src/presentation.',
            },
          ],
        },
      ],
      'no-restricted-properties': [
        'error',
        ...[...ENGINE_DEPENDENT, ...TRIGONOMETRY].map((property) => ({
          object: 'Math',
          property,
          message: engineDependentMessage,
        })),
      ],
      'no-restricted-syntax': [
        'error',
        { selector: 'BinaryExpression[operator="**"][right.value!=2]', message: engineDependentMessage },
      ],
    },
  },
  oneWayImports,
);
