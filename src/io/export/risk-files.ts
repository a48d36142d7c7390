import { version } from '../../../package.json';
import type { RiskAnalysis, RiskAttribution, WalkForward } from '../../engine/portfolio/result.ts';
import type { LoadedMarket } from '../loaded-market.ts';
import { formatCsv } from './csv.ts';
import type { CsvFiles } from './diagnosis-files.ts';

/** The model, with the contributions and the walk-forward test if there are any. `data` is recorded in model.json. */
export function listRiskFiles(risk: RiskAnalysis, walkForward?: WalkForward, data?: LoadedMarket): CsvFiles {
  const { model, portfolio } = risk;
  const { securities, loadings, factorCovariance, specificVariances } = model;
  const factorNames = factorCovariance.map((_, j) => `factor_${j + 1}`);
  return {
    'model.json': () => formatModelJson(risk, data),
    'loadings.csv': () =>
      formatCsv(
        ['security', ...factorNames],
        loadings.map((row, i) => [securities[i], ...row]),
      ),
    'factor-covariance.csv': () =>
      formatCsv(
        ['factor', ...factorNames],
        factorCovariance.map((row, j) => [factorNames[j], ...row]),
      ),
    'specific-variances.csv': () =>
      formatCsv(
        ['security', 'yearly_specific_variance'],
        specificVariances.map((variance, i) => [securities[i], variance]),
      ),
    ...(portfolio && createAttributionFiles('contributions', portfolio, risk)),
    ...(portfolio?.active && createAttributionFiles('active-contributions', portfolio.active, risk)),
    ...(walkForward && createWalkForwardFiles(walkForward)),
  };
}

function formatModelJson(
  { assets, start, end, snapshotDate, factors, settings }: RiskAnalysis,
  data?: LoadedMarket,
): string {
  const description = {
    format: 'eigenfloor-risk-model',
    formatVersion: 1,
    version,
    covariance: "loadings × factor-covariance × loadings' + diag(specific-variances)",
    units: {
      returns: 'simple returns as decimals: 0.01 is 1%',
      loadings: 'none; each factor has a mean square of 1 over the securities',
      variances: 'squared return per year; divide by settings.periodsPerYear for one row of the data',
    },
    assets,
    factorCount: factors.length,
    start,
    end,
    snapshotDate,
    settings: { ...settings, end: settings.end ?? end },
    data: data && {
      name: data.name,
      hash: data.hash,
      synthetic: data.synthetic,
      importSettings: data.importSettings,
    },
  };
  return `${JSON.stringify(description, null, 2)}\n`;
}

function createAttributionFiles(
  prefix: string,
  attribution: RiskAttribution,
  { factors }: RiskAnalysis,
): CsvFiles {
  const causes = new Map(attribution.omitted.map(({ security, cause }) => [security, cause]));
  return {
    [`${prefix}-by-holding.csv`]: () =>
      formatCsv(
        ['security', 'sector', 'weight', 'volatility', 'contribution', 'median_substituted'],
        attribution.holdings.map((row) => [
          row.security,
          row.sector,
          row.weight,
          row.volatility,
          row.contribution,
          causes.get(row.security),
        ]),
      ),
    [`${prefix}-by-sector.csv`]: () =>
      formatCsv(
        ['sector', 'weight', 'contribution'],
        attribution.sectors.map((row) => [row.sector, row.weight, row.contribution]),
      ),
    [`${prefix}-by-factor.csv`]: () =>
      formatCsv(
        ['factor', 'exposure', 'contribution', 'estimated_error_deg'],
        [
          ...attribution.factors.map((row, j) => [
            `factor_${j + 1}`,
            row.exposure,
            row.contribution,
            factors[j].error?.estimatedErrorDeg,
          ]),
          ['specific', null, attribution.specificContribution, null],
        ],
      ),
  };
}

function createWalkForwardFiles({ scores, periods }: WalkForward): CsvFiles {
  return {
    'walk-forward-scores.csv': () =>
      formatCsv(
        [
          'model',
          'mean_forecast',
          'bias_statistic',
          'bias_low',
          'bias_high',
          'qlike',
          'exceedances',
          'exceedance_rate',
          'exceedance_p_value',
        ],
        scores.map(({ model, meanForecastVolatility, biasStatistic, biasInterval, qlike, exceedances }) => [
          model,
          meanForecastVolatility,
          biasStatistic,
          biasInterval?.low,
          biasInterval?.high,
          qlike,
          exceedances.count,
          exceedances.rate,
          exceedances.pValue,
        ]),
      ),
    'walk-forward-forecasts.csv': () =>
      formatCsv(
        ['date', 'returns', 'covered', 'realized_volatility', ...scores.map(({ model }) => model)],
        periods.map(({ date, returnCount, covered, realizedVolatility }, i) => [
          date,
          returnCount,
          covered,
          realizedVolatility,
          ...scores.map(({ forecasts }) => forecasts[i]),
        ]),
      ),
  };
}
