import { sort } from 'd3-array';
import { formatDayNumber } from '../../engine/panel/calendar.ts';
import type { Universe, UniverseMember } from '../../engine/panel/market.ts';
import type { ImportSettings } from '../../settings/import.ts';
import { cloneCell, parseName } from '../cells/name.ts';
import { isMissing, UNREADABLE, type NumberReader } from '../cells/number.ts';
import { quoteCell } from '../parse-error.ts';
import { NO_DATE } from '../series/date-registry.ts';
import { TiledGrid } from '../series/grid.ts';
import { getAssetKey, RawPanelBuilder } from '../series/raw-panel-builder.ts';
import { getCellText, type SourceRow } from '../tables/table.ts';
import {
  parseMarketCap,
  parseMemberAttributes,
  type MemberAttributes,
  type UniverseColumns,
} from './universe-columns.ts';

/** Membership from one day number to another, inclusive. Either may be infinite. */
interface MembershipInterval {
  member: UniverseMember;
  from: number;
  to: number;
}

/** 1800-01-01: the start of an undated membership, earlier than any panel. */
const EARLIEST_DAY = -62_091;
const MAX_MEMBER_RECORDS = 300_000;
const NO_CAP = -1;
const OPEN_ENDED = /^(present|current|now|9999.*|2[3-9]\d\d-12-31)$/i;

/** Collects a universe's rows, as dated snapshots or as membership intervals. */
export class UniverseCollector {
  readonly #caps: RawPanelBuilder;
  /** For each asset and date, an index into `#attributes`. */
  readonly #attributeIndexes = new TiledGrid();
  readonly #attributes: MemberAttributes[] = [];
  readonly #attributeIndexByText = new Map<string, number>();
  /** `from` and `to` are date slots until `finish` resolves them to day numbers. */
  readonly #intervals: MembershipInterval[] = [];
  readonly #resolveName: (key: string, ticker: string) => string;

  constructor(settings: ImportSettings, resolveName: (key: string, ticker: string) => string) {
    this.#caps = new RawPanelBuilder(settings);
    this.#resolveName = resolveName;
  }

  /** Call before adding a table's rows. */
  beginTable(file: string, head: SourceRow[], { date, headerRow, labels }: UniverseColumns): void {
    const dateCells = date === undefined ? [] : head.slice(headerRow + 1).map((row) => row[date] ?? '');
    this.#caps.dates.beginTable(file, dateCells, labels.join());
    this.#attributeIndexByText.clear();
  }

