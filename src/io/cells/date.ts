import { getCellText, type SourceCell } from '../tables/table.ts';
import { normalizeLabel } from './name.ts';
import { parseOffsetMinutes } from './time-zone.ts';

/** `minguo` is year first in Taiwan's calendar, whose year 1 is 1912. */
export const DATE_ORDERS = ['day-first', 'month-first', 'year-first', 'minguo'] as const;
export type DateOrder = (typeof DATE_ORDERS)[number];

/** A date whose `DateOrder` is unresolved: `DateRegistry` infers it later from all of its table's dates. */
export interface ParsedDate {
  /** Days since 1970-01-01 under each of DATE_ORDERS; NaN where that order gives an invalid date. */
  days: number[];
  minuteOfDay?: number;
  utcOffsetMinutes?: number;
  /** Set if the cell is a plain number. */
  numericFormat?: NumericDateFormat;
}

/** YYYYMMDD, DDMMYYYY or MMDDYYYY, YYYYMM, an Excel serial, and Unix time. */
export type NumericDateFormat = 'compact' | 'year-last' | 'month' | 'serial' | 'epoch';

const DAY_MS = 86_400_000;
const EXCEL_SERIAL_OF_1970 = 25_569;
const MAX_DATE_LENGTH = 70;
/** The plausible years start with the opening of the Taiwan Stock Exchange in 1962. */
const MINGUO_YEARS = { offset: 1911, min: 51, max: 138 };
const JAPANESE_ERA_YEAR = /^([SHR]|昭和|平成|令和)\s?(\d{1,2}|元)(?=[./年]\d{1,2}[./月]\d)/;
const YEAR_OFFSET_BY_ERA: Record<string, number> = {
  S: 1925,
  昭和: 1925,
  H: 1988,
  平成: 1988,
  R: 2018,
  令和: 2018,
};
const TIME = /[T\s,:_]+(\d{1,2}):(\d{2})(?::\d{2}(?:[.,]\d+)?)?\s*([ap]\.?m\.?)?(?![\d:])(.*)$/i;
const COMPACT_DATE_TIME = /^((?:19|20)\d{6})[T ]?(\d\d)(\d\d)\d\dZ?$/;
const ZONE =
  /^\s*(?:[a-z]{1,5}|[a-z]+\/[a-z_]+)?\s*(?:[+-]\d{1,2}:?(?:\d{2})?)?\s*(?:[a-z]{3,4}|\(.*\)|\[.*\])?$/i;
const WEEKDAY = /^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,?|\p{L}{2,10}\.?,)\s+(?=\S+[\s./-]+\S)/iu;
const THREE_NUMBERS =
  /^(\d{1,4})(?:([-/._])\s?(\d{1,2})\2\s?|\s(\d{1,2})\s|\s?[年년]\s?(\d{1,2})\s?[月월]\s?)(\d{1,4})[.日일]?$/;
const NAMED_MONTH = /^(?:(\d{1,4})[\s./-]*)?(\p{L}{3,10})[\s.,/-]*(\d{1,4})(?:[\s.,/-]+(\d{2}|\d{4}))?$/u;

/** Names and abbreviations in English, German, Dutch, the Nordic and the Romance languages. */
const MONTH_NAMES = [
  'jan januar januari january janner janv janvier janeiro ene enero gen gennaio',
  'feb februar februari february fev fevr fevrier fevereiro febrero febbraio',
  'mar march marz maerz mrz mrt maart mars marts marzo marco',
  'apr april avr avril abr abril aprile',
  'may mai mei maj mayo maio mag maggio',
  'jun june juni juin junio junho giu giugno',
  'jul july juli juil juillet julio julho lug luglio',
  'aug august augusti augustus aout ago agosto',
  'sep sept september septembre septiembre set setembro settembre',
  'oct october okt oktober octobre octubre out outubro ott ottobre',
  'nov november novembre noviembre novembro',
  'dec december dez dezember des desember decembre dic diciembre dicembre dezembro',
];
const MONTH_BY_NAME = new Map(
  MONTH_NAMES.flatMap((names, index) => names.split(' ').map((name) => [name, index + 1])),
);

