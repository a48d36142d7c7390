// Node runs TypeScript, but not the `?url&inline` import by which src/linalg loads the kernels, so Vite loads main.ts.

import { runnerImport } from 'vite';

await runnerImport('/test/bench/main.ts');
