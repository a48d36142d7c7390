export type DecimalMark = 'point' | 'comma';

/** What `NumberReader.read` returns for a cell that is neither a number nor a spelling of "missing". */
export const UNREADABLE = Infinity;
export const MAX_SENTINEL = -99;

const MISSING =
  /^(|[-–—.?]{1,3}|n[./ ]?[ad]\.?|k\.\s?a\.|nan|nat|<na>|null|none|nil|missing|undefined|no data|not available|\(blank\)|\\n|[+-]?inf(inity)?|#[a-z¡].*|@na|\$\$er.*)$/i;
const CURRENCY =
  /(?:US|[ACRS]|AU|CA|HK|NZ|NT|MX)?\p{Sc}|USD|EUR|GB[PXp]|JPY|CHF|CAD|AUD|CNY|HKD|INR|SEK|NOK|DKK|PLN|BRL|KRW|zł|Kč|kr\.?|Fr\.|Rs\.?|[円元원]|(?<=\d)p$/u;
const NEGATIVE = /^[-−–](.*)$|^\((.*)\)$|^(.*\d)-$/;
/** Groups are of three digits, or of two in India. */
const UNSIGNED_NUMBER: Record<DecimalMark, RegExp> = {
  point: /^(?:(?:\d+|[1-9]\d{0,2}(?:[,'’\s]\d{2,3})*[,'’\s]\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  comma: /^(?:(?:\d+|[1-9]\d{0,2}(?:[.'’\s]\d{3})+)(?:,\d+)?|,\d+)(?:e[+-]?\d+)?$/i,
};
const MAX_NUMBER_LENGTH = 60;
/** The fast path, for cells that need no `stripFormatting`. */
const PLAIN_NUMBER: Record<DecimalMark, RegExp> = {
  point: /^ *-?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?(?:%|\s?€)?$/,
  comma: /^ *-?(?:\d+(?:,\d*)?|,\d+)(?:[eE][+-]?\d+)?(?:%|\s?€)?$/,
};

export function isMissing(text: string): boolean {
  return MISSING.test(text);
}

/** Whether `value` is a vendor's code for a missing value, as in Ken French's files. */
export function isSentinel(value: number): boolean {
  return (
    value <= MAX_SENTINEL &&
    (value === -99 || value === -99.99 || value === -999 || value === -9999 || value === -99999)
  );
}

/** Parses the numbers of one table. A missing value is NaN. */
export class NumberReader {
  /** Whether any cell had a percent sign. Such a cell is read as a fraction. */
  hasPercentSigns = false;
  readonly mark: DecimalMark;
  #lastMissing = '';

  constructor(mark: DecimalMark) {
    this.mark = mark;
  }

  read(cell: string | number | undefined): number {
    return typeof cell === 'string' ? this.#parseText(cell) : (cell ?? NaN);
  }

  #parseText(cell: string): number {
    if (cell === '' || cell === this.#lastMissing) return NaN;
    if (!PLAIN_NUMBER[this.mark].test(cell)) return this.#parseFormattedText(cell);
    const value = parseFloat(this.mark === 'point' ? cell : cell.replace(',', '.'));
    if (!Number.isFinite(value)) return UNREADABLE;
    if (!cell.endsWith('%')) return value + 0;
    this.hasPercentSigns = true;
    return value / 100 + 0;
  }

  #parseFormattedText(cell: string): number {
    const text = cell.trim();
    if (isMissing(text)) {
      this.#lastMissing = cell;
      return NaN;
    }
    const { digits, isNegative, isPercent } = stripFormatting(text);
    if (!isValidNumber(digits, this.mark)) return UNREADABLE;
    this.hasPercentSigns ||= isPercent;
    const ungrouped =
      this.mark === 'point'
        ? digits.replace(/[,'’\s]/g, '')
        : digits.replace(/[.'’\s]/g, '').replace(',', '.');
    const magnitude = isPercent ? Number(ungrouped) / 100 : Number(ungrouped);
    return isNegative && magnitude !== UNREADABLE ? 0 - magnitude : magnitude;
  }
}

/** The decimal marks under which the text is a number: none, one or both. */
export function findValidDecimalMarks(text: string): DecimalMark[] {
  const { digits } = stripFormatting(text);
  return (['point', 'comma'] as const).filter((mark) => isValidNumber(digits, mark));
}

function isValidNumber(digits: string, mark: DecimalMark): boolean {
  return digits.length <= MAX_NUMBER_LENGTH && UNSIGNED_NUMBER[mark].test(digits);
}

/** Removes the currency, the percent sign, the sign and a spreadsheet's text escape. */
function stripFormatting(text: string): { digits: string; isNegative: boolean; isPercent: boolean } {
  const signed = text
    .normalize('NFKC')
    .replace(/^'|^="(.*)"$/, '$1')
    .replace(CURRENCY, '')
    .replace('%', '')
    .trim();
  const negative = NEGATIVE.exec(signed);
  const digits = negative ? (negative[1] ?? negative[2] ?? negative[3]) : signed.replace(/^\+/, '');
  return { digits: digits.trim(), isNegative: negative !== null, isPercent: /[%％]/.test(text) };
}
