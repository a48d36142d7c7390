// The tables of one window's diagnosis, its components and a portfolio's exposures.

import {
  formatCount,
  formatDegrees,
  formatNumber,
  formatPercent,
  formatSignificant,
} from '../../common/format.ts';
import {
  findLargestLoadings,
  type AssetFit,
  type ComponentFit,
  type SectorLoadings,
} from '../../engine/diagnosis/components.ts';
import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import type { FactorStatistics, FitStatistics, WindowDiagnosis } from '../../engine/diagnosis/result.ts';
import { OMISSION_CAUSES } from '../errors.ts';
import type { Column, Table } from '../table.ts';
import {
  EXCLUSION_CAUSES,
  findLargestShare,
  findLeadingStatistics,
  FLAG_LABELS,
  formatScale,
  formatWholeDegrees,
  hasApplicableEstimate,
} from './summary-text.ts';

type ComponentsWithSectors = ComponentFit & { sectors: SectorLoadings[] };
type FactorRow = FactorStatistics & { name: string };
type ExposureRow = PortfolioRisk['factors'][number] & WindowDiagnosis['factors'][number] & { name: string };
type ExclusionRow = { security: string; cause: keyof typeof OMISSION_CAUSES };
type CheckRow = { label: string; format(fit: FitStatistics): string | null };

const MAX_LISTED_LOADINGS = 5;
const ASSET_COLUMN: Column<{ security: string }> = { label: 'Security', value: (row) => row.security };
const CAUSE_COLUMN: Column<ExclusionRow> = { label: 'Cause', value: (row) => OMISSION_CAUSES[row.cause] };
const FLOOR_STATUS_COLUMN: Column<FactorStatistics> = {
  key: 'status',
  label: 'Floor’s checks',
  value: (row) => row.status,
};

const ESTIMATE_COLUMNS = [
  createAngleColumn('Estimate', (row) => row.estimatedErrorDeg, hasApplicableEstimate),
  createAngleColumn('Interval from', (row) => row.interval.lowDeg, hasApplicableEstimate),
  createAngleColumn('Interval to', (row) => row.interval.highDeg, hasApplicableEstimate),
];

const CHECK_ROWS: CheckRow[] = [
  {
    label: "One security's largest share of a component",
    format({ checks }) {
      const { security, share } = findLargestShare(checks);
      return `${security} ${formatPercent(share, 0)}: ${formatOutcome(checks.securities)}`;
    },
  },
  {
    label: 'Specific variance, top dates over median',
    format: ({ checks: { dates } }) => `${formatNumber(dates.ratio, 1)}×: ${formatOutcome(dates)}`,
  },
  {
    label: 'Serial correlation of the residuals',
    format: ({ checks: { serialCorrelation } }) =>
      `${formatNumber(serialCorrelation.value)}: ${formatOutcome(serialCorrelation)}`,
  },
  {
    label: 'Split-half overlap, seen / predicted',
    format: ({ checks: { splitHalf } }) =>
      splitHalf &&
      `${formatSignificant(splitHalf.overlap, 2)} / ${formatSignificant(splitHalf.predictedByEstimatedError, 2)}: ${splitHalf.status === 'failed' ? 'FAILED' : splitHalf.status}`,
  },
  {
    label: 'k: Onatski / Ahn–Horenstein / Bai–Ng',
    format: ({ factorCounts: counts }) =>
      counts && `${counts.onatski} / ${counts.ahnHorenstein} / ${counts.baiNg}`,
  },
  {
    label: 'Subspace distance, estimate / floor',
    format: ({ subspaceDistance: { floor, estimatedError } }) =>
      `${formatNumber(estimatedError, 3)} / ${formatNumber(floor, 3)}`,
  },
];

