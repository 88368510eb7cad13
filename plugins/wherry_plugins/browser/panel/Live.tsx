// One page at full size: watching it, and using it once it is taken over.
import { ArrowLeft, ArrowRight, RotateCw } from "lucide-preact";
import { useEffect, useMemo, useState } from "preact/hooks";
import { useApi, useWatched } from "../../web/kit/hooks";
import { Button, Problem } from "../../web/kit/parts";
import { exact } from "../../web/kit/words";
import type { Response } from "../../web/panel";
import { handlers, type Send, sender } from "./input";

export type Page = Response<"browser.take">;

const PICTURES_A_SECOND = 30;
const MOVES = [
  ["back", "Back", ArrowLeft],
  ["forward", "Forward", ArrowRight],
  ["reload", "Reload", RotateCw],
] as const;

/** The page's latest picture. None is made while this window is hidden. */
export function usePicture(page: string, rate: number) {
  const api = useApi();
  const [picture, setPicture] = useState<{ src: string; width: number; height: number }>();
  const [isHidden, setHidden] = useState(document.hidden);
  useEffect(() => {
    const note = () => setHidden(document.hidden);
    document.addEventListener("visibilitychange", note);
    return () => document.removeEventListener("visibilitychange", note);
  }, []);
  useEffect(() => {
    if (isHidden) return;
    return api.subscribe("browser.watch", { page, rate }, ({ jpeg, width, height }) =>
      setPicture({ src: `data:image/jpeg;base64,${jpeg}`, width, height }),
    );
  }, [api, page, rate, isHidden]);
  return picture;
}

export function HeldBack({ page }: { page: Page }) {
  const api = useApi();
  return page.held.length ? (
    <ul class="held" aria-label="Held back">
      {page.held.map((site) => (
        <li key={site} class="line">
          <span class="muted">Held back</span>
          <code class="clip" title={site}>
            {site}
          </code>
          <Button
            look="small"
            label={`Allow ${site} for ${page.owner_name}`}
            run={() => api.run("browser.allow", { sites: [site], page: page.id })}
          >
            Allow
          </Button>
        </li>
      ))}
    </ul>
  ) : null;
}

export function Live({ id, close }: { id: string; close: () => void }) {
  const api = useApi();
  const { value: pages, problem } = useWatched(["browser.*"], () => api.call("browser.list", {}));
  const page = pages?.find((each) => each.id === id);
  const picture = usePicture(id, PICTURES_A_SECOND);
  const send = useMemo(() => sender(api, id), [api, id]);
  useEffect(() => {
    if (pages && !page) close();
  }, [pages, page]);
  if (!page) return <Problem text={problem} />;
  const isYours = page.taken_over;
  const owner = exact(page.owner_name);
  return (
    <div class={`browser-live ${isYours ? "yours" : ""}`}>
      <div class="line bar">
        {MOVES.map(([way, label, icon]) => (
          <Button
            key={way}
            icon={icon}
            label={label}
            disabled={!isYours}
            run={() => api.run("browser.go", { way, page: id })}
          />
        ))}
        <Address page={page} />
        <Button
          look={isYours ? "approve" : "primary"}
          run={() => api.run(isYours ? "browser.release" : "browser.take", { page: id })}
        >
          {isYours ? "Hand back" : "Take over"}
        </Button>
      </div>
      <p class="standing" role="status">
        {isYours
          ? `You have this page, and ${owner} cannot use or read it. A site that you open, or sign in to, stays open to ${owner} afterwards.`
          : `You are watching ${owner}.`}
      </p>
      <HeldBack page={page} />
      {page.dialog !== null && <Question text={page.dialog} send={send} />}
      <div class="viewport">
        {picture && (
          <img
            alt={`The page ${exact(page.title)}`}
            src={picture.src}
            draggable={false}
            {...(isYours ? { tabIndex: 0, ...handlers(send, picture.width) } : {})}
          />
        )}
      </div>
    </div>
  );
}

function Address({ page }: { page: Page }) {
  const api = useApi();
  const [draft, setDraft] = useState<string>();
  return (
    <form
      class="line grow"
      onSubmit={async (event) => {
        event.preventDefault();
        if (draft && (await api.run("browser.open", { url: draft, page: page.id }))) {
          setDraft(undefined);
        }
      }}
    >
      <input
        class="grow"
        aria-label="Address"
        value={(page.taken_over ? draft : undefined) ?? exact(page.url)}
        readOnly={!page.taken_over}
        autocomplete="off"
        spellcheck={false}
        onInput={(event) => setDraft(event.currentTarget.value)}
        onFocus={(event) => event.currentTarget.select()}
        onBlur={() => setDraft(undefined)}
      />
    </form>
  );
}

function Question({ text, send }: { text: string; send: Send }) {
  return (
    <div class="callout line" role="alert">
      <span class="grow prose">The page asks: {exact(text)}</span>
      <Button look="small" run={() => send({ gesture: "dismiss" })}>
        Cancel
      </Button>
      <Button look="small primary" run={() => send({ gesture: "accept" })}>
        OK
      </Button>
    </div>
  );
}
