<script lang="ts">
  import { formatCount, formatPercent } from '../../../common/format.ts';
  import { compareWithPublished, isPaperModel } from '../../../engine/simulation/published.ts';
  import { samplesOf } from '../../../engine/simulation/samples.ts';
  import { buildFanChart } from '../../../presentation/simulation/fan.ts';
  import { formatEstimateParts, formatDirection } from '../../../presentation/simulation/format.ts';
  import { quarterSettings } from '../../../settings/lesson.ts';
  import { resolveSettings } from '../../../settings/schema.ts';
  import { simulationSettings } from '../../../settings/simulation.ts';
  import Stat from '../../controls/Stat.svelte';
  import { Chapter, Chart, Figure, Formula, JobResult, Scene } from '../components.ts';
  import { createSimulationJob, getLesson } from '../lesson.svelte.ts';

  const PAPER = resolveSettings(simulationSettings);
  const CLOSE_ANGLE_DEG = 30;
  const formatWholePercent = (fraction: number): string => formatPercent(fraction, 0);
  const countCloseAngles = (angles: Float64Array): number => angles.filter((x) => x < CLOSE_ANGLE_DEG).length;
  const [market, second, third] = PAPER.factorVolatilities.map(formatWholePercent);

  const lesson = getLesson();
  const settings = lesson.bindSettings(quarterSettings);
  const control = { settings, key: 'noise', percent: true, min: 0.02, max: 0.8, step: 0.02 } as const;
  const experiment = $derived({ specificVolatility: settings.value.noise, seed: lesson.seed });
  const simulationJob = createSimulationJob(() => experiment);
  const question = {
    prompt: `The figure shows means. With the paper’s ${formatWholePercent(PAPER.specificVolatility)} of noise, how often does the third direction land within ${CLOSE_ANGLE_DEG}° of the truth?`,
    options: ['Almost never', 'About one time in five', 'About half of the time'],
    correct: 'a',
    rationale:
      'The mean is not the work of a few unlucky quarters. The whole pile stands far from the truth.',
  } as const;
</script>

<Chapter
  claim="A quarter’s data leave the directions 17°, 39° and about 50° off"
  {experiment}
  credits={{
    paper: 'the model, and the three angles in the heading, from 1,000 paths on one draw of loadings.',
    review: 'the published figures as we quote them.',
    ours: 'drawing new loadings for every quarter, so that no single draw tilts the means.',
  }}
>
  <Scene {control} {question} job={simulationJob} height={420}>
    <p>
      In a real market nobody knows the true directions, so we build one, as a paper by Bernstein and
      colleagues does. It has {PAPER.assets[0]} stocks and three factors, with yearly volatilities of {market},
      {second} and {third}. A day’s returns are loadings times factor returns, plus each stock’s own noise:
    </p>
    <Formula tex="y = Bf + z" />
    <p>
      The true directions are what PCA would find in <var>Bf</var>, the part without noise, given endless
      days. Give it a noisy quarter of a year, {PAPER.dates[0]} days, and measure its three misses. Then do it {formatCount(
        PAPER.paths,
      )} times.
    </p>

    {#snippet figure({ cells, samples, settings: inputs })}
      {const published = $derived(isPaperModel(inputs) ? compareWithPublished(cells) : [])}
      <Figure id="quarter-misses" title="How far each estimate points from its true direction">
        <div class="fans">
          {#each cells[0].factors as { angleDeg }, j (j)}
            {const angles = $derived(
              samplesOf(samples[0], 'angleDeg', j).subarray(0, lesson.revealed ? undefined : 0),
            )}
            <div>
              <Stat label={formatDirection(j)} {...formatEstimateParts(angleDeg)}>
                {published[j] ? `published ${published[j].published}°` : 'not published'}
              </Stat>
              <Chart
                {...buildFanChart({
                  angles,
                  mean: angleDeg.mean,
                  published: published.at(j)?.published,
                  finalPathCount: inputs.paths,
                })}
                label={formatDirection(j)}
              />
            </div>
          {/each}
        </div>
        {#snippet caption()}
          The arrow is the mean of {formatCount(cells[0].paths)} quarters, ± one standard error.
          {lesson.revealed ? 'Faint rays are single quarters, which pile up on the rim.' : ''}

          {#if published.length > 0}The diamonds are the paper’s means, from draws of its own, so ours land
            near them and not on them.{/if}
        {/snippet}
      </Figure>
    {/snippet}

    {#snippet explanation()}
      <JobResult job={simulationJob} height={110}>
        {#snippet children({ cells: [cell], samples: [samples], settings: inputs })}
          {const closeCount = $derived(countCloseAngles(samplesOf(samples, 'angleDeg', 2)))}
          <p>
            With {formatWholePercent(inputs.specificVolatility)} of noise, the third direction came within
            {CLOSE_ANGLE_DEG}° in <strong>{formatCount(closeCount)}</strong> of {formatCount(cell.paths)} quarters.
            Its mean error is {formatWholePercent(cell.factors[2].total.mean)}: that much of the estimate, in
            squared length, points somewhere else.
          </p>
        {/snippet}
      </JobResult>
      <p>
        The weaker the factor, the wider its miss. Now turn the noise right down. The misses shrink, but not
        to zero, so noise cannot be their only cause.
      </p>
    {/snippet}
  </Scene>
</Chapter>

<style>
  .fans {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: var(--space-3);
    padding-bottom: var(--space-4);
  }
</style>
