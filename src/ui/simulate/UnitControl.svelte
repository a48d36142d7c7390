<script lang="ts">
  import Control from '../controls/Control.svelte';
  import { getExperiment } from './experiment.svelte.ts';

  const experiment = getExperiment();
</script>

<Control settings={experiment.view} key="unit" labels={{ degrees: 'Degrees', sin2: 'sin²' }} />
