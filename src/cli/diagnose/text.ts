import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import type { Diagnosis, Resampling, PanelHistory } from '../../engine/diagnosis/result.ts';
import type { RollingDiagnosis } from '../../engine/diagnosis/rolling-result.ts';
import { describeHistorySource, formatHistoryHeadline } from '../../presentation/diagnosis/history.ts';
import * as resamplingSummary from '../../presentation/diagnosis/resampling-summary.ts';
import {
  buildRegimesTable,
  buildRollingPointsTable,
  describeRollingStudy,
} from '../../presentation/diagnosis/rolling-summary.ts';
import * as summary from '../../presentation/diagnosis/summary-text.ts';
import * as tables from '../../presentation/diagnosis/tables.ts';
import { buildHistoryTable } from '../../presentation/simulation/summaries.ts';
import type { WindowComponents } from '../../runtime/diagnosis/diagnose.ts';
import type { ResamplingStudy } from '../../runtime/diagnosis/resample.ts';
import {
  describeFinding,
  escapeControlCharacters,
  joinParagraphs,
  renderLabelledTable,
  renderTable,
} from '../terminal.ts';

/** The start of `formatWindowDiagnosis`: the part that does not depend on resampling. */
export function formatVerdict(diagnosis: Diagnosis): string {
  return joinParagraphs([
    joinLines([
      `${summary.describeWindow(diagnosis)}; spectrum by ${diagnosis.spectrum.solver}.`,
      summary.describeExclusions(diagnosis),
    ]),
    joinLines([`${summary.buildHeadline(diagnosis).title}.`, summary.describeEstimates(diagnosis)]),
    joinLines(summary.listFlagGroups(diagnosis).map(summary.formatFlagGroup)),
  ]);
}

export function formatWindowDiagnosis(diagnosis: Diagnosis): string {
  const { factors, findings, resampling } = diagnosis;
  return joinParagraphs([
    formatVerdict(diagnosis),
    joinLines([
      ...factors.map((_, j) => summary.describeFactor(diagnosis, j)),
      summary.ROTATION_CAVEAT,
      summary.describeIntervalScaling(diagnosis),
    ]),
    `${renderTable(tables.buildFactorTable(diagnosis))}\n${joinLines([summary.describeOtherFigures(diagnosis)])}`,
    renderTable(tables.buildChecksTable(diagnosis)),
    resampling && formatResampling(resampling, diagnosis),
    ...findings.map(describeFinding),
  ]);
}

export function formatResamplingStudy({ lengths, maxWindow }: ResamplingStudy): string {
  return `${renderLabelledTable(resamplingSummary.buildLengthsTable(lengths))}\n${resamplingSummary.describeMaxWindow(maxWindow)}`;
}

export function formatComponents(components: WindowComponents, { standardized }: Diagnosis): string {
  const { apc } = components;
  return joinParagraphs([
    `Asymptotic principal components (${apc}): ${summary.describeComponentFit(components)}. ${summary.describeEstimator(apc, standardized)}`,
    renderTable(tables.buildComponentsTable(components)),
    renderLabelledTable(tables.buildSectorTable(components)),
  ]);
}

export function formatPortfolio(risk: PortfolioRisk & { reading: string }, diagnosis: Diagnosis): string {
  return joinParagraphs([
    joinLines([`Portfolio: ${risk.reading}`, summary.describePortfolioVolatility(risk, diagnosis)]),
    renderTable(tables.buildExposuresTable(risk, diagnosis)),
    ...risk.findings.map(describeFinding),
  ]);
}

export function formatHistory(history: PanelHistory, diagnosis: Diagnosis): string {
  return joinParagraphs([
    joinLines([`${formatHistoryHeadline(history)}.`, describeHistorySource(history, diagnosis)]),
    renderTable(buildHistoryTable(history)),
  ]);
}

export function formatRollingDiagnosis(study: RollingDiagnosis): string {
  const { series, settings, findings } = study;
  const k = settings.factors;
  return joinParagraphs([
    `${describeRollingStudy(study)}.`,
    series.length === 1 && renderTable(buildRollingPointsTable(series[0])),
    ...series.map((windowSeries) =>
      renderLabelledTable({
        ...buildRegimesTable(windowSeries, k - 1, { detailed: true }),
        label: `${windowSeries.window}-return windows`,
      }),
    ),
    joinLines([
      'Calm, middle and turbulent are thirds of the windows by volatility. "One security" and "Date spike" count the',
      'windows in which a floor does not apply; k and the floor take those windows as repaired.',
      `"Estimate ${k}" is factor ${k}'s estimated error, and "Floor ${k}" its large-p floor. ${summary.ROTATION_CAVEAT}`,
      'A split-half overlap below its prediction means that the errors are larger than that figure says.',
      series.length > 1
        ? 'One window length (--window N) lists every date.'
        : '"?" marks a doubtful figure: see its window with --end.',
    ]),
    ...findings.map(describeFinding),
  ]);
}

function formatResampling(resampling: Resampling, { settings }: Diagnosis): string {
  return joinParagraphs([
    joinLines([
      `${resamplingSummary.formatResamplingHeadline(resampling)}. ${resamplingSummary.describePublishedAngles(resampling)}`,
      resamplingSummary.describeResamplingMethod(resampling, settings),
    ]),
    renderLabelledTable(resamplingSummary.buildResampledAnglesTable(resampling)),
    renderLabelledTable(resamplingSummary.buildAccuracyTable(resampling)),
  ]);
}

function joinLines(lines: (string | undefined)[]): string {
  return lines.flatMap((line) => (line ? escapeControlCharacters(line) : [])).join('\n');
}
