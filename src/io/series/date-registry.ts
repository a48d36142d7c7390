import { greatest, min, sort } from 'd3-array';
import { formatDayNumber, parseDayNumber } from '../../engine/panel/calendar.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { parseDate, type DateOrder, type NumericDateFormat, type ParsedDate } from '../cells/date.ts';
import { cloneCell } from '../cells/name.ts';
import { formatDateInZone } from '../cells/time-zone.ts';
import { createParseError, quoteCell, type ImportFix } from '../parse-error.ts';
import { DATE_ORDER_LABELS } from '../parse-summary-labels.ts';
import type { SourceCell } from '../tables/table.ts';
import type { CellErrorPolicy, CellLocation } from './cell-error-policy.ts';
import { CellLookup } from './cell-lookup.ts';
import {
  computeMedianGap,
  findCenturyPivot,
  findOrderSwitch,
  findPlausibleOrders,
  FRIDAY,
  getDay,
  getWeekday,
  isOrderDependent,
  listValidDays,
  MIN_SPACING_DATE_COUNT,
  subtractCentury,
  SUNDAY,
} from './date-order.ts';

export const NO_DATE = -1;

/** A distinct date as written, shared by all tables. */
interface WrittenDate extends ParsedDate {
  text: string;
  isOrderDependent: boolean;
  /** The latest table that has this date, with the date's id and first location there. */
  table?: DatedTable;
  id: number;
  rowIndex: number;
  column: number;
}

interface DatedTable {
  file: string;
  hasChineseHeader: boolean;
  order?: DateOrder;
  /** The format of the leading dates, if they are numbers. A number in another format is a total or is damaged. */
  numericFormat?: NumericDateFormat;
  /** Distinct, in row order. */
  dates: WrittenDate[];
  /** Set when the table ends: the dates that have a private id. */
  pendingDates: DateOccurrence[];
}

/** A date's id and location in one table, which outlive that table's reading. */
interface DateOccurrence {
  date: WrittenDate;
  id: number;
  location: CellLocation;
}

/** Bounds memory for a file in which every row has a distinct timestamp. */
const MAX_CACHED_CELL_COUNT = 200_000;
/** A table's leading dates beyond this count add no evidence of its order. */
const MAX_SAMPLE_DATE_COUNT = 40;
const MIN_MONTHLY_GAP = 20;
/** 10:00 UTC, which is midnight in the easternmost time zone. */
const MIN_EASTERN_MIDNIGHT_MINUTE = 600;
/** Zones with summer time, by the UTC hours of their midnights. */
const ZONE_BY_MIDNIGHT_HOURS: Record<string, string> = {
  '0,23': 'Europe/London',
  '22,23': 'Europe/Paris',
  '21,22': 'Europe/Helsinki',
  '13,14': 'Australia/Sydney',
  '11,12': 'Pacific/Auckland',
};

/**
 * Gives each date an id, and maps ids to days once all are known. Each table has its own date order. Tables share
 * the id of a day if their order is known from their first rows; otherwise their ids stay private until `resolve`.
 */
export class DateRegistry {
  readonly #settings: ImportSettings;
  readonly #errorPolicy: CellErrorPolicy;
  readonly #writtenDates: WrittenDate[] = [];
  readonly #indexByDays = new Map<string, number>();
  #indexByCell = new CellLookup();
  readonly #days: number[] = [];
  readonly #texts: string[] = [];
  readonly #idByDay = new Map<number, number>();
  #table = createTable('', false);
  readonly #undecidedTables: DatedTable[] = [];
  /** For each order in use, the first table that has it, and whether only its spacing implies that order. */
  readonly #decidedTables = new Map<DateOrder, { table: DatedTable; isFromSpacing: boolean }>();
  /** The first table whose dates are invalid in the order that `dateOrder` specifies. */
  #contradictingTable?: DatedTable;

  constructor(settings: ImportSettings, errorPolicy: CellErrorPolicy) {
    this.#settings = settings;
    this.#errorPolicy = errorPolicy;
  }

  /** The number of ids. */
  get count(): number {
    return this.#days.length;
  }

