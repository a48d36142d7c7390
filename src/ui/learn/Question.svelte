<!-- @component A multiple-choice question. Answering it reveals the rest of the chapter. -->
<script lang="ts">
  import { getLesson, OPTION_LETTERS, type QuestionSpec } from './lesson.svelte.ts';

  let { prompt, options, correct, rationale }: QuestionSpec = $props();

  const id = $props.id();
  const lesson = getLesson();
  const { answer } = lesson;
  const feedback = $derived(
    answer.value === correct
      ? 'Right.'
      : `${answer.value === 'shown' ? 'The answer is' : 'Not quite: it is'} ${correct.toUpperCase()}.`,
  );
</script>

<div class="question" role="group" aria-labelledby={id}>
  <p class="eyebrow">Guess first</p>
  <p {id} class="prompt">{prompt}</p>
  {#each OPTION_LETTERS as letter, i (letter)}
    {const isSelected = $derived(answer.value === letter)}
    {const isCorrect = $derived(lesson.revealed && letter === correct)}
    <button
      type="button"
      class={['option', { correct: isCorrect, incorrect: isSelected && !isCorrect }]}
      aria-pressed={isSelected}
      onclick={() => (answer.value = letter)}
    >
      <b>{letter.toUpperCase()}</b>
      <span>{options[i]}</span>
      {#if isCorrect || isSelected}<b aria-hidden="true">{isCorrect ? '✓' : '✕'}</b>{/if}
    </button>
  {/each}
  <div role="status">
    {#if lesson.revealed}<p class="feedback"><strong>{feedback}</strong> {rationale}</p>{/if}
  </div>
  <button type="button" class="quiet" onclick={() => (answer.value = lesson.revealed ? 'none' : 'shown')}>
    {lesson.revealed ? 'Ask again' : 'Just show me'}
  </button>
</div>

<style>
  .question {
    max-width: var(--measure);
    padding: var(--space-4) var(--space-4) var(--space-2);
    border: 1px solid var(--rule);
    border-radius: calc(1.5 * var(--radius));
  }

  .eyebrow {
    margin-bottom: var(--space-1);
    color: var(--accent);
  }

  .prompt {
    margin-bottom: var(--space-3);
    font: 500 var(--text-m) / 1.4 var(--sans);
  }

  .option {
    gap: var(--space-3);
    width: 100%;
    margin-bottom: 0.375rem;
    font-weight: 400;
    text-align: left;

    span {
      flex: 1;
    }

    b {
      color: var(--mark, var(--muted));
      font-weight: 600;
    }
  }

  .correct {
    --mark: var(--good);
  }

  .incorrect {
    --mark: var(--error);
  }

  .correct,
  .incorrect {
    border-color: var(--mark);
    box-shadow: inset 0 0 0 1px var(--mark);
  }

  .feedback {
    margin: var(--space-2) 0 var(--space-1);
    font-size: var(--text-s);
  }

  .quiet {
    margin-left: -0.55em;
  }
</style>
