<script lang="ts">
  import { formatCount, formatDegrees, formatPercent } from '../../../common/format.ts';
  import { samplesOf } from '../../../engine/simulation/samples.ts';
  import { computeAccuracy } from '../../../engine/simulation/summary.ts';
  import { buildNoiseFractionChart, buildSpectrumChart } from '../../../presentation/lesson/one-quarter.ts';
  import { buildFloorAccuracyChart } from '../../../presentation/simulation/scatter.ts';
  import { floorChapterSettings } from '../../../settings/lesson.ts';
  import { Chapter, Figure, Formula, JobResult, JobStatus, OursBadge, Scene } from '../components.ts';
  import { createSimulationJob, createTaskJob, getLesson } from '../lesson.svelte.ts';

  const ASSET_COUNTS = [100, 200, 500, 1000, 2000, 5000, 10_000];
  const lesson = getLesson();
  const settings = lesson.bindSettings(floorChapterSettings);
  const control = { settings, key: 'stocks', stops: ASSET_COUNTS } as const;
  const experiment = $derived({
    assets: [settings.value.stocks],
    paths: 400,
    corrected: true,
    crossValidated: true,
    seed: lesson.seed,
  });
  const quarterJob = createTaskJob('lesson.analyzeQuarter', () => [experiment]);
  const simulationJob = createSimulationJob(() => (lesson.revealed ? experiment : undefined));
  const question = {
    prompt:
      'Five hundred is not endless. As a reading of the third direction’s out-of-subspace error, the floor at 500 stocks is…',
    options: ['Too low', 'Right on average', 'Too high'],
    correct: 'a',
    rationale:
      'With few stocks the noise eigenvalues spread out, and PCA adds the luckiest noise to a weak factor’s bar.',
  } as const;
</script>

<Chapter
  claim="The floor can be read from the eigenvalues"
  {experiment}
  linkParameters={{ tab: 'floor' }}
  credits={{
    paper: 'Theorem 2, that the floor and the out-of-subspace error have the same limit.',
    transform: 'the tool behind the corrected floor.',
    ours: 'the corrected floor and the cross-validated estimate, which the paper does not have.',
  }}
>
  <Scene {control} {question} job={quarterJob} height={360}>
    <p>
      So far we have needed the truth to measure a miss. Now put it away, and look only at one quarter’s
      eigenvalues <var>θ</var>. Three belong to factors. The rest are noise, and their mean is the
      <em>noise level</em>, <var>ℓ</var>.
    </p>
    <p>
      The same noise sits inside the three kept bars. Its share of each is our reading of that direction’s
      floor:
    </p>
    <Formula tex={String.raw`\idea{floor}{\text{floor}_j} = \frac{\ell}{\theta_j}`} />
    <p>
      As stocks are added without end, this ratio becomes the out-of-subspace error. Rotation can only add to
      that, so the whole error cannot be less. That holds in the limit, hence its full name: the <em>
        large-p floor
      </em>.
    </p>

    {#snippet customFigures()}
      {#if lesson.revealed}
        <JobResult job={simulationJob} height={400}>
          {#snippet children({ samples: [samples], cells: [cell] })}
            <Figure
              id="floor-accuracy"
              title="Checked against the truth, in {formatCount(cell.paths)} quarters"
              caption="A dot under the diagonal is a reading that is too low."
              column="16rem"
              panels={[
                buildFloorAccuracyChart(samples, 0, 'degrees'),
                buildFloorAccuracyChart(samples, 2, 'degrees'),
              ]}
            />
          {/snippet}
        </JobResult>
        <JobStatus job={simulationJob} />
      {/if}
    {/snippet}

    {#snippet figure(quarter)}
      <Figure
        id="floor-spectrum"
        title="One quarter’s eigenvalues, and the three floors that they give"
        column="100%"
        panels={[buildSpectrumChart(quarter), buildNoiseFractionChart(quarter)]}
      />
    {/snippet}

    {#snippet explanation()}
      <JobResult job={simulationJob} height={300}>
        {#snippet children({ samples: [samples], cells: [{ assets, factors }] })}
          {const { floorDeg, outOfSubspaceDeg, correctedFloorDeg, estimatedErrorDeg, angleDeg } = $derived(
            factors[2],
          )}
          {const { above } = $derived(
            computeAccuracy(samplesOf(samples, 'floor'), samplesOf(samples, 'total')),
          )}
          <p>
            At {formatCount(assets)} stocks the third floor averages
            <strong>{formatDegrees(floorDeg.mean)}</strong>, and the true angle out of the subspace
            <strong>{formatDegrees(outOfSubspaceDeg.mean)}</strong>. The corrected floor <OursBadge /> uses the
            spread of the noise eigenvalues as well as their mean, and gives
            <strong>{formatDegrees(correctedFloorDeg?.mean)}</strong>. It is not a bound.
          </p>
          <p>
            The cross-validated estimate <OursBadge /> goes further: it measures each day’s noise on a fit that
            has not seen that day, and gives <strong>{formatDegrees(estimatedErrorDeg?.mean)}</strong>. Here
            that gains little, but the days of a real market differ, so it is the number that Diagnose leads
            with.
          </p>
          <p>
            None of the three is the whole miss, which averages {formatDegrees(angleDeg.mean)}. Nor is the
            floor a guarantee for a single sample: it was above the first direction’s whole error in
            {formatPercent(above, 0)} of these quarters. Add stocks, and the dots close on the line.
          </p>
        {/snippet}
      </JobResult>
    {/snippet}
  </Scene>
</Chapter>
