// Unlike Math's, these are bitwise identical in every JavaScript engine.

import { getKernels } from './memory.ts';

export const exp = (x: number): number => getKernels().exp(x);
export const log = (x: number): number => getKernels().log(x);
export const pow = (x: number, y: number): number => getKernels().pow(x, y);
export const sin = (x: number): number => getKernels().sin(x);
export const cos = (x: number): number => getKernels().cos(x);
export const asin = (x: number): number => getKernels().asin(x);
