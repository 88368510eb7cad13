// Answering an agent's question: with one of its choices, or in other words.
import { run } from "../calls";
import type { Approval } from "../state/fleet";
import { exact } from "../words";

export function Answer({ approval, isWaiting }: { approval: Approval; isWaiting: boolean }) {
  const { id, choices, is_secret } = approval;
  const give = (answer: string) => isWaiting || run("approval.approve", { id, answer });
  return (
    <form
      class="answers"
      onSubmit={(event) => {
        event.preventDefault();
        give(String(new FormData(event.currentTarget).get("answer")));
      }}
    >
      {choices.map((choice, index) => (
        <button
          key={choice}
          type="button"
          class="button small"
          style={{ maxWidth: "100%" }}
          aria-disabled={isWaiting}
          onClick={() => give(choice)}
        >
          {index + 1}. {exact(choice)}
        </button>
      ))}
      <input
        name="answer"
        {...(is_secret ? { type: "password" as const } : { type: "text" as const })}
        aria-label={`Your answer to ${id}`}
        placeholder={choices.length ? "Or answer, and press Enter" : "Answer, and press Enter"}
        autocomplete="off"
        required
      />
    </form>
  );
}
