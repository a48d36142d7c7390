<script lang="ts">
  import { range } from 'd3-array';
  import { PERIOD_KEY_FUNCTIONS } from '../../engine/panel/calendar.ts';
  import type { Market } from '../../engine/panel/market.ts';
  import {
    countDatesThrough,
    getFirstReturnIndex,
    getWindowLength,
  } from '../../engine/windows/panel-window.ts';
  import Control from '../controls/Control.svelte';
  import MoreSettings from '../controls/MoreSettings.svelte';
  import Slider from '../controls/Slider.svelte';
  import { display } from '../state/display.svelte.ts';
  import type { DiagnosePageSettings } from './settings.ts';

  let { settings, market }: { settings: DiagnosePageSettings; market?: Market } = $props();

  const WINDOWS = [12, 21, 26, 36, 42, 52, 63, 104, 126, 189, 252, 504];
  const panel = $derived(market?.panel);
  const dates = $derived(panel?.dates ?? []);
  const windowLength = $derived(panel && getWindowLength(panel, settings.value));
  const endIndex = $derived(panel ? countDatesThrough(panel, settings.value.end) - 1 : 0);
  const monthEndIndexes = $derived(
    range(panel && windowLength ? getFirstReturnIndex(panel) + windowLength - 1 : 0, dates.length).filter(
      (dateIndex) =>
        dateIndex === dates.length - 1 ||
        PERIOD_KEY_FUNCTIONS.monthly(dates[dateIndex]) !== PERIOD_KEY_FUNCTIONS.monthly(dates[dateIndex + 1]),
    ),
  );

  /** Displays the resolved value of each unset setting. */
  const effectiveValues = $derived({
    ...settings.value,
    window: windowLength,
    end: settings.value.end ?? dates.at(-1),
  });
  const effectiveSettings: DiagnosePageSettings = $derived({ ...settings, value: effectiveValues });
</script>

<div class="controls">
  <Control settings={effectiveSettings} key="window" label="Window, n" stops={WINDOWS} />
  <div>
    <Control settings={effectiveSettings} key="end" />
    {#if monthEndIndexes.length > 1 && display.isControlVisible( { name: 'end', title: 'End date', label: 'End date', collapsed: false } )}
      <Slider
        label="End month"
        stops={monthEndIndexes}
        value={endIndex}
        text={dates[endIndex] ?? ''}
        onchange={(dateIndex, transient) => settings.set({ end: dates[dateIndex] }, { transient })}
      />
    {/if}
  </div>
  <Control {settings} key="factors" label="Factors, k" max={10} />
  <Control {settings} key="demean" />
  <Control {settings} key="standardize" />
  <Control {settings} key="excess" disabled={!market?.riskFree && !settings.value.excess} />
  {#if market?.universe || settings.value.top !== undefined}
    <Control {settings} key="top" placeholder="all" />
  {/if}
  <MoreSettings label="Resampling">
    <Control {settings} key="paths" />
    <Control {settings} key="poolDates" />
    <Control {settings} key="seed" />
  </MoreSettings>
  <MoreSettings>
    <Control {settings} key="screens" />
    <Control {settings} key="commonOnly" disabled={settings.value.top === undefined} />
    <Control {settings} key="solver" />
  </MoreSettings>
</div>
