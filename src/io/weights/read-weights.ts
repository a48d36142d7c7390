import { max, rollup, sum } from 'd3-array';
import { Refusal, type SuggestedFix } from '../../common/finding.ts';
import {
  formatCount,
  formatCountWithNoun,
  formatNumber,
  formatPercent,
  formatSignificant,
  formatTruncatedList,
} from '../../common/format.ts';
import { computeBookValue, type Book } from '../../engine/portfolio/holdings.ts';
import { weightsSettings, type WeightsInput, type WeightsSettings } from '../../settings/import.ts';
import { resolveSettings } from '../../settings/schema.ts';
import { detectDecimalMark } from '../cells/decimal-mark.ts';
import { parseName } from '../cells/name.ts';
import { NumberReader, UNREADABLE } from '../cells/number.ts';
import type { Source } from '../loaded-market.ts';
import { createParseError, quoteCell } from '../parse-error.ts';
import { openFiles } from '../tables/open.ts';
import { getCellText, type SourceRow, type SourceTable } from '../tables/table.ts';
import { findCashRows, isCashName, type NamedRow } from './cash.ts';
import { detectWeightsLayout, type WeightsLayout } from './layout.ts';
import { isAmountHeading, isSharesHeading, type ColumnPreference } from './weight-column.ts';

export interface ParsedHoldings {
  /** One position per name; rows with the same name are summed. */
  book: Book;
  /** How the table was read, for the user to check. */
  reading: string;
}

interface WeightRow extends NamedRow {
  amount: number;
}

type WeightsUnit = Exclude<WeightsSettings['weightsUnit'], 'auto'>;

/** Rounded weights may differ from their total by this fraction. */
const ROUNDING_TOLERANCE = 0.02;
const MAX_WEIGHTS_CELL_COUNT = 2_000_000;
const PLACEHOLDER = /^[-–—]*$/;
const TOTAL = /^(grand |portfolio )?(total|sum|summe|gesamt)$/i;

/**
 * Reads weights, amounts or share counts, with cash, from a file or pasted text. `assets` are the panel's names, which
 * a cash row could match. With `prefersShares`, a column of share counts is chosen over one of weights or amounts.
 */
export function readHoldings(
  source: Source,
  input: WeightsInput = {},
  assets?: readonly string[],
  prefersShares = false,
): Promise<ParsedHoldings> {
  return readSource(source, input, assets, prefersShares ? 'shares' : 'weights');
}

/** Like `readHoldings`, but a column headed as a benchmark's is chosen over the portfolio's own. */
export function readBenchmarkWeights(
  source: Source,
  input: WeightsInput = {},
  assets?: readonly string[],
): Promise<ParsedHoldings> {
  return readSource(source, input, assets, 'benchmark');
}

async function readSource(
  source: Source,
  input: WeightsInput,
  assets: readonly string[] | undefined,
  preference: ColumnPreference,
): Promise<ParsedHoldings> {
  const settings = resolveSettings(weightsSettings, input);
  try {
    for await (const [table] of openFiles([source], settings.weightsEncoding))
      return await readTable(table, settings, assets, preference);
    throw createParseError({ file: source.name }, 'unreadable-weights', 'the file has no table.', {});
  } catch (error) {
    if (!(error instanceof Refusal) || !error.finding.offers) throw error;
    throw new Refusal({ ...error.finding, offers: error.finding.offers.map(mapFixSettings) });
  }
}

async function readTable(
  table: SourceTable,
  { weightsUnit, weightsDecimal, weightsColumn, weightsCash }: WeightsSettings,
  assets: readonly string[] | undefined,
  preference: ColumnPreference,
): Promise<ParsedHoldings> {
  const layout = detectWeightsLayout(
    table.file,
    await readAllRows(table),
    weightsColumn,
    weightsUnit === 'shares'
      ? 'shares'
      : preference === 'shares' && weightsUnit !== 'auto'
        ? 'weights'
        : preference,
  );
  const isShares = weightsUnit === 'auto' ? isSharesHeading(layout.heading) : weightsUnit === 'shares';
  const { rows, firstRow, weightColumn } = layout;
  const normalizedTable: SourceTable = {
    ...table,
    async *readBatches() {
      yield rows;
    },
  };
  const mark =
    weightsDecimal === 'auto'
      ? (await detectDecimalMark(normalizedTable, { head: rows, firstRow, columns: [weightColumn] })).mark
      : weightsDecimal;
  const reader = new NumberReader(mark);
  const weightRows = readWeightRows(table.file, layout, reader, isShares);
  const cashRows = findCashRows(table.file, weightRows, weightsCash, assets);
  const amounts = rollup(
    weightRows.filter((row) => !cashRows.has(row)),
    sumAmounts,
    ({ name }) => name,
  );
  const cashAmount = sumAmounts(cashRows);
  const numbers = [...amounts.values(), cashAmount];
  const createBook = (unit: Book['unit'], divisor = 1): Book => ({
    unit,
    positions: [...amounts].map(([security, amount]) => ({ security, quantity: amount / divisor })),
    cash: cashAmount / divisor,
  });
  const cashNames = formatTruncatedList([...new Set(cashRows.values().map(({ name }) => name))], quoteCell);
  const subject = `${formatCountWithNoun(amounts.size, 'holding')}${layout.columnLabel ? ` from ${layout.columnLabel}` : ''}`;
  if (isShares) {
    if (reader.hasPercentSigns)
      throw createParseError({ file: table.file }, 'bad-weight', 'share counts have percent signs.', {
        remedy: 'Read them as percent, or provide share counts.',
      });
    const cash = cashRows.size > 0 ? `, with ${formatNumber(cashAmount)} in cash (${cashNames})` : '';
    return { book: createBook('shares'), reading: `${subject}, read as share counts${cash}.` };
  }

  // A cell with a percent sign has already been read as a fraction.
  const isFractions = reader.hasPercentSigns && weightsUnit !== 'amounts';
  const unit = isFractions
    ? 'fractions'
    : weightsUnit === 'auto'
      ? detectWeightsUnit(table.file, numbers, layout.heading)
      : weightsUnit;
  const { divisor, unitLabel } = computeDivisor(unit, numbers);
  const cash =
    cashRows.size > 0 ? ` Of that, ${formatPercent(cashAmount / divisor)} is cash (${cashNames}).` : '';
  return {
    book: unit === 'amounts' ? createBook('amounts') : createBook('weights', divisor),
    reading: `${subject}, read as ${isFractions ? 'percent' : unitLabel}; the weights sum to ${formatPercent(sum(numbers) / divisor)}.${cash}`,
  };
}

