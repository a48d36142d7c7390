<!-- @component Asks what new files are for, when the user already has a market. -->
<script lang="ts">
  import type { Finding } from '../../common/finding.ts';
  import type { PersistedMarket } from '../../io/stored-market.ts';
  import { formatAssetCount } from '../../presentation/data/summary.ts';
  import Notice from '../controls/Notice.svelte';
  import { describeIncompatibility } from './add-files.ts';
  import AttachButtons from './AttachButtons.svelte';
  import { AUXILIARY_LABELS, type AuxiliaryRole } from './auxiliary-files.ts';
  import { marketStore } from './market-store.svelte.ts';

  let { current, incoming }: { current: PersistedMarket; incoming: PersistedMarket } = $props();

  const { panel } = $derived(incoming.loaded.market);
  const isSingleSeries = $derived(panel.assets.length === 1 && incoming.files.prices.length === 1);
  const incompatibility = $derived(describeIncompatibility(current.loaded, incoming.loaded));
  const auxiliaryLabels = $derived(
    Object.entries(AUXILIARY_LABELS)
      .filter(([role]) => current.files[role as AuxiliaryRole])
      .map(([, label]) => label),
  );

  const finding: Finding = $derived({
    code: 'incoming-files',
    severity: 'note',
    message: [
      `${incoming.loaded.name} has ${isSingleSeries ? 'one series' : formatAssetCount(panel)}, ${panel.dates[0]} to ${panel.dates.at(-1)}.`,
      incompatibility,
      `How should it be used? Replacing removes ${current.loaded.name}${auxiliaryLabels.length > 0 ? `, with its ${new Intl.ListFormat('en-GB').format(auxiliaryLabels)},` : ''} from this browser.`,
    ].join(' '),
  });
</script>

<!-- The group takes the focus instead of a button, so that a stray Enter answers nothing. -->
<!-- svelte-ignore a11y_no_noninteractive_element_interactions (Escape bubbles from the buttons) -->
<div
  role="group"
  aria-label={finding.message}
  tabindex="-1"
  onkeydown={({ key }) => key === 'Escape' && marketStore.discardIncoming()}
  {@attach (node) => incoming && node.focus()}
>
  <Notice {finding} isQuestion>
    {#if isSingleSeries}<AttachButtons request={incoming} roles={['benchmark', 'riskFree']} />{/if}
    {#if !incompatibility}
      <button type="button" onclick={() => marketStore.addIncoming()}>Add to my data</button>
    {/if}
    <button type="button" onclick={() => marketStore.replaceWithIncoming()}>Replace my data</button>
    <button type="button" class="quiet" onclick={() => marketStore.discardIncoming()}>Cancel</button>
  </Notice>
</div>

<style>
  div {
    outline: none;
    overflow-wrap: anywhere;
  }
</style>
