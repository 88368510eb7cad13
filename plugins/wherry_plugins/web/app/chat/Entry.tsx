// One item of a chat.
import { Brain, Check, CircleDashed, X } from "lucide-preact";
import { memo } from "preact/compat";
import type { Response } from "../../panel";
import { Request } from "../fleet/Request";
import { approvals } from "../state/fleet";
import { Exact } from "../ui/dialogs";
import { Lines, Words } from "../ui/parts";
import { exact } from "../words";
import { Markdown } from "./Markdown";

export type Item = Response<"chat.show">[number];

const MARKS = { running: CircleDashed, done: Check, failed: X };

export const Entry = memo(({ item }: { item: Item }) => {
  const { kind, status, title, text } = item;
  switch (kind) {
    case "prompt":
      return (
        <div class="prompt">
          {title && <span class="facts">From {exact(title)}</span>}
          {exact(text)}
        </div>
      );
    case "text":
      return <Markdown text={text} />;
    case "permission":
    case "question":
    case "thought":
    case "tool":
      return item.approval ? <Asking item={item} /> : <Folded item={item} />;
    default:
      return (
        <p class={`${kind} ${status}`}>
          <Words text={[title, text].filter(Boolean).join(": ")} />
        </p>
      );
  }
});

function Asking({ item }: { item: Item }) {
  const approval = approvals.value.find((each) => each.id === item.approval);
  return approval ? <Request approval={approval} /> : null;
}

function Folded({ item: { id, kind, status, title, text, diff, outcome } }: { item: Item }) {
  const Mark = kind === "thought" ? Brain : MARKS[status];
  const hunks = diff.slice(Math.max(0, diff.indexOf("@@")));
  const count = (sign: string) => hunks.split(`\n${sign}`).length - 1;
  const line = kind === "thought" ? text.slice(0, 200) : title;
  return (
    <details class={`folded ${status}`}>
      <summary>
        <Mark role="img" aria-label={kind === "thought" ? "Thought" : status} />
        <span class="grow clip">{exact(line)}</span>
        {outcome && <span class="tag clip">{exact(outcome)}</span>}
        <Lines added={count("+")} removed={count("-")} />
      </summary>
      {diff && <Exact text={diff} label={`The diff of ${id}`} />}
      {(text || !diff) && <Exact text={text || line} label={`The text of ${id}`} />}
    </details>
  );
}
