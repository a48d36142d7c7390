// Adapts a caller's risk function to the engine, and validates what it returns.

import { Refusal } from '../common/finding.ts';
import type { FactorCovariance } from '../engine/risk/factor-covariance.ts';
import type { CustomModel, CustomModelContext } from '../engine/risk/risk-model.ts';
import { getReturns, type ReturnWindow } from '../engine/windows/return-window.ts';
import { convertToRows, createMatrixFromRows, transpose } from '../linalg/matrix.ts';
import { describeValue, isList, isRecord } from './arguments.ts';

export interface CustomRiskModel {
  /** The label of its runs. */
  name: string;
  /** Called synchronously for each rebalance, window and factor count. */
  fit(window: CustomRiskWindow): CustomRiskFit;
}

/** What was known before a rebalance. The arrays are copies. */
export interface CustomRiskWindow {
  /** The date of the rebalance, which follows the last of `dates`. */
  date: string;
  /** The eligible securities. */
  assets: string[];
  dates: string[];
  /** The short window's simple returns: a row for each date, an entry for each security, and no gaps. */
  returns: number[][];
  anchorDates: string[];
  /** The same for the anchor window, which ends just before the short one. */
  anchorReturns: number[][];
  /** The `factors` setting of this run. */
  factors: number;
}

/** Σ = LL' + diag(d), for the return of one row of the data. */
export interface CustomRiskFit {
  /** L: a row for each security, with an entry for each factor. */
  loadings: readonly ArrayLike<number>[];
  /** d: a positive variance for each security. */
  specificVariances: ArrayLike<number>;
}

export function adaptCustomModel(model: CustomRiskModel): CustomModel {
  const { name } = model;
  const copyReturns = (window: ReturnWindow): number[][] => convertToRows(transpose(getReturns(window)));
  return {
    name,
    fit(windows, context) {
      const { date, assets, dates, factors } = context;
      const window: CustomRiskWindow = {
        date,
        assets: [...assets],
        dates: dates.short,
        returns: copyReturns(windows.short),
        anchorDates: dates.anchor,
        anchorReturns: copyReturns(windows.anchor),
        factors,
      };
      let result: unknown;
      try {
        result = model.fit(window);
      } catch (cause) {
        const detail = cause instanceof Error ? `${cause.name}: ${cause.message}` : describeValue(cause);
        throw Object.assign(createModelError(name, date, `fit() threw ${detail}`), { cause });
      }
      return convertFit(result, name, context);
    },
  };
}

function convertFit(result: unknown, name: string, { date, assets }: CustomModelContext): FactorCovariance {
  const createError = (subject: string, expected: string, actual: unknown, security?: string): Refusal => {
    const location = security === undefined ? subject : `${subject} (${security})`;
    return createModelError(
      name,
      date,
      `${location} must be ${expected}, not ${describeValue(actual)}`,
      security,
    );
  };
  // The error below reports the promise, so its own rejection must not also end the process.
  if (result instanceof Promise) result.catch(() => {});
  if (!isRecord(result))
    throw createError(
      'the result of fit()',
      '{ loadings, specificVariances }, returned synchronously',
      result,
    );
  for (const key of ['loadings', 'specificVariances']) {
    const list = result[key];
    if (!isList(list) || (list as unknown[]).length !== assets.length)
      throw createError(key, `an array of length ${assets.length}, with an element for each security`, list);
  }
  const { loadings, specificVariances } = result as unknown as CustomRiskFit;
  assets.forEach((security, i) => {
    const row = loadings[i];
    if (!isList(row)) throw createError(`loadings[${i}]`, 'an array of numbers', row, security);
    if (row.length !== loadings[0].length)
      throw createError(
        `loadings[${i}]`,
        `an array of length ${loadings[0].length}, like loadings[0]`,
        row,
        security,
      );
    for (let j = 0; j < row.length; j++)
      if (!Number.isFinite(row[j]))
        throw createError(`loadings[${i}][${j}]`, 'a finite number', row[j], security);
    const variance = specificVariances[i];
    if (!Number.isFinite(variance) || variance <= 0)
      throw createError(`specificVariances[${i}]`, 'a finite number above 0', variance, security);
  });
  return {
    loadings: createMatrixFromRows(Array.from(loadings)),
    specificVariances: Float64Array.from(specificVariances),
  };
}

function createModelError(name: string, date: string, problem: string, security?: string): Refusal {
  return new Refusal({
    code: 'custom-model-failed',
    message: `The model "${name}" failed for the rebalance on ${date}: ${problem.replace(/\.$/, '')}.`,
    place: { date, ...(security !== undefined && { security }) },
  });
}
