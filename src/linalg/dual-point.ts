import { getRow, viewAsRow, viewRows, type Matrix } from './matrix.ts';
import { allocateMatrix, ensureInWasmMemory, getKernels, getPointer, updateInWasmMemory } from './memory.ts';

/** The minimum-variance solver's state for each weight, in scratch space. The arrays are views of it. */
export class DualPoint {
  readonly #rows: Matrix;
  /** 1/d. */
  readonly precisions: Float64Array;
  /** s, which is ν − Lx under the weight cap alone. */
  readonly levels: Float64Array;
  /** clip(s/d, 0, cap). */
  readonly weights: Float64Array;
  /** The change of s in a step of length 1. */
  readonly direction: Float64Array;
  readonly caps: Float64Array;
  /** The sum of the weights. */
  weightSum = 0;

  /** All zeros: set `precisions`, `levels` and `caps`, then call `updateWeights`. */
  constructor(weightCount: number) {
    const rows = (this.#rows = allocateMatrix(5, weightCount + (weightCount % 2)));
    rows.data.fill(0);
    [this.precisions, this.levels, this.weights, this.direction, this.caps] = [0, 1, 2, 3, 4].map((i) =>
      getRow(rows, i).subarray(0, weightCount),
    );
  }

  updateWeights(): void {
    updateInWasmMemory(this.#rows, (point) => {
      this.weightSum = getKernels().updateDualPoint(getPointer(point), point.columns, 0);
    });
  }

  /** D^−½ [L, −1] for the weights strictly between their bounds, in scratch space. */
  getFreeRows(loadings: Matrix): Matrix {
    const { rows, columns } = loadings;
    const scaled = allocateMatrix(rows, columns + 1);
    const count = updateInWasmMemory(scaled, ({ data }) => {
      const [point, l] = [ensureInWasmMemory(this.#rows), ensureInWasmMemory(loadings)];
      return getKernels().gatherFreeRows(
        getPointer(data),
        getPointer(point),
        point.columns,
        getPointer(l),
        l.stride * 8,
        columns,
      );
    });
    return viewRows(scaled, 0, count);
  }

  /** Sets `direction` to Δν − LΔx. */
  setDirection(loadings: Matrix, x: Float64Array, nu: number): void {
    updateInWasmMemory(this.#rows, ({ data, columns: n }) => {
      const [l, step] = [ensureInWasmMemory(loadings), ensureInWasmMemory(viewAsRow(x))];
      const [point, deltaX] = [getPointer(data), getPointer(step)];
      getKernels().computeSearchDirection(
        point,
        n,
        getPointer(l),
        l.stride * 8,
        l.rows,
        deltaX,
        x.length,
        nu,
      );
    });
  }

  /** Moves along `direction` to near the dual's maximum, and returns the step length. `curvature` is ‖Δx‖². */
  runLineSearch(slope: number, curvature: number, maxLength = Infinity): number {
    return updateInWasmMemory(this.#rows, ({ data, columns: n }) => {
      const point = getPointer(data);
      const length = getKernels().findStepLength(point, n, slope, curvature, maxLength);
      this.weightSum = getKernels().updateDualPoint(point, n, length);
      return length;
    });
  }
}
