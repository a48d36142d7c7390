<!-- @component A preview of the user's file, and a control for each parse setting. -->
<script lang="ts">
  import { sort } from 'd3-array';
  import { formatCountWithNoun, formatPercent } from '../../common/format.ts';
  import type { ParseSummary } from '../../io/loaded-market.ts';
  import {
    ADJUSTMENT_COLUMN_LABELS,
    DATE_ORDER_LABELS,
    LAYOUT_LABELS,
    VALUE_LABELS,
  } from '../../io/parse-summary-labels.ts';
  import { SCREEN_SETTING_KEYS, type ImportInput } from '../../settings/import.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import { isAuxiliarySetting } from './auxiliary-files.ts';
  import { importControls as settings, marketStore } from './market-store.svelte.ts';
  import SheetPreview from './SheetPreview.svelte';

  let { reading }: { reading: ParseSummary } = $props();

  const DECIMAL_MARK_LABELS = { point: 'a point: 1,234.5', comma: 'a comma: 1.234,5' };
  const MAX_MISSING_CHOICES = [0, 0.02, 0.05, 0.1, 0.2];
  const formatDetected = (label: string | undefined): string =>
    label === undefined ? 'automatic' : `${label} (found)`;

  /** The `auto` option names the detected value only while the setting is `auto`. */
  function addAutoLabel<Key extends 'layout' | 'values' | 'dateOrder' | 'decimal'>(
    key: Key,
    labels: Record<ParseSummary[Key], string>,
  ): Record<string, string> {
    return {
      ...labels,
      auto: formatDetected(settings.value[key] === 'auto' ? labels[reading[key]] : undefined),
    };
  }

  const getPlaceholder = (key: 'valueColumn' | 'idColumn' | 'dateColumn' | 'sheet'): string =>
    formatDetected(settings.value[key] === undefined ? reading[key] : undefined);
  /** Column settings do not carry over to another layout. */
  const clearColumns = (): ImportInput => ({ valueColumn: undefined, idColumn: undefined });

  const { maxMissing } = $derived(settings.value);
  // Saved settings can hold a value that is not among the choices.
  const maxMissingChoices = $derived(
    sort(new Set([...MAX_MISSING_CHOICES, maxMissing === 'auto' ? 0 : maxMissing])),
  );
  const formatMaxMissing = (fraction = 0): string =>
    fraction === 0
      ? 'none'
      : `${formatPercent(fraction, Number.isInteger(100 * fraction) ? 0 : 1)} of a window`;
  const maxMissingLabels = $derived({
    ...Object.fromEntries(maxMissingChoices.map((fraction) => [fraction, formatMaxMissing(fraction)])),
    auto: formatDetected(
      maxMissing === 'auto' ? formatMaxMissing(marketStore.loaded?.market.panel.maxMissing) : undefined,
    ),
  });

  function resetParseSettings(): void {
    const screenKeys: readonly string[] = SCREEN_SETTING_KEYS;
    const parseFields = settings.fields.filter(
      ({ key }) => !screenKeys.includes(key) && !isAuxiliarySetting(key),
    );
    settings.set(Object.fromEntries(parseFields.map(({ key }) => [key, undefined])));
  }
</script>

<p class="note">
  The top of {reading.file} as it was saved{reading.tables > 1
    ? `, the first of ${formatCountWithNoun(reading.tables, 'table')}`
    : ''}. If a column is marked wrongly, change it below and the {reading.tables > 1
    ? 'files are'
    : 'file is'} read again.
</p>
<SheetPreview preview={reading.preview} label="Preview of the file" />

<div class="controls">
  <Control
    {settings}
    key="layout"
    labels={addAutoLabel('layout', LAYOUT_LABELS)}
    getDependentChanges={clearColumns}
  />
  <Control
    {settings}
    key="valueColumn"
    choices={reading.fields}
    placeholder={reading.valueColumn ? getPlaceholder('valueColumn') : 'every column'}
  />
  <Control {settings} key="values" labels={addAutoLabel('values', VALUE_LABELS)} />
  <Control {settings} key="dateOrder" labels={addAutoLabel('dateOrder', DATE_ORDER_LABELS)} />
  <Control {settings} key="maxMissing" choices={['auto', ...maxMissingChoices]} labels={maxMissingLabels} />
  {#if reading.adjustments || settings.value.adjustmentColumns !== 'auto'}
    <Control {settings} key="adjustmentColumns" labels={ADJUSTMENT_COLUMN_LABELS} />
  {/if}
  {#if reading.sheets.length > 1}
    <Control
      {settings}
      key="sheet"
      choices={[...reading.sheets, '*']}
      labels={{ '*': 'all sheets' }}
      placeholder={reading.tables > 1 ? 'all sheets (found)' : getPlaceholder('sheet')}
    />
  {/if}
  <MoreSettings>
    <Control {settings} key="idColumn" choices={reading.columns} placeholder={getPlaceholder('idColumn')} />
    <Control
      {settings}
      key="dateColumn"
      choices={reading.columns}
      placeholder={getPlaceholder('dateColumn')}
    />
    <Control {settings} key="decimal" labels={addAutoLabel('decimal', DECIMAL_MARK_LABELS)} />
    {#if reading.tables > 1}
      <Control {settings} key="fileDateOrders" placeholder="a.csv=day-first" />
    {/if}
    <Control {settings} key="timeZone" placeholder="as written" />
    <Control {settings} key="duplicates" labels={{ ask: 'ask', first: 'keep first', last: 'keep last' }} />
    <Control {settings} key="badCells" labels={{ ask: 'stop', missing: 'count as missing' }} />
    <Control {settings} key="encoding" />
    <div><button type="button" onclick={resetParseSettings}>Undo all changes</button></div>
  </MoreSettings>
</div>
