// Sentences about a diagnosis, shared by the page and the command line.

import { greatest, sort } from 'd3-array';
import {
  formatCount,
  formatCountWithNoun,
  formatDegrees,
  formatNumber,
  formatPercent,
  formatSignificant,
  formatTruncatedList,
} from '../../common/format.ts';
import { MIN_OBSERVED_FRACTION } from '../../engine/diagnosis/apc.ts';
import { doesEstimateApply, type CheckStatus, type FlagCode } from '../../engine/diagnosis/checks.ts';
import type { ComponentFit } from '../../engine/diagnosis/components.ts';
import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import type {
  AngleInterval,
  Checks,
  Diagnosis,
  FactorDiagnosis,
  FactorStatistics,
  FitStatistics,
  Flag,
  RepairStatistics,
  WindowDiagnosis,
} from '../../engine/diagnosis/result.ts';
import { INTERVAL_LEVEL } from '../../engine/pca/cross-validation.ts';
import type { FitSettings } from '../../settings/diagnosis.ts';
import { OMISSION_CAUSES } from '../errors.ts';
import { formatList } from '../simulation/format.ts';

export const ROTATION_CAVEAT = 'Rotation adds an unknown amount.';

const MIN_REPORTED_WIDENING = 0.01;

export const FLAG_LABELS: Record<FlagCode, string> = {
  'serial-correlation': 'serial correlation',
  'one-security': 'one security',
  'date-spike': 'a date spike',
  'exact-fit': 'an exact fit',
  displaced: 'displaced by one security',
  concentrated: 'concentrated',
  'one-date': 'one date',
  'possibly-noise': 'possibly noise',
  'too-few-factors': 'k too low',
  'near-tie': 'a near tie',
  'split-half': 'halves disagree',
};

const ESTIMATOR_NOTES = {
  plain: 'These are the components diagnosed above, before any repair.',
  weighted:
    'Each security is divided by its specific volatility, so that wild ones count less. The errors above are for the plain components.',
  unbalanced: `Securities seen on at least ${formatPercent(MIN_OBSERVED_FRACTION, 0)} of the dates count too, and no gap is filled. The errors above are for the plain components: the floor’s theorem does not cover this.`,
};

export const EXCLUSION_CAUSES = ['missing', 'extreme', 'frozen'] as const;

/** The statistics whose estimate is quoted: the factor's own or, if that does not apply, the repaired ones. */
export function findLeadingStatistics(factor: FactorDiagnosis): FactorStatistics | undefined {
  return [factor, factor.repaired].find((statistics) => statistics && hasApplicableEstimate(statistics));
}

export function hasApplicableEstimate({ flags }: FactorStatistics): boolean {
  return doesEstimateApply(flags.map(({ code }) => code));
}

/** The fit whose estimates are quoted: the window as it is, unless it is serially correlated. */
export function getLeadingFit(diagnosis: WindowDiagnosis): FitStatistics {
  const { repair } = diagnosis;
  return repair && repair.serialCorrelationRemoved !== null ? repair : diagnosis;
}

/** Describes the most severe failed check or, if there is none, the weakest factor that is not noise. */
export function buildHeadline(diagnosis: WindowDiagnosis): { title: string; lede: string } {
  const [j, title] = selectHeadline(diagnosis);
  const caveat = findLeadingStatistics(diagnosis.factors[j]) ? ` ${ROTATION_CAVEAT}` : '';
  return { title, lede: describeFactor(diagnosis, j) + caveat };
}

export function formatWholeDegrees(degrees: number): string {
  return formatDegrees(degrees, degrees < 0.95 ? 1 : 0);
}

/** "1,488 securities and 63 uncentred returns, 2022-03-31 to 2022-06-30" */
export function describeWindow({ assets, dates, centring, start, end, settings }: Diagnosis): string {
  const securities = formatCountWithNoun(assets, 'security', 'securities') + formatUniverseLimit(settings);
  return `${securities} and ${dates} ${formatReturnKind(centring, settings)}, ${start} to ${end}`;
}

/** "standardised, uncentred returns" */
export function formatReturnKind(
  centring: string,
  { standardize }: Pick<FitSettings, 'standardize'>,
): string {
  return `${standardize ? 'standardised, ' : ''}${centring} returns`;
}

/** " among the universe’s 500 largest", or an empty string without `top`. */
export function formatUniverseLimit({ top }: Pick<FitSettings, 'top'>): string {
  return top === undefined ? '' : ` among the universe’s ${formatCount(top)} largest`;
}

/** "without NI and with the dates rescaled" */
export function describeRepair({
  without,
  datesRescaled,
  serialCorrelationRemoved,
}: RepairStatistics): string {
  return formatList(
    [
      serialCorrelationRemoved !== null &&
        `with a serial correlation of ${formatNumber(serialCorrelationRemoved)} filtered out`,
      without.length > 0 && `without ${formatTruncatedList(without, String, 4)}`,
      datesRescaled && 'with the dates rescaled',
    ].filter((phrase) => phrase !== false),
  );
}

