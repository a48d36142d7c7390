// Runtime checks of the library's argument types, for callers that have no type checker.

import { Refusal } from '../common/finding.ts';
import { BOOK_UNITS } from '../engine/portfolio/holdings.ts';
import type { Samples, StoredMeasure } from '../engine/simulation/samples.ts';
import { MODELS } from '../presentation/backtest/model-labels.ts';
import { MAX_WORKER_COUNT } from '../runtime/pool.ts';

/** Throws a `Refusal` that names the parameter if `value` is invalid. `args` are all the arguments of the call. */
export type ArgumentCheck = (value: unknown, name: string, args: unknown[]) => void;

/** The check of each parameter, by name, in the order of the parameters. */
type ParameterChecks = Record<string, ArgumentCheck>;

const MAX_QUOTE_LENGTH = 60;
const READ_FILE_REMEDY = 'To read a file, call readPanel({ name: path, data: await readFile(path) }).';

/** Wraps a synchronous function so that it throws on an invalid argument. */
/* @__NO_SIDE_EFFECTS__ */
export function addChecks<Args extends unknown[], Result>(
  implementation: (...args: Args) => Result,
  checks: ParameterChecks,
): (...args: Args) => Result {
  return (...args) => {
    Object.entries(checks).forEach(([name, check], index) => check(args[index], name, args));
    return implementation(...args);
  };
}

/** Wraps an asynchronous function so that it rejects on an invalid argument. */
/* @__NO_SIDE_EFFECTS__ */
export function addAsyncChecks<Args extends unknown[], Result>(
  implementation: (...args: Args) => Promise<Result>,
  checks: ParameterChecks,
): (...args: Args) => Promise<Result> {
  const checked = addChecks(implementation, checks);
  return async (...args) => checked(...args);
}

/** The schema of each job checks the individual settings. */
export function checkSettings(settings: unknown, name: string): void {
  if (settings !== undefined && !isRecord(settings))
    throwTypeError(name, 'an object', settings, 'bad-setting');
}

export function checkOptions(options: unknown, name: string): void {
  checkSettings(options, name);
  const { threads, signal, onProgress, onPartial } = (options ?? {}) as Record<string, unknown>;
  if (threads !== undefined && !isIntegerBetween(threads, 1, MAX_WORKER_COUNT))
    throwTypeError(`${name}.threads`, `an integer from 1 to ${MAX_WORKER_COUNT}`, threads, 'bad-setting');
  if (!isAbsent(signal) && !(signal instanceof AbortSignal))
    throwTypeError(`${name}.signal`, 'an AbortSignal', signal, 'bad-setting');
  for (const [key, callback] of Object.entries({ onProgress, onPartial }))
    if (!isAbsent(callback) && typeof callback !== 'function')
      throwTypeError(`${name}.${key}`, 'a function', callback, 'bad-setting');
}

export function checkPortfolioSettings(settings: unknown, name: string): void {
  if (!isRecord(settings)) throwTypeError(name, 'an object with holdings', settings, 'bad-setting');
  checkHoldings(settings.holdings, `${name}.holdings`);
}

export function checkRiskSettings(settings: unknown, name: string): void {
  checkSettings(settings, name);
  const { holdings, benchmark } = (settings ?? {}) as Record<string, unknown>;
  for (const [key, value] of Object.entries({ holdings, benchmark }))
    if (value !== undefined) checkHoldings(value, `${name}.${key}`);
}

/** A list of weights, or a `Book`. */
export function checkHoldings(holdings: unknown, name: string): void {
  const checkNumber = (value: unknown, valueName: string): void => {
    if (!Number.isFinite(value)) throwTypeError(valueName, 'a finite number', value, 'bad-weight');
  };
  const checkRows = (rows: unknown, rowsName: string, key: string): void =>
    checkArray(rows, rowsName, `{ security, ${key} }`, (row, rowName) => {
      if (!isRecord(row)) throwTypeError(rowName, `{ security, ${key} }`, row);
      checkString(row.security, `${rowName}.security`);
      checkNumber(row[key], `${rowName}.${key}`);
    });
  if (!isRecord(holdings) || !('positions' in holdings)) return checkRows(holdings, name, 'weight');
  if (!BOOK_UNITS.some((unit) => unit === holdings.unit))
    throwTypeError(`${name}.unit`, `one of ${BOOK_UNITS.join(', ')}`, holdings.unit);
  checkRows(holdings.positions, `${name}.positions`, 'quantity');
  checkNumber(holdings.cash, `${name}.cash`);
}

