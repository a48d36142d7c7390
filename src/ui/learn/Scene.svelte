<!-- @component Text beside a figure on a wide page. On a narrow one the figure comes between question and explanation. -->
<script lang="ts" generics="Settings extends Record<string, unknown>, Inputs, Result, Partial">
  import type { ComponentProps, Snippet } from 'svelte';
  import Control from '../controls/Control.svelte';
  import JobResult from '../controls/JobResult.svelte';
  import JobStatus from '../controls/JobStatus.svelte';
  import { display } from '../state/display.svelte.ts';
  import type { Job } from '../state/job.svelte.ts';
  import { getLesson, type QuestionSpec } from './lesson.svelte.ts';
  import Question from './Question.svelte';

  interface Props {
    /** The claim of a scene after the first. */
    heading?: string;
    children: Snippet;
    question?: QuestionSpec;
    control: ComponentProps<typeof Control<Settings>>;
    /** Buttons beside the control. */
    actions?: Snippet;
    job?: Job<Inputs, Result, Partial>;
    /** Pixels reserved for `figure` until `job` has a result. */
    height?: number;
    /** Renders the result of `job`, above the job's status. */
    figure?: Snippet<[Result | Partial, Inputs]>;
    /** Precedes `figure`, for figures that need another job or their own layout. */
    customFigures?: Snippet;
    /** Shown after the reveal. */
    explanation?: Snippet;
  }

  let { heading, question, control, job, height, figure, ...content }: Props = $props();

  const lesson = getLesson();
</script>

<!-- In presenter mode the text is collapsed, and the controls move out of the figure's column. -->
{#snippet textBlock(name: string, text: Snippet)}
  {#if display.presenting}
    <details>
      <summary>{name}</summary>
      <div class="prose">{@render text()}</div>
    </details>
  {:else}
    <div class="prose">{@render text()}</div>
  {/if}
{/snippet}

{#snippet controls()}
  <div class="controls card"><Control {...control} />{@render content.actions?.()}</div>
{/snippet}

<section data-scene>
  {#if heading}<h2>{heading}</h2>{/if}
  <div class={['scene stack', { presenting: display.presenting }]}>
    <div>
      {@render textBlock('The setting', content.children)}
      {#if display.presenting}{@render controls()}{/if}
      {#if question}<Question {...question} />{/if}
    </div>
    <div class="figure-column">
      {#if !display.presenting}{@render controls()}{/if}
      {@render content.customFigures?.()}
      {#if job && figure}
        <JobResult {job} {height} children={figure} />
        <JobStatus {job} />
      {/if}
    </div>
    {#if content.explanation && lesson.revealed}
      <div class="explanation">{@render textBlock('The explanation', content.explanation)}</div>
    {/if}
  </div>
</section>

<style>
  h2 {
    max-width: none;
    margin: var(--space-5) 0 0;
    padding-top: var(--space-6);
    border-top: 1px solid var(--rule);
  }

  .scene {
    gap: var(--space-4) var(--space-7);
    align-items: start;
    margin-top: var(--space-5);
  }

  .controls {
    grid-template-columns: repeat(auto-fit, minmax(min(13rem, 100%), 1fr));
    align-items: center;
    margin: 0 0 var(--space-4);
    padding: var(--space-3) var(--space-4);

    &:not(:has(*)) {
      display: none;
    }
  }

  .presenting {
    gap: 0 var(--space-6);
    margin-top: var(--space-2);

    .controls {
      margin-bottom: var(--space-2);
    }
  }

  .explanation {
    animation: appear 0.4s;
  }

  @media (min-width: 60rem) {
    .scene {
      grid-template-rows: auto 1fr;
      grid-template-columns: minmax(0, 5fr) minmax(0, 7fr);
    }

    .presenting {
      grid-template-columns: minmax(0, 1fr) minmax(0, 2fr);
    }

    .figure-column {
      position: sticky;
      top: var(--space-4);
      grid-area: 1 / 2 / span 2;
    }
  }
</style>
