// The messages in a diagnosis's result, from the engine's codes and values.

import type { Finding } from '../../common/finding.ts';
import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatNumber,
  formatPercent,
  formatSignificant,
  formatTruncatedList,
} from '../../common/format.ts';
import { getCheckStatus, type FailedCheck } from '../../engine/diagnosis/checks.ts';
import type { DiagnosisWarning, RawDiagnosis } from '../../engine/diagnosis/diagnose-window.ts';
import { MIN_POOL_ASSET_FRACTION, type PoolRange } from '../../engine/diagnosis/panel-resampling.ts';
import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import { MIN_POOL_RATIO } from '../../engine/diagnosis/resampling.ts';
import type { FactorStatistics, Flag, Resampling, WindowDiagnosis } from '../../engine/diagnosis/result.ts';
import type { ChunkResult } from '../../engine/diagnosis/rolling.ts';
import type { RollingDiagnosis, SkippedWindow } from '../../engine/diagnosis/rolling-result.ts';
import type { EngineFailure } from '../../engine/errors.ts';
import { MIN_WINDOW_LENGTH } from '../../settings/diagnosis.ts';
import { describeFailure, type ErrorText } from '../errors.ts';
import { describeLowForecast, describeOmittedHoldings } from '../portfolio/risk-findings.ts';

const STANDARDIZE_FIX = { label: 'Standardise the returns', settings: { standardize: true } };

export function describeDiagnosis(diagnosis: RawDiagnosis, assetNames: readonly string[]): WindowDiagnosis {
  const { windowDates, repair } = diagnosis;
  const repairedDates = windowDates.slice(repair?.serialCorrelationRemoved === null ? 0 : 1);
  const describeFactor = (factor: FactorStatistics<FailedCheck>, dates: string[]): FactorStatistics => ({
    ...factor,
    flags: factor.flags.map((check) => ({
      code: check.code,
      status: getCheckStatus(check.code),
      ...describeCheck(check, assetNames, dates),
    })),
  });
  return {
    ...diagnosis,
    factors: diagnosis.factors.map(({ repaired, ...factor }) => ({
      ...describeFactor(factor, windowDates),
      ...(repaired && { repaired: describeFactor(repaired, repairedDates) }),
    })),
    findings: diagnosis.findings.map((warning) => describeWarning(warning, assetNames)),
  };
}

/** Why there is no resampling of windows of `windowLength` returns, and what is missing. */
export function describeShortPool(
  { dateCount, limit }: PoolRange,
  windowLength: number,
): Omit<Finding, 'severity'> {
  const requiredCount = MIN_POOL_RATIO * windowLength;
  const [cause, remedy] = {
    'pool-dates': ['pool-dates allows', 'Raise pool-dates'],
    history: [
      "the data have, up to the window's end,",
      `Load ${formatCountWithNoun(requiredCount - dateCount, 'earlier date')}`,
    ],
    assets: [
      `${formatPercent(MIN_POOL_ASSET_FRACTION, 0)} of the window's securities are usable throughout only the last`,
      'Load longer histories without gaps',
    ],
    'risk-free': ['the risk-free series covers only the last', 'Load a longer risk-free series'],
  }[limit];
  const maxWindow = Math.floor(dateCount / MIN_POOL_RATIO);
  return {
    code: 'cannot-resample',
    message: `Resampling windows of ${windowLength} returns needs ${formatCountWithNoun(requiredCount, 'return')} of history, and ${cause} ${formatCount(dateCount)}. Without it the interval is not scaled to these data, and rotation is not measured.`,
    remedy: `${remedy}${maxWindow >= MIN_WINDOW_LENGTH ? `, or use a window of at most ${maxWindow}` : ''}.`,
  };
}

export function describeFailedResampling({ message, remedy }: Finding): Finding {
  return {
    code: 'cannot-resample',
    severity: 'note',
    message: `Resampling could not decompose the history or a window drawn from it. ${message}`,
    remedy,
  };
}

export function describeConcentratedPool({ concentrated, start, end }: Resampling): Finding[] {
  if (concentrated.length === 0) return [];
  const shares = formatTruncatedList(
    concentrated,
    ({ security, share, factor }) => `${security} is ${formatPercent(share, 0)} of direction ${factor}`,
  );
  const message = `Over the history from ${start} to ${end}, ${shares}. A window that lacks those moves cannot see that direction, so the estimate runs low.`;
  return [
    {
      code: 'pool-concentrated',
      severity: 'warning',
      message,
      place: { security: concentrated[0].security },
      offers: [STANDARDIZE_FIX],
    },
  ];
}

export function describePortfolioRisk(risk: Omit<PortfolioRisk, 'findings'>): PortfolioRisk {
  const forecasts = { ...risk, forecastVolatility: risk.volatility };
  return { ...risk, findings: [...describeOmittedHoldings(risk), ...describeLowForecast(forecasts)] };
}

