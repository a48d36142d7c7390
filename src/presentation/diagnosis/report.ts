import { extent } from 'd3-array';
import type { ComponentFit, SectorLoadings } from '../../engine/diagnosis/components.ts';
import type { PortfolioRisk } from '../../engine/diagnosis/portfolio.ts';
import type { Diagnosis, Resampling, PanelHistory } from '../../engine/diagnosis/result.ts';
import type { RollingDiagnosis } from '../../engine/diagnosis/rolling-result.ts';
import type { FigureSpec } from '../charts/frame/spec.ts';
import {
  generateSettingsBlocks,
  generateTableBlock,
  generateTitleBlocks,
  listFindingBlocks,
  type DataIdentity,
  type ReportBlock,
} from '../report/block.ts';
import { renderHtmlDocument } from '../report/document.ts';
import * as checks from './check-sections.ts';
import { buildSpectrumFigure } from './figures/checks.ts';
import * as componentFigures from './figures/components.ts';
import { buildVerdictFigure } from './figures/protractor.ts';
import * as resamplingFigures from './figures/resampling.ts';
import { buildRollingConditionsFigure, buildRollingErrorsFigure } from './figures/rolling.ts';
import { buildHistoryFigure, describeHistorySource, formatHistoryHeadline } from './history.ts';
import * as resamplingSummary from './resampling-summary.ts';
import * as rollingSummary from './rolling-summary.ts';
import * as summary from './summary-text.ts';
import * as tables from './tables.ts';

/** Each optional part adds a section. */
export interface DiagnosisReportContent {
  data: DataIdentity;
  diagnosis: Diagnosis;
  /** Resampling at several window lengths, ascending. */
  lengths?: Resampling[];
  components?: ComponentFit & { sectors: SectorLoadings[] };
  /** `reading` says how the weights were read. */
  portfolio?: PortfolioRisk & { reading?: string };
  history?: PanelHistory;
}

/** Yields the chunks of one self-contained HTML file. */
export function renderDiagnosisReport(content: DiagnosisReportContent): Generator<string> {
  return renderHtmlDocument(generateWindowBlocks(content), 'eigenfloor diagnosis');
}

/** Like `renderDiagnosisReport`. The charts follow factor `factorIndex`, by default the last. */
export function renderRollingReport(
  data: DataIdentity,
  study: RollingDiagnosis,
  factorIndex = study.settings.factors - 1,
): Generator<string> {
  return renderHtmlDocument(generateRollingBlocks(data, study, factorIndex), 'eigenfloor rolling diagnosis');
}

function* generateWindowBlocks(content: DiagnosisReportContent): Generator<ReportBlock> {
  const { data, diagnosis, components, portfolio, history } = content;
  yield* generateTitleBlocks('A diagnosis', data);
  yield* generateVerdictBlocks(diagnosis);
  yield* generateResamplingBlocks(content);
  yield* generateCheckBlocks(diagnosis);

  yield { kind: 'heading', text: checks.formatFactorCountHeadline(diagnosis) };
  yield { kind: 'paragraph', text: checks.FACTOR_COUNT_CAVEAT };
  yield createFigureBlock(buildSpectrumFigure(diagnosis), 2);
  yield* generateTableBlock(tables.buildFloorsByKTable(summary.getLeadingFit(diagnosis)));
  yield { kind: 'note', text: checks.describeErrorsByK(diagnosis) };
  yield { kind: 'paragraph', text: checks.describeSubspaceDistance(diagnosis) };

  if (components) {
    yield { kind: 'heading', text: summary.describeComponentFit(components) };
    yield { kind: 'paragraph', text: summary.describeEstimator(components.apc, diagnosis.standardized) };
    yield createFigureBlock(componentFigures.buildFactorReturnsFigure(components));
    yield createFigureBlock(componentFigures.buildLoadingsFigure(components));
    if (components.sectors.length > 0)
      yield createFigureBlock(componentFigures.buildSectorFigure(components.sectors));
    yield createFigureBlock(componentFigures.buildFitFigure(components), 2);
  }
  if (portfolio) {
    yield { kind: 'heading', text: 'What is the portfolio’s risk?' };
    yield { kind: 'paragraph', text: summary.describePortfolioVolatility(portfolio, diagnosis) };
    if (portfolio.reading) yield { kind: 'note', text: portfolio.reading };
    yield* listFindingBlocks(portfolio.findings);
    yield createFigureBlock(componentFigures.buildExposuresFigure(portfolio));
    yield* generateTableBlock(tables.buildExposuresTable(portfolio, diagnosis));
    yield* generateTableBlock(tables.buildOmittedHoldingsTable(portfolio));
  }
  if (history) {
    yield { kind: 'heading', text: formatHistoryHeadline(history) };
    yield { kind: 'paragraph', text: describeHistorySource(history, diagnosis) };
    yield createFigureBlock(buildHistoryFigure(history));
  }
  yield* generateSettingsBlocks(diagnosis.settings, data);
}

