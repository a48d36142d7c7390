<script lang="ts">
  import { untrack } from 'svelte';
  import { cubicIn } from 'svelte/easing';
  import { prefersReducedMotion, Tween } from 'svelte/motion';
  import { formatCount, formatDegrees } from '../../../common/format.ts';
  import { buildAngleHistogram, buildSampleScatterChart } from '../../../presentation/lesson/two-assets.ts';
  import { SAMPLE_COUNT, sampleSettings } from '../../../settings/lesson.ts';
  import type { SimulationInput } from '../../../settings/simulation.ts';
  import { Chapter, Chart, Figure, Formula, JobResult, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';

  const ANIMATION_MS = 2500;
  const lesson = getLesson();
  const settings = lesson.bindSettings(sampleSettings);
  const control = { settings, key: 'days', max: 100 } as const;
  const experiment: SimulationInput = $derived({
    assets: [2],
    dates: [settings.value.days, 4 * settings.value.days],
    paths: SAMPLE_COUNT,
    seed: lesson.seed,
    loadings: 'fixed',
    factors: 1,
    factorVolatilities: [1],
    loadingDeviations: [0.01],
    specificVolatility: 1,
    factorTails: 'normal',
    specificTails: 'normal',
  });
  const simulationJob = createTaskJob('lesson.simulateTwoAssets', () => [experiment]);

  const countKey = $derived(lesson.revealed ? 'piled' : 'drawn');
  const targetCount = $derived(settings.value[countKey]);
  const countTween = new Tween(
    untrack(() => targetCount),
    {
      easing: cubicIn,
      duration: (from, to) => (prefersReducedMotion.current || to - from < 10 ? 0 : ANIMATION_MS),
    },
  );
  $effect(() => void (countTween.target = targetCount));
  const visibleCount = $derived(Math.round(countTween.current));
  const question = {
    prompt: 'Give every sample four times as many days. How far does the typical miss shrink?',
    options: ['Hardly at all', 'To about a half', 'To about a quarter'],
    correct: 'b',
    rationale: 'Like the error of an average, the miss falls with the square root of the number of days.',
  } as const;
</script>

<Chapter
  claim="A sample direction is not the true one"
  {experiment}
  credits={{ ours: 'the two-stock example. The way its miss shrinks is classical statistics.' }}
>
  <Scene {control} {question} job={simulationJob} height={480}>
    <p>
      Principal component analysis hands you a direction, with no error bar. This lesson asks how far off that
      direction is, and how much of the miss you could know about.
    </p>
    <p>
      Start with two stocks. Each day both follow one market, and each adds noise of its own, so the days form
      a tilted cloud. Its long axis is the <em>true direction</em>. PCA sees only a few days, and draws the
      line that fits <em>them</em>. Draw another sample, and the line moves.
    </p>

    {#snippet actions()}
      <div class="row">
        <button type="button" onclick={() => settings.set({ [countKey]: (targetCount % SAMPLE_COUNT) + 1 })}>
          {targetCount === SAMPLE_COUNT ? 'Start from one' : 'Draw another'}
        </button>
        <button type="button" onclick={() => settings.set({ [countKey]: SAMPLE_COUNT })}>
          Draw a thousand
        </button>
      </div>
    {/snippet}

    {#snippet figure(result)}
      {const [short, long] = $derived(result.distributions)}
      {const angleDeg = $derived(Math.abs(short.anglesDeg[visibleCount - 1]))}
      <Figure
        id="sample-pile"
        title="Sample {formatCount(visibleCount)} misses by {formatDegrees(angleDeg)}"
        caption="Each earlier sample leaves a thin line behind, and its miss joins the pile."
      >
        <div class="panels">
          <Chart {...buildSampleScatterChart(result, visibleCount)} />
          <div class="stack">
            <Chart {...buildAngleHistogram(short, visibleCount)} />
            {#if lesson.revealed}<Chart {...buildAngleHistogram(long, SAMPLE_COUNT)} />{/if}
          </div>
        </div>
      </Figure>
    {/snippet}

    {#snippet explanation()}
      <JobResult job={simulationJob} height={110}>
        {#snippet children({ distributions: [short, long] })}
          <p>
            Over {formatCount(SAMPLE_COUNT)} samples the mean miss is
            <strong>{formatDegrees(short.meanAbsoluteAngleDeg)}</strong>
            with {short.dateCount} days and <strong>{formatDegrees(long.meanAbsoluteAngleDeg)}</strong> with {long.dateCount}.
            The pile is centred on the truth, but you only ever hold one sample, and it cannot tell you on
            which side it fell.
          </p>
        {/snippet}
      </JobResult>
      <p>
        From here on, the <em>miss</em> is the angle between an estimate <var>h</var> and its true direction
        <var>b</var>, both of length one. The <em>error</em> is the same thing on a scale from 0 to 1:
      </p>
      <Formula tex={String.raw`\text{error} = \sin^2(\text{miss}) = 1 - (h \cdot b)^2`} />
      <p>Two stocks leave one way to be wrong. Five hundred leave hundreds, and the days are still few.</p>
    {/snippet}
  </Scene>
</Chapter>

<style>
  .panels {
    display: flex;
    flex-wrap: wrap;
    gap: var(--space-3);

    > :global(:first-child) {
      flex: 3 1 20rem;
    }

    > :last-child {
      gap: var(--space-4);
      align-content: start;
      flex: 2 1 14rem;
      min-width: 0;
    }
  }
</style>