export function formatAngleInterval({ lowDeg, highDeg }: AngleInterval): string {
  const digits = highDeg - lowDeg < 5 ? 1 : 0;
  return `${formatDegrees(lowDeg, digits)} to ${formatDegrees(highDeg, digits)}`;
}

/** Factor j's estimate with its interval, and its floor. */
export function describeFactor({ factors, repair }: WindowDiagnosis, j: number): string {
  const factor = factors[j];
  const leading = findLeadingStatistics(factor);
  const subject = `Factor ${j + 1}`;
  if (!leading)
    return `${subject}: neither its floor of ${formatWholeDegrees(factor.floorDeg)} nor the estimate applies.`;
  const { estimatedErrorDeg, interval, floorDeg, status } = leading;
  const condition = leading !== factor && repair ? `, ${describeRepair(repair)}` : '';
  const floor =
    status === 'unreliable'
      ? `its large-p floor of ${formatWholeDegrees(floorDeg)} does not apply`
      : `the large-p floor is ${formatWholeDegrees(floorDeg)}`;
  return (
    `${subject}${condition}: we estimate ${formatWholeDegrees(estimatedErrorDeg)} out of the true factors’ span ` +
    `(${formatPercent(interval.level, 0)} interval: ${formatAngleInterval(interval)}); ${floor}.`
  );
}

/** Every factor's estimate, without the intervals that resampling may still widen. */
export function describeEstimates({ factors }: WindowDiagnosis): string {
  const angles = factors.map((factor) => {
    const leading = findLeadingStatistics(factor);
    return leading ? formatWholeDegrees(leading.estimatedErrorDeg) : 'none';
  });
  return `Estimated error before rotation, by factor: ${formatList(angles)}.`;
}

/** Whether resampling has scaled the intervals and, if not, why. */
export function describeIntervalScaling({ resampling, settings, findings }: Diagnosis): string {
  const level = formatPercent(INTERVAL_LEVEL, 0);
  if (!resampling) {
    const hasFailed = findings.some(({ code }) => code === 'cannot-resample');
    const cause = settings.paths === 0 ? 'is off' : hasFailed ? 'could not run' : 'has not finished';
    return `Resampling ${cause}, so the ${level} intervals are not scaled to these data and may be too narrow.`;
  }
  const scaled = resampling.factors.flatMap(({ intervalScale }, j) =>
    intervalScale > 1 + MIN_REPORTED_WIDENING ? `factor ${j + 1}’s by ${formatScale(intervalScale)}` : [],
  );
  const coverage = `hold the truth in at least ${level} of ${formatCount(resampling.paths)} windows drawn from this history`;
  return scaled.length > 0
    ? `Resampling has scaled the intervals (${formatList(scaled)}) to ${coverage}.`
    : `Resampling has checked the intervals: none needed scaling by over ${formatPercent(MIN_REPORTED_WIDENING, 0)} to ${coverage}.`;
}

export function formatScale(scale: number): string {
  return `${formatNumber(scale)}×`;
}

/** What the figures beneath the headline angles are. */
export function describeOtherFigures({ repair }: WindowDiagnosis): string {
  return (
    'The corrected floor allows for a finite number of securities but gives every date the same noise, so on real returns it runs low.' +
    (repair ? ` Repaired means fitted again ${describeRepair(repair)}: a different set of components.` : '') +
    ' A figure in parentheses does not apply.'
  );
}

/** "Left out: 1 with frozen prices (D)." Undefined if no asset was excluded. */
export function describeExclusions({ leftOut }: WindowDiagnosis): string | undefined {
  const phrases = EXCLUSION_CAUSES.filter((cause) => leftOut[cause].length > 0).map(
    (cause) =>
      `${formatCount(leftOut[cause].length)} with ${OMISSION_CAUSES[cause]} (${formatTruncatedList(leftOut[cause])})`,
  );
  if (leftOut.absent > 0) phrases.unshift(`${formatCount(leftOut.absent)} with no return in the window`);
  if (leftOut.outsideUniverse > 0)
    phrases.unshift(`${formatCount(leftOut.outsideUniverse)} not among the universe’s largest`);
  return phrases.length > 0 ? `Left out: ${phrases.join('; ')}.` : undefined;
}

/** "3 components of 73 securities fit 41.2% of their variance" */
export function describeComponentFit({ histories, securities, fit }: ComponentFit): string {
  return `${formatCountWithNoun(histories.length, 'component')} of ${formatCountWithNoun(securities.length, 'security', 'securities')} fit ${formatPercent(fit)} of their variance`;
}

export function describeEstimator(apc: ComponentFit['apc'], isStandardized: boolean): string {
  const note = ' They are fitted to standardised returns; the loadings are in units of return.';
  return ESTIMATOR_NOTES[apc] + (isStandardized ? note : '');
}

