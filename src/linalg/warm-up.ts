import { computeJacobiEigenpairs, computeLanczosEigenpairs, computeQrEigenvalues } from './eigen.ts';
import { computeGram } from './products.ts';
import { drawMatrix } from './random.ts';

let isWarm = false;

/** Engines run wasm unoptimised until it has done some work. A few milliseconds of it get the kernels compiled. */
export function warmUp(): void {
  if (isWarm) return;
  isWarm = true;
  const noise = computeGram(drawMatrix(1000, 64, { seed: 0, stream: 0 }));
  computeQrEigenvalues(noise);
  computeLanczosEigenpairs(noise, 3);
  computeJacobiEigenpairs(computeGram(drawMatrix(16, 16, { seed: 0, stream: 0 })));
}
