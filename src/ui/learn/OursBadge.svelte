<!-- @component Marks what goes beyond the sources. -->
<script lang="ts"></script>

<span title="Our addition, not a result of the paper">ours</span>

<style>
  span {
    padding: 0.05em 0.45em;
    border: 1px solid var(--edge);
    border-radius: 1em;
    color: var(--muted);
    font: 600 0.62em / 1 var(--sans);
    letter-spacing: 0.06em;
    text-transform: uppercase;
    vertical-align: 0.15em;
  }
</style>
