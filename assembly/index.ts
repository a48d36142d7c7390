// Kernels write into the caller's buffers. Matrices are row-major doubles; strides and steps are in bytes.

export { splitCells } from './cells';
export { computeSearchDirection, findStepLength, gatherFreeRows, updateDualPoint } from './dual';
export {
  computeCongruentEigenpairs,
  computeEigenpairs,
  getEigenWorkLength,
  getPaddedWidth,
} from './eigenpairs';
export { applyJacobiRounds } from './jacobi';
export { runLanczos } from './lanczos';
export { addGram, addProduct, mirrorUpper } from './product';
export { buildZiggurat, drawStudentT, drawUniform, ZIGGURAT_TABLE_LENGTH } from './random';
export { gatherRows, multiplyRows, scaleAndShiftColumns, scaleEntries, sumRowSquares } from './rows';
export { asin, cos, exp, log, pow, sin } from './scalar';
export { computeHeldOutScores } from './secular';
export { computeRelativeChanges, listBreaks, zeroEntriesNotBelow } from './series';
export { computeEigenvectorColumns, computeTridiagonalEigenvalues, reduceToTridiagonal } from './tridiagonal';
export { addScaled, dot, normaliseVector, scaleVector, sumVector } from './vector';

export const HEAP_BASE: usize = __heap_base;
