<!-- @component One button per export format. The file is generated on click; unmounting cancels it. -->
<script lang="ts" module>
  /** Uncompressed, because deflating would block the main thread. */
  export async function createZip(
    files: Record<string, Iterable<string> | AsyncIterable<string>>,
  ): Promise<Blob> {
    const { strToU8, Zip, ZipPassThrough } = await import('fflate');
    const parts: Blob[] = [];
    const zip = new Zip((error, bytes) => {
      if (error) throw error;
      parts.push(new Blob([bytes as Uint8Array<ArrayBuffer>]));
    });
    for (const [name, chunks] of Object.entries(files)) {
      const entry = new ZipPassThrough(name);
      zip.add(entry);
      for await (const chunk of chunks) entry.push(strToU8(chunk));
      entry.push(new Uint8Array(), true);
    }
    zip.end();
    return new Blob(parts);
  }
</script>

<script lang="ts">
  import type { JobContext } from '../../runtime/pool.ts';
  import { createJob } from '../state/job.svelte.ts';
  import { downloadFile } from './download.ts';
  import JobStatus from './JobStatus.svelte';

  interface ExportFormat {
    label: string;
    description: string;
    fileName: string;
    createBlob(context: JobContext): Promise<Blob>;
  }

  let { formats }: { formats: ExportFormat[] } = $props();

  // `clickedAt` changes the input, so that the same format can be exported twice.
  let request = $state.raw<{ index: number; clickedAt: number }>();
  const exportJob = createJob(
    () => request,
    async ({ index }, context) => {
      const { fileName, createBlob } = formats[index];
      const content = await createBlob(context);
      context.signal?.throwIfAborted();
      downloadFile(fileName, content);
      return fileName;
    },
  );
</script>

<ul>
  {#each formats as { label, description }, index (label)}
    <li>
      <button type="button" onclick={({ timeStamp }) => (request = { index, clickedAt: timeStamp })}>
        {label}
      </button>
      <span class="note">{description}</span>
    </li>
  {/each}
</ul>
<JobStatus job={exportJob}>Saved {exportJob.result}</JobStatus>

<style>
  ul {
    display: grid;
    gap: var(--space-3);
    padding: 0;
  }

  li {
    display: grid;
    grid-template-columns: 8.5rem 1fr;
    gap: var(--space-4);
    align-items: center;
  }
</style>
