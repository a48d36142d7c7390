import { createMatrix, type Matrix } from './matrix.ts';
import {
  allocateArray,
  callKernel,
  ensureInWasmMemory,
  getKernels,
  getPointer,
  updateInWasmMemory,
} from './memory.ts';

/** Identifies a family of independent streams, one for each row. All are integers below 2³². */
export interface StreamKey {
  seed: number;
  stream: number;
  path?: number;
}

/** Student's t at unit variance. Infinite degrees of freedom give the normal. */
export interface Distribution {
  table: Matrix;
  unitScale: number;
}

const MAX_CACHED_TABLES = 8;
const tableCache = new Map<number, Matrix>();

/** Independent draws of unit variance. A smaller matrix is the top-left submatrix of a larger one with the same key. */
export function drawMatrix(
  rows: number,
  columns: number,
  { df = Infinity, ...key }: StreamKey & { df?: number },
): Matrix {
  const result = createMatrix(rows, columns);
  callKernel(() => fillDraws(result, createStudentT(df), key));
  return result;
}

/** In [0, 1). */
export function drawUniforms(count: number, { seed, stream, path = 0 }: StreamKey): Float64Array {
  return callKernel(() => {
    const out = allocateArray(count);
    getKernels().drawUniform(getPointer(out), count, seed, stream, path);
    return out.slice();
  });
}

/** Allocated in scratch space, so that many calls to `fillDraws` can share it. */
export function createStudentT(df: number): Distribution {
  if (!(df > 2)) throw new Error(`df (degrees of freedom) must be above 2, got ${df}.`);
  const table = tableCache.get(df) ?? buildZigguratTable(df);
  if (tableCache.size >= MAX_CACHED_TABLES) tableCache.clear();
  tableCache.set(df, table);
  return { table: ensureInWasmMemory(table), unitScale: Math.sqrt(1 - 2 / df) };
}

/** Fills `target` with draws of standard deviation `scale`; its row i takes the stream of row `firstRow` + i. */
export function fillDraws(
  target: Matrix,
  { table, unitScale }: Distribution,
  { seed, stream, path = 0 }: StreamKey,
  scale = 1,
  firstRow = 0,
): void {
  updateInWasmMemory(target, (out) => {
    const layers = ensureInWasmMemory(table);
    getKernels().drawStudentT(
      getPointer(out),
      out.stride * 8,
      out.rows,
      out.columns,
      getPointer(layers),
      scale * unitScale,
      seed,
      stream,
      path,
      firstRow,
    );
  });
}

function buildZigguratTable(df: number): Matrix {
  const table = createMatrix(1, getKernels().ZIGGURAT_TABLE_LENGTH.value as number);
  updateInWasmMemory(table, ({ data }) => getKernels().buildZiggurat(getPointer(data), df));
  return table;
}