function sumAmounts(rows: Iterable<WeightRow>): number {
  return sum(rows, ({ amount }) => amount);
}

function readWeightRows(
  file: string,
  layout: WeightsLayout,
  reader: NumberReader,
  isShares: boolean,
): WeightRow[] {
  const { rows, firstRow, nameColumn, weightColumn, amountColumn, isTransposed } = layout;
  const weightRows: WeightRow[] = [];
  let inPercent: boolean | undefined;
  for (let i = firstRow; i < rows.length; i++) {
    const ticker = parseName(rows[i][nameColumn]).replace(/:$/, '');
    // A currency column says USD on every row.
    const descriptions = rows[i]
      .map(getCellText)
      .filter((cell, column) => column !== nameColumn && cell !== 'USD');
    // Statements give cash a description but no ticker, and a market value but no share count.
    const label = PLACEHOLDER.test(ticker) ? (descriptions.find(isCashName) ?? ticker) : ticker;
    const lacksShareCount =
      isShares && isCashName(label) && PLACEHOLDER.test(getCellText(rows[i][weightColumn]));
    const valueColumn = (lacksShareCount ? amountColumn : undefined) ?? weightColumn;
    const text = getCellText(rows[i][valueColumn]);
    const name = text === '' ? ticker : label;
    if (name === '' || TOTAL.test(name) || (text === '' && name.includes(' '))) continue;
    const location = isTransposed ? { file, column: i + 1 } : { file, row: i + 1, column: valueColumn + 1 };
    const amount = reader.read(rows[i][valueColumn]);
    if (amount === UNREADABLE || Number.isNaN(amount)) {
      const cause = text === '' ? `${quoteCell(name)} has no weight.` : `${quoteCell(text)} is not a number.`;
      throw createParseError(location, 'bad-weight', cause, { remedy: 'Correct or remove that holding.' });
    }
    if (amount !== 0 && (inPercent ??= text.includes('%')) !== text.includes('%')) {
      const cause = 'some weights have a percent sign and some do not.';
      throw createParseError(location, 'bad-weight', cause, { remedy: 'Use one notation for all weights.' });
    }
    weightRows.push({ name, descriptions, amount });
  }
  return weightRows;
}

async function readAllRows(table: SourceTable): Promise<SourceRow[]> {
  const batches: SourceRow[][] = [];
  let cellCount = 0;
  for await (const rows of table.readBatches()) {
    batches.push(rows);
    if ((cellCount += sum(rows, ({ length }) => length)) <= MAX_WEIGHTS_CELL_COUNT) continue;
    const cause = `the table has at least ${formatCount(cellCount)} cells; the limit for weights is ${formatCount(MAX_WEIGHTS_CELL_COUNT)}.`;
    throw createParseError({ file: table.file }, 'too-large', cause, {
      remedy: 'Provide a security and its weight on each row.',
    });
  }
  return batches.flat();
}

/** The shared reader suggests fixes in the price file's settings; map them to the weights' settings. */
function mapFixSettings({ label, settings: { decimal, encoding, ...settings } }: SuggestedFix): SuggestedFix {
  if (decimal) settings.weightsDecimal = decimal;
  if (encoding) settings.weightsEncoding = encoding;
  return { label, settings };
}

/** Detects the unit from the heading or the sum. Throws, with the units as fixes, if neither determines it. */
function detectWeightsUnit(file: string, numbers: number[], heading: string): WeightsUnit {
  const net = sum(numbers);
  const isNear = (total: number): boolean => Math.abs(net - total) <= ROUNDING_TOLERANCE * total;
  if (isNear(1)) return 'fractions';
  if (isNear(100) || /%|percent|pct/i.test(heading)) return 'percent';
  if (isAmountHeading(heading)) return 'amounts';
  if (Math.abs(net) < 1 && (max(numbers, Math.abs) ?? 0) <= 1) return 'fractions';
  throw new Refusal({
    code: 'ambiguous-weights',
    message: `${file}: the weights sum to ${formatSignificant(net, 4)}, which is neither 1 nor 100.`,
    remedy: 'Specify their unit.',
    place: { file },
    offers: [
      { label: 'Amounts: divide them by their sum', settings: { weightsUnit: 'amounts' } },
      { label: 'Percent', settings: { weightsUnit: 'percent' } },
      { label: 'Fractions', settings: { weightsUnit: 'fractions' } },
      { label: 'Share counts', settings: { weightsUnit: 'shares' } },
    ],
  });
}

function computeDivisor(unit: WeightsUnit, numbers: number[]): { divisor: number; unitLabel: string } {
  if (unit === 'fractions') return { divisor: 1, unitLabel: 'fractions' };
  if (unit === 'percent') return { divisor: 100, unitLabel: 'percent' };
  const { value, isGross } = computeBookValue(numbers);
  return { divisor: value || 1, unitLabel: `amounts, divided by their ${isGross ? 'absolute ' : ''}sum` };
}
