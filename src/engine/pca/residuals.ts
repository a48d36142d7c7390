import { copyMatrix, viewColumns, viewRows, type Matrix } from '../../linalg/matrix.ts';
import { copyToScratch, ensureInWasmMemory, withScratch } from '../../linalg/memory.ts';
import { addColumnProduct, multiply, negateMatrix, sumRowSquares } from '../../linalg/products.ts';
import { scaleVector } from '../../linalg/vector.ts';

/** This many residuals stay in the cache until they are squared. */
const BLOCK_VALUE_COUNT = 32_000;

/** Y − G'GY, for orthonormal rows G. */
export function computeResiduals(returns: Matrix, directions: Matrix): Matrix {
  const residuals = copyMatrix(returns);
  withScratch(() => addColumnProduct(residuals, directions, negateMatrix(multiply(directions, returns))));
  return residuals;
}

/** Each asset's mean squared residual. Pass `factorReturns`, GY, if it is already computed. */
export function computeResidualVariances(
  returns: Matrix,
  directions: Matrix,
  factorReturns: Matrix = multiply(directions, returns),
): Float64Array {
  const variances = new Float64Array(returns.rows);
  const blockRowCount = Math.ceil(BLOCK_VALUE_COUNT / returns.columns);
  withScratch(() => {
    const [loadings, factors] = [ensureInWasmMemory(directions), negateMatrix(factorReturns)];
    for (let from = 0; from < returns.rows; from += blockRowCount) {
      const to = Math.min(from + blockRowCount, returns.rows);
      withScratch(() => {
        const block = copyToScratch(viewRows(returns, from, to));
        addColumnProduct(block, viewColumns(loadings, from, to), factors);
        variances.set(sumRowSquares(block), from);
      });
    }
  });
  scaleVector(variances, 1 / returns.columns);
  return variances;
}
