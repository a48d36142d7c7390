// In wasm because a JavaScript loop is slow until it is JIT-compiled, which takes much of a short job.

import { viewAsRow } from './matrix.ts';
import { callKernel, ensureInWasmMemory, getKernels, getPointer, updateInWasmMemory } from './memory.ts';

export function dot(a: Float64Array, b: Float64Array): number {
  return callKernel(() => {
    const [x, y] = [ensureInWasmMemory(viewAsRow(a)), ensureInWasmMemory(viewAsRow(b))];
    return getKernels().dot(getPointer(x), getPointer(y), a.length);
  });
}

export function sumVector(a: Float64Array): number {
  return callKernel(() => {
    const x = ensureInWasmMemory(viewAsRow(a));
    return getKernels().sumVector(getPointer(x), a.length);
  });
}

/** a += factor × b. */
export function addScaled(a: Float64Array, b: Float64Array, factor: number): void {
  updateInWasmMemory(viewAsRow(a), ({ data }) => {
    const x = ensureInWasmMemory(viewAsRow(b));
    getKernels().addScaled(getPointer(data), getPointer(x), factor, a.length);
  });
}

/** a ×= factor. */
export function scaleVector(a: Float64Array, factor: number): void {
  updateInWasmMemory(viewAsRow(a), ({ data }) =>
    getKernels().scaleVector(getPointer(data), factor, a.length),
  );
}
