// The explanation of each check and of the number of factors, shared by the page and the report.

import { formatCountWithNoun, formatNumber, formatPercent, formatSignificant } from '../../common/format.ts';
import {
  CONCENTRATED_FRACTION,
  DOMINANT_FRACTION,
  MAX_DATE_VARIANCE_RATIO,
} from '../../engine/diagnosis/assess.ts';
import {
  CONFIRMING_OVERLAP_RATIO,
  MIN_GAP_STANDARD_ERRORS,
  MIN_OVERLAP_RATIO,
  MIN_RELATIVE_CHANGE,
  type FlagCode,
} from '../../engine/diagnosis/checks.ts';
import type { Checks, Flag, WindowDiagnosis } from '../../engine/diagnosis/result.ts';
import type { SplitHalf } from '../../engine/diagnosis/split-half.ts';
import type { FigureSpec, PlotSpec } from '../charts/frame/spec.ts';
import { formatList } from '../simulation/format.ts';
import { buildConcentrationChart, buildDatesChart, buildSplitHalfChart } from './figures/checks.ts';
import { findLargestShare, findLeadingStatistics, getLeadingFit } from './summary-text.ts';

export type CheckOutcome = 'passed' | 'doubtful' | 'inconclusive' | 'failed';

export interface CheckSection {
  title: string;
  /** Undefined if the check could not be made. */
  outcome?: CheckOutcome;
  text: string;
  figure?: FigureSpec;
}

export const FACTOR_COUNT_RULES = [
  {
    key: 'onatski',
    label: 'Onatski',
    definition: 'The last gap in the spectrum that is too wide for noise. The checks use this count.',
  },
  {
    key: 'ahnHorenstein',
    label: 'Ahn–Horenstein',
    definition:
      'The largest ratio of neighbours, or 0 if none stands out. It misses weak factors beside a strong one.',
  },
  {
    key: 'baiNg',
    label: 'Bai–Ng',
    definition: 'Their criterion ICp2: variance left against a penalty. It needs long windows.',
  },
] as const;

export const FACTOR_COUNT_CAVEAT =
  'A count says how many directions this window resolves. It is not the k for a risk forecast, which falls further short with fewer factors.';

/** Each check of the window as it is. */
export function listCheckSections(diagnosis: WindowDiagnosis): CheckSection[] {
  return [
    describeConcentration,
    describeDateVariances,
    describeSerialCorrelation,
    describeSplitHalf,
    describeFactorCountCheck,
    describeTies,
  ].map((describeCheck) => describeCheck(diagnosis));
}

export function formatChecksHeadline(sections: CheckSection[]): string {
  const evaluatedCount = sections.filter(({ outcome }) => outcome).length;
  const passedCount = sections.filter(({ outcome }) => outcome === 'passed').length;
  return `This window passes ${passedCount === evaluatedCount ? 'all' : `${passedCount} of`} ${evaluatedCount} checks on its assumptions`;
}

export function formatFactorCountHeadline({
  factorCounts,
  spectrum,
  factors,
  repair,
}: WindowDiagnosis): string {
  if (!factorCounts)
    return `${formatCountWithNoun(spectrum.eigenvalues.length, 'eigenvalue')} are too few to count factors from`;
  const repaired = repair?.factorCounts ? `, and ${repair.factorCounts.onatski} once repaired` : '';
  return `Onatski’s rule finds ${formatCountWithNoun(factorCounts.onatski, 'factor')}${repaired}; you are using ${factors.length}`;
}

/** The note for the table of the leading fit's errors by k. */
export function describeErrorsByK(diagnosis: WindowDiagnosis): string {
  const subject = `Estimate / large-p floor, before rotation${getLeadingFit(diagnosis) === diagnosis ? '' : ', once repaired'}.`;
  const leading = diagnosis.factors.map(findLeadingStatistics);
  const caveat = leading.includes(undefined)
    ? ' In this window neither applies.'
    : leading.some((factor) => factor?.status === 'unreliable')
      ? ' This window fails a check, so its floors mislead.'
      : '';
  return `${subject}${caveat} A question mark is past Onatski’s count, and possibly noise. The checks cover only the k that you have chosen.`;
}

