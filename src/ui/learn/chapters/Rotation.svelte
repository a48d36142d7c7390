<script lang="ts">
  import { formatCount, formatDegrees, formatNumber, formatPercent } from '../../../common/format.ts';
  import { buildRotationPlaneChart } from '../../../presentation/lesson/vector-diagrams.ts';
  import { buildDialErrorChart, buildDialSpectrumChart } from '../../../presentation/simulation/dial.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { runDial } from '../../../runtime/simulation/studies.ts';
  import { truthRotationSettings } from '../../../settings/lesson.ts';
  import { createJob } from '../../state/job.svelte.ts';
  import { Chapter, Chart, Figure, Formula, Scene } from '../components.ts';
  import { getLesson } from '../lesson.svelte.ts';

  const ASSET_COUNT = 5000;
  const DIRECTION_INDEX = 2;
  const lesson = getLesson();
  const settings = lesson.bindSettings(truthRotationSettings);
  const control = { settings, key: 'turn', max: 90, unit: '°' } as const;
  const angleDeg = $derived(settings.value.turn);
  const experiment = $derived({ assets: [ASSET_COUNT], paths: 100, seed: lesson.seed });
  const rotationJob = createJob(
    () => experiment,
    (input, context: JobContext) => runDial(input, {}, context),
  );

  function describeFactorCovariance([, [, second, covariance], [, , third]]: number[][]): string {
    const [a, b] = [second, third].map((variance) => formatPercent(Math.sqrt(variance)));
    return `volatilities of ${a} and ${b}, and a correlation of ${formatNumber(covariance / Math.sqrt(second * third))}`;
  }

  const question = {
    prompt: 'With every return and every eigenvalue fixed, how large can the third direction’s miss be made?',
    options: ['A full 90°', 'About 60°', 'A few degrees above its floor'],
    correct: 'a',
    rationale:
      'At the end of the dial two true directions have swapped, and the third estimate is, in the limit, at right angles to its target.',
  } as const;
</script>

<Chapter
  claim="The rest cannot be read at all"
  {experiment}
  linkParameters={{ tab: 'dial', 'rotation.turn': String(angleDeg) }}
  credits={{ paper: 'Theorem 3, that with two or more factors the data do not determine the rotation.' }}
>
  <Scene {control} {question} job={rotationJob} height={380}>
    <p>
      The eigenvalues gave away one part of the error. Could a cleverer formula find the other? Take one
      quarter of {formatCount(ASSET_COUNT)} stocks, and freeze every return.
    </p>
    <p>
      The true directions <var>b</var> depend on how the factors vary in the long run, and the quarter shows
      only what they did this time. So change the long run: turn the dial, and the same returns come from a
      world whose second and third directions point elsewhere. The estimates <var>h</var> cannot notice.
    </p>

    {#snippet figure(dial)}
      {const { factorCovariance, factors } = $derived(dial.positions[angleDeg])}
      {#if lesson.revealed}
        {const floorText = $derived(formatDegrees(dial.factors[DIRECTION_INDEX].floorDeg, 0))}
        {const angleText = $derived(formatDegrees(factors[DIRECTION_INDEX].angleDeg, 0))}
        <Figure id="rotation-miss" title="The floor stays at {floorText}; the miss is {angleText}">
          <Chart {...buildDialErrorChart(dial, DIRECTION_INDEX, angleDeg)} title={undefined} height={260} />
        </Figure>
      {/if}
      <Figure
        id="rotation-worlds"
        title="Another world, the same data"
        caption="In this world, factors 2 and 3 have long-run {describeFactorCovariance(
          factorCovariance,
        )}. The disc is their plane from above, in the large-p limit; the estimates fall short of the rim because they point out of it."
        column="16rem"
        panels={[buildRotationPlaneChart(dial, angleDeg), buildDialSpectrumChart(dial)]}
      />
    {/snippet}

    {#snippet explanation()}
      <p>With the dial at an angle <var>a</var>, the large-p error is</p>
      <Formula
        tex={String.raw`\idea{floor}{\text{floor}} + (1 - \idea{floor}{\text{floor}})\,\idea{rotation}{\sin^2 a}`}
      />
      <p>
        Every value from the floor up to 1 goes with the same returns, so no formula that is fed only returns
        can tell you which one holds. With two or more factors, the floor is all that the data can promise.
      </p>
      <p>
        That does not make every turn equally likely. If days are independent draws, as in our simulations,
        small turns are the usual ones. But that is an assumption about the factors, brought from outside.
        Bring their long-run covariance, their path and the loadings’ second moments, and the paper’s Theorem
        1 gives the whole large-p error.
      </p>
    {/snippet}
  </Scene>
</Chapter>
