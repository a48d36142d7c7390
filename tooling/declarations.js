// Rollup's configuration for dist/index.d.ts: only the types that the library's surface reaches.

import { dts } from 'rollup-plugin-dts';

export default {
  input: 'src/index.ts',
  external: ['zod'],
  treeshake: { moduleSideEffects: false },
  plugins: [dts({ tsconfig: 'tsconfig.json' })],
  output: { file: 'dist/index.d.ts' },
};
