// The sheet with one run's answer or output, and its diff.
import { GitMerge } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { useApi, useWatched } from "../../web/kit/hooks";
import { Button, Problem } from "../../web/kit/parts";
import { clock, dollars, exact, exactName, sentence } from "../../web/kit/words";
import type { Api, Response, Stop } from "../../web/panel";
import { Dot, EVENTS, openSheet, type Run } from "./parts";

export function openResult(api: Api, run: Run): void {
  openSheet(api, `${run.name}, run ${run.id}`, (close) => <Result first={run} close={close} />);
}

function obstacle({ status, conflicts, into }: Response<"automation.land">): string | undefined {
  const files = conflicts.join(", ");
  if (status === "conflict") return `It conflicts with ${into} in ${files}. Nothing has landed.`;
  if (status === "overlap")
    return `It would write over your edits to ${files}. Commit or move them.`;
}

function Result({ first, close }: { first: Run; close: Stop }) {
  const api = useApi();
  const where = { cwd: first.project };
  const request = { run: first.id };
  const { value: run = first, problem } = useWatched(EVENTS, () =>
    api.call("automation.result", request, where),
  );
  const [stopper, setStopper] = useState<string>();
  const land = async () => {
    const landing = await api.run("automation.land", request, where);
    if (!landing) return;
    setStopper(obstacle(landing));
    if (obstacle(landing)) return;
    api.toast(`The work of ${run.name} has landed on ${landing.into}.`);
    close();
  };
  const dismiss = async () => (await api.run("automation.dismiss", request, where)) && close();
  const facts = [
    `Due ${clock(run.due)}`,
    run.started && `started ${clock(run.started)}`,
    run.started && run.finished && `finished ${clock(run.finished)}`,
    run.cost && dollars(run.cost),
  ];
  return (
    <div class="automation-sheet">
      <div class={`automation-head ${run.diff ? "" : "whole"}`}>
        <p class="automation-line">
          <Dot state={run.state} />
          <strong class="grow">{exactName(sentence(run.outcome))}</strong>
          <span class="muted">{facts.filter(Boolean).join(" · ")}</span>
        </p>
        <Problem text={problem ?? stopper} />
        {run.output && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
          <section class="exact" tabIndex={0} aria-label="Its output">
            <pre>{exact(run.output)}</pre>
          </section>
        )}
      </div>
      {run.diff && <Diff patch={run.diff} root={run.worktree ?? undefined} />}
      {run.in_inbox && (
        <div class="automation-foot">
          <span class="grow muted">
            {run.worktree && "Its worktree is removed afterwards, and can be restored."}
          </span>
          <Button run={dismiss}>Dismiss</Button>
          {run.worktree && (
            <Button look="primary" icon={GitMerge} run={land}>
              Land
            </Button>
          )}
        </div>
      )}
    </div>
  );
}

function Diff({ patch, root }: { patch: string; root?: string }) {
  const api = useApi();
  const own = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = own.current;
    if (element) api.diff(element, { patch, root });
    return () => void (element && api.diff(element, null));
  }, [api, patch, root]);
  return <div class="automation-sheet" ref={own} />;
}
