import { count } from 'd3-array';
import { formatCount, formatPercent } from '../../common/format.ts';
import { MAX_CLOSES_TO_REVERT, MIN_BAD_TICK_FACTOR } from '../../engine/panel/bad-ticks.ts';
import { detectFrequency } from '../../engine/panel/calendar.ts';
import { MIN_LISTED_FACTOR } from '../../engine/panel/large-moves.ts';
import type { NonStock } from '../../engine/panel/non-stocks.ts';
import { findValueRange, getSeries, type Panel } from '../../engine/panel/panel.ts';
import {
  MIN_FROZEN_ROW_COUNT,
  type AffectedRows,
  type BadTick,
  type Quality,
} from '../../engine/panel/quality.ts';
import type { Repair } from '../../engine/panel/repairs.ts';
import { MIN_PADDING_ROW_COUNTS } from '../../engine/panel/screen.ts';
import { MIN_PRESENT_FRACTION } from '../../engine/panel/trading-days.ts';
import { MIN_MOVING_FRACTION } from '../../engine/windows/eligibility.ts';
import type { CsvCell } from '../../io/export/csv.ts';
import { formatRepairSize } from '../../io/quality-findings.ts';
import { buildArrayTable, type Column, type Table } from '../table.ts';

export type QualityRow = Partial<
  BadTick & AffectedRows & { detail: string; move: number; excluded: boolean }
>;
export type QualityTable = Table<QualityRow> & { id: string; note: string };

export const REPAIR_KIND_LABELS: Record<Repair['kind'], string> = {
  split: 'Splits',
  'unit-change': 'Changes of unit',
  'bad-tick': 'Bad ticks',
  jump: 'Other large moves',
};

const NON_STOCK_LABELS: Record<NonStock['cause'], string> = {
  accrual: 'It moves one way, as interest does',
  market: 'It is the other series’ average',
  'rate-name': 'Named as a rate or a yield',
  'factor-name': 'Named as a factor',
};

const CAUSE_LABELS = {
  empty: 'No security has a value',
  sparse: `Under ${formatPercent(MIN_PRESENT_FRACTION, 0)} of the live securities have a value`,
  repeated: 'Nearly every value repeats the row before',
  weekend: 'A weekend, on which some securities never trade',
};

const ASSET_COLUMN: Column<QualityRow> = { key: 'asset', label: 'Security', value: (row) => row.security };