/** The calibrated forecast, then the factor model's volatility and its parts. */
export function describePortfolioVolatility(risk: PortfolioRisk, { standardized }: WindowDiagnosis): string {
  const model = `${formatPercent(risk.volatility)}: ${formatPercent(risk.factorVolatility)} from the factors${standardized ? ' of standardised returns' : ''} and ${formatPercent(risk.specificVolatility)} specific`;
  const forecast =
    risk.calibratedVolatility === null
      ? `These weights have too few returns for a calibrated forecast. The factor model’s yearly volatility, which often runs low, is ${model}.`
      : `Expect a yearly volatility of ${formatPercent(risk.calibratedVolatility)}, the calibrated forecast from these weights’ own recent returns. The factor model gives ${model}.`;
  return `${forecast} In the window it was ${formatPercent(risk.windowVolatility)}.`;
}

/** The asset with the largest squared entry in any component. */
export function findLargestShare({ securities: { largest } }: Checks): (typeof largest)[0] {
  return greatest(largest, ({ share }) => share) ?? largest[0];
}

/** A check that did not pass, with the factors that it concerns. */
export interface FlagGroup {
  code: FlagCode;
  status: CheckStatus;
  /** The word that is shown for `status`. */
  outcome: string;
  /** "Factors 1, 2 and 3" */
  subject: string;
  message: string;
}

/** The flags of the statistics that are quoted, and those that caused a repair. Most severe first. */
export function listFlagGroups(diagnosis: WindowDiagnosis): FlagGroup[] {
  const { factors } = diagnosis;
  const fit = getLeadingFit(diagnosis);
  const isFiltered = fit !== diagnosis;
  const groups = [
    ...groupFlags(
      factors.map(({ flags }) => flags.filter(({ code }) => !isFiltered || code === 'serial-correlation')),
      '',
    ),
    ...groupFlags(
      factors.map(({ repaired }) => (isFiltered && repaired?.flags) || []),
      ', once repaired',
    ),
  ];
  const { splitHalf } = fit.checks;
  if (splitHalf?.status === 'inconclusive') {
    groups.push({
      code: 'split-half',
      status: 'doubtful',
      outcome: splitHalf.status,
      subject: 'Split-half check',
      message: `Odd and even dates overlap by ${formatSignificant(splitHalf.overlap, 2)} where the estimates predict ${formatSignificant(splitHalf.predictedByEstimatedError, 2)}, which does not confirm them.`,
    });
  }
  return sort(groups, ({ status }) => status !== 'unreliable');
}

export function formatFlagGroup({ subject, outcome, message }: FlagGroup): string {
  return `${subject}: ${outcome}. ${message}`;
}

/** Merges flags that would print the same line. */
function groupFlags(flagsByFactor: Flag[][], suffix: string): FlagGroup[] {
  const entries = flagsByFactor.flatMap((flags, j) => flags.map((flag) => ({ flag, factor: String(j + 1) })));
  return Array.from(Map.groupBy(entries, ({ flag }) => flag.message).values(), (group) => {
    const { code, status, message } = group[0].flag;
    const subject = `Factor${group.length > 1 ? 's' : ''} ${formatList(group.map(({ factor }) => factor))}${suffix}`;
    return { code, status, outcome: status === 'unreliable' ? 'unreliable floor' : status, subject, message };
  });
}

function selectHeadline({ factors }: WindowDiagnosis): [factorIndex: number, title: string] {
  const lastIndex = factors.length - 1;
  const leading = factors.map(findLeadingStatistics).filter((statistics) => !!statistics);
  if (leading.length < factors.length) {
    const isExact = factors[0].flags.some(({ code }) => code === 'exact-fit');
    const cause = isExact ? 'An exact fit' : 'Serial correlation';
    return [lastIndex, `${cause} leaves no error to estimate in this window`];
  }
  const findFlagIndex = (code: FlagCode): number =>
    leading.findIndex(({ flags }) => flags.some((flag) => flag.code === code));
  const dominatedIndex = findFlagIndex('one-security');
  if (dominatedIndex >= 0) {
    const assetName = leading[dominatedIndex].flags[0].securities?.[0];
    return [dominatedIndex, `One security, ${assetName}, poses as factor ${dominatedIndex + 1}`];
  }
  const noiseIndex = findFlagIndex('possibly-noise');
  if (noiseIndex === 0) return [0, 'No factor stands clear of the noise in this window'];
  const j = noiseIndex > 0 ? noiseIndex - 1 : lastIndex;
  const title = `Factor ${j + 1} misses by an estimated ${formatWholeDegrees(leading[j].estimatedErrorDeg)} before rotation`;
  if (findFlagIndex('date-spike') >= 0)
    return [j, `${title}, and a few wild dates make the floors misleading`];
  return [j, noiseIndex > 0 ? `${title}, and factor ${noiseIndex + 1} may be noise` : title];
}
