import { sum } from 'd3-array';
import { formatCount, formatNumber, formatPercent } from '../../common/format.ts';
import type {
  FactorError,
  ForecastScore,
  HoldingRisk,
  RiskAnalysis,
  RiskAttribution,
  WalkForward,
} from '../../engine/portfolio/result.ts';
import { VERDICT_LABELS } from '../backtest/forecast-verdicts.ts';
import { formatWholeDegrees } from '../diagnosis/summary-text.ts';
import type { Column, Table } from '../table.ts';
import { BIAS_INTERVAL_LABEL, getForecastLabel, NO_SECTOR_LABEL, RISK_DEFINITIONS } from './risk-text.ts';

export interface FactorRow {
  name: string;
  volatility?: number;
  varianceShare?: number;
  exposure?: number;
  contribution?: number;
  error?: FactorError | null;
}

/** Later factors are summed in one row. */
const MAX_FACTOR_ROW_COUNT = 20;

export const formatContribution = (value: number): string => formatPercent(value, 2);

const WEIGHT_COLUMN: Column<{ weight: number }> = {
  label: 'Weight',
  value: (row) => row.weight,
  format: formatPercent,
};

export function buildHoldingsTable(attribution: RiskAttribution): Table<HoldingRisk> {
  const sectorColumn: Column<HoldingRisk> = {
    label: 'Sector',
    value: (row) => row.sector ?? NO_SECTOR_LABEL,
  };
  return {
    label: 'Contributions by holding',
    rows: attribution.holdings,
    columns: [
      { label: 'Security', value: (row) => row.security },
      ...(attribution.sectors.length > 0 ? [sectorColumn] : []),
      WEIGHT_COLUMN,
      { label: 'Volatility', value: (row) => row.volatility, format: formatPercent },
      ...createContributionColumns(attribution),
    ],
  };
}

export function buildSectorsTable(attribution: RiskAttribution): Table<RiskAttribution['sectors'][number]> {
  return {
    label: 'Contributions by sector',
    rows: attribution.sectors,
    columns: [
      { label: 'Sector', value: (row) => row.sector ?? NO_SECTOR_LABEL },
      WEIGHT_COLUMN,
      ...createContributionColumns(attribution),
    ],
  };
}

/** The model's factors and its specific risk; with `attribution`, a portfolio's exposures to them. */
export function buildFactorsTable(
  { factors }: RiskAnalysis,
  attribution?: RiskAttribution | null,
): Table<FactorRow> {
  const rows: FactorRow[] = factors.map((factor, j) => ({
    name: `Factor ${j + 1}`,
    ...factor,
    ...attribution?.factors[j],
  }));
  const rest = rows.length > MAX_FACTOR_ROW_COUNT + 1 ? rows.splice(MAX_FACTOR_ROW_COUNT) : [];
  if (rest.length > 0)
    rows.push({
      name: `Factors ${MAX_FACTOR_ROW_COUNT + 1} to ${factors.length}`,
      varianceShare: sum(rest, (row) => row.varianceShare),
      contribution: sum(rest, (row) => row.contribution),
    });
  rows.push({
    name: 'Specific',
    varianceShare: 1 - sum(factors, (factor) => factor.varianceShare),
    contribution: attribution?.specificContribution,
  });
  const measureColumns: Column<FactorRow>[] = attribution
    ? [
        {
          label: 'Exposure',
          value: (row) => row.exposure,
          format: formatNumber,
          definition: RISK_DEFINITIONS.exposure,
        },
        ...createContributionColumns(attribution),
      ]
    : [{ label: 'Of securities’ variance', value: (row) => row.varianceShare, format: formatPercent }];
  return {
    label: attribution ? 'Contributions by factor' : 'The model’s factors',
    rows,
    columns: [
      { label: 'Factor', value: (row) => row.name },
      { label: 'Volatility', value: (row) => row.volatility, format: formatPercent },
      ...measureColumns,
      {
        label: 'Estimated miss',
        value: (row) => row.error?.estimatedErrorDeg,
        format: formatWholeDegrees,
        definition:
          'Diagnose’s estimate of the angle by which the principal component of the same rank misses the true factors’ subspace.',
      },
    ],
  };
}

export function buildWalkForwardTable({ scores }: WalkForward): Table<ForecastScore> {
  return {
    label: 'Each forecast against the returns that followed',
    rows: scores,
    columns: [
      { label: 'Forecast', value: (row) => getForecastLabel(row.model) },
      { label: 'Mean', value: (row) => row.meanForecastVolatility, format: formatPercent },
      {
        label: 'Bias statistic',
        value: (row) => row.biasStatistic,
        format: formatNumber,
        definition: RISK_DEFINITIONS.bias,
      },
      {
        label: BIAS_INTERVAL_LABEL,
        value: ({ biasInterval }) =>
          biasInterval && `${formatNumber(biasInterval.low)} to ${formatNumber(biasInterval.high)}`,
      },
      {
        label: 'QLIKE',
        value: (row) => row.qlike,
        format: (loss) => formatNumber(loss, 3),
        definition: RISK_DEFINITIONS.qlike,
      },
      {
        label: 'Exceedances',
        value: (row) => row.exceedances.count,
        text: ({ exceedances: { count, rate } }) => `${formatCount(count)} (${formatPercent(rate)})`,
        definition: RISK_DEFINITIONS.exceedances,
      },
      {
        label: 'Their p-value',
        value: (row) => row.exceedances.pValue,
        format: (pValue) => (pValue < 0.001 ? '<0.001' : formatNumber(pValue, 3)),
        definition:
          'The two-sided binomial test of the number of exceedances, which takes them as independent.',
      },
      {
        label: 'Bias verdict',
        value: ({ biasInterval }) => biasInterval && VERDICT_LABELS[biasInterval.verdict],
      },
    ],
  };
}

function createContributionColumns({
  forecastVolatility,
}: RiskAttribution): Column<{ contribution?: number }>[] {
  return [
    {
      label: 'Contribution',
      value: (row) => row.contribution,
      format: formatContribution,
      definition: RISK_DEFINITIONS.contribution,
    },
    {
      label: 'Of risk',
      value: ({ contribution }) => (forecastVolatility ? (contribution ?? NaN) / forecastVolatility : null),
      format: formatPercent,
    },
  ];
}