/** One table per kind of defect. `id` names the table's CSV export. */
export function buildQualityTables(panel: Panel, quality: Quality): QualityTable[] {
  const otherCalendar = new Set(quality.otherCalendar);
  const listCopies = (groups: string[][], suffix: string): QualityRow[] =>
    groups.map(([security, ...others]) => ({ security, detail: others.join(', ') + suffix }));
  return [
    {
      id: 'bad-ticks',
      label: 'Bad ticks',
      note: `A close that moves by a factor of ${MIN_BAD_TICK_FACTOR}, from a level that is regained within ${MAX_CLOSES_TO_REVERT} closes, now counts as missing. A smaller one that is far outside the security’s range is scaled back.`,
      rows: quality.badTicks,
      columns: [
        ASSET_COLUMN,
        ...buildColumns({ date: 'Date', close: 'Close removed', lastGoodClose: 'Last good close' }),
      ],
    },
    {
      id: 'large-moves',
      label: 'Large moves',
      note: `Possible splits, and moves by a factor of ${MIN_LISTED_FACTOR} or more, that are left as the file has them. The Repairs tab can take each out.`,
      rows: quality.repairs.filter(({ applied }) => !applied),
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'Date', move: 'Move' })],
    },
    {
      id: 'non-stocks',
      label: 'Rates and factors',
      note: 'Columns that are not securities. Left in, a rate looks riskless and is held at the cap.',
      rows: quality.nonStocks.map((series) => ({ ...series, detail: NON_STOCK_LABELS[series.cause] })),
      columns: [
        ASSET_COLUMN,
        ...buildColumns({ detail: 'Why' }),
        { key: 'adjust', label: 'Leave out', value: ({ excluded }) => excluded },
      ],
    },
    {
      id: 'false-trading-days',
      label: 'Dropped rows',
      note: 'Rows that were not trading days, and were dropped. Left in, one of them can put a gap in every series.',
      rows: quality.droppedDays.map(({ date, cause }) => ({ date, detail: CAUSE_LABELS[cause] })),
      columns: buildColumns({ date: 'Date', detail: 'Why' }),
    },
    {
      id: 'gaps',
      label: 'Gaps',
      note: `Missing values between a security’s first and last. ${
        panel.maxMissing
          ? `The last close is carried across them, in a window that lacks at most ${formatPercent(panel.maxMissing, 0)} of its rows. A trade still needs a real close.`
          : 'They are not filled: the security sits out each window that holds one.'
      }`,
      rows: quality.gaps.map((gap) => ({
        ...gap,
        detail: otherCalendar.has(gap.security) ? 'Another exchange' : 'The panel’s',
      })),
      columns: [
        ASSET_COLUMN,
        ...buildColumns({
          date: 'First gap',
          rows: 'Missing rows',
          ...(otherCalendar.size > 0 && { detail: 'Calendar' }),
        }),
      ],
    },
    {
      id: 'frozen-prices',
      label: 'Frozen prices',
      note: `A price that stands still for ${MIN_FROZEN_ROW_COUNT} rows or more looks riskless. A window leaves out securities that move on under ${formatPercent(MIN_MOVING_FRACTION, 0)} of its dates.`,
      rows: quality.frozen,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'From', rows: 'Rows without a move' })],
    },
    {
      id: 'padded-endings',
      label: 'Padded endings',
      note: `A series that ends in ${MIN_PADDING_ROW_COUNTS[detectFrequency(panel.dates)]} or more repeats of its last close had stopped trading. The repeats were removed.`,
      rows: quality.paddedEndings,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'First repeat', rows: 'Rows removed' })],
    },
    {
      id: 'zero-endings',
      label: 'Endings at zero',
      note: 'A close that goes to zero and stays there is a total loss, or a vendor’s mark for no price. A backtest that holds one asks which.',
      rows: quality.zeroEndings,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'First zero' })],
    },
    {
      id: 'late-listings',
      label: 'Late listings',
      note: 'Securities whose first value comes after the panel’s first date.',
      rows: quality.lateListings,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'First value' })],
    },
    {
      id: 'delistings',
      label: 'Delistings',
      note: 'Securities whose values stop before the panel does. Real markets lose several percent of their names a year.',
      rows: quality.delistings,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'Last value' })],
    },
    {
      id: 'impossible-values',
      label: 'Impossible values',
      note: 'Closes of zero or less, and returns below −100%. They count as missing.',
      rows: quality.impossibleValues,
      columns: [ASSET_COLUMN, ...buildColumns({ date: 'First', rows: 'Rows' })],
    },
    {
      id: 'identical-series',
      label: 'Copies',
      note: 'One series under two names could take twice the weight cap.',
      rows: [...listCopies(quality.identical, ''), ...listCopies(quality.rescaledCopies, ', rescaled')],
      columns: [ASSET_COLUMN, ...buildColumns({ detail: 'Same as' })],
    },
  ];
}

export function buildRepairsTable(rows: Repair[]): Table<Repair> {
  const columns: Column<Repair>[] = [
    ASSET_COLUMN,
    { key: 'adjust', label: 'Repaired', value: ({ applied }) => (applied ? 'yes' : 'no') },
    { label: 'Date', value: ({ date }) => date },
    { label: 'Move', value: ({ move }) => move, format: formatPercent },
    { label: 'Looks like', value: describeRepair },
    { label: 'Evidence', value: describeEvidence },
  ];
  return { label: 'Large moves and their repairs', rows, columns };
}

function describeRepair(repair: Repair): string {
  const noun = { split: '', 'unit-change': 'Unit ', 'bad-tick': 'Tick ', jump: 'Jump ' }[repair.kind];
  return noun + formatRepairSize(repair);
}

function describeEvidence({ status, applied, kind }: Repair): string {
  if (status === 'settled') return 'Settled';
  if (status === 'certain') return applied ? 'Strong' : 'Likely real';
  return applied ? 'Likely' : kind === 'jump' ? 'Unexplained' : 'Possible';
}

/** The date range, value count and last value of the first `maxAssetCount` assets. */
export function buildAssetsTable(panel: Panel, maxAssetCount: number): Table<CsvCell[]> {
  const rows = panel.assets.slice(0, maxAssetCount).map((assetName, assetIndex) => {
    const series = getSeries(panel, assetIndex);
    const { from, to } = findValueRange(series);
    const lastValue = Number(series[to - 1].toPrecision(8));
    return [assetName, panel.dates[from], panel.dates[to - 1], count(series), lastValue];
  });
  const labels = [
    'Security',
    'First',
    'Last',
    'Values',
    panel.kind === 'prices' ? 'Last close' : 'Last return',
  ];
  const columns = labels.map((label) => ({ label, format: String }));
  return buildArrayTable('Securities', columns, rows);
}

function buildColumns(labelsByField: { [Field in keyof QualityRow]: string }): Column<QualityRow>[] {
  return Object.entries(labelsByField).map(([field, label]) => ({
    label,
    value: (row) => row[field as keyof QualityRow],
    format: field === 'rows' ? formatCount : field === 'move' ? formatPercent : undefined,
  }));
}
