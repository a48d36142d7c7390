<!-- @component A tab's job: its progress, then its latest result. -->
<script lang="ts" generics="Inputs, Result">
  import type { Snippet } from 'svelte';
  import { formatDuration } from '../../common/format.ts';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import type { Job } from '../state/job.svelte.ts';

  interface Props {
    job: Job<Inputs, Result & { elapsedMs: number }>;
    /** The size of the finished job, such as "1,000 paths". */
    sizeLabel: string;
    height?: number;
    children: Snippet<[Result, Inputs]>;
  }

  let { job, sizeLabel, height, children }: Props = $props();
</script>

<JobStatus {job}>{sizeLabel} in {formatDuration(job.result?.elapsedMs ?? 0)}.</JobStatus>
<JobResult {job} {height} {children} />
