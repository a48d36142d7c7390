/**
 * Ledoit and Wolf's shrinkage of the sample covariance S = XX'/n toward μI. Every sum that it needs is in
 * the dates' Gram matrix X'X, and the result stays low rank plus diagonal: (1 − δ)S + δμI.
 */
import { computeTrace, demeanRows, getEntry } from '../../linalg/matrix.ts';
import { copyToScratch } from '../../linalg/memory.ts';
import { computeGram } from '../../linalg/products.ts';
import { dot, scaleVector } from '../../linalg/vector.ts';
import { getReturns } from '../windows/return-window.ts';
import type { ModelWindows, RiskModelFit } from './risk-model.ts';

export function fitLedoitWolf(windows: ModelWindows): RiskModelFit {
  const long = getReturns(windows.long);
  const { rows: p, columns: n } = long;
  const X = demeanRows(copyToScratch(long));
  const G = computeGram(X);
  const diagonal = Float64Array.from({ length: n }, (_, t) => getEntry(G, t, t));
  const mu = computeTrace(G) / (n * p);
  const squares = dot(G.data, G.data);
  const dispersion = squares / (n * n * p) - mu * mu;
  const noise = (dot(diagonal, diagonal) - squares / n) / (n * n * p);
  const shrinkage = noise < dispersion ? noise / dispersion : 1;
  scaleVector(X.data, Math.sqrt((1 - shrinkage) / n));
  return { loadings: X, specificVariances: new Float64Array(p).fill(shrinkage * mu) };
}
