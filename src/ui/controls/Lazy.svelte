<!-- @component Loads a module on demand and renders it inside an error boundary. -->
<script lang="ts" module>
  export const LOAD_ERROR: Finding = {
    code: 'not-loaded',
    severity: 'error',
    message: 'This part of the lab could not be loaded: the connection may be down, or the lab was updated.',
    remedy: 'Reload the page; the address keeps your settings.',
  };
</script>

<script lang="ts" generics="Module">
  import type { Snippet } from 'svelte';
  import { convertErrorToFinding, type Finding } from '../../common/finding.ts';
  import Notice from './Notice.svelte';

  let { load, children }: { load: () => Promise<Module>; children: Snippet<[Module]> } = $props();
</script>

{#await load()}
  <p class="note" aria-busy="true">Loading…</p>
{:then module}
  <svelte:boundary onerror={(error) => console.error(error)}>
    {@render children(module)}
    {#snippet failed(error, reset)}
      <Notice finding={convertErrorToFinding(error)}>
        <button type="button" onclick={reset}>Try again</button>
      </Notice>
    {/snippet}
  </svelte:boundary>
{:catch}
  <Notice finding={LOAD_ERROR}>
    <button type="button" onclick={() => location.reload()}>Reload</button>
  </Notice>
{/await}

<style>
  p {
    animation: appear 0.3s step-end;
  }
</style>
