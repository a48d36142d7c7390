import type { Finding } from '../../common/finding.ts';
import type { RiskAnalysis, RiskAttribution, WalkForward } from '../../engine/portfolio/result.ts';
import { MODELS } from '../backtest/model-labels.ts';
import { buildOmittedHoldingsTable } from '../diagnosis/tables.ts';
import {
  generateSettingsBlocks,
  generateTitleBlocks,
  generateTableBlock,
  listFindingBlocks,
  type DataIdentity,
  type ReportBlock,
} from '../report/block.ts';
import { renderHtmlDocument } from '../report/document.ts';
import * as figures from './risk-figures.ts';
import * as tables from './risk-tables.ts';
import * as text from './risk-text.ts';

export interface RiskReportContent {
  data: DataIdentity;
  risk: RiskAnalysis;
  /** The test, or the finding that says why it could not run. */
  walkForward?: WalkForward | Finding;
  /** How the holdings and the benchmark's weights were read. */
  reading?: string;
  benchmarkReading?: string;
}

/** Yields the chunks of one self-contained HTML file. */
export function renderRiskReport(content: RiskReportContent): Generator<string> {
  return renderHtmlDocument(generateReportBlocks(content), 'eigenfloor risk report');
}

function* generateReportBlocks(content: RiskReportContent): Generator<ReportBlock> {
  const { data, risk, walkForward, reading, benchmarkReading } = content;
  const { portfolio, settings } = risk;
  const test = walkForward && 'scores' in walkForward ? walkForward : undefined;
  yield* generateTitleBlocks(`Risk on ${risk.end}, under a model`, data);
  yield { kind: 'lede', text: `${text.formatRiskHeadline(risk)}.` };
  if (portfolio) yield { kind: 'paragraph', text: text.describeBookRisk(portfolio) };
  if (portfolio?.active) yield { kind: 'paragraph', text: text.describeTrackingError(portfolio.active) };
  if (test) yield { kind: 'paragraph', text: text.describeWalkForward(test, settings.model) };
  if (reading) yield { kind: 'note', text: `Holdings: ${reading}` };
  if (benchmarkReading) yield { kind: 'note', text: `Benchmark: ${benchmarkReading}` };
  yield* listFindingBlocks(risk.findings);

  if (portfolio) yield* generateAttributionBlocks('Where does the risk come from?', risk, portfolio);
  if (portfolio?.active?.holdings.length)
    yield* generateAttributionBlocks('Where does the tracking error come from?', risk, portfolio.active);
  if (walkForward) {
    yield { kind: 'heading', text: 'Would the models have been right for these holdings?' };
    yield* 'scores' in walkForward
      ? generateWalkForwardBlocks(walkForward, risk)
      : listFindingBlocks([walkForward]);
  }

  yield { kind: 'heading', text: 'Which model is it?' };
  yield { kind: 'paragraph', text: `${text.describeModel(risk)} ${MODELS[settings.model].description}` };
  yield { kind: 'figure', figure: figures.buildModelFactorsFigure(risk) };
  if (!portfolio) {
    yield* generateTableBlock(tables.buildFactorsTable(risk));
    yield { kind: 'note', text: text.describeFactorErrors(risk) };
  }
  yield* generateSettingsBlocks({ ...test?.settings, ...settings }, data);
}

function* generateAttributionBlocks(
  heading: string,
  risk: RiskAnalysis,
  attribution: RiskAttribution,
): Generator<ReportBlock> {
  yield { kind: 'heading', text: heading };
  if (attribution === risk.portfolio?.active)
    yield { kind: 'note', text: 'Each weight here is the holdings’ less the benchmark’s.' };
  yield { kind: 'figure', figure: figures.buildContributionsFigure(attribution, 'holding') };
  yield* generateTableBlock({ ...tables.buildHoldingsTable(attribution), label: 'Every holding' });
  yield* generateTableBlock(buildOmittedHoldingsTable(attribution));
  yield* generateTableBlock(tables.buildSectorsTable(attribution));
  yield* generateTableBlock(tables.buildFactorsTable(risk, attribution));
  yield { kind: 'note', text: text.describeFactorErrors(risk) };
}

function* generateWalkForwardBlocks(test: WalkForward, { settings }: RiskAnalysis): Generator<ReportBlock> {
  const { qlike, exceedances } = text.RISK_DEFINITIONS;
  yield { kind: 'paragraph', text: text.describeWalkForwardMethod(test) };
  yield* listFindingBlocks(test.findings);
  yield { kind: 'figure', figure: figures.buildBiasFigure(test) };
  yield* generateTableBlock(tables.buildWalkForwardTable(test));
  yield { kind: 'note', text: `QLIKE: ${qlike} Exceedances: ${exceedances}` };
  yield { kind: 'figure', figure: figures.buildForecastHistoryFigure(test, settings.model) };
}
