// Growing a wasm memory detaches every view of it, so a heap never grows. When it is full, a larger instance replaces
// it; arrays in the old heap remain valid, and are copied in like any other JavaScript array.

import wasmUrl from '../../build/kernels.wasm?url&inline';
import { copyInto, createMatrix, type Matrix } from './matrix.ts';

/** Arguments are pointers, byte strides, sizes and flags, as assembly/ declares them. */
type Kernel = (...args: (number | boolean)[]) => number;

type KernelName =
  | 'addGram'
  | 'addProduct'
  | 'addScaled'
  | 'applyJacobiRounds'
  | 'asin'
  | 'buildZiggurat'
  | 'computeCongruentEigenpairs'
  | 'computeEigenpairs'
  | 'computeEigenvectorColumns'
  | 'computeHeldOutScores'
  | 'computeRelativeChanges'
  | 'computeSearchDirection'
  | 'computeTridiagonalEigenvalues'
  | 'cos'
  | 'dot'
  | 'drawStudentT'
  | 'drawUniform'
  | 'exp'
  | 'findStepLength'
  | 'gatherFreeRows'
  | 'gatherRows'
  | 'getEigenWorkLength'
  | 'getPaddedWidth'
  | 'listBreaks'
  | 'log'
  | 'mirrorUpper'
  | 'multiplyRows'
  | 'normaliseVector'
  | 'pow'
  | 'reduceToTridiagonal'
  | 'runLanczos'
  | 'scaleAndShiftColumns'
  | 'scaleEntries'
  | 'scaleVector'
  | 'sin'
  | 'splitCells'
  | 'sumRowSquares'
  | 'sumVector'
  | 'updateDualPoint'
  | 'zeroEntriesNotBelow';

interface Kernels extends Record<KernelName, Kernel> {
  memory: WebAssembly.Memory;
  HEAP_BASE: WebAssembly.Global;
  ZIGGURAT_TABLE_LENGTH: WebAssembly.Global;
}

interface Heap {
  kernels: Kernels;
  buffer: ArrayBuffer;
  bytes: number;
  base: number;
  top: number;
}

/** Pages use no physical memory until they are accessed. */
const HEADROOM_BYTES = 48 * 2 ** 20;
const CACHE_LINE_BYTES = 64;
const PAGE_BYTES = 65_536;

class StaleHeapError extends Error {}

/** `convertErrorToFinding`, which may not import this layer, identifies it by `name`. */
class OutOfMemoryError extends RangeError {
  override readonly name = 'OutOfMemoryError';
}

let wasmModule: WebAssembly.Module | undefined;
let currentHeap: Heap | undefined;

export function getKernels(): Kernels {
  return getHeap().kernels;
}

/** Scratch space allocated inside `callback` is released when it returns, so results must be ordinary arrays. */
export function withScratch<T>(callback: () => T): T {
  const entryHeap = getHeap();
  const { top } = entryHeap;
  try {
    return callback();
  } finally {
    const exitHeap = getHeap();
    exitHeap.top = exitHeap === entryHeap ? top : exitHeap.base;
  }
}

/** Uninitialised scratch space, which kernels use without copying. */
export function allocateArray(length: number): Float64Array {
  const bytes = alignToCacheLine(length * 8);
  let heap = getHeap();
  if (heap.top + bytes > heap.bytes) heap = currentHeap = createHeap(1.5 * (heap.top + bytes));
  heap.top += bytes;
  return new Float64Array(heap.buffer, heap.top - bytes, length);
}

export function allocateIntegers(length: number): Int32Array {
  const { buffer, byteOffset } = allocateArray(Math.ceil(length / 2));
  return new Int32Array(buffer, byteOffset, length);
}

export function allocateMatrix(rows: number, columns: number): Matrix {
  return createMatrix(rows, columns, allocateArray(rows * columns));
}

export function copyToScratch(a: Matrix): Matrix {
  return copyInto(allocateMatrix(a.rows, a.columns), a);
}

/** `a` itself if it is in the current heap, otherwise a scratch copy. */
export function ensureInWasmMemory(a: Matrix): Matrix {
  return a.data.buffer === getHeap().buffer ? a : copyToScratch(a);
}

/** `call` must allocate before it calls a kernel. It is retried if an allocation replaces the heap of an operand. */
export function callKernel<T>(call: () => T): T {
  for (;;) {
    try {
      return withScratch(call);
    } catch (error) {
      if (!(error instanceof StaleHeapError)) throw error;
    }
  }
}

export function getPointer(operand: Matrix | Float64Array | Int32Array): number {
  const data = 'data' in operand ? operand.data : operand;
  if (data.buffer !== getHeap().buffer) throw new StaleHeapError();
  return data.byteOffset;
}

/** Calls `update` on `target`, or on a scratch copy that is then copied back. */
export function updateInWasmMemory<T>(target: Matrix, update: (wasmMatrix: Matrix) => T): T {
  return callKernel(() => {
    const wasmMatrix = ensureInWasmMemory(target);
    const result = update(wasmMatrix);
    if (wasmMatrix !== target) copyInto(target, wasmMatrix);
    return result;
  });
}

function getHeap(): Heap {
  return (currentHeap ??= createHeap(0));
}

function createHeap(bytes: number): Heap {
  wasmModule ??= new WebAssembly.Module(Uint8Array.fromBase64(wasmUrl.split(',')[1]));
  try {
    const kernels = new WebAssembly.Instance(wasmModule).exports as unknown as Kernels;
    kernels.memory.grow(Math.ceil((bytes + HEADROOM_BYTES) / PAGE_BYTES) + 1);
    const { buffer } = kernels.memory;
    const base = alignToCacheLine(kernels.HEAP_BASE.value as number);
    return { kernels, buffer, bytes: buffer.byteLength, base, top: base };
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new OutOfMemoryError(`Cannot allocate a wasm heap of ${bytes + HEADROOM_BYTES} bytes.`, { cause });
  }
}

function alignToCacheLine(bytes: number): number {
  return Math.ceil(bytes / CACHE_LINE_BYTES) * CACHE_LINE_BYTES;
}
