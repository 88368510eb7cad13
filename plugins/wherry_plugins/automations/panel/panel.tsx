// The Automations panel: what waits for the person, what is set up, and what has run.
import { AlarmClock, Pause, Play, Plus, Trash2 } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { draw, useApi, useWatched } from "../../web/kit/hooks";
import { Button, Problem } from "../../web/kit/parts";
import { clock, exact, exactName, sentence } from "../../web/kit/words";
import type { Mount } from "../../web/panel";
import { openForm } from "./Form";
import css from "./panel.css";
import { type Automation, Dot, EVENTS, Lines, type Run, wallTime } from "./parts";
import { openResult } from "./Result";

export const mount: Mount = (element, api) => draw(element, api, css, <Automations />);

function Automations() {
  const api = useApi();
  const { value, problem } = useWatched(EVENTS, () =>
    Promise.all([
      api.call("automation.list", {}),
      api.call("automation.inbox", {}),
      api.call("automation.history", {}),
    ]),
  );
  const [all = [], inbox = [], history = []] = value ?? [];
  const rows = (isWaiting: boolean) =>
    all
      .filter((each) => (each.state === "waiting") === isWaiting)
      .map((each) => <Row key={each.name} one={each} />);
  return (
    <div class="automations">
      <Button icon={Plus} run={() => openForm(api)}>
        New automation
      </Button>
      <Problem text={problem} />
      <Group title="Waits to be armed">{rows(true)}</Group>
      <Group title="Inbox">
        {inbox.map((run) => (
          <Waiting key={run.id} run={run} />
        ))}
      </Group>
      <Group title="Set up">{rows(false)}</Group>
      <Group title="History" look="automation-history">
        {history.map((run) => (
          <li key={run.id}>
            <button type="button" class="automation-line" onClick={() => openResult(api, run)}>
              <Dot state={run.state} />
              <span class="grow clip">
                {exactName(run.name)} <span class="muted">{exactName(run.outcome)}</span>
              </span>
              <span class="muted">{clock(run.started ?? run.due)}</span>
            </button>
          </li>
        ))}
      </Group>
      {value && !all.length && !history.length && (
        <div class="empty">
          <AlarmClock />
          <strong>Nothing is scheduled</strong>
          Run a prompt or a command on a schedule, once, or while you are away.
        </div>
      )}
    </div>
  );
}

function Group(props: { title: string; look?: string; children: ComponentChildren[] }) {
  return props.children.length ? (
    <section aria-label={props.title}>
      <h3 class="eyebrow">{props.title}</h3>
      <ul class={props.look ?? "rows"}>{props.children}</ul>
    </section>
  ) : null;
}

function Row({ one }: { one: Automation }) {
  const api = useApi();
  const { name, state, job, when, revision, pane } = one;
  const remove = async () => {
    const text = "Its history goes too. What it has left in the inbox stays.";
    const question = { title: `Remove ${name}?`, text, accept: "Remove", dangerous: true };
    if (await api.confirm(question)) await api.run("automation.remove", { name });
  };
  const facts = [
    job.agent,
    job.model,
    job.account && `account ${job.account}`,
    job.profile === "autonomous" && "prompts off",
    `up to ${Math.ceil(job.seconds / 60)} min`,
    one.added_by !== "you" && `from ${one.added_by}`,
  ];
  const isLocal = when.zone === Intl.DateTimeFormat().resolvedOptions().timeZone;
  return (
    <li class={`row ${state}`} aria-label={name}>
      <div class="automation-line">
        <Dot state={pane ? "running" : state} />
        <h4 class="grow clip">{exactName(name)}</h4>
        {(state === "paused" || state === "done") && <span class="tag">{sentence(state)}</span>}
        {state === "armed" && (
          <Button icon={Pause} label="Pause" run={() => api.run("automation.pause", { name })} />
        )}
        <Button
          icon={Play}
          label="Run now"
          run={() => api.run("automation.run", { name, revision })}
        />
        <Button icon={Trash2} label="Remove" run={remove} />
      </div>
      <p class={`prose ${job.command ? "command" : ""}`}>
        {exact(job.prompt ?? job.command ?? "")}
      </p>
      <dl>
        <div>
          <dt>When</dt>
          <dd>
            {sentence(one.schedule)}
            {when.cron && !isLocal && `, in ${when.zone}`}
          </dd>
        </div>
        {when.cron && state !== "paused" && (
          <div title={one.upcoming.map(wallTime).join("\n")}>
            <dt>Next</dt>
            <dd>{wallTime(one.upcoming[0] ?? "")}</dd>
          </div>
        )}
      </dl>
      <p class="facts">{exact(facts.filter(Boolean).join(" · "))}</p>
      {one.note && <p class="facts note">{exact(sentence(one.note))}.</p>}
      <div class="row-actions">
        {(state === "waiting" || state === "paused") && (
          <Button
            look={state === "waiting" ? "small approve" : "small"}
            run={() => api.run("automation.arm", { name, revision })}
          >
            Arm
          </Button>
        )}
        {state === "waiting" && (
          <Button look="small" run={() => api.run("automation.pause", { name })}>
            Decline
          </Button>
        )}
        {pane && (
          <Button look="small" run={() => api.goTo(pane)}>
            Watch it run
          </Button>
        )}
      </div>
    </li>
  );
}

function Waiting({ run }: { run: Run }) {
  const api = useApi();
  const isAsking = run.state === "asking";
  const said = run.state === "done" ? (run.output ?? run.changes ?? "") : sentence(run.outcome);
  return (
    <li class={`row ${run.state}`} aria-label={`${run.name}, run ${run.id}`}>
      <div class="automation-line">
        <Dot state={run.state} />
        <h4 class="grow clip">{exactName(run.name)}</h4>
        <Lines run={run} />
        <span class="muted">{clock(run.started ?? run.due)}</span>
      </div>
      <p class="prose">
        {exact(isAsking ? `Stuck on a question: ${run.note}` : said.slice(0, 400))}
      </p>
      <div class="row-actions">
        {isAsking ? (
          <Button look="small approve" run={() => api.goTo(run.pane ?? "")}>
            Answer it
          </Button>
        ) : (
          <>
            <Button
              look={run.worktree ? "small primary" : "small"}
              run={() => openResult(api, run)}
            >
              {run.worktree ? "Review and land" : "Show"}
            </Button>
            <Button look="small" run={() => api.run("automation.dismiss", { run: run.id })}>
              Dismiss
            </Button>
          </>
        )}
      </div>
    </li>
  );
}
