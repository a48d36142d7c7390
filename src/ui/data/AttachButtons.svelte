<!-- @component A button for each auxiliary role that a newly opened file can take in the user's market. -->
<script lang="ts">
  import type { LoadRequest } from '../../io/stored-market.ts';
  import { AUXILIARY_LABELS, type AuxiliaryRole } from './auxiliary-files.ts';
  import { marketStore } from './market-store.svelte.ts';

  let { request, roles }: { request: LoadRequest; roles: AuxiliaryRole[] } = $props();
</script>

{#each roles as role (role)}
  {const replaced = $derived(marketStore.userMarket?.files[role])}
  <button type="button" onclick={() => marketStore.attachFile(role, request)}>
    Use as the {AUXILIARY_LABELS[role]}{replaced && `, instead of ${replaced.name}`}
  </button>
{/each}