export function checkBacktestSettings(settings: unknown, name: string): void {
  checkSettings(settings, name);
  const { weights, customModels } = (settings ?? {}) as Record<string, unknown>;
  if (weights !== undefined) checkSource(weights, `${name}.weights`);
  if (customModels === undefined) return;
  const usedNames = new Set(Object.values(MODELS).map(({ label }) => label));
  checkArray(customModels, `${name}.customModels`, '{ name, fit }', (model, modelName) => {
    if (!isRecord(model)) throwTypeError(modelName, '{ name, fit }', model);
    checkString(model.name, `${modelName}.name`);
    if (model.name.trim() === '' || usedNames.has(model.name))
      throwTypeError(`${modelName}.name`, 'a non-empty name that no other model has', model.name);
    usedNames.add(model.name);
    if (typeof model.fit !== 'function') throwTypeError(`${modelName}.fit`, 'a function', model.fit);
  });
}

export function checkData(data: unknown, name: string): void {
  if (isRecord(data) && 'market' in data) return checkLoadedMarket(data, name);
  if (isRecord(data) && 'rows' in data) return checkMarketArrays(data, name);
  const expected = 'the result of readPanel(), or { dates, assets, rows }';
  throwTypeError(name, expected, data, 'bad-argument', READ_FILE_REMEDY);
}

export function checkPanelInput(input: unknown, name: string): void {
  if (Array.isArray(input)) return checkArray(input, name, '{ name, data }', checkSource);
  if (isRecord(input) && 'rows' in input) return checkMarketArrays(input, name);
  if (!isRecord(input) || !('prices' in input)) return checkSource(input, name);
  checkArray(input.prices, `${name}.prices`, '{ name, data }', checkSource);
  for (const key of ['universe', 'benchmark', 'riskFree'])
    if (!isAbsent(input[key])) checkSource(input[key], `${name}.${key}`);
}

export function checkSeed(seed: unknown, name: string): void {
  if (seed !== undefined && !Number.isSafeInteger(seed)) throwTypeError(name, 'an integer', seed);
}

export function checkDate(date: unknown, name: string): void {
  if (typeof date !== 'string' || !/^\d{4}-\d\d-\d\d/.test(date))
    throwTypeError(name, 'a string in the format YYYY-MM-DD', date);
}

export function checkBacktestResult(result: unknown, name: string): void {
  const { runs, dates, data, settings } = isRecord(result) ? result : ({} as Record<string, unknown>);
  const hasRuns = Array.isArray(runs) && Array.isArray(runs[0]?.rebalances);
  if (!hasRuns || !Array.isArray(dates) || !isRecord(data) || !isRecord(settings))
    throwTypeError(name, 'the result of backtest()', result);
}

export function checkRebalance(rebalance: unknown, name: string): void {
  if (!isRecord(rebalance) || !isList(rebalance.held) || !isList(rebalance.weights))
    throwTypeError(name, 'an element of result.runs[i].rebalances', rebalance);
}

/** The function that takes the matrix checks its entries. */
export function checkMatrix(rows: unknown, name: string): void {
  checkArray(rows, name, 'rows', (row, rowName) => {
    if (!isList(row)) throwTypeError(rowName, 'an array of numbers', row, 'bad-panel');
  });
}

export function checkSamples(samples: unknown, name: string): void {
  if (!isRecord(samples) || !isRecord(samples.layout) || !(samples.layout.first instanceof Map))
    throwTypeError(name, 'an element of the samples that simulate() returned', samples);
}

export function checkMeasure(measure: unknown, name: string, [samples]: unknown[]): void {
  const offsets = (samples as Samples).layout.first;
  if (!offsets.has(measure as StoredMeasure))
    throwTypeError(name, `one of ${[...offsets.keys()].join(', ')}`, measure);
}

export function checkDirection(direction: unknown, name: string, [samples, measure]: unknown[]): void {
  const { first: offsets, columns: columnCount } = (samples as Samples).layout;
  const offset = offsets.get(measure as StoredMeasure) ?? 0;
  const maxDirection =
    Math.min(columnCount, ...offsets.values().filter((other) => other > offset)) - offset - 1;
  if (direction !== undefined && !isIntegerBetween(direction, 0, maxDirection))
    throwTypeError(name, `an integer from 0 to ${maxDirection}`, direction);
}

export function checkSource(source: unknown, name: string): void {
  if (!isRecord(source) || !('name' in source || 'data' in source))
    throwTypeError(name, 'a file as { name, data }', source, 'bad-argument', READ_FILE_REMEDY);
  checkString(source.name, `${name}.name`);
  const { data } = source;
  const isBlobLike = typeof (data as Blob)?.size === 'number' && typeof (data as Blob).slice === 'function';
  if (typeof data !== 'string' && !(data instanceof Uint8Array) && !isBlobLike)
    throwTypeError(`${name}.data of ${source.name}`, 'a string, a Uint8Array or a Blob', data, 'bad-setting');
}

