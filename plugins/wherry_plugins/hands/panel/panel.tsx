// The Edits and commands panel: the jail's switch, and what wherry did for agents.
import { FilePen, ShieldCheck, Square, SquareTerminal } from "lucide-preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { draw, useApi, useWatched } from "../../web/kit/hooks";
import { Button, Problem } from "../../web/kit/parts";
import { clock, exact } from "../../web/kit/words";
import type { Mount, Response } from "../../web/panel";

type Action = Response<"action.show">;
const MOST_SHOWN = 100;

const css = `
  .hands { display: grid; grid-template-columns: minmax(0, 1fr); gap: 8px; }
  .hands .line { display: flex; align-items: center; gap: 8px; }
  .hands .open { all: unset; flex: 1; min-width: 0; cursor: pointer; }
  .hands .open:focus-visible { outline: 2px solid var(--accent); }
  .hands .open code { display: block; overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
  .hands .open .facts { display: block; }
  .hands .bad { color: var(--red); }
  .hands-sheet { display: grid; gap: 12px; padding: 16px; align-content: start; overflow: auto; }
  .hands-sheet pre { margin: 0; font-family: var(--mono); white-space: pre-wrap; overflow-wrap: anywhere; }`;

export const mount: Mount = (element, api) => draw(element, api, css, <Hands />);

function Hands() {
  const api = useApi();
  const { value: all, problem } = useWatched(["action.*"], () => api.call("action.list", {}));
  return (
    <div class="hands">
      <Jail />
      <Problem text={problem} />
      {all?.slice(0, MOST_SHOWN).map((action) => (
        <Row key={action.id} action={action} />
      ))}
      {all?.length === 0 && (
        <div class="empty">
          <SquareTerminal />
          <strong>Nothing yet</strong>An edit or command that an agent asks wherry for waits on its
          card. Those that were carried out are listed here.
        </div>
      )}
    </div>
  );
}

function Jail() {
  const api = useApi();
  const { value: jail } = useWatched(["jail.*", "settings.*"], () => api.call("jail.status", {}));
  if (!jail) return null;
  return (
    <div class="row">
      <div class="line">
        <strong class="grow">The jail is {jail.on ? "on" : "off"}</strong>
        <Button look="small" run={() => api.run(jail.on ? "jail.off" : "jail.on", {})}>
          Turn {jail.on ? "off" : "on"}
        </Button>
      </div>
      <p class="facts">
        {jail.on && !jail.problem
          ? "Commands run unasked, with no network, and their file changes are thrown away."
          : "Each command waits for your approval, and runs for real."}
      </p>
      <Problem text={jail.problem ? `There can be no jail: ${jail.problem}.` : undefined} />
    </div>
  );
}

function Row({ action }: { action: Action }) {
  const api = useApi();
  const { id, kind, subject, ending, jailed } = action;
  const Icon = kind === "edit" ? FilePen : jailed ? ShieldCheck : SquareTerminal;
  const open = () =>
    api.sheet(kind === "edit" ? subject : `Command ${id}`, (element) =>
      draw(element, api, css, <Whole id={id} />),
    );
  return (
    <div class="row">
      <div class="line">
        <Icon />
        <button type="button" class="open" onClick={open}>
          <code>{exact(subject)}</code>
          <span class="facts">
            {exact(action.by === "person" ? "You" : action.by_name)} · {clock(action.started)} ·{" "}
            <span class={kind === "run" && ending && action.exit_code !== 0 ? "bad" : ""}>
              {exact(ending ?? "running")}
            </span>
            {jailed && " · jailed"}
          </span>
        </button>
        {!ending && <Button icon={Square} label="Stop" run={() => api.run("run.stop", { id })} />}
      </div>
    </div>
  );
}

function Whole({ id }: { id: string }) {
  const api = useApi();
  const { value, problem } = useWatched(["action.*"], () => api.call("action.show", { id }));
  if (!value) return <Problem text={problem} />;
  if (value.kind === "edit") return <Diff action={value} />;
  return (
    <div class="hands-sheet">
      <pre>
        <strong>{exact(`$ ${value.subject}`)}</strong>
      </pre>
      <p class="facts">
        {exact(
          `In ${value.dir}${value.jailed ? ", jailed" : ""}. It ${value.ending ?? "is running"}.`,
        )}
      </p>
      <pre>{exact(value.output) || "There is no output."}</pre>
      {value.discarded.length > 0 && (
        <>
          <strong>Changes that were thrown away</strong>
          <pre>{exact(value.discarded.join("\n"))}</pre>
        </>
      )}
    </div>
  );
}

function Diff({ action: { subject, output, dir } }: { action: Action }) {
  const api = useApi();
  const own = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = own.current as HTMLElement;
    api.diff(element, { patch: `diff --git a/${subject} b/${subject}\n${output}`, root: dir });
    return () => api.diff(element, null);
  }, [api, subject, output, dir]);
  return <div ref={own} style="height: 100%" />;
}