  add(
    row: SourceRow,
    rowIndex: number,
    columns: UniverseColumns,
    numberReader: NumberReader,
    file: string,
  ): void {
    const { grid, dates, errorPolicy } = this.#caps;
    const key = getAssetKey(row, { columns: columns.id });
    const isNote =
      columns.labels.length > 1 &&
      row.filter((cell) => getCellText(cell) !== '').length < 2 &&
      /\s/.test(getCellText(row[0]));
    if (key === '' || isNote || parseName(row[columns.id[0]]) === columns.labels[columns.id[0]]) return;
    const reportBadCell = (column: number, expectedType: 'date' | 'number'): void =>
      errorPolicy.reportBadCell(
        { file, row: rowIndex + 1, column: column + 1 },
        expectedType === 'date' ? 'bad-date' : 'bad-cell',
        `${quoteCell(row[column] ?? '')} is not a ${expectedType}.`,
      );
    const parseDateSlot = (column: number, monthDay: string): number => {
      const text = getCellText(row[column]);
      const dateText = /^\d{4}(\.0)?$/.test(text) ? text.slice(0, 4) + monthDay : text;
      const slot = dates.registerDate(dateText, rowIndex, column);
      if (slot === NO_DATE) reportBadCell(column, 'date');
      return slot;
    };

    let cap = parseMarketCap(row, columns, numberReader);
    if (cap === UNREADABLE) reportBadCell(columns.marketCap ?? columns.price ?? 0, 'number');
    if (!(cap >= 0 && cap < UNREADABLE)) cap = NO_CAP;
    const attributesIndex = this.#internAttributes(row, columns);
    const isList = /s$/i.test(columns.labels[columns.id[0]]);
    const names = (isList ? key.split(/\s*[,;]\s*/) : [key]).map((item) =>
      this.#resolveName(item, parseName(row[columns.ticker ?? -1])),
    );

    const dateColumn = columns.date ?? columns.year;
    if (
      dateColumn !== undefined &&
      (columns.start === undefined || columns.marketCap !== undefined || columns.price !== undefined)
    ) {
      const slot = parseDateSlot(dateColumn, '-12-31');
      for (const name of slot === NO_DATE ? [] : names) {
        this.#caps.addValue(
          grid.registerAsset(name),
          slot,
          cap,
          file,
          rowIndex,
          columns.marketCap ?? dateColumn,
        );
        this.#attributeIndexes.swapValue(this.#attributeIndexes.registerAsset(name), slot, attributesIndex);
      }
      this.#caps.checkSize(file);
      return;
    }
    const parseBound = (column: number | undefined, monthDay: string): number =>
      column === undefined || isMissing(getCellText(row[column])) || OPEN_ENDED.test(getCellText(row[column]))
        ? NO_DATE
        : parseDateSlot(column, monthDay);
    const [from, to] = [parseBound(columns.start, '-01-01'), parseBound(columns.end, '-12-31')];
    for (const name of names)
      this.#intervals.push({ member: this.#createMember(cloneCell(name), cap, attributesIndex), from, to });
  }

  /** `dateCount` is the number of distinct dates in the file, before downsampling. */
  finish(): { snapshots: Universe['snapshots']; dateCount: number } {
    const { grid, dates } = this.#caps;
    const { days } = dates.resolve();
    if (this.#intervals.length > 0) {
      const intervals = this.#intervals.map(({ member, from, to }) => ({
        member,
        from: days[from] ?? -Infinity,
        to: days[to] ?? Infinity,
      }));
      const snapshots = convertIntervalsToSnapshots(intervals);
      return { snapshots, dateCount: snapshots.length };
    }
    const validSlots = [...days.keys()].filter((slot) => !Number.isNaN(days[slot]));
    const slotsByDay = Map.groupBy(validSlots, (slot) => days[slot]);
    const listMembers = (day: number): UniverseMember[] =>
      grid.assetKeys.flatMap((name, assetIndex) => {
        const slot = slotsByDay
          .get(day)
          ?.find((candidate) => !Number.isNaN(grid.getValue(assetIndex, candidate)));
        if (slot === undefined) return [];
        return this.#createMember(
          name,
          grid.getValue(assetIndex, slot),
          this.#attributeIndexes.getValue(assetIndex, slot),
        );
      });
    const sortedDays = sort(slotsByDay.keys());
    const typicalMemberCount = listMembers(sortedDays[sortedDays.length >> 1]).length;
    const snapshots = downsampleDates(sortedDays, typicalMemberCount).map((day) => ({
      date: formatDayNumber(day),
      members: listMembers(day),
    }));
    return { snapshots, dateCount: sortedDays.length };
  }

  #createMember(ticker: string, cap: number, attributesIndex: number): UniverseMember {
    return { ticker, marketCap: cap === NO_CAP ? null : cap, ...this.#attributes[attributesIndex] };
  }

  #internAttributes(row: SourceRow, columns: UniverseColumns): number {
    let text = `${row[columns.type ?? -1]}\n${row[columns.adr ?? -1]}\n${row[columns.sector ?? -1]}`;
    for (const { column } of columns.shareFlags) text += `\n${row[column]}`;
    if (!this.#attributeIndexByText.has(text))
      this.#attributeIndexByText.set(text, this.#attributes.push(parseMemberAttributes(row, columns)) - 1);
    return this.#attributeIndexByText.get(text) as number;
  }
}

/** A snapshot applies from the day after its date, so each change is dated one day before it takes effect. */
function convertIntervalsToSnapshots(intervals: MembershipInterval[]): Universe['snapshots'] {
  const changes = intervals
    .flatMap(({ from, to }) => [Math.max(from - 1, EARLIEST_DAY), to])
    .filter(Number.isFinite);
  return sort(new Set(changes)).map((day) => {
    const current = intervals.filter(({ from, to }) => from <= day + 1 && day + 1 <= to);
    const members = new Map(current.map(({ member }) => [member.ticker, member]));
    return { date: formatDayNumber(day), members: [...members.values()] };
  });
}

/** Above MAX_MEMBER_RECORDS, keeps only the first day and the last day of each month, or else of each year. */
function downsampleDates(days: number[], membersPerDate: number): number[] {
  if (days.length * membersPerDate <= MAX_MEMBER_RECORDS) return days;
  const getPeriodEnds = (prefixLength: number): number[] => {
    const lastDayByPeriod = new Map(days.map((day) => [formatDayNumber(day).slice(0, prefixLength), day]));
    return [...new Set([days[0], ...lastDayByPeriod.values()])];
  };
  const monthly = getPeriodEnds('YYYY-MM'.length);
  return monthly.length * membersPerDate <= MAX_MEMBER_RECORDS ? monthly : getPeriodEnds('YYYY'.length);
}