function checkLoadedMarket({ market }: Record<string, unknown>, name: string): void {
  if (!isRecord(market)) throwTypeError(`${name}.market`, 'an object', market);
  const { panel } = market;
  const panelName = `${name}.market.panel`;
  if (!isRecord(panel)) throwTypeError(panelName, 'an object', panel);
  const { dates, assets, values } = panel;
  checkArray(dates, `${panelName}.dates`, 'strings', checkString);
  checkArray(assets, `${panelName}.assets`, 'strings', checkString);
  const valueCount = dates.length * assets.length;
  if (!(values instanceof Float64Array) || values.length !== valueCount)
    throwTypeError(`${panelName}.values`, `a Float64Array of length ${valueCount}`, values, 'bad-panel');
  for (const key of ['universe', 'benchmark', 'riskFree'])
    if (!isAbsent(market[key]) && !isRecord(market[key]))
      throwTypeError(`${name}.market.${key}`, 'an object', market[key]);
}

function checkMarketArrays(
  { dates, assets, rows, kind, universe }: Record<string, unknown>,
  name: string,
): void {
  for (const [key, labels] of Object.entries({ dates, assets }))
    checkArray(labels, `${name}.${key}`, 'strings', (label, labelName) =>
      checkString(label, labelName, 'bad-panel'),
    );
  if (kind !== undefined) checkString(kind, `${name}.kind`, 'bad-panel');
  checkMatrix(rows, `${name}.rows`);
  (rows as unknown[][]).forEach((row, i) => {
    for (let j = 0; j < row.length; j++)
      if (typeof row[j] !== 'number' && !isAbsent(row[j]))
        throwTypeError(`${name}.rows[${i}][${j}]`, 'a number or null', row[j], 'bad-panel');
  });
  if (!isAbsent(universe)) checkUniverse(universe, `${name}.universe`);
}

function checkUniverse(universe: unknown, name: string): void {
  if (!isRecord(universe)) throwTypeError(name, '{ snapshots }', universe);
  checkArray(universe.snapshots, `${name}.snapshots`, '{ date, members }', (snapshot, snapshotName) => {
    if (!isRecord(snapshot)) throwTypeError(snapshotName, '{ date, members }', snapshot);
    checkDate(snapshot.date, `${snapshotName}.date`);
    const expected = '{ ticker, marketCap, commonStock }';
    checkArray(snapshot.members, `${snapshotName}.members`, expected, (member, memberName) => {
      if (!isRecord(member)) throwTypeError(memberName, expected, member);
      checkString(member.ticker, `${memberName}.ticker`);
    });
  });
}

function checkArray(
  array: unknown,
  name: string,
  elementDescription: string,
  checkElement: (element: unknown, name: string) => void,
): asserts array is unknown[] {
  if (!Array.isArray(array)) throwTypeError(name, `an array of ${elementDescription}`, array);
  for (let i = 0; i < array.length; i++) checkElement(array[i], `${name}[${i}]`);
}

function checkString(text: unknown, name: string, code?: string): asserts text is string {
  if (typeof text !== 'string') throwTypeError(name, 'a string', text, code);
}

/** False for arrays, promises, maps, dates and the other built-in objects. */
export function isRecord(value: unknown): value is Record<string, unknown> {
  return ['Object', 'Module'].includes(getTypeTag(value)) && !isThenable(value);
}

export function isList(value: unknown): boolean {
  return typeof value === 'object' && typeof (value as unknown[] | null)?.length === 'number';
}

function isThenable(value: unknown): boolean {
  return typeof (value as PromiseLike<unknown> | null | undefined)?.then === 'function';
}

function isAbsent(value: unknown): boolean {
  return value === undefined || value === null;
}

function isIntegerBetween(value: unknown, min: number, max: number): boolean {
  return typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max;
}

function getTypeTag(value: unknown): string {
  return Object.prototype.toString.call(value).slice('[object '.length, -1);
}

function throwTypeError(
  name: string,
  expected: string,
  value: unknown,
  code = 'bad-argument',
  remedy?: string,
): never {
  throw new Refusal({
    code,
    message: `${name} must be ${expected}, not ${describeValue(value)}.`,
    remedy: isThenable(value) ? 'Await it first.' : remedy,
  });
}

export function describeValue(value: unknown): string {
  if (typeof value === 'string')
    return `the string ${JSON.stringify(value.slice(0, MAX_QUOTE_LENGTH))}${value.length > MAX_QUOTE_LENGTH ? '…' : ''}`;
  if (isAbsent(value) || typeof value === 'number' || typeof value === 'boolean') return String(value);
  if (isRecord(value)) return `an object with the keys { ${Object.keys(value).slice(0, 5).join(', ')} }`;
  const tag = getTypeTag(value);
  const length = isList(value) ? ` of length ${(value as unknown[]).length}` : '';
  return `${/^[AEIO]/.test(tag) ? 'an' : 'a'} ${tag}${length}`;
}