export function describeSkippedWindows(
  failures: ChunkResult['skipped'],
): Pick<RollingDiagnosis, 'skipped' | 'findings'> {
  const skipped = failures.map(({ window, end, failure }) => ({
    window,
    end,
    code: failure.code,
    message: describeFailure(failure).message,
  }));
  if (skipped.length === 0) return { skipped, findings: [] };
  const [first] = skipped;
  const message = `${formatCountWithNoun(skipped.length, 'window')} could not be diagnosed. The first, of ${first.window} returns to ${first.end}: ${first.message}`;
  return {
    skipped,
    findings: [{ code: 'windows-skipped', severity: 'warning', message, place: { date: first.end } }],
  };
}

export function describeUnfilledWindows(windowLengths: number[]): Finding {
  const message = `The data hold no usable window of ${windowLengths.join(' or ')} returns.`;
  return { code: 'window-unfilled', severity: 'warning', message };
}

/** `cause` is the last window that failed, or why the study has none. */
export function describeEmptyStudy(cause: SkippedWindow | EngineFailure): ErrorText {
  if (!('message' in cause)) return describeFailure(cause);
  return {
    code: cause.code,
    message: `No window could be diagnosed. In the last: ${cause.message}`,
    remedy: 'Change the windows, the dates or the number of factors.',
  };
}

function describeCheck(
  check: FailedCheck,
  assetNames: readonly string[],
  windowDates: string[],
): Omit<Flag, 'code' | 'status'> {
  switch (check.code) {
    case 'one-security':
    case 'concentrated': {
      const securities = check.shares.map(({ assetIndex }) => assetNames[assetIndex]);
      const subject = check.shares
        .map(({ fraction }, i) => `${securities[i]} is ${formatPercent(fraction, 0)}`)
        .join(' and ');
      const conclusion =
        check.code === 'one-security'
          ? ': it is one security, not a factor'
          : ', so it may not be a broad factor';
      return { message: `${subject} of this component${conclusion}.`, securities };
    }
    case 'displaced': {
      const securities = check.assetIndexes.map((assetIndex) => assetNames[assetIndex]);
      const message = `An earlier component is one security (${formatTruncatedList(securities)}), so it has pushed the true factors down a place.`;
      return { message, securities };
    }
    case 'date-spike': {
      const dates = check.dateIndexes.map((dateIndex) => windowDates[dateIndex]);
      const message = `Specific variance on ${formatTruncatedList(dates)} averages ${formatNumber(check.ratio, 1)} times the median date's; the floor assumes that it is steady.`;
      return { message, dates };
    }
    case 'one-date': {
      const date = windowDates[check.dateIndex];
      const message = `One date, ${date}, is ${formatPercent(check.fraction, 0)} of this component. If specific risk jumped that day, the floor is far too low.`;
      return { message, dates: [date] };
    }
    case 'serial-correlation':
      return {
        message: `Residuals on neighbouring dates have a correlation of ${formatNumber(check.correlation)}, so neither the floor nor the estimate applies.`,
      };
    case 'exact-fit':
      return {
        message: 'The factors fit the returns exactly, so no noise is left from which to read a floor.',
      };
    case 'possibly-noise':
      return {
        message: `Possibly noise: Onatski's rule finds ${check.factorCount ? `only ${formatCountWithNoun(check.factorCount, 'factor')}` : 'no factor'}.`,
      };
    case 'too-few-factors':
      return {
        message: `Onatski's rule finds ${check.factorCount} factors. With k = ${check.factorCount} its floor is ${formatDegrees(check.floorDeg, 0)} and its estimate ${formatDegrees(check.estimatedErrorDeg, 0)}.`,
      };
    case 'near-tie':
      return {
        message: `Its eigenvalue is nearly tied with component ${check.otherFactorIndex + 1}'s, so the two directions can mix freely.`,
      };
    case 'split-half':
      return {
        message: `Odd and even dates disagree: their spans overlap by ${formatSignificant(check.splitHalf.overlap, 1)} where the corrected floors predict ${formatSignificant(check.splitHalf.predictedByCorrectedFloor, 2)} and the estimates ${formatSignificant(check.splitHalf.predictedByEstimatedError, 2)}, so the error is probably larger than estimated.`,
      };
  }
}

function describeWarning(warning: DiagnosisWarning, assetNames: readonly string[]): Finding {
  const { code } = warning;
  if (code === 'dominant-security') {
    const names = formatTruncatedList(warning.assetIndexes, (assetIndex) => assetNames[assetIndex]);
    const message = `A component of this window is one security (${names}). Standardising gives every security the same variance, so that none can pose as a factor.`;
    return { code, severity: 'note', message, offers: [STANDARDIZE_FIX] };
  }
  if (code === 'few-securities') {
    const message = `The floor is a limit for many securities. With ${formatCountWithNoun(warning.assetCount, 'security', 'securities')} it is far below the error of a weak factor. The estimate can run low too, and its interval is narrow unless resampling has scaled it.`;
    return { code, severity: 'warning', message };
  }
  const message = `The dates were not rescaled: with k = ${warning.factorCount} that takes at least ${warning.minAssetCount} securities.`;
  return {
    code,
    severity: 'warning',
    message,
    remedy: 'Use fewer factors or more securities, or move the window.',
  };
}
