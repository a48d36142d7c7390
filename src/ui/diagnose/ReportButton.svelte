<!-- @component Builds and saves an HTML report. Unmounting it cancels a report in progress. -->
<script lang="ts">
  import type { JobContext } from '../../runtime/pool.ts';
  import { collectBlob, downloadFile } from '../controls/download.ts';
  import JobStatus from '../controls/JobStatus.svelte';
  import { createJob } from '../state/job.svelte.ts';

  interface Props {
    label?: string;
    renderReport: (context: JobContext) => Promise<Iterable<string>>;
  }

  let { label = 'HTML report', renderReport }: Props = $props();

  const FILE_NAME = 'eigenfloor-diagnosis.html';

  let clickCount = $state(0);
  const job = createJob(
    () => clickCount || undefined,
    async (_, context: JobContext) => {
      const content = await collectBlob(await renderReport(context), context.signal);
      context.signal?.throwIfAborted();
      downloadFile(FILE_NAME, content);
    },
  );
</script>

<div class="row screen-only">
  <button type="button" onclick={() => clickCount++}>{label}</button>
  {#if clickCount > 0}<JobStatus {job}>Saved {FILE_NAME}</JobStatus>{/if}
</div>

<style>
  .row {
    margin-block: var(--space-2) var(--space-4);
  }
</style>
