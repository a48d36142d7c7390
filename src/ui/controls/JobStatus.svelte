<!-- @component A job's progress, time left and Cancel; then its error, or `children` once it is done. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import { formatCount, formatDuration } from '../../common/format.ts';
  import type { Job } from '../state/job.svelte.ts';
  import Notice from './Notice.svelte';

  interface Props {
    job: Job<unknown, unknown, unknown>;
    onfix?: (settings: Record<string, unknown>) => unknown;
    /** A line about the finished run. */
    children?: Snippet;
  }

  let { job, onfix, children }: Props = $props();

  /** Any other error is deterministic, so a retry would repeat it. */
  const RETRYABLE_CODES = ['worker-died', 'internal-error', 'out-of-memory'];
  const { status, progress, remainingMs, error } = $derived(job);
  const canRetry = $derived(!!error && RETRYABLE_CODES.includes(error.code));
  const progressText = $derived(
    progress
      ? `${progress.stage}: ${formatCount(progress.done)} of ${formatCount(progress.total)}`
      : 'Starting',
  );
  const remainingText = $derived(
    remainingMs === undefined ? '' : `, about ${formatDuration(Math.max(1000, remainingMs))} left`,
  );
</script>

<div class={['job', { 'keep-in-embed': error }]} data-status={status}>
  {#if error}
    <Notice finding={error} {onfix}>
      {#if canRetry}<button type="button" onclick={job.restart}>Run again</button>{/if}
    </Notice>
  {:else}
    <div class="line note">
      {#if status === 'done'}
        <span>{@render children?.()}</span>
      {:else if status !== 'idle'}
        {const running = $derived(status === 'running')}
        <progress
          aria-label="Progress"
          class={{ running }}
          value={progress?.done ?? 0}
          max={progress?.total || 1}
        ></progress>
        <span class={['count', { running }]}>
          {running ? progressText + remainingText : `Cancelled${progress ? ` (${progressText})` : ''}`}
        </span>
        <button type="button" class={['quiet', { running }]} onclick={running ? job.cancel : job.restart}>
          {running ? 'Cancel' : 'Run again'}
        </button>
      {/if}
    </div>
  {/if}
</div>

<style>
  .line {
    display: flex;
    gap: var(--space-3);
    align-items: center;
    min-height: 2rem;
  }

  .count::first-letter {
    text-transform: uppercase;
  }

  progress {
    flex: 0 1 9rem;
    min-width: 3rem;
    height: 4px;
    overflow: hidden;
    border: 0;
    border-radius: 2px;
    background: var(--rule);
    appearance: none;

    &::-webkit-progress-bar {
      background: none;
    }

    &::-webkit-progress-value {
      background: var(--accent);
    }

    &::-moz-progress-bar {
      background: var(--accent);
    }
  }

  button {
    flex: none;
    color: var(--accent);
  }

  /* Delays the progress bar, so that a short run causes no flicker. */
  .running {
    animation: appear 0.15s step-end;
  }
</style>
