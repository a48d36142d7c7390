<script lang="ts">
  import { listPlaneNames, resolvePlaneName } from '../../../presentation/simulation/disk.ts';
  import type { RotationViewSettings } from '../../../settings/simulation-studies.ts';
  import Control from '../../controls/Control.svelte';
  import type { LinkedSettings } from '../../state/settings.svelte.ts';

  type Props = { settings: LinkedSettings<RotationViewSettings>; directionCount: number };

  let { settings, directionCount }: Props = $props();

  const choices = $derived(listPlaneNames(directionCount));
  const labels = $derived(Object.fromEntries(choices.map((name) => [name, name.replace('-', ', ')])));
  const plane = $derived(resolvePlaneName(directionCount, settings.value.plane));
  const value = $derived({ ...settings.value, plane });
</script>

{#if directionCount > 2}<Control settings={{ ...settings, value }} key="plane" {choices} {labels} />{/if}
