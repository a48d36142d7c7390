<script lang="ts">
  import { formatSweepHeading } from '../../../presentation/simulation/sweeps.ts';
  import { createSweepSettings, sweepViewSettings } from '../../../settings/simulation-studies.ts';
  import MoreSettings from '../../controls/MoreSettings.svelte';
  import { getExperiment } from '../experiment.svelte.ts';
  import { Control, UnitControl } from './components.ts';
  import Sweep from './Sweep.svelte';

  const experiment = getExperiment();
  const settings = experiment.bindSettings(sweepViewSettings, 'sweep');
  const { assets, dates, heldAssets } = $derived(settings.value);
</script>

<h2>{formatSweepHeading(experiment.model)}</h2>
<p class="prose">
  The bands are the error that Theorem&nbsp;1 predicts for infinitely many stocks: the floor, and rotation on
  top of it. Each path is drawn once at its largest size, and the smaller sizes are cut from it.
</p>
<div class="controls">
  <UnitControl />
  <MoreSettings label="Sizes of the sweeps">
    <Control {settings} key="assets" />
    <Control {settings} key="dates" />
    <Control {settings} key="heldAssets" />
  </MoreSettings>
</div>

<Sweep over="assets" settings={createSweepSettings(experiment.model, { assets })} />
<Sweep over="dates" settings={createSweepSettings(experiment.model, { assets: [heldAssets], dates })} />
