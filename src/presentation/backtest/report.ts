import { partition } from 'es-toolkit';
import type { Backtest } from '../../engine/backtest/result.ts';
import { createSavedSettings, formatSettingsJson } from '../../io/export/backtest-json.ts';
import { generateTableBlock, type ReportBlock } from '../report/block.ts';
import { renderHtmlDocument } from '../report/document.ts';
import * as auditTables from './audit-tables.ts';
import { buildForecastsTable, describeForecasts } from './forecast-verdicts.ts';
import { buildSectorsFigure, buildSectorsTable, describeConcentration } from './mandate.ts';
import * as performanceFigures from './performance-figures.ts';
import * as readings from './readings.ts';
import * as modelFigures from './risk-model-figures.ts';
import * as scores from './score-tables.ts';
import * as summary from './summary-text.ts';

/** Yields the chunks of one self-contained HTML file. */
export function renderBacktestReport(backtest: Backtest): Generator<string> {
  return renderHtmlDocument(generateBlocks(backtest), 'eigenfloor backtest');
}

function* generateBlocks(backtest: Backtest): Generator<ReportBlock> {
  const { runs, differences, review, data } = backtest;
  const [run] = runs;
  const weightsFile = summary.formatWeightsFile(backtest);
  const isComparison = scores.listScores(backtest).length > 1;
  yield {
    kind: 'note',
    text: `eigenfloor ${createSavedSettings(backtest).version} · data hash ${data.hash}${weightsFile ? ` · weights ${weightsFile}` : ''}`,
  };
  yield { kind: 'title', text: `A backtest on ${data.name}` };
  const [notes, warnings] = partition(
    readings.listOtherFindings(backtest),
    ({ severity }) => severity === 'note',
  );
  for (const finding of warnings) yield { kind: 'finding', finding };
  yield {
    kind: 'lede',
    text: `${summary.formatBacktestHeadline(backtest)}. ${summary.describeBacktest(backtest)}`,
  };
  if (run.otherReading) {
    yield* generateTableBlock(readings.buildReadingsTable(run, run.otherReading));
    yield* generateTableBlock(readings.buildAmbiguousEventsTable(run.otherReading));
    if (run.otherReading.events.length > 1) yield { kind: 'note', text: readings.COMBINING_FLAGS_NOTE };
  }
  yield { kind: 'figure', figure: performanceFigures.buildEquityFigure(backtest) };
  for (const finding of notes) yield { kind: 'finding', finding };
  yield* generateTableBlock(scores.buildMetricsTable(backtest, { definitions: true }));

  yield { kind: 'heading', text: 'Was the risk forecast right?' };
  for (const text of describeForecasts(run)) yield { kind: 'paragraph', text };
  for (const figure of modelFigures.listForecastFigures(backtest)) yield { kind: 'figure', figure };
  yield* generateTableBlock(buildForecastsTable(backtest));

  if (isComparison) {
    yield { kind: 'heading', text: 'Is a difference real?' };
    if (differences.length > 0)
      yield { kind: 'figure', figure: performanceFigures.buildDifferencesFigure(backtest) };
    for (const difference of differences)
      yield { kind: 'paragraph', text: summary.describeDifference(difference, run.label) };
    for (const comparison of scores.buildComparisonTables(backtest)) yield* generateTableBlock(comparison);
  }
  if (review) {
    yield { kind: 'heading', text: 'How does it stand beside the review?' };
    yield* generateTableBlock(scores.buildConditionsTable(review, { flags: true }));
    yield* generateTableBlock(scores.buildReviewTable(review));
  }

  yield { kind: 'heading', text: 'When did it gain and lose?' };
  yield { kind: 'figure', figure: performanceFigures.buildMonthlyFigure(run) };
  yield* generateTableBlock(scores.buildYearlyTable(backtest));
  yield* generateTableBlock(scores.buildDrawdownsTable(run));
  if (run.equity.length >= run.rollingRows)
    yield { kind: 'figure', figure: performanceFigures.buildRollingVolatilityFigure(backtest) };

  if (backtest.sectorWeights) {
    yield { kind: 'heading', text: 'Where did the weight go?' };
    yield { kind: 'paragraph', text: describeConcentration(backtest) };
    yield { kind: 'figure', figure: buildSectorsFigure(backtest, backtest.sectorWeights) };
    yield* generateTableBlock(buildSectorsTable(backtest.sectorWeights));
  }

  const floorsRun = modelFigures.findRunWithFloors(backtest);
  if (floorsRun) {
    yield { kind: 'heading', text: 'How uncertain were the directions?' };
    yield { kind: 'paragraph', text: summary.describeMeanFloors(floorsRun) };
    yield { kind: 'figure', figure: modelFigures.buildFloorsFigure(backtest, floorsRun) };
  }

  yield { kind: 'heading', text: 'What was traded?' };
  yield* generateTableBlock(auditTables.buildRebalancesTable(run.rebalances));
  yield* generateTableBlock(auditTables.buildSkippedTable(run));
  yield* generateTableBlock(auditTables.buildEventsTable(run));
  yield* generateTableBlock(auditTables.buildOftenLeftOutTable(backtest));

  yield { kind: 'heading', text: 'How can it be repeated?' };
  yield { kind: 'paragraph', text: 'Save this as a file, and load it on the page or pass it to --settings.' };
  yield { kind: 'code', text: formatSettingsJson(backtest) };
}
