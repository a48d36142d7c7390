<!-- @component The main run's figure, findings, status and actions. -->
<script lang="ts">
  import type { Finding } from '../../common/finding.ts';
  import { formatCountWithNoun, formatDuration } from '../../common/format.ts';
  import { generatePathsCsv } from '../../io/export/simulation-paths.ts';
  import { collectBlob, downloadFile } from '../controls/download.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import Notice from '../controls/Notice.svelte';
  import { display } from '../state/display.svelte.ts';
  import { getExperiment, pinned } from './experiment.svelte.ts';
  import Fans from './Fans.svelte';

  const experiment = getExperiment();

  const SOLVER_LABELS = {
    auto: 'auto (Lanczos; Jacobi where small)',
    jacobi: 'jacobi (Gram and Jacobi alone)',
  };
  const SEVERAL_SIZES: Finding = {
    code: 'several-sizes',
    severity: 'note',
    message: 'This link lists several sizes, and the first is shown.',
    remedy: 'To compare sizes, give them under “More stocks or more days”.',
  };
  const { headline, settings, model } = $derived(experiment);
  const { result } = $derived(headline);
  const differences = $derived(pinned.listDifferences(settings.value));

  let isWriting = $state(false);

  async function downloadPaths(): Promise<void> {
    if (!result) return;
    isWriting = true;
    const blob = await collectBlob(generatePathsCsv(result)).finally(() => (isWriting = false));
    downloadFile('eigenfloor-paths.csv', blob);
  }

  /** The same JSON as `eigenfloor simulate --json`. */
  function downloadSummary(): void {
    downloadFile('eigenfloor-simulation.json', JSON.stringify({ ...result, samples: undefined }));
  }

  function pinRun(): void {
    pinned.run = result && { settings: result.settings, cell: result.cells[0] };
  }
</script>

<div data-testid="headline" data-state={headline.status}>
  <JobResult job={headline} height={480}>
    {#snippet children(run)}
      {#each run.findings as finding (finding.code)}
        <div class="keep-in-embed"><Notice {finding} /></div>
      {/each}
      <Fans {run} />
    {/snippet}
  </JobResult>
  <div class="footer row">
    <JobStatus job={headline} onfix={settings.set}>
      {formatCountWithNoun(model.paths, 'path')} in {formatDuration(result?.elapsedMs ?? 0)}. Solver:
      {SOLVER_LABELS[model.solver]}.
    </JobStatus>
    <div class="row screen-only" hidden={display.presenting || !!headline.error}>
      <button type="button" class="quiet" disabled={!result} onclick={pinRun}>Pin this run</button>
      <button type="button" class="quiet" disabled={!result || isWriting} onclick={downloadPaths}>
        {isWriting ? 'Writing…' : 'Per-path CSV'}
      </button>
      <button type="button" class="quiet" disabled={!result} onclick={downloadSummary}>JSON</button>
    </div>
  </div>
  {#if pinned.run}
    <p class="note">
      The pinned run (dashed) has {differences.length
        ? differences.join('; ')
        : 'these settings: change one to compare'}.
      <button type="button" class="quiet" onclick={() => (pinned.run = undefined)}>Unpin</button>
    </p>
  {/if}
  {#if settings.value.assets.length + settings.value.dates.length > 2}<Notice finding={SEVERAL_SIZES} />{/if}
</div>

<style>
  .footer {
    gap: 0 var(--space-4);

    > :global(:first-child) {
      flex: 1 1 20rem;
    }

    .row {
      gap: 0;
      margin-inline: -0.4rem;
    }
  }
</style>
