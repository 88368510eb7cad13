// The sheet that adds an automation, with a preview of when it will run.
import { useState } from "preact/hooks";
import { useApi, useBusy, useWatched } from "../../web/kit/hooks";
import { Button } from "../../web/kit/parts";
import { exact, sentence } from "../../web/kit/words";
import type { Api, Request, Stop } from "../../web/panel";
import { openSheet, wallTime } from "./parts";

const KINDS = {
  cron: ["On a schedule", "Schedule", "0 3 * * *", "Minute, hour, day, month, weekday; or @daily"],
  at: ["Once", "Time", "tomorrow 9:00", "Such as 14:30, friday 9am or in 2h"],
  after: ["While I am away", "Away for", "15m", "With no input in any wherry window"],
} as const;
type Kind = keyof typeof KINDS;
const DEEDS = { prompt: ["Prompt an agent"], command: ["Run a command"] } as const;

export function openForm(api: Api): void {
  openSheet(api, "New automation", (close) => <Form close={close} />);
}

interface Choices<T> {
  label: string;
  all: Record<string, readonly string[]>;
  value: T;
  choose: (value: T) => void;
}

function Segments<T extends string>({ label, all, value, choose }: Choices<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {Object.entries(all).map(([key, [title]]) => (
        <button
          key={key}
          type="button"
          aria-pressed={key === value}
          onClick={() => choose(key as T)}
        >
          {title}
        </button>
      ))}
    </fieldset>
  );
}

function Form({ close }: { close: Stop }) {
  const api = useApi();
  const [isBusy, during] = useBusy();
  const [deed, setDeed] = useState<keyof typeof DEEDS>("prompt");
  const [kind, setKind] = useState<Kind>("cron");
  const [typed, setTyped] = useState<Partial<Record<Kind, string>>>({});
  const [tz, setZone] = useState(Intl.DateTimeFormat().resolvedOptions().timeZone);
  const agents = useWatched([], () => api.call("agent.list", {})).value ?? [];
  const [, label, example, hint] = KINDS[kind];
  const text = typed[kind] ?? example;
  const timing = { [kind]: text, tz };
  const add = async (form: HTMLFormElement) => {
    const data = new FormData(form);
    const given = (name: string) => String(data.get(name) ?? "").trim() || null;
    const added = await api.run("automation.add", {
      ...timing,
      name: given("name") ?? "",
      [deed]: given(deed) ?? "",
      agent: given("agent"),
      limit: given("limit"),
      profile: data.has("autonomous") ? "autonomous" : null,
      worktree: data.has("worktree") || null,
      catch_up: kind === "after" || data.has("catch_up"),
    });
    if (added) close();
  };
  return (
    <form
      class="automation-sheet"
      onSubmit={(event) => {
        event.preventDefault();
        const form = event.currentTarget;
        during(() => add(form));
      }}
    >
      <div class="automation-form">
        <label class="field">
          Name
          <input name="name" required placeholder="nightly-tests" autocomplete="off" />
        </label>
        <Segments label="What it does" all={DEEDS} value={deed} choose={setDeed} />
        <label class="field">
          {sentence(deed)}
          <textarea name={deed} class={deed} rows={3} required spellcheck={deed === "prompt"} />
        </label>
        <div class="fields">
          {deed === "prompt" && (
            <label class="field">
              Agent
              <select name="agent">
                {agents
                  .filter((each) => each.installed)
                  .map((each) => (
                    <option key={each.name} value={each.name}>
                      {each.title}
                    </option>
                  ))}
              </select>
            </label>
          )}
          <label class="field">
            Time limit
            <input name="limit" placeholder="30m, and at most 4h" />
          </label>
        </div>
        <label class="tick" key={deed}>
          <input type="checkbox" name={deed === "prompt" ? "autonomous" : "worktree"} />
          {deed === "prompt"
            ? "Turn the agent's permission prompts off, so that it never waits for you"
            : "Run it in a worktree of its own, and bring its changes to the inbox"}
        </label>
        <Segments label="When it runs" all={KINDS} value={kind} choose={setKind} />
        <div class="fields">
          <label class="field">
            {label}
            <input
              class="command"
              value={text}
              spellcheck={false}
              onInput={(event) => setTyped({ ...typed, [kind]: event.currentTarget.value })}
            />
            <span class="muted">{hint}</span>
          </label>
          <label class="field" hidden={kind === "after"}>
            Time zone
            <input value={tz} onInput={(event) => setZone(event.currentTarget.value)} />
          </label>
        </div>
        <Preview timing={timing} />
        <label class="tick" hidden={kind === "after"}>
          <input type="checkbox" name="catch_up" defaultChecked />
          If the machine was asleep or off, run it once, late
        </label>
      </div>
      <div class="automation-foot">
        <Button run={close}>Cancel</Button>
        <button type="submit" class="button primary" aria-busy={isBusy}>
          Add and arm
        </button>
      </div>
    </form>
  );
}

function Preview({ timing }: { timing: Request<"automation.preview"> }) {
  const api = useApi();
  const read = () => api.call("automation.preview", timing);
  const { value, problem } = useWatched([], read, JSON.stringify(timing));
  if (problem || !value) {
    return (
      <div class="problem" role="status" aria-label="Next runs" hidden={!problem}>
        {exact(sentence(problem ?? ""))}
      </div>
    );
  }
  return (
    <div class="callout" role="status" aria-label="Next runs">
      <strong>{sentence(value.schedule)}</strong>
      {timing.cron && (
        <ol>
          {value.upcoming.map((each) => (
            <li key={each}>{wallTime(each)}</li>
          ))}
        </ol>
      )}
      {value.is_capped && <span>Only the first 24 of each day's times will run.</span>}
    </div>
  );
}