/** Each factor's headline angle, its interval and its floor. An angle that does not apply is in parentheses. */
export function buildEstimatesTable({ factors }: WindowDiagnosis): Table<FactorRow> {
  return {
    label: 'Estimated errors',
    rows: factors.map((factor, j) => {
      const leading = findLeadingStatistics(factor) ?? factor;
      return { ...leading, name: leading === factor ? String(j + 1) : `${j + 1}, repaired` };
    }),
    columns: [
      { label: 'Factor', value: (row) => row.name },
      ...ESTIMATE_COLUMNS,
      { label: 'Interval scale', value: (row) => row.interval.scale, format: formatScale },
      createFloorColumn('Large-p floor', 'floorDeg'),
      FLOOR_STATUS_COLUMN,
    ],
  };
}

/** Every angle, with one row per factor and one per repaired factor. */
export function buildFactorTable({ factors }: WindowDiagnosis): Table<FactorRow> {
  return {
    label: 'The corrected floor and the repaired fit',
    rows: factors.flatMap(({ repaired, ...factor }, j) => [
      { ...factor, name: String(j + 1) },
      ...(repaired ? [{ ...repaired, name: `${j + 1}, repaired` }] : []),
    ]),
    columns: [
      { label: 'Factor', value: (row) => row.name },
      { label: 'Eigenvalue', value: (row) => row.eigenvalue, format: (value) => value.toExponential(3) },
      ESTIMATE_COLUMNS[0],
      createFloorColumn('Large-p floor', 'floorDeg'),
      createFloorColumn('Corrected floor', 'correctedFloorDeg'),
      {
        label: 'Flags',
        value: ({ flags }) => flags.map(({ code }) => FLAG_LABELS[code]).join(', ') || 'none',
      },
    ],
  };
}

export function buildChecksTable(diagnosis: WindowDiagnosis): Table<CheckRow> {
  const { repair } = diagnosis;
  return {
    label: 'Checks',
    rows: CHECK_ROWS,
    columns: [
      { label: 'Check', value: (row) => row.label },
      { label: 'As it is', value: (row) => row.format(diagnosis) },
      ...(repair ? [{ label: 'Repaired', value: (row: CheckRow) => row.format(repair) }] : []),
    ],
  };
}

export function buildExclusionsTable({ leftOut }: WindowDiagnosis): Table<ExclusionRow> {
  return {
    label: 'Securities left out',
    rows: EXCLUSION_CAUSES.flatMap((cause) => leftOut[cause].map((security) => ({ security, cause }))),
    columns: [ASSET_COLUMN, CAUSE_COLUMN],
  };
}

/** Factors beyond Onatski's count are marked "?". */
export function buildFloorsByKTable({
  floorsByK,
  factorCounts,
}: FitStatistics): Table<FitStatistics['floorsByK'][0]> {
  const factorColumns = floorsByK.map((_, j): Column<(typeof floorsByK)[0]> => ({
    label: `Factor ${j + 1}`,
    value: (row) => row.estimatedErrorDeg[j],
    text: ({ floorDeg, estimatedErrorDeg }) =>
      j < floorDeg.length
        ? `${formatWholeDegrees(estimatedErrorDeg[j])} / ${formatWholeDegrees(floorDeg[j])}${j >= (factorCounts?.onatski ?? Infinity) ? ' ?' : ''}`
        : '',
  }));
  return {
    label: 'Estimate and floor by k',
    rows: floorsByK,
    columns: [{ label: 'k', value: (row) => row.k }, ...factorColumns],
  };
}

/** Rows are factor indexes. */
export function buildComponentsTable({ varianceExplained, securities }: ComponentFit): Table<number> {
  const formatLargestLoadings = (j: number): string =>
    findLargestLoadings(securities, j, MAX_LISTED_LOADINGS)
      .map(({ security, loadings }) => `${security} ${formatPercent(loadings[j])}`)
      .join(', ');
  return {
    label: 'Components',
    rows: [...varianceExplained.keys()],
    columns: [
      { label: 'Factor', value: (j) => String(j + 1) },
      { label: 'Explains', value: (j) => varianceExplained[j], format: formatPercent },
      { label: 'Largest loadings', value: formatLargestLoadings },
    ],
  };
}