export function describeSubspaceDistance(diagnosis: WindowDiagnosis): string {
  const { factors } = diagnosis;
  const fit = getLeadingFit(diagnosis);
  const { estimatedError, floor } = fit.subspaceDistance;
  const leading = factors.map(findLeadingStatistics);
  const definition = `The subspace distance runs from 0, when the components span the true factors, to ${factors.length}. Rotation plays no part in it.`;
  if (leading.includes(undefined)) return `${definition} It cannot be estimated in this window.`;
  const floorPhrase = leading.some((factor) => factor?.status === 'unreliable')
    ? `its large-p floor of ${formatNumber(floor)} does not apply`
    : `its large-p floor is ${formatNumber(floor)}`;
  return `${definition} ${fit === diagnosis ? 'We' : 'Once repaired, we'} estimate ${formatNumber(estimatedError)}; ${floorPhrase}.`;
}

function describeConcentration(diagnosis: WindowDiagnosis): CheckSection {
  const { checks, repair } = diagnosis;
  const formatLargestShare = (fitChecks: Checks): string => {
    const { security, share } = findLargestShare(fitChecks);
    return `${security}, with ${formatPercent(share, 0)}`;
  };
  return {
    title: 'Is each component broad?',
    outcome: getOutcome(diagnosis, ['one-security', 'concentrated']),
    text:
      `A factor moves many securities. Here the largest in any component is ${formatLargestShare(checks)}${repair ? `; once repaired, ${formatLargestShare(repair.checks)}` : ''}. ` +
      `Past ${formatPercent(CONCENTRATED_FRACTION, 0)} the floor is in doubt, and past ${formatPercent(DOMINANT_FRACTION, 0)} it does not apply. The estimate stands either way.`,
    figure: createFigure(
      'concentration',
      'The largest security in each component',
      buildConcentrationChart(checks.securities),
    ),
  };
}

function describeDateVariances(diagnosis: WindowDiagnosis): CheckSection {
  const { checks, repair, windowDates } = diagnosis;
  const repaired = repair ? ` (${formatNumber(repair.checks.dates.ratio)} once repaired)` : '';
  return {
    title: 'Is specific variance steady?',
    outcome: getOutcome(diagnosis, ['date-spike', 'one-date']),
    text: joinSentences([
      `A wild date looks like a factor and pulls the floor down. The top ${formatCountWithNoun(checks.dates.topDates.length, 'date')} here average ${formatNumber(checks.dates.ratio)} times the median${repaired}.`,
      `Past ${MAX_DATE_VARIANCE_RATIO}, the floor does not apply until the dates are rescaled. The estimate allows for each date’s own noise.`,
      findFlag(diagnosis, ['one-date'])?.message,
    ]),
    figure: createFigure(
      'dates',
      'Mean squared residual, by date',
      buildDatesChart(windowDates, checks.dates),
    ),
  };
}

function describeSerialCorrelation({ checks, repair }: WindowDiagnosis): CheckSection {
  const { passed, value, limit } = checks.serialCorrelation;
  const rho = repair?.serialCorrelationRemoved ?? null;
  return {
    title: 'Is each date’s noise its own?',
    outcome: passed ? 'passed' : 'failed',
    text: joinSentences([
      `Holding a date out separates noise from signal only if its neighbours do not share its noise. Residuals on neighbouring dates have a correlation of ${formatNumber(value)} here.`,
      `Past ±${formatNumber(limit)}, neither the floor nor the estimate applies.`,
      repair &&
        rho !== null &&
        `The repair takes ${formatNumber(rho)} times the previous return from each return, which keeps the loadings and leaves a correlation of ${formatNumber(repair.checks.serialCorrelation.value)}.`,
    ]),
  };
}

