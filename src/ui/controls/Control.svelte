<!-- @component The control for one setting, chosen and labelled from its schema. -->
<script lang="ts" generics="T extends Record<string, unknown>">
  import { hasContext } from 'svelte';
  import type { SettingField } from '../../settings/schema.ts';
  import { COLLAPSED_CONTEXT, display } from '../state/display.svelte.ts';
  import {
    computeSliderStops,
    formatControlError,
    formatInputValue,
    parseInputValue,
    type SliderRange,
  } from '../state/setting-values.ts';
  import type { LinkedSettings } from '../state/settings.svelte.ts';
  import CheckboxGroup from './CheckboxGroup.svelte';
  import HelpPopover from './HelpPopover.svelte';
  import Segmented from './Segmented.svelte';
  import Slider from './Slider.svelte';
  import Switch from './Switch.svelte';

  /** A number gets a slider when `max` or `stops` is given. Typed values may exceed them. */
  interface Props extends Partial<Omit<SliderRange, 'integer'>> {
    settings: LinkedSettings<T>;
    key: keyof T & string;
    /** Edits one element of a list. */
    index?: number;
    label?: string;
    stops?: readonly number[];
    /** Displays a fraction as a percentage. */
    percent?: boolean;
    unit?: string;
    /** Offers only these values. */
    choices?: readonly (string | number)[];
    /** Display labels by choice. */
    labels?: Record<string, string>;
    getColor?: (choice: string) => string;
    /** What an optional setting means when it is empty. */
    placeholder?: string;
    /** Other settings that must change with this one. */
    getDependentChanges?: (value: never) => Partial<T>;
    disabled?: boolean;
  }

  let { settings, key, index, percent, labels, placeholder, disabled, ...props }: Props = $props();

  const MAX_SEGMENTED_TEXT_LENGTH = 30;
  const id = $props.id();
  const collapsed = hasContext(COLLAPSED_CONTEXT);

  const schemaField = $derived(settings.fields.find((field) => field.key === key) as SettingField);
  const field = $derived(index === undefined ? schemaField : { ...schemaField, list: false });
  const label = $derived(props.label ?? field.title);
  const stored = $derived(settings.value[key]);
  const value = $derived(index === undefined ? stored : (stored as unknown[] | undefined)?.[index]);
  const scale = $derived(percent ? 100 : 1);
  const unit = $derived(percent ? '%' : props.unit);
  const text = $derived(formatInputValue(value, scale));
  const isNumber = $derived(!field.list && (field.type === 'integer' || field.type === 'number'));
  const stops = $derived.by(() => {
    const { min = field.min ?? 0, max, step, log } = props;
    if (!isNumber) return undefined;
    if (props.stops || max === undefined) return props.stops;
    return computeSliderStops({ min, max, step, log, integer: field.type === 'integer' });
  });
  const options = $derived(
    (props.choices ?? field.choices)?.map((value) => ({ value, label: labels?.[value] ?? String(value) })),
  );
  const optionTextLength = $derived(options?.map(({ label }) => label).join('  ').length ?? 0);
  const optional = $derived(field.default === undefined);

  let lastError = $state.raw<{ settingsValue: T; message: string; inputText?: string }>();
  const error = $derived(lastError?.settingsValue === settings.value ? lastError : undefined);

  const name = $derived(settings.prefix + field.name);
  const registration = $derived({ name, title: field.title, label, collapsed });
  $effect(() => display.registerControl(registration));

  function setValue(next: unknown, transient = false, inputText?: string): void {
    const nextValue =
      index === undefined
        ? next
        : ((stored ?? []) as unknown[]).toSpliced(index, 1, next ?? (field.default as unknown[])?.[index]);
    const changes = { [key]: nextValue, ...props.getDependentChanges?.(next as never) };
    const finding = settings.set(changes, { transient });
    const message = finding && formatControlError(finding, label, scale);
    lastError = message ? { settingsValue: settings.value, message, inputText } : undefined;
    // If a drag ends on a rejected value, commit its last valid value to the history.
    if (finding && !transient) settings.set({});
  }

  function onTextChange({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    // While a year is being typed, a date input reports 0002, 0020 and 0202.
    if (field.type === 'date' && (input.validity.badInput || input.value.startsWith('0'))) return;
    setValue(parseInputValue(field, input.value, scale), false, input.value);
    if (!error && field.type !== 'date') input.value = text;
  }
</script>

{#snippet help()}
  {#if field.description}<HelpPopover term={label}>{field.description}</HelpPopover>{/if}
{/snippet}

{#snippet textInput()}
  <input
    {id}
    type={field.type === 'date' ? 'date' : 'text'}
    inputmode={field.type === 'integer' && !field.list && (field.min ?? -1) >= 0 ? 'numeric' : undefined}
    autocomplete="off"
    value={error?.inputText ?? text}
    {placeholder}
    {disabled}
    aria-invalid={!!error}
    aria-describedby={error && `${id}-error`}
    onchange={onTextChange}
  />
{/snippet}

{#if display.isControlVisible(registration)}
  <div class={['control stack', { disabled, 'keep-in-embed': display.selectedControls?.includes(name) }]}>
    {#if field.type === 'boolean'}
      <div class="header">
        <Switch {label} checked={!!value} {disabled} onchange={setValue} />{@render help()}
      </div>
    {:else if options && field.list}
      <div class="header">{label}{@render help()}</div>
      <CheckboxGroup
        {label}
        options={options as { value: string; label: string }[]}
        values={(value ?? []) as string[]}
        getColor={props.getColor}
        {disabled}
        onchange={setValue}
      />
    {:else if options && !optional && options.length <= 5 && optionTextLength <= MAX_SEGMENTED_TEXT_LENGTH}
      <div class="header">{label}{@render help()}</div>
      <Segmented {label} {options} value={value as string | number} {disabled} onchange={setValue} />
    {:else if options}
      <div class="header"><label for={id}>{label}</label>{@render help()}</div>
      <select
        {id}
        {disabled}
        bind:value={() => value ?? '', (selected) => setValue(selected === '' ? undefined : selected)}
      >
        {#if optional}<option value="">{placeholder ?? 'automatic'}</option>{/if}
        {#each options as option (option.value)}<option value={option.value}>{option.label}</option>{/each}
      </select>
    {:else if isNumber}
      <div class="header">
        <label for={id}>{label}</label>{@render help()}
        <span class="number" style:--char-count={Math.max(5, (text || placeholder || '').length)}>
          {@render textInput()}{unit}
        </span>
      </div>
      {#if stops}
        <Slider
          {label}
          {stops}
          value={Number(value ?? stops[0])}
          text="{text}{unit ?? ''}"
          {disabled}
          onchange={setValue}
        />
      {/if}
    {:else}
      <div class="header"><label for={id}>{label}{unit ? ` (${unit})` : ''}</label>{@render help()}</div>
      {@render textInput()}
    {/if}
    {#if error}<p id="{id}-error" class="field-error" role="alert">{error.message}</p>{/if}
  </div>
{/if}

<style>
  .control {
    gap: 0.2rem;
    font: var(--text-s) / 1.3 var(--sans);
  }

  .disabled {
    color: var(--muted);
  }

  .header {
    display: flex;
    align-items: center;
    min-height: 1.5rem;
    font-weight: 500;
  }

  .number {
    display: flex;
    flex: none;
    gap: 0.3em;
    align-items: center;
    margin-left: auto;
    color: var(--muted);
    font-weight: 400;

    input {
      width: calc(var(--char-count) * 1ch + 1.3em);
      max-width: 9rem;
      min-height: 1.7rem;
      color: var(--ink);
      text-align: right;
    }
  }
</style>