  /** The number of distinct days, estimated before the tables' orders are resolved. */
  get estimatedDayCount(): number {
    return Math.min(this.#writtenDates.length, this.count);
  }

  /** Call before a table's first `registerDate`. `leadingCells` are the date cells of its first rows. */
  beginTable(file: string, leadingCells: Iterable<SourceCell>, headerText: string): void {
    this.#endTable();
    const table = (this.#table = createTable(file, /\p{Script=Han}/u.test(headerText)));
    const sample = new Set<WrittenDate>();
    for (const cell of leadingCells) {
      const date = this.#findWrittenDate(cell);
      if (date && sample.add(date).size >= MAX_SAMPLE_DATE_COUNT) break;
    }
    const dates = [...sample];
    const datesByFormat = Map.groupBy(dates, ({ numericFormat }) => numericFormat);
    table.numericFormat = greatest(datesByFormat, ([, { length }]) => length)?.[0];
    if (dates.length < MIN_SPACING_DATE_COUNT || !dates.every((date) => date.isOrderDependent)) return;
    const orders = findPlausibleOrders(dates, table.hasChineseHeader);
    // A three-digit year further down may yet show that these are Taiwanese years.
    const mayBeMinguo = orders[0] === 'year-first' && listValidDays(dates, 'minguo').length > 0;
    if (orders.length === 1 && !mayBeMinguo) table.order = this.#selectOrder(file, dates, orders);
  }

  /** Returns the id of the date in `cell`, or NO_DATE if it is not a date. */
  registerDate(cell: SourceCell, rowIndex: number, column: number): number {
    const date = this.#findWrittenDate(cell);
    if (!date) return NO_DATE;
    const table = this.#table;
    if (date.table === table) return date.id;
    if (table.numericFormat && date.numericFormat && date.numericFormat !== table.numericFormat)
      return NO_DATE;
    const keepsId =
      date.table &&
      (!date.isOrderDependent ||
        (table.order && date.table.order === table.order && this.#isResolved(date.id)));
    if (!keepsId) date.id = this.#assignId(getKnownDay(date, table.order), date);
    date.table = table;
    date.rowIndex = rowIndex;
    date.column = column;
    table.dates.push(date);
    return date.id;
  }

  /** Throws if the current table's dates so far are in two orders, which makes different days look alike. */
  assertSingleOrder(): void {
    if (this.#table.order) assertSingleOrder(this.#table, this.#table.order);
  }

  getText(dateId: number): string {
    return this.#texts[dateId];
  }

  /** `days` holds the day number of each id; NaN for a date that is invalid in its table's order, if tolerated. */
  resolve(): { days: number[]; dateOrders: DateOrder[] } {
    this.#endTable();
    const { dateOrder, timeZone } = this.#settings;
    if (this.#contradictingTable && !this.#decidedTables.has(dateOrder as DateOrder))
      throw this.#createContradictionError(this.#contradictingTable, dateOrder as DateOrder);
    this.#resolveUndecidedTables();
    if (!timeZone) assertNoUtcShift(this.#writtenDates, this.#days);

    const hasShortYear = (dateId: number): boolean => !/\d{3}/.test(this.#texts[dateId]);
    const pivot = findCenturyPivot(this.#days.filter((day, id) => hasShortYear(id) && !Number.isNaN(day)));
    const days = this.#days.map((day, id) => (day >= pivot && hasShortYear(id) ? subtractCentury(day) : day));
    const defaultOrder = dateOrder === 'auto' ? 'year-first' : dateOrder;
    return {
      days,
      dateOrders: this.#decidedTables.size > 0 ? [...this.#decidedTables.keys()] : [defaultOrder],
    };
  }

  #findWrittenDate(cell: SourceCell): WrittenDate | undefined {
    const cachedIndex = this.#indexByCell.get(cell);
    if (cachedIndex !== undefined) return this.#writtenDates[cachedIndex];
    const parsed = parseDate(cell);
    if (!parsed) return undefined;
    const { timeZone } = this.#settings;
    const date = timeZone ? convertToTimeZone(parsed, timeZone) : parsed;
    const key = `${date.days.join()} ${mayBeEasternMidnight(date)} ${parsed.numericFormat}`;
    const index =
      this.#indexByDays.get(key) ??
      this.#writtenDates.push({
        days: date.days,
        minuteOfDay: date.minuteOfDay,
        utcOffsetMinutes: date.utcOffsetMinutes,
        numericFormat: parsed.numericFormat,
        text: cloneCell(String(cell)),
        isOrderDependent: isOrderDependent(date),
        table: undefined,
        id: NO_DATE,
        rowIndex: 0,
        column: 0,
      }) - 1;
    this.#indexByDays.set(key, index);
    if (this.#indexByCell.size >= MAX_CACHED_CELL_COUNT) this.#indexByCell = new CellLookup();
    return this.#writtenDates[this.#indexByCell.set(cell, index)];
  }

  /** The shared id of `day`, or a private id if `day` is NaN. */
  #assignId(day: number, { text }: WrittenDate): number {
    let dateId = this.#idByDay.get(day);
    if (dateId === undefined) {
      dateId = this.#days.push(day) - 1;
      this.#texts.push(text);
      if (!Number.isNaN(day)) this.#idByDay.set(day, dateId);
    }
    return dateId;
  }

  #isResolved(dateId: number): boolean {
    return !Number.isNaN(this.#days[dateId]);
  }

  #getFileOrder(file: string): DateOrder | undefined {
    const entry = this.#settings.fileDateOrders.findLast((text) => isEntryForFile(text, file));
    return entry?.slice(entry.lastIndexOf('=') + 1) as DateOrder | undefined;
  }

  #getSpecifiedOrder(file: string): DateOrder | undefined {
    const { dateOrder } = this.#settings;
    return this.#getFileOrder(file) ?? (dateOrder === 'auto' ? undefined : dateOrder);
  }

  /** The specified order unless the dates contradict it; otherwise the only one of `plausibleOrders`, if any. */
  #selectOrder(file: string, dates: WrittenDate[], plausibleOrders: DateOrder[]): DateOrder | undefined {
    const specified = this.#getSpecifiedOrder(file);
    const countValid = (order: DateOrder): number => listValidDays(dates, order).length;
    if (
      specified &&
      (plausibleOrders.includes(specified) || countValid(specified) >= countValid(plausibleOrders[0]))
    )
      return specified;
    return plausibleOrders.length === 1 ? plausibleOrders[0] : undefined;
  }

  #endTable(): void {
    const table = this.#table;
    this.#table = createTable('', false);
    if (!table.dates.some((date) => date.isOrderDependent)) return;
    const { file, dates, hasChineseHeader } = table;
    table.pendingDates = dates
      .filter(({ id }) => !this.#isResolved(id))
      .map((date) => ({ date, id: date.id, location: getLocation(table, date) }));
    const order = table.order ?? this.#selectOrder(file, dates, findPlausibleOrders(dates, hasChineseHeader));
    const specified = this.#getSpecifiedOrder(file);
    if (specified && order !== specified) {
      if (!order || this.#getFileOrder(file)) throw this.#createContradictionError(table, specified);
      this.#contradictingTable ??= table;
    }
    if (order) this.#applyOrder(table, order);
    else this.#undecidedTables.push(table);
  }

  #applyOrder(table: DatedTable, order: DateOrder): void {
    const { file, dates } = table;
    assertSingleOrder(table, order);
    const origin = order === this.#getSpecifiedOrder(file) ? 'as specified' : 'inferred from the other dates';
    for (const { date, id, location } of table.pendingDates) {
      this.#days[id] = getDay(date, order);
      if (this.#isResolved(id)) continue;
      const cause = `${quoteCell(date.text)} is not a valid date in ${order} order (${origin}).`;
      this.#errorPolicy.reportBadCell(location, 'bad-date', cause);
    }
    const decided = this.#decidedTables.get(order) ?? { table, isFromSpacing: false };
    decided.isFromSpacing ||=
      dates.length >= MIN_SPACING_DATE_COUNT && dates.every(({ days }) => !Number.isNaN(days[0] + days[1]));
    this.#decidedTables.set(order, decided);
  }

  /** A table whose dates allow several orders takes that of the other tables, unless its spacing then differs. */
  #resolveUndecidedTables(): void {
    const tables = this.#undecidedTables.splice(0);
    if (tables.length === 0) return;
    const decided = [...this.#decidedTables];
    const pooledDates = [...new Set(tables.flatMap(({ dates }) => dates))];
    const commonOrders =
      decided.length > 0
        ? decided.map(([order]) => order)
        : findPlausibleOrders(pooledDates, tables[0].hasChineseHeader);
    const [commonOrder] = commonOrders;
    const isMonthly = (dates: WrittenDate[]): boolean =>
      computeMedianGap(dates, commonOrder) >= MIN_MONTHLY_GAP;
    const areOthersMonthly = isMonthly(decided[0]?.[1].table.dates ?? pooledDates);
    const candidates = tables.map((table) => {
      const orders = findPlausibleOrders(table.dates, table.hasChineseHeader);
      const gaps = orders.map((order) => computeMedianGap(table.dates, order));
      return { table, orders, densestOrders: orders.filter((_, i) => gaps[i] === min(gaps)) };
    });
    const unresolved = candidates.find(
      ({ table, orders, densestOrders }) =>
        commonOrders.length > 1 ||
        !orders.includes(commonOrder) ||
        !(densestOrders.includes(commonOrder) || (areOthersMonthly && isMonthly(table.dates))),
    );
    if (!unresolved) return tables.forEach((table) => this.#applyOrder(table, commonOrder));

    // `dateOrder` applies to every table that allows it, so it is offered only if none of them may differ.
    const isFileSpecific =
      decided.some(([, { isFromSpacing }]) => isFromSpacing) ||
      !unresolved.orders.some((order) =>
        candidates.every(({ densestOrders }) => densestOrders.includes(order)),
      );
    throw this.#createAmbiguityError(unresolved.table, unresolved.orders, isFileSpecific);
  }

  #createAmbiguityError(table: DatedTable, orders: DateOrder[], isFileSpecific: boolean): Error {
    const countReadings = (date: WrittenDate): number =>
      new Set(orders.map((order) => getDay(date, order)).filter((day) => !Number.isNaN(day))).size;
    const example = greatest(table.dates, countReadings) as WrittenDate;
    const offers = this.#createOrderFixes(table.file, example, orders, isFileSpecific);
    const readings = orders.flatMap((order) => listValidDays([example], order)).map(formatDayNumber);
    const subject = orders.includes('minguo')
      ? 'the year counts from 1912, as in Taiwan'
      : 'the day or the month comes first';
    const cause = `${quoteCell(example.text)} could be ${readings.join(' or ')}, and no other date in this file resolves whether ${subject}.`;
    return createParseError(getLocation(table, example), 'ambiguous-date-order', cause, {
      remedy: 'Specify the date order.',
      offers,
    });
  }

  /** Counting the invalid dates as missing is not offered: the remaining dates would be in the wrong order too. */
  #createContradictionError(table: DatedTable, specified: DateOrder): Error {
    const { file, dates, hasChineseHeader } = table;
    const index = dates.findIndex((date) => Number.isNaN(getDay(date, specified)));
    const orders = findPlausibleOrders(dates, hasChineseHeader);
    const cause = `${quoteCell(dates[index].text)} is not a valid date in ${specified} order (as specified).`;
    return createParseError(getLocation(table, dates[index]), 'bad-date', cause, {
      remedy: 'Change the date order.',
      offers: this.#createOrderFixes(file, dates[index], orders, this.#getFileOrder(file) !== undefined),
    });
  }

  #createOrderFixes(
    file: string,
    example: WrittenDate,
    orders: DateOrder[],
    isFileSpecific: boolean,
  ): ImportFix[] {
    const otherEntries = this.#settings.fileDateOrders.filter((entry) => !isEntryForFile(entry, file));
    return orders.map((dateOrder) => {
      const name = DATE_ORDER_LABELS[dateOrder];
      const reading = listValidDays([example], dateOrder).map((day) => ` (${formatDayNumber(day)})`);
      return {
        label: `${name[0].toUpperCase()}${name.slice(1)}${isFileSpecific ? ' in this file' : ''}${reading.join('')}`,
        settings: isFileSpecific
          ? { fileDateOrders: [...otherEntries, `${file}=${dateOrder}`] }
          : { dateOrder },
      };
    });
  }
}

function assertSingleOrder(table: DatedTable, order: DateOrder): void {
  const { dates } = table;
  const switchIndex = findOrderSwitch(dates, order);
  if (switchIndex < 0) return;
  const cause = `the dates around ${quoteCell(dates[switchIndex].text)} are not ${DATE_ORDER_LABELS[order]}, as the others in this file are, so a date such as 03/04 could be in either order.`;
  throw createParseError(getLocation(table, dates[switchIndex]), 'mixed-date-orders', cause, {
    remedy: 'Write all the dates in one order, or put each order in a file of its own.',
  });
}

function createTable(file: string, hasChineseHeader: boolean): DatedTable {
  return {
    file,
    hasChineseHeader,
    order: undefined,
    numericFormat: undefined,
    dates: [],
    pendingDates: [],
  };
}

/** NaN if the date depends on an order that is not known yet, or is invalid in it. */
function getKnownDay(date: WrittenDate, order: DateOrder | undefined): number {
  return order ? getDay(date, order) : date.isOrderDependent ? NaN : date.days[0];
}

/** Only the file is known if a later table has the date too, unless the date is pending. */
function getLocation(table: DatedTable, date: WrittenDate): CellLocation {
  const { file, pendingDates } = table;
  if (date.table === table) return { file, row: date.rowIndex + 1, column: date.column + 1 };
  return pendingDates.find((pending) => pending.date === date)?.location ?? { file };
}

/** An entry of `fileDateOrders` names a file by its path, or by the last segments of its path. */
function isEntryForFile(entry: string, file: string): boolean {
  return `/${file}`.endsWith(`/${entry.slice(0, entry.lastIndexOf('='))}`);
}

/** A time without an offset is UTC. A date with no time, or at midnight UTC, is not converted. */
function convertToTimeZone(date: ParsedDate, timeZone: string): ParsedDate {
  const { minuteOfDay, utcOffsetMinutes = 0 } = date;
  if (minuteOfDay === undefined || (minuteOfDay === 0 && utcOffsetMinutes === 0)) return date;
  const instants = date.days.map((day) => (day * 1440 + minuteOfDay - utcOffsetMinutes) * 60_000);
  const days = instants.map((ms) =>
    Number.isNaN(ms) ? NaN : parseDayNumber(formatDateInZone(ms, timeZone)),
  );
  return { days };
}

function mayBeEasternMidnight({ minuteOfDay = 0, utcOffsetMinutes = 0 }: ParsedDate): boolean {
  return utcOffsetMinutes === 0 && minuteOfDay >= MIN_EASTERN_MIDNIGHT_MINUTE;
}

/**
 * Midnight east of Greenwich, or in a British summer, falls on the previous day when written in UTC. Those dates
 * then run from Sunday to Thursday, or their times alternate between the two midnights of a zone with summer time.
 */
function assertNoUtcShift(allDates: WrittenDate[], days: number[]): void {
  const dates = allDates.filter(({ table }) => table);
  const lateDates = dates.filter(mayBeEasternMidnight);
  const findWeekday = (weekday: number): WrittenDate | undefined =>
    lateDates.find(({ id }) => getWeekday(days[id]) === weekday);
  const hours = sort(new Set(dates.map(({ minuteOfDay = 0 }) => minuteOfDay / 60)));
  const namedZone: string | undefined = ZONE_BY_MIDNIGHT_HOURS[hours.join()];
  const sunday = findWeekday(FRIDAY) ? undefined : findWeekday(SUNDAY);
  const example = sunday ?? (namedZone === 'Europe/London' ? lateDates[0] : undefined);
  if (!example?.table) return;
  const offsetHours = Math.ceil(24 - (min(lateDates, ({ minuteOfDay }) => minuteOfDay) as number) / 60);
  const timeZone = namedZone ?? `+${String(offsetHours).padStart(2, '0')}:00`;
  const evidence = sunday
    ? 'is a Sunday and no such time is on a Friday'
    : 'is an hour before the other times';
  const cause = `${quoteCell(example.text)} ${evidence}, so it may be the exchange’s midnight of the next day, written in UTC.`;
  const location = getLocation(example.table, example);
  throw createParseError(location, 'ambiguous-time-zone', cause, {
    remedy: 'Specify the exchange’s time zone.',
    offers: [
      { label: `It is the next day (${namedZone ?? `UTC${timeZone}`})`, settings: { timeZone } },
      { label: 'The days are as written', settings: { timeZone: 'UTC' } },
    ],
  });
}
