import { once } from 'node:events';
import { sort } from 'd3-array';
import { Option, type Command } from 'commander';
import { formatCountWithNoun } from '../../common/format.ts';
import { detectFrequency, getPeriodsPerYear } from '../../engine/panel/calendar.ts';
import type { LoadedMarket } from '../../io/loaded-market.ts';
import { addJobFlags, runJob, type JobOptions } from '../job.ts';
import { addImportFlags, loadMarket } from '../market-files.ts';
import { describeFinding, escapeControlCharacters, joinParagraphs, renderTable } from '../terminal.ts';

const MAX_LISTED_ASSET_COUNT = 8;
const MAX_LISTED_REPAIR_COUNT = 12;

export function registerInspectCommand(program: Command): void {
  const command = program
    .command('inspect')
    .description('Show how files are read, and what is wrong with the data')
    .addOption(new Option('--csv', 'Print the panel: the date, then a column a security').conflicts('json'));
  addImportFlags(addJobFlags(command)).action(async (paths: string[], options: JobOptions) => {
    const loaded = await runJob(options, (context) => loadMarket(paths, options, context));
    if (options.csv) await printPanel(loaded);
    else console.log(options.json ? JSON.stringify(buildJsonSummary(loaded)) : await renderSummary(loaded));
  });
}

async function printPanel({ market, findings }: LoadedMarket): Promise<void> {
  const { generatePanelCsv } = await import('../../io/panel-csv.ts');
  for (const chunk of generatePanelCsv(market.panel))
    if (!process.stdout.write(chunk)) await once(process.stdout, 'drain');
  for (const finding of findings) if (finding.severity !== 'note') console.error(describeFinding(finding));
}

function buildJsonSummary({ market: { panel }, reading, ...rest }: LoadedMarket): Record<string, unknown> {
  const { dates, assets, kind, maxMissing = 0 } = panel;
  return {
    assets: assets.length,
    dates: dates.length,
    first: dates[0],
    last: dates.at(-1),
    kind,
    frequency: detectFrequency(dates),
    periodsPerYear: getPeriodsPerYear(dates),
    maxMissing,
    reading: reading && { ...reading, preview: undefined },
    ...rest,
    securities: assets,
  };
}

async function renderSummary(loaded: LoadedMarket): Promise<string> {
  const { formatDataSummary, formatMarketHeading, formatRepairsHeadline } =
    await import('../../presentation/data/summary.ts');
  const { buildAssetsTable, buildRepairsTable } = await import('../../presentation/data/tables.ts');
  const { panel } = loaded.market;
  const repairs = sort(
    loaded.quality.repairs,
    ({ applied }) => !applied,
    ({ status }) => status !== 'ambiguous',
  );
  const formatFooter = (omittedCount: number): string =>
    omittedCount > 0 ? `\n… and ${formatCountWithNoun(omittedCount, 'other')}` : '';
  const repairParagraphs = [
    `${formatRepairsHeadline(loaded.quality)}. Settle one with --repair-moves or --not-splits TICKER@DATE.`,
    renderTable(buildRepairsTable(repairs.slice(0, MAX_LISTED_REPAIR_COUNT))) +
      formatFooter(repairs.length - MAX_LISTED_REPAIR_COUNT),
  ];
  return joinParagraphs([
    formatMarketHeading(loaded).map(escapeControlCharacters).join('\n'),
    formatDataSummary(loaded),
    renderTable(buildAssetsTable(panel, MAX_LISTED_ASSET_COUNT)) +
      formatFooter(panel.assets.length - MAX_LISTED_ASSET_COUNT),
    ...(repairs.length > 0 ? repairParagraphs : []),
    loaded.findings.map(describeFinding).join('\n'),
  ]);
}