function describeSplitHalf({ checks: { splitHalf }, repair, factors }: WindowDiagnosis): CheckSection {
  const title = 'Do odd and even dates agree?';
  if (!splitHalf) {
    const text = `Half of these dates cannot bear ${formatCountWithNoun(factors.length, 'factor')}, so this check was not made.`;
    return { title, text };
  }
  const formatOverlaps = ({ overlap, predictedByEstimatedError }: SplitHalf): string =>
    `${formatSignificant(overlap, 2)}, where the estimates predict ${formatSignificant(predictedByEstimatedError, 2)}`;
  const repaired = repair?.checks.splitHalf;
  return {
    title,
    outcome: splitHalf.status,
    text:
      `Fitted apart, the two halves overlap by ${formatOverlaps(splitHalf)}${repaired ? `; once repaired, by ${formatOverlaps(repaired)}` : ''}. Less overlap means larger errors. ` +
      `One window is noisy: under ${formatPercent(CONFIRMING_OVERLAP_RATIO, 0)} of the prediction the check is inconclusive, and it fails only under ${formatPercent(MIN_OVERLAP_RATIO, 0)} of what the corrected floors predict. A rolling study has the average.`,
    figure: createFigure(
      'split-half',
      'The split-half overlap, predicted and seen',
      buildSplitHalfChart(splitHalf),
    ),
  };
}

function describeFactorCountCheck(diagnosis: WindowDiagnosis): CheckSection {
  const { factorCounts, factors } = diagnosis;
  const k = factors.length;
  const outcome = getOutcome(diagnosis, ['exact-fit', 'possibly-noise', 'too-few-factors']);
  return {
    title: 'Is k right?',
    outcome: factorCounts || outcome !== 'passed' ? outcome : undefined,
    text: joinSentences([
      'The floor and the estimate take k as known.',
      factorCounts
        ? `You use ${k}, and Onatski’s rule finds ${factorCounts.onatski}.`
        : 'There are too few eigenvalues here to check it.',
      factorCounts && factorCounts.onatski < k && 'The components past that may be noise.',
      factorCounts &&
        factorCounts.onatski > k &&
        `Taking more would lower ${outcome === 'passed' ? 'no' : 'an'} estimate by over ${formatPercent(MIN_RELATIVE_CHANGE, 0)} of its sin².`,
      findFlag(diagnosis, ['exact-fit'])?.message,
    ]),
  };
}

function describeTies(diagnosis: WindowDiagnosis): CheckSection {
  const tied = diagnosis.factors.flatMap(({ flags }, j) =>
    flags.some(({ code }) => code === 'near-tie') ? String(j + 1) : [],
  );
  const distance = `within ${MIN_GAP_STANDARD_ERRORS} standard errors of a neighbour`;
  const subject = tied.length > 1 ? `factors ${formatList(tied)} lie` : `factor ${tied[0]} lies`;
  return {
    title: 'Are the eigenvalues distinct?',
    outcome: getOutcome(diagnosis, ['near-tie']),
    text: `Tied eigenvalues leave their directions arbitrary. ${tied.length > 0 ? `Here ${subject} ${distance}, so expect a large rotation.` : `None here is ${distance}.`}`,
  };
}

/** The first of `codes` that any factor has. */
function findFlag({ factors }: WindowDiagnosis, codes: FlagCode[]): Flag | undefined {
  const flags = factors.flatMap((factor) => factor.flags);
  return codes.flatMap((code) => flags.filter((flag) => flag.code === code)).at(0);
}

/** `codes` are ordered by severity, highest first. */
function getOutcome(diagnosis: WindowDiagnosis, codes: FlagCode[]): CheckOutcome {
  const status = findFlag(diagnosis, codes)?.status ?? 'passed';
  return status === 'unreliable' ? 'failed' : status;
}

function createFigure(id: string, title: string, panel: PlotSpec): FigureSpec {
  return { id, title, caption: '', panels: [panel] };
}

function joinSentences(sentences: (string | false | null | undefined)[]): string {
  return sentences.filter(Boolean).join(' ');
}
