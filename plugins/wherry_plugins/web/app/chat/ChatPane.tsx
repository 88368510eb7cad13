// A chat pane: its turns, kept current, above the box to write in.
import { MessagesSquare } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card } from "../../panel";
import { subscribe } from "../calls";
import { approvals } from "../state/fleet";
import { Empty, StateMark } from "../ui/parts";
import { Composer, type Facts } from "./Composer";
import { Entry, type Item } from "./Entry";
import "./chat.css";

const AT_FIRST = 200;
const MOST_KEPT = 2000;
const NEAR_PIXELS = 40;

function useChat({ id, project }: Card) {
  const [chat, setChat] = useState<{ facts?: Facts; items: Item[] }>({ items: [] });
  useLayoutEffect(() => {
    const items = new Map<string, Item>();
    return subscribe(
      "chat.follow",
      { pane: id },
      (update) => {
        if (update.is_fresh) items.clear();
        for (const item of update.items) items.set(item.id, item);
        for (const old of [...items.keys()].slice(0, -MOST_KEPT)) items.delete(old);
        if (update.is_whole) setChat({ facts: update.facts, items: [...items.values()] });
      },
      project,
    );
  }, [id, project]);
  return chat;
}

export function ChatPane({ card }: { card: Card }) {
  const { facts, items } = useChat(card);
  const [most, setMost] = useState(AT_FIRST);
  const scroller = useRef<HTMLElement>(null);
  const isAtEnd = useRef(true);
  useLayoutEffect(() => {
    const box = scroller.current as HTMLElement;
    const observer = new ResizeObserver(() => isAtEnd.current && box.scrollTo(0, box.scrollHeight));
    for (const each of [box, ...box.children]) observer.observe(each);
    let before = 0;
    box.onscroll = () => {
      const isNear = box.scrollHeight - box.scrollTop - box.clientHeight < NEAR_PIXELS;
      isAtEnd.current = isNear || (isAtEnd.current && box.scrollTop >= before);
      before = box.scrollTop;
    };
    return () => observer.disconnect();
  }, []);
  // What is typed next answers a command's question, and a key must never go to the model.
  const last = items.findLast((each) => each.kind === "question");
  const isAnswering = Boolean(last?.approval && (last.is_secret || !facts?.is_working));
  const field = approvals.value.some((each) => each.id === last?.approval) && last?.id;
  const hadKeyboard = useRef(false);
  useEffect(() => {
    const chat = scroller.current?.parentElement;
    const isLost = hadKeyboard.current && document.activeElement === document.body;
    hadKeyboard.current = isLost || Boolean(chat?.contains(document.activeElement));
    if (!hadKeyboard.current || !(isAnswering || isLost)) return;
    const wanted = isAnswering ? ".answers input" : "textarea";
    chat?.querySelector<HTMLElement>(wanted)?.focus();
  }, [isAnswering, field]);
  // A yes shows in the call that it let through.
  const shown = items.filter((each) => each.kind !== "permission" || each.status !== "done");
  return (
    <div class="chat">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section ref={scroller} class="turns" tabIndex={0} aria-label={`Chat of ${card.name}`}>
        <div class="column">
          {shown.length > most && (
            <button type="button" class="button small" onClick={() => setMost(most * 2)}>
              Show earlier turns
            </button>
          )}
          {shown.slice(-most).map((item) => (
            <Entry key={item.id} item={item} />
          ))}
          {card.state === "working" && (
            <p class="result">
              <StateMark card={card} /> Working
            </p>
          )}
          {facts && !items.length && <Empty icon={MessagesSquare} title="What should it do?" />}
        </div>
      </section>
      <Composer
        card={card}
        facts={facts}
        isLocked={isAnswering}
        onSend={() => {
          isAtEnd.current = true;
        }}
      />
    </div>
  );
}