export function parseDate(cell: SourceCell | undefined): ParsedDate | undefined {
  const text = getCellText(cell)
    .slice(0, MAX_DATE_LENGTH)
    .normalize('NFKC')
    .replace(COMPACT_DATE_TIME, '$1 $2:$3');
  const digits = ungroupCompactDate(text);
  if (!/^\d+(\.\d+)?$/.test(digits)) return parseDateTime(text);
  const date = parseNumericDate(Number(digits));
  return date && { ...date, numericFormat: detectNumericDateFormat(Number(digits)) };
}

/** A spreadsheet's number format turns 20230410 into 20,230,410. */
export function ungroupCompactDate(text: string): string {
  return text.replace(/^(19|20)([,.'\s])(\d{3})\2(\d{3})$/, '$1$3$4');
}

export function detectNumericDateFormat(value: number): NumericDateFormat | undefined {
  if (value >= 1e4 && value < 73_051) return 'serial';
  if (!Number.isInteger(value)) return undefined;
  if (value >= 1e5 && value < 1e6) return Number.isNaN(parseCompactMonth(value)) ? undefined : 'month';
  if (value >= 1e6 && value < 1e8)
    return Number.isNaN(parseCompactDay(value)) ? parseYearLastDate(value) && 'year-last' : 'compact';
  return value >= 1e8 && convertEpochToMs(value) < 4.1e12 ? 'epoch' : undefined;
}

function parseNumericDate(value: number): ParsedDate | undefined {
  switch (detectNumericDateFormat(value)) {
    case 'compact':
      return createUnambiguousDate(parseCompactDay(value));
    case 'year-last':
      return parseYearLastDate(value);
    case 'month':
      return createUnambiguousDate(parseCompactMonth(value));
    case 'serial':
      return createUnambiguousDate(Math.floor(value + 1e-6) - EXCEL_SERIAL_OF_1970);
    case 'epoch': {
      const ms = convertEpochToMs(value);
      const day = Math.floor(ms / DAY_MS);
      return {
        days: [day, day, day, day],
        minuteOfDay: Math.floor((ms % DAY_MS) / 60_000),
        utcOffsetMinutes: 0,
      };
    }
    default:
      return undefined;
  }
}

function parseDateTime(rawText: string): ParsedDate | undefined {
  // R prefixes X to a column name that starts with a digit; pandas writes a week as first/last.
  const text = rawText
    .replace(/^(?:'|X(?=\d{4})|\d{4}-\d\d-\d\d\/(?=\d{4}))|^="(.*)"$/, '$1')
    .replace(WEEKDAY, '')
    .replace(
      JAPANESE_ERA_YEAR,
      (_, era: string, year: string) => `${YEAR_OFFSET_BY_ERA[era] + (Number(year) || 1)}`,
    );
  const time = TIME.exec(text);
  if (!time) return parseCalendarDate(text);
  const [, hours, minutes, meridiem, zone] = time;
  const date = ZONE.test(zone) ? parseCalendarDate(text.slice(0, time.index)) : undefined;
  const hour = meridiem ? (Number(hours) % 12) + (/p/i.test(meridiem) ? 12 : 0) : Number(hours);
  const minuteOfDay = 60 * hour + Number(minutes);
  return date && { ...date, minuteOfDay, utcOffsetMinutes: parseOffsetMinutes(zone) };
}

function parseCalendarDate(text: string): ParsedDate | undefined {
  if (/^\d{8}$/.test(text)) return parseNumericDate(Number(text));
  const parts = THREE_NUMBERS.exec(text);
  if (parts) return parseDateParts(parts[1], Number(parts[3] ?? parts[4] ?? parts[5]), parts[6]);
  const month = /^(\d{4})[-/M年](\d{1,2})月?$|^(\d{1,2})[-/](\d{4})$/i.exec(text);
  if (!month) return parseNamedMonthDate(text);
  return createUnambiguousDate(getMonthEnd(Number(month[1] ?? month[4]), Number(month[2] ?? month[3])));
}

function parseDateParts(first: string, middle: number, last: string): ParsedDate | undefined {
  const yearFirstDay = getDayNumber(parseYear(first), middle, Number(last));
  if (first.length === 4) return last.length <= 2 ? createUnambiguousDate(yearFirstDay) : undefined;
  const lastYear = first.length <= 2 && (last.length === 2 || last.length === 4) ? parseYear(last) : NaN;
  const isMinguoYear = Number(first) >= MINGUO_YEARS.min && Number(first) <= MINGUO_YEARS.max;
  const days = [
    getDayNumber(lastYear, middle, Number(first)),
    getDayNumber(lastYear, Number(first), middle),
    first.length === 2 && (last.length === 2 || isMinguoYear) ? yearFirstDay : NaN,
    isMinguoYear ? getDayNumber(MINGUO_YEARS.offset + Number(first), middle, Number(last)) : NaN,
  ];
  return days.every(Number.isNaN) ? undefined : { days };
}

function parseNamedMonthDate(text: string): ParsedDate | undefined {
  const match = NAMED_MONTH.exec(text.replace(/(?<=\d)(st|nd|rd|th|er)\b| de(?= )/gi, ''));
  const month = match && MONTH_BY_NAME.get(normalizeLabel(match[2]));
  if (!month || (match[1] && match[4])) return undefined;
  const [first, second] = [match[1], match[3], match[4]].filter((part) => part !== undefined);
  if (second === undefined) return createUnambiguousDate(getMonthEnd(parseYear(first), month));
  const [year, day] = first.length === 4 ? [first, second] : [second, first];
  return createUnambiguousDate(getDayNumber(parseYear(year), month, Number(day)));
}

/** DDMMYYYY or MMDDYYYY, whose leading zero a spreadsheet drops. Never YYYYMMDD: 19 and 20 are not months. */
function parseYearLastDate(value: number): ParsedDate | undefined {
  const year = String(value % 1e4);
  if (!/^(19|20)\d\d$/.test(year)) return undefined;
  return parseDateParts(String(Math.floor(value / 1e6)), Math.floor(value / 1e4) % 100, year);
}

function parseCompactDay(value: number): number {
  return getDayNumber(Math.floor(value / 1e4), Math.floor(value / 100) % 100, value % 100);
}

function parseCompactMonth(value: number): number {
  return getMonthEnd(Math.floor(value / 100), value % 100);
}

/** Two digits mean 1950 to 2049, until `findCenturyPivot` has seen all of the dates. */
function parseYear(digits: string): number {
  return Number(digits) + (digits.length !== 2 ? 0 : Number(digits) < 50 ? 2000 : 1900);
}

function createUnambiguousDate(day: number): ParsedDate | undefined {
  return Number.isNaN(day) ? undefined : { days: [day, day, day, day] };
}

/** Days since 1970-01-01, or NaN for an invalid date. */
function getDayNumber(year: number, month: number, day: number): number {
  const dayNumber = Date.UTC(year, month - 1, 1) / DAY_MS + day - 1;
  return day >= 1 && dayNumber <= getMonthEnd(year, month) ? dayNumber : NaN;
}

function getMonthEnd(year: number, month: number): number {
  return year >= 1800 && year <= 2200 && month >= 1 && month <= 12 ? Date.UTC(year, month, 0) / DAY_MS : NaN;
}

/** The magnitude of `value` gives its unit: seconds, milliseconds, microseconds or nanoseconds. */
function convertEpochToMs(value: number): number {
  return value < 1e11 ? value * 1e3 : value < 1e14 ? value : Math.round(value / (value < 1e17 ? 1e3 : 1e6));
}
