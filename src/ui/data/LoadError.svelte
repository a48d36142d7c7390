<!-- @component A load error, with its suggested fixes and an excerpt of the file at its location. -->
<script lang="ts">
  import type { Finding, SourceLocation } from '../../common/finding.ts';
  import type { TablePreview } from '../../io/loaded-market.ts';
  import type { LoadRequest } from '../../io/stored-market.ts';
  import Notice from '../controls/Notice.svelte';
  import { pool } from '../state/pool.ts';
  import AttachButtons from './AttachButtons.svelte';
  import { fileSnapshots } from './market-storage.svelte.ts';
  import { marketStore, type LoadAttempt } from './market-store.svelte.ts';
  import SheetPreview from './SheetPreview.svelte';

  let { error, request, purpose }: LoadAttempt & { error: Finding } = $props();

  /** Errors for which an excerpt is unavailable or too slow to read. */
  const CODES_WITHOUT_EXCERPT = [
    'too-large',
    'row-too-long',
    'empty-file',
    'not-text',
    'damaged-file',
    'unsupported-format',
  ];
  /** Errors that mean the file is valid but ambiguous. */
  const AMBIGUITY_CODE = /^(ambiguous-.*|percent-or-decimal|unknown-value-column|which-sheet)$/;

  const canAttach = $derived(
    purpose === 'open' && request?.files.prices.length === 1 && marketStore.userMarket,
  );
  const isUniverseQuestion = $derived(!!canAttach && error.code === 'only-universe');
  const finding = $derived(
    purpose === 'upgrade'
      ? {
          ...error,
          message: `Your data are shown as an earlier version stored them. To read their files again, this version needs an answer. ${error.message}`,
        }
      : error,
  );

  /** A valid benchmark or risk-free file can fail as a price file: a rate, for one, is no security. */
  let series = $state.raw<{ isRate: boolean }>();

  $effect(() => {
    series = undefined;
    if (!request || !canAttach || CODES_WITHOUT_EXCERPT.includes(error.code)) return;
    const controller = new AbortController();
    pool.run('data.findSingleSeries', [request.files.prices], controller.signal).then(
      (result) => (series = result),
      // Without the offer, the Side files tab still takes the file.
      () => {},
    );
    return () => controller.abort();
  });

  let excerpt = $state.raw<TablePreview>();

  $effect(() => {
    excerpt = undefined;
    if (!request || !error.place?.file || CODES_WITHOUT_EXCERPT.includes(error.code)) return;
    const controller = new AbortController();
    readExcerpt(request, error.place, controller.signal).then(
      (preview) => (excerpt = preview),
      // The excerpt is optional.
      () => {},
    );
    return () => controller.abort();
  });

  async function readExcerpt(
    { files, settings }: LoadRequest,
    location: SourceLocation,
    signal: AbortSignal,
  ): Promise<TablePreview | undefined> {
    const { prices, ...auxiliaryFiles } = await fileSnapshots.resolveFiles(files);
    const auxiliary = Object.values(auxiliaryFiles).find((source) => source?.name === location.file);
    const encoding = settings[auxiliary ? 'sideEncoding' : 'encoding'] ?? 'utf-8';
    return pool.run('data.readExcerpt', [auxiliary ? [auxiliary] : prices, location, encoding], signal);
  }
</script>

<div {@attach (node) => error && node.scrollIntoView({ block: 'nearest' })}>
  <Notice
    {finding}
    isQuestion={isUniverseQuestion || AMBIGUITY_CODE.test(error.code)}
    onfix={(changes) => marketStore.retryAttempt(changes)}
  >
    {#if request && isUniverseQuestion}
      <AttachButtons {request} roles={['universe']} />
    {:else if request && series}
      <AttachButtons {request} roles={series.isRate ? ['riskFree'] : ['benchmark', 'riskFree']} />
    {:else if error.code === 'worker-died' && request}
      <button type="button" onclick={() => marketStore.retryAttempt({})}>Try again</button>
    {/if}
    <button type="button" class="quiet" onclick={() => marketStore.dismissAttempt()}>
      {marketStore.incoming ? 'Back' : marketStore.loaded ? 'Keep what is loaded' : 'Dismiss'}
    </button>
  </Notice>
</div>
{#if excerpt}
  <SheetPreview preview={excerpt} label="The part of the file in question" errorLocation={error.place} />
{/if}
