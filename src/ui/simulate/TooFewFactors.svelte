<!-- @component Replaces a study that needs more true factors than the model has. -->
<script lang="ts">
  import { PER_FACTOR_KEYS } from '../../settings/simulation-design.ts';
  import Notice from '../controls/Notice.svelte';
  import { getExperiment } from './experiment.svelte.ts';

  let { message }: { message: string } = $props();

  const { settings } = getExperiment();

  const FACTOR_KEYS = ['factors', 'fittedFactors', 'factorCorrelations', ...PER_FACTOR_KEYS];
  const defaults = Object.fromEntries(FACTOR_KEYS.map((key) => [key, undefined]));
  const offers = [{ label: 'Use the paper’s three factors', settings: defaults }];
</script>

<Notice finding={{ code: 'too-few-factors', severity: 'note', message, offers }} onfix={settings.set} />
