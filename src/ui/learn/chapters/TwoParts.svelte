<script lang="ts">
  import { range, sort } from 'd3-array';
  import { formatDegrees, formatNumber } from '../../../common/format.ts';
  import { samplesOf, type Samples } from '../../../engine/simulation/samples.ts';
  import { buildArrayTable } from '../../../presentation/table.ts';
  import type { JobContext } from '../../../runtime/pool.ts';
  import { runSimulation, type Simulation } from '../../../runtime/simulation/simulate.ts';
  import { RANKED_QUARTER_COUNT, twoPartsSettings } from '../../../settings/lesson.ts';
  import { createJob } from '../../state/job.svelte.ts';
  import { Chapter, Figure, Formula, JobResult, Scene } from '../components.ts';
  import { getLesson } from '../lesson.svelte.ts';
  import SpanFigure from '../SpanFigure.svelte';

  const DIRECTION_INDEX = 2;
  const ANGLE_COLUMNS = ['Out of subspace', 'Rotation', 'Whole miss'].map((label) => ({
    label,
    format: formatDegrees,
  }));
  const lesson = getLesson();
  const settings = lesson.bindSettings(twoPartsSettings);
  const control = { settings, key: 'rank', max: RANKED_QUARTER_COUNT } as const;
  const experiment = $derived({ paths: RANKED_QUARTER_COUNT, seed: lesson.seed });
  // Partial results are disabled: among fewer paths, the same rank would select a different path.
  const simulationJob = createJob(
    () => experiment,
    (input, context: JobContext<Simulation>) => runSimulation(input, { ...context, onPartial: undefined }),
  );

  const cameraPresets = $derived.by(() => {
    // A camera perpendicular to the projection shows the out-of-subspace angle without foreshortening.
    const { result } = simulationJob;
    const yaw = -Math.round(result ? readMeasure(result.samples, 'rotationDeg') : 0);
    return {
      'From above': { yaw, pitch: 90 },
      'From the side': { yaw, pitch: 0 },
      'At a slant': { yaw: undefined, pitch: undefined },
    };
  });

  /** Reads `measure` on the path whose rotation has the selected rank. */
  function readMeasure([samples]: Samples[], measure: Parameters<typeof samplesOf>[1]): number {
    const rotations = samplesOf(samples, 'rotation', DIRECTION_INDEX);
    const pathIndex = sort(range(RANKED_QUARTER_COUNT), (i) => rotations[i])[settings.value.rank - 1];
    return samplesOf(samples, measure, DIRECTION_INDEX)[pathIndex];
  }

  const question = {
    prompt:
      'The figure shows both angles. How large is the whole miss, from the estimate to the true direction?',
    options: ['Their sum', 'More than either, but less than their sum', 'The larger of the two'],
    correct: 'b',
    rationale:
      'The two turns are at right angles to each other, so they combine much like the sides of a right triangle.',
  } as const;
</script>

<Chapter
  claim="The error has two parts"
  {experiment}
  linkParameters={{ tab: 'rotation' }}
  credits={{ paper: 'the split of the error into an out-of-subspace part and a rotation.' }}
>
  <Scene {control} {question} job={simulationJob} height={520}>
    <p>
      The three true directions span a thin slice of the space of 500 stocks: the <em>true span</em>, or true
      subspace, drawn here as a plane. An estimate can go wrong in two ways.
    </p>
    <p>
      It can rise <strong>out of the subspace</strong>, toward directions that hold only noise. And its
      projection, the shadow that it casts on the span, can point the wrong way, mixing one true factor with
      the others. That is <strong>rotation</strong>.
    </p>

    {#snippet actions()}
      <div class="row" role="group" aria-label="Viewpoint" style:gap="0">
        {#each Object.entries(cameraPresets) as [name, camera] (name)}
          <button type="button" class="quiet" onclick={() => settings.set(camera)}>{name}</button>
        {/each}
      </div>
    {/snippet}

    {#snippet figure({ samples })}
      {const outOfSubspaceDeg = $derived(readMeasure(samples, 'outOfSubspaceDeg'))}
      {const rotationDeg = $derived(readMeasure(samples, 'rotationDeg'))}
      {const angleDeg = $derived(lesson.revealed ? readMeasure(samples, 'angleDeg') : undefined)}
      <Figure
        id="parts-span"
        title="The third estimate: {formatDegrees(
          outOfSubspaceDeg,
          0,
        )} out of the subspace, rotated by {formatDegrees(rotationDeg, 0)}"
        caption="Drag the figure, or give it the focus and use the arrow keys. These three arrows need only three of the 500 dimensions, so they stand at their true angles."
        table={() => buildArrayTable('Angles', ANGLE_COLUMNS, [[outOfSubspaceDeg, rotationDeg, angleDeg]])}
      >
        <SpanFigure
          angles={{ outOfSubspaceDeg, rotationDeg, angleDeg }}
          camera={settings.value}
          onrotate={({ yaw, pitch }, transient) => settings.set({ yaw, pitch }, { transient })}
        />
      </Figure>
    {/snippet}

    {#snippet explanation()}
      <p>
        Write each part as an error, the squared sine of its angle. Rotation then takes its share of what is
        left:
      </p>
      <Formula
        tex={String.raw`\text{error} = \idea{out-of-subspace}{\text{out}} + (1 - \idea{out-of-subspace}{\text{out}}) \times \idea{rotation}{\text{rotation}}`}
      />
      <JobResult job={simulationJob} height={60}>
        {#snippet children({ samples })}
          {const outOfSubspace = $derived(readMeasure(samples, 'outOfSubspace'))}
          <p>
            Here that is {formatNumber(outOfSubspace, 3)} + {formatNumber(1 - outOfSubspace, 3)} ×
            {formatNumber(readMeasure(samples, 'rotation'), 3)} ≈ {formatNumber(
              readMeasure(samples, 'total'),
              3,
            )}, a miss of <strong>{formatDegrees(readMeasure(samples, 'angleDeg'), 0)}</strong>. The formula
            is exact, for any number of stocks and days.
          </p>
        {/snippet}
      </JobResult>
      <p>
        Slide through the quarters. Rotation runs from almost nothing toward a swap of two factors, while the
        estimate stays well clear of the plane. Noise lifts it. Rotation needs no noise: over a short sample
        the factors themselves look correlated, or out of order.
      </p>
    {/snippet}
  </Scene>
</Chapter>
