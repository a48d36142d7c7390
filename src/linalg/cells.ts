import { allocateArray, allocateIntegers, callKernel, getKernels, getPointer } from './memory.ts';

/** Lines of text, split into cells. The arrays may have spare capacity. */
export interface CellBuffer {
  lineCount: number;
  /** Line i holds the cells from firstCells[i] to just before firstCells[i + 1]. */
  firstCells: Int32Array;
  /** The offset of each cell in the text, followed by the end offset. */
  starts: Int32Array;
  /** NaN for an empty cell; Infinity for one that is anything but a plain decimal. */
  numbers: Float64Array;
}

const encoder = new TextEncoder();

export function createCellBuffer(): CellBuffer {
  return {
    lineCount: 0,
    firstCells: new Int32Array(),
    starts: new Int32Array(),
    numbers: new Float64Array(),
  };
}

/** Splits newline-terminated `text` into `into`. Returns false if a quote does anything but enclose a whole cell. */
export function splitCells(text: string, delimiter: string, decimalMark: string, into: CellBuffer): boolean {
  return callKernel(() => {
    const scratch = allocateArray(Math.ceil((3 * text.length) / 8) + 2);
    const [starts, firstCells] = [allocateIntegers(text.length + 1), allocateIntegers(text.length + 1)];
    const numbers = allocateArray(text.length);
    const bytes = new Uint8Array(scratch.buffer, scratch.byteOffset, scratch.byteLength);
    const { written } = encoder.encodeInto(text, bytes);
    const lineCount = getKernels().splitCells(
      getPointer(scratch),
      written,
      delimiter.charCodeAt(0),
      decimalMark.charCodeAt(0),
      getPointer(numbers),
      getPointer(starts),
      getPointer(firstCells),
    );
    if (lineCount < 0) return false;
    const cellCount = firstCells[lineCount];
    if (into.firstCells.length <= lineCount) into.firstCells = new Int32Array(2 * lineCount + 1);
    if (into.starts.length <= cellCount) {
      into.starts = new Int32Array(2 * cellCount + 1);
      into.numbers = new Float64Array(2 * cellCount);
    }
    into.lineCount = lineCount;
    into.firstCells.set(firstCells.subarray(0, lineCount + 1));
    into.starts.set(starts.subarray(0, cellCount + 1));
    into.numbers.set(numbers.subarray(0, cellCount));
    return true;
  });
}