export function buildSectorTable(components: ComponentsWithSectors): Table<SectorLoadings> {
  return {
    label: 'Mean loading by sector',
    rows: components.sectors,
    columns: [
      { label: 'Sector', value: (row) => row.sector },
      { label: 'Securities', value: (row) => row.securities, format: formatCount },
      ...createLoadingColumns(components),
    ],
  };
}

export function buildLoadingsTable(components: ComponentsWithSectors): Table<AssetFit> {
  return {
    label: 'Loadings and specific risk',
    rows: components.securities,
    columns: [
      ASSET_COLUMN,
      ...(components.sectors.length > 0 ? [{ label: 'Sector', value: (row: AssetFit) => row.sector }] : []),
      ...createLoadingColumns(components),
      {
        label: 'Specific volatility',
        value: (row) => getSpecificVolatility(row, components),
        format: formatPercent,
      },
      { label: 'Fit', value: (row) => row.fit, format: formatPercent },
    ],
  };
}

/** Annualized. */
export function getSpecificVolatility(assetFit: AssetFit, { periodsPerYear }: ComponentFit): number {
  return Math.sqrt(assetFit.specificVariance * periodsPerYear);
}

export function buildExposuresTable(risk: PortfolioRisk, { factors }: WindowDiagnosis): Table<ExposureRow> {
  return {
    label: 'Exposures and errors',
    rows: risk.factors.map((exposure, j) => ({ name: `Factor ${j + 1}`, ...exposure, ...factors[j] })),
    columns: [
      { label: 'Factor', value: (row) => row.name },
      {
        label: 'Exposure',
        value: (row) => row.exposure,
        format: (exposure) => `${formatPercent(exposure)} ± ${formatPercent(risk.exposureError)}`,
      },
      { label: 'Of variance', value: (row) => row.varianceShare, format: formatPercent },
      {
        label: 'Estimated miss',
        value: (row) => findLeadingStatistics(row)?.estimatedErrorDeg,
        text(row) {
          const leading = findLeadingStatistics(row);
          if (!leading) return '–';
          return formatWholeDegrees(leading.estimatedErrorDeg) + (leading === row ? '' : ', once repaired');
        },
      },
      {
        label: 'Large-p floor',
        value: (row) => (row.status === 'unreliable' ? null : row.floorDeg),
        format: formatWholeDegrees,
      },
      FLOOR_STATUS_COLUMN,
    ],
  };
}

export function buildOmittedHoldingsTable({
  omitted,
}: Pick<PortfolioRisk, 'omitted'>): Table<(typeof omitted)[0]> {
  return {
    label: 'Holdings without usable returns',
    rows: omitted,
    columns: [
      ASSET_COLUMN,
      { label: 'Weight', value: (row) => row.weight, format: formatPercent },
      CAUSE_COLUMN,
    ],
  };
}

function createAngleColumn(
  label: string,
  getAngle: (row: FactorStatistics) => number,
  isApplicable: (row: FactorStatistics) => boolean,
): Column<FactorStatistics> {
  return {
    label,
    value: getAngle,
    text: (row) => (isApplicable(row) ? formatDegrees(getAngle(row)) : `(${formatDegrees(getAngle(row))})`),
  };
}

function createFloorColumn(label: string, key: 'floorDeg' | 'correctedFloorDeg'): Column<FactorStatistics> {
  return createAngleColumn(
    label,
    (row) => row[key],
    ({ status }) => status !== 'unreliable',
  );
}

function createLoadingColumns({ histories }: ComponentFit): Column<{ loadings: number[] }>[] {
  return histories.map((_, j) => ({
    label: `Loading ${j + 1}`,
    value: (row) => row.loadings[j],
    format: (loading) => formatPercent(loading, 2),
  }));
}

function formatOutcome({ passed }: { passed: boolean }): string {
  return passed ? 'passed' : 'FAILED';
}
