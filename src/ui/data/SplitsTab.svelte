<!-- @component Every large move, with a checkbox that repairs it or leaves it as the file has it. -->
<script lang="ts">
  import { sort } from 'd3-array';
  import { formatCount, formatCountWithNoun } from '../../common/format.ts';
  import { getRepairKey, settleRepairs, type Repair } from '../../engine/panel/repairs.ts';
  import type { LoadedMarket } from '../../io/loaded-market.ts';
  import { formatRepairsHeadline } from '../../presentation/data/summary.ts';
  import { buildRepairsTable, REPAIR_KIND_LABELS } from '../../presentation/data/tables.ts';
  import Segmented from '../controls/Segmented.svelte';
  import AssetTable from './AssetTable.svelte';
  import { importControls as settings } from './market-store.svelte.ts';

  let { loaded }: { loaded: LoadedMarket } = $props();

  const POLICIES = [
    { value: 'none', label: 'Adjust none', adjustSplits: false },
    { value: 'auto', label: 'On strong evidence', adjustSplits: undefined },
    { value: 'all', label: 'Adjust all', adjustSplits: true },
  ];

  let selectedKey = $state<string>();
  let requestedKind = $state<string>();

  const repairsByKind = $derived(Object.groupBy(loaded.quality.repairs, ({ kind }) => kind));
  const kindOptions = $derived(
    (Object.keys(REPAIR_KIND_LABELS) as Repair['kind'][]).flatMap((value) => {
      const count = repairsByKind[value]?.length;
      return count ? [{ value, label: `${REPAIR_KIND_LABELS[value]} (${formatCount(count)})` }] : [];
    }),
  );
  const kind = $derived(
    (kindOptions.find(({ value }) => value === requestedKind) ?? kindOptions.at(0))?.value,
  );
  // The order must not depend on the choices, or a row would move when its checkbox is clicked.
  const rows = $derived(
    sort((kind && repairsByKind[kind]) ?? [], ({ move }) => Math.min(1 + move, 1 / (1 + move))),
  );
  const selectedRow = $derived(rows.find((repair) => getRepairKey(repair) === selectedKey) ?? rows[0]);
  const { adjustSplits, notSplits, repairMoves } = $derived(settings.value);
  const choiceCount = $derived(notSplits.length + repairMoves.length);

  /** A choice shows at once, while the files are still being read again. */
  function isApplied(repair: Repair): boolean {
    const key = getRepairKey(repair);
    return repairMoves.includes(key) || (repair.applied && !notSplits.includes(key));
  }

  function setApplied(repair: Repair, applied: boolean): void {
    selectedKey = getRepairKey(repair);
    settings.set(settleRepairs(settings.value, [repair], applied));
  }

  function setPolicy(selected: string): void {
    settings.set({ adjustSplits: POLICIES.find(({ value }) => value === selected)?.adjustSplits });
  }
</script>

<h2>{formatRepairsHeadline(loaded.quality)}</h2>
<p class="prose">
  An unadjusted two-for-one split poses as a loss of 50%. So does a failed drug trial, but a split lands on a
  usual ratio and is followed by ordinary days. A move is repaired when that evidence is strong, and a
  backtest tries the doubtful ones both ways.
</p>
{#if kind}
  {#if !loaded.synthetic}
    <div class="row">
      <Segmented
        label="Which splits to adjust"
        options={POLICIES}
        value={POLICIES.find((policy) => policy.adjustSplits === adjustSplits)?.value}
        onchange={setPolicy}
      />
      {#if choiceCount > 0}
        <button type="button" onclick={() => settings.set({ notSplits: [], repairMoves: [] })}>
          Undo {formatCountWithNoun(choiceCount, 'choice')}
        </button>
      {/if}
    </div>
  {/if}
  {#if kindOptions.length > 1}
    <div class="row">
      <Segmented
        label="What to list"
        options={kindOptions}
        value={kind}
        onchange={(value) => (requestedKind = value)}
      />
    </div>
  {/if}

  <AssetTable
    panel={loaded.market.panel}
    table={buildRepairsTable(rows)}
    file="{kind}s.csv"
    {selectedRow}
    onselect={(repair) => (selectedKey = getRepairKey(repair))}
  >
    {#snippet adjustCell(repair)}
      <input
        type="checkbox"
        aria-label="Adjust {repair.security} on {repair.date}"
        checked={isApplied(repair)}
        disabled={loaded.synthetic}
        onchange={({ currentTarget }) => setApplied(repair, currentTarget.checked)}
      />
    {/snippet}
  </AssetTable>
{/if}

<style>
  .row {
    margin-block: var(--space-3);
  }
</style>