function* generateVerdictBlocks(diagnosis: Diagnosis): Generator<ReportBlock> {
  const { title, lede } = summary.buildHeadline(diagnosis);
  yield { kind: 'lede', text: `${title}. ${lede}` };
  yield createFigureBlock(buildVerdictFigure(diagnosis));
  yield* generateTableBlock(tables.buildEstimatesTable(diagnosis));
  for (const group of summary.listFlagGroups(diagnosis))
    yield { kind: 'note', text: summary.formatFlagGroup(group) };
  yield* listFindingBlocks(diagnosis.findings);
  yield* generateTableBlock(tables.buildFactorTable(diagnosis));
  yield { kind: 'note', text: summary.describeOtherFigures(diagnosis) };
}

function* generateResamplingBlocks({
  diagnosis,
  lengths = [],
}: DiagnosisReportContent): Generator<ReportBlock> {
  const { resampling, settings } = diagnosis;
  if (resampling) {
    yield { kind: 'heading', text: resamplingSummary.formatResamplingHeadline(resampling) };
    yield { kind: 'paragraph', text: resamplingSummary.describeResamplingMethod(resampling, settings) };
    yield createFigureBlock(resamplingFigures.buildResampledAnglesFigure(resampling));
    yield { kind: 'paragraph', text: resamplingSummary.describeResamplingAccuracy(resampling) };
    yield createFigureBlock(resamplingFigures.buildAccuracyFigure(resampling));
    yield* generateTableBlock(resamplingSummary.buildAccuracyTable(resampling));
  }
  if (lengths.length > 0) {
    yield { kind: 'heading', text: resamplingSummary.describeLengths(lengths) };
    yield createFigureBlock(resamplingFigures.buildLengthsFigure(lengths));
    yield* generateTableBlock(resamplingSummary.buildLengthsTable(lengths));
  }
}

function* generateCheckBlocks(diagnosis: Diagnosis): Generator<ReportBlock> {
  const sections = checks.listCheckSections(diagnosis);
  yield { kind: 'heading', text: checks.formatChecksHeadline(sections) };
  yield* generateTableBlock(tables.buildChecksTable(diagnosis));
  for (const { title, outcome = 'not checked', text, figure } of sections) {
    yield { kind: 'subheading', text: `${title} (${outcome})` };
    yield { kind: 'paragraph', text };
    if (figure) yield createFigureBlock(figure);
  }
  const exclusions = summary.describeExclusions(diagnosis);
  if (!exclusions) return;
  yield { kind: 'subheading', text: 'Who was left out?' };
  yield { kind: 'paragraph', text: exclusions };
  yield* generateTableBlock(tables.buildExclusionsTable(diagnosis));
}

function* generateRollingBlocks(
  data: DataIdentity,
  study: RollingDiagnosis,
  factorIndex: number,
): Generator<ReportBlock> {
  const nonEmptySeries = study.series.filter(({ points }) => points.length > 0);
  const ends = nonEmptySeries.flatMap(({ points }) => points.map(({ end }) => end));
  const options = { factorIndex, dateDomain: extent(ends) as [string, string] };
  yield* generateTitleBlocks('A rolling diagnosis', data);
  yield { kind: 'lede', text: `${rollingSummary.describeRollingStudy(study)}. ${summary.ROTATION_CAVEAT}` };
  yield* listFindingBlocks(study.findings);
  yield createFigureBlock(buildRollingErrorsFigure({ ...study, series: nonEmptySeries }, options), 2);
  for (const series of nonEmptySeries) {
    const overlap = rollingSummary.describeMeanOverlap(series) ?? '';
    yield { kind: 'heading', text: `${series.window}-return windows` };
    yield { kind: 'paragraph', text: `${rollingSummary.formatOverlapHeadline(series)}. ${overlap}` };
    yield* generateTableBlock(rollingSummary.buildRegimesTable(series, factorIndex));
    yield createFigureBlock(buildRollingConditionsFigure(series, options), 2);
    yield* generateTableBlock(rollingSummary.buildRollingPointsTable(series));
  }
  yield* generateSettingsBlocks(study.settings, data);
}

function createFigureBlock(figure: FigureSpec, maxColumnCount = 3): ReportBlock {
  const columnCount = figure.sideBySide ? Math.min(figure.panels.length, maxColumnCount) : 1;
  return { kind: 'figure', figure, columnCount };
}
