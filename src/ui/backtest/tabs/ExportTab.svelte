<script lang="ts">
  import type { Backtest } from '../../../engine/backtest/result.ts';
  import type { Panel } from '../../../engine/panel/panel.ts';
  import { formatSettingsJson, streamBacktestJson } from '../../../io/export/backtest-json.ts';
  import { createExportFiles } from '../../../runtime/backtest/replay.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { collectBlob } from '../../controls/download.ts';
  import ExportList, { createZip } from '../../controls/ExportList.svelte';

  let { backtest, panel }: { backtest: Backtest; panel: Panel } = $props();

  const FORMATS = [
    {
      label: 'HTML report',
      description: 'One file with every chart and table, to open anywhere.',
      fileName: 'eigenfloor-report.html',
      async createBlob({ signal }: JobContext) {
        const { renderBacktestReport } = await import('../../../presentation/backtest/report.ts');
        return collectBlob(renderBacktestReport(backtest), signal);
      },
    },
    {
      label: 'CSV files',
      description:
        'A zip of the equity, weights, sector weights and trades. Replaying the trades gives the equity.',
      fileName: 'eigenfloor-backtest.zip',
      createBlob: (context: JobContext) => createZip(createExportFiles(panel, backtest, context)),
    },
    {
      label: 'JSON',
      description: 'The whole result, as the command line prints it.',
      fileName: 'eigenfloor-backtest.json',
      createBlob: ({ signal }: JobContext) => collectBlob(streamBacktestJson(backtest), signal),
    },
    {
      label: 'Settings',
      description: 'To repeat this run, here or with --settings on the command line.',
      fileName: 'eigenfloor-settings.json',
      createBlob: async () => new Blob([formatSettingsJson(backtest)]),
    },
  ];
</script>

<h2>Could a colleague check it?</h2>
<p class="prose">
  Each file carries or comes with the settings, the version of eigenfloor and the hash of the data (<code>
    {backtest.data.hash}
  </code>). Weights and trades are those of {backtest.runs[0].label}.
</p>
<ExportList formats={FORMATS} />
