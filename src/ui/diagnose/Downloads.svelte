<!-- @component One download button per file. The content is generated on click. -->
<script lang="ts">
  import { downloadFile } from '../controls/download.ts';

  let { files }: { files: Record<string, () => string> } = $props();
</script>

{#each Object.entries(files) as [name, formatFile] (name)}
  <button
    type="button"
    class="quiet screen-only"
    aria-label="Download {name}"
    onclick={() => downloadFile(`eigenfloor-${name}`, formatFile())}
  >
    ↓ {name}
  </button>
{/each}
