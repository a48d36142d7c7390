<script lang="ts">
  import { mapValues } from 'es-toolkit';
  import { listRiskFiles } from '../../../io/export/risk-files.ts';
  import type { LoadedMarket } from '../../../io/loaded-market.ts';
  import { buildModelFactorsFigure } from '../../../presentation/portfolio/risk-figures.ts';
  import { describeModel, NUMPY_SNIPPET } from '../../../presentation/portfolio/risk-text.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import CopyButton from '../../controls/CopyButton.svelte';
  import { collectBlob } from '../../controls/download.ts';
  import ExportList, { createZip } from '../../controls/ExportList.svelte';
  import FigureView from '../../figure/FigureView.svelte';
  import { getWalkForwardForReport, type PortfolioAnalysis, type WalkForwardRequest } from '../analysis.ts';

  interface Props {
    analysis: PortfolioAnalysis;
    loaded: LoadedMarket;
    walkForwardRequest: WalkForwardRequest;
  }

  let { analysis, loaded, walkForwardRequest }: Props = $props();

  const { risk, reading, benchmark } = $derived(analysis);
  const formats = [
    {
      label: 'CSV files',
      description:
        'A zip of the loadings, the factor covariance, the specific variances and the contributions, with units and settings.',
      fileName: 'eigenfloor-risk.zip',
      createBlob: () =>
        createZip(mapValues(listRiskFiles(risk, undefined, loaded), (formatFile) => [formatFile()])),
    },
    {
      label: 'HTML report',
      description: 'One file for a risk committee, with the walk-forward test. It names your holdings.',
      fileName: 'eigenfloor-risk.html',
      async createBlob(context: JobContext) {
        const content = { risk, reading, data: loaded, benchmarkReading: benchmark.reading };
        const walkForward = await getWalkForwardForReport(walkForwardRequest, context);
        const { renderRiskReport } = await import('../../../presentation/portfolio/risk-report.ts');
        return collectBlob(renderRiskReport({ ...content, walkForward }), context.signal);
      },
    },
  ];
</script>

<h2>Can I take the model away?</h2>
<p class="prose">{describeModel(risk)}</p>
<!-- A change of inputs cancels an export in progress, which would otherwise save an outdated result. -->
{#key analysis}<ExportList {formats} />{/key}

<h3>Rebuild the covariance matrix from the CSV files</h3>
<pre class="card"><code>{NUMPY_SNIPPET}</code></pre>
<CopyButton getText={() => NUMPY_SNIPPET}>Copy the code</CopyButton>

<FigureView figure={buildModelFactorsFigure(risk)} />

<style>
  pre {
    margin: 0 0 var(--space-3);
    white-space: pre-wrap;
    overflow-wrap: anywhere;
  }
</style>
