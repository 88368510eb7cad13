// Where the person writes to a chat, and what waits to be sent.
import { ArrowUp, Square, X } from "lucide-preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card, Response } from "../../panel";
import { call, epoch, quietly, run } from "../calls";
import { wantsKeyboard } from "../state/place";
import { IconButton } from "../ui/parts";
import { exact } from "../words";

export type Facts = Response<"chat.follow">["facts"];

const LONGEST_KEPT = 200_000;
/** They outlast a change of workspace, and a reload. */
const drafts = {
  get: (pane: string) => sessionStorage.getItem(`draft ${pane}`),
  set: (pane: string, text: string) => sessionStorage.setItem(`draft ${pane}`, text),
};

interface Props {
  card: Card;
  facts?: Facts;
  isLocked: boolean;
  onSend(): void;
}

export function Composer({ card, facts, isLocked, onSend }: Props) {
  const { id: pane, name } = card;
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(drafts.get(pane) ?? "");
  const write = (value: string) => {
    setText(value);
    if (value.length < LONGEST_KEPT) drafts.set(pane, value);
  };
  const isWanted = wantsKeyboard.value === pane;
  useLayoutEffect(() => {
    if (!isWanted) return;
    box.current?.focus();
    wantsKeyboard.value = undefined;
  }, [isWanted]);
  const interrupt = () => facts?.is_working && run("pane.interrupt", { pane });
  const send = async () => {
    const sent = box.current?.value ?? "";
    if (isLocked || !sent.trim()) return;
    write("");
    onSend();
    const operation = /^\/[\w:-]+(\s|$)/.test(sent) ? "chat.command" : "pane.send";
    if ((await run(operation, { pane, text: sent })) === undefined)
      write([sent, box.current?.value].filter(Boolean).join("\n"));
  };
  const typed = /^\/(\S*)$/.exec(text)?.[1];
  const commands = Object.entries(facts?.commands ?? {}).filter(
    ([each]) => typed !== undefined && each.startsWith(typed),
  );
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.isComposing) return;
    if (event.key === "Escape") interrupt();
    else if (event.key === "Enter" && !event.shiftKey) send();
    else if (event.key === "Tab" && commands.length === 1) write(`/${commands[0]?.[0]} `);
    else return;
    event.preventDefault();
  };
  const about = [facts?.agent, facts?.model, facts?.mode].filter(Boolean).join(" · ");
  return (
    <div class="composer">
      <Queue card={card} />
      {facts?.is_working &&
        facts.queued.map((each) => (
          <div key={each} class="queued">
            <span class="grow clip">Queued: {exact(each.slice(0, 200))}</span>
          </div>
        ))}
      {commands.map(([each, summary]) => (
        <p key={each} class="facts clip">
          <code>/{exact(each)}</code> {exact(summary)}
        </p>
      ))}
      <div class="box">
        <textarea
          ref={box}
          rows={Math.min(8, text.split("\n").length)}
          aria-label={`Message to ${name}`}
          placeholder={
            facts?.is_working ? "Queue a message, or Esc to stop" : "Message, or / for commands"
          }
          value={text}
          readOnly={isLocked}
          onInput={(event) => write(event.currentTarget.value)}
          onKeyDown={onKeyDown}
        />
        {facts?.is_working && (
          <IconButton icon={Square} label={`Stop ${name}`} keys="Esc" onClick={interrupt} />
        )}
        <IconButton
          icon={ArrowUp}
          label={`Send to ${name}`}
          keys="Enter"
          disabled={!text.trim()}
          onClick={send}
        />
      </div>
      <p class="facts clip">{exact(about) || "Starting…"}</p>
    </div>
  );
}

function Queue({ card }: { card: Card }) {
  const [turns, setTurns] = useState<Response<"turn.list">>([]);
  useLayoutEffect(() => {
    let isLatest = true;
    if (card.queued)
      call("turn.list", {}, { cwd: card.project }).then(
        (all) => isLatest && setTurns(all),
        quietly,
      );
    else setTurns([]);
    return () => {
      isLatest = false;
    };
  }, [card.queued, card.state, epoch.value]);
  const own = turns.filter((each) => each.pane === card.id && each.status === "queued");
  return own.map(({ id, text }) => (
    <div key={id} class="queued">
      <span class="grow clip">Queued: {exact(text.slice(0, 200))}</span>
      <IconButton
        icon={X}
        label={`Cancel turn ${id}`}
        onClick={() => run("turn.cancel", { turn: id })}
      />
    </div>
  ));
}
