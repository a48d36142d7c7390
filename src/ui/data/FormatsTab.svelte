<script lang="ts">
  import { MAX_CELL_COUNT } from '../../io/limits.ts';

  const LAYOUTS = [
    {
      title: 'A column per security',
      description: 'Or turned over, with the dates across.',
      example: 'date,ALFA,BRVO\n2024-01-02,18.01,244.90\n2024-01-03,17.87,246.99',
    },
    {
      title: 'A row per value',
      description: 'In any column order, as from CRSP or Compustat.',
      example: 'date,ticker,close\n2024-01-02,ALFA,18.01\n2024-01-02,BRVO,244.90',
    },
    {
      title: 'A file per security',
      description: 'Many files, a folder or a zip, each named after its ticker.',
      example: 'Date,Open,Close,Adj Close\n2024-01-02,18.10,18.01,17.65\n2024-01-03,18.02,17.87,17.51',
    },
  ];
</script>

<h2>Bring the file as you have it</h2>
<p class="prose">
  Closes or returns; daily, weekly or monthly; as CSV, TSV, gzip, zip, xlsx or Parquet, up to {MAX_CELL_COUNT /
    1e6}
  million cells. Titles, notes, decimal commas and most ways of writing a date are understood. When a file could
  mean two things, you are asked.
</p>
<div class="columns" style:--column="17rem">
  {#each LAYOUTS as { title, description, example } (title)}
    <div class="card">
      <h3>{title}</h3>
      <pre>{example}</pre>
      <p class="note">{description}</p>
    </div>
  {/each}
</div>

<style>
  h3,
  .note {
    margin: 0;
  }

  pre {
    margin-block: var(--space-3);
    font: var(--text-xs) / 1.6 var(--mono);
    white-space: pre-wrap;
  }
</style>
