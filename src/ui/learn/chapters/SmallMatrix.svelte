<script lang="ts">
  import { chunk } from 'es-toolkit';
  import { formatDegrees, formatSignificant } from '../../../common/format.ts';
  import {
    buildJacobiMatrixChart,
    buildJacobiSpectrumChart,
  } from '../../../presentation/lesson/small-panel.ts';
  import {
    JACOBI_ROTATION_COUNT,
    SMALL_PANEL_DATE_COUNT,
    smallMatrixSettings,
  } from '../../../settings/lesson.ts';
  import { Chapter, Chart, Figure, Formula, JobResult, JobStatus, Scene } from '../components.ts';
  import { createTaskJob, getLesson } from '../lesson.svelte.ts';
  import PanelEditor from '../PanelEditor.svelte';
  import Centring from '../scenes/Centring.svelte';
  import FactorRotation from '../scenes/FactorRotation.svelte';

  const lesson = getLesson();
  const settings = lesson.bindSettings(smallMatrixSettings);
  const control = { settings, key: 'rotations', max: JACOBI_ROTATION_COUNT } as const;
  const { returns, rotations } = $derived(settings.value);
  const nextRotations = $derived((rotations + 1) % (JACOBI_ROTATION_COUNT + 1));
  const panel = $derived(chunk(returns, SMALL_PANEL_DATE_COUNT));
  const jacobiJob = createTaskJob('lesson.traceJacobi', () => [panel]);
  const question = {
    prompt: 'These six stocks would give a 6 × 6 matrix. How many of its eigenvalues can differ from zero?',
    options: ['All six', 'Five', 'Three'],
    correct: 'c',
    rationale: 'Three days are three points, and three points span no more than three directions.',
  } as const;
</script>

<Chapter
  claim="The small matrix holds the whole answer"
  experiment={{ solver: 'jacobi', seed: lesson.seed }}
  credits={{
    apc: 'working from the dates’ matrix, with returns as levels. The rotations are Jacobi’s method.',
    ours: 'the six stocks, which are made up.',
  }}
>
  <Scene {control} {question}>
    <p>
      A table of returns <var>Y</var> has a row for each of <var>p</var> stocks and a column for each of
      <var>n</var> days. Textbook PCA compares stocks with stocks, in a <var>p</var> × <var>p</var> matrix. With
      many stocks and few days it is far cheaper to compare days with days:
    </p>
    <Formula tex={String.raw`G = Y^\top Y / p \qquad (n \times n)`} />
    <p>
      Jacobi’s method finds its eigenvalues. It rotates two axes until the entry between them is zero, then
      takes the next pair. Step through it, and type over any return.
    </p>

    {#snippet actions()}
      <div>
        <button type="button" onclick={() => settings.set({ rotations: nextRotations })}>
          {rotations === JACOBI_ROTATION_COUNT ? 'Start again' : 'Rotate once'}
        </button>
      </div>
    {/snippet}

    {#snippet customFigures()}
      <div class="columns" style:--column="16rem" style:margin-bottom="var(--space-4)">
        <PanelEditor {settings} {panel} />
        <JobResult job={jacobiJob}>
          {#snippet children(result)}
            {const { next, offDiagonalNorm } = $derived(result.steps[rotations])}
            <Figure id="matrix-jacobi" title="Jacobi’s rotations">
              <Chart {...buildJacobiMatrixChart(result, rotations)} />
              {#snippet caption()}
                Left off the diagonal: {formatSignificant(offDiagonalNorm, 2)}.
                {next ? `Next, a turn of ${formatDegrees(next.angleDeg)} clears the outlined pair.` : ''}
              {/snippet}
            </Figure>
          {/snippet}
        </JobResult>
      </div>
      {#if lesson.revealed}
        <JobResult job={jacobiJob} height={280}>
          {#snippet children(result)}
            <Figure
              id="matrix-spectra"
              title="Rotate, and the diagonal lands on the large matrix’s eigenvalues"
              panels={[buildJacobiSpectrumChart(result, rotations)]}
            />
          {/snippet}
        </JobResult>
      {/if}
      <JobStatus job={jacobiJob} />
    {/snippet}

    {#snippet explanation()}
      <p>
        The large matrix, on the same scale, has the small one’s eigenvalues and then zeros. The directions
        carry over too. An eigenvector <var>v</var> of <var>G</var> is a blend of days; blend the returns that way,
        and you have a direction among the stocks:
      </p>
      <Formula tex={String.raw`h = Yv \,/\, \lVert Yv \rVert`} />
      <p>
        This is <em>asymptotic principal components</em>, APC. The algebra is exact at any size. That it finds
        the
        <em>true</em> factors is another claim, which needs many stocks, factors that reach most of them, and noise
        that is nearly independent between stocks and steady from day to day.
      </p>
    {/snippet}
  </Scene>

  {#if lesson.revealed}
    <Centring {panel} />
    <FactorRotation {panel} />
  {/if}
</Chapter>
