// One pane, with its heading.
import { Ellipsis, FileCode, GitBranch, Maximize2, Minimize2, X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Card } from "../../panel";
import { run } from "../calls";
import { closePane, movePane, paneMenu, resumePane } from "../fleet/actions";
import { keysFor } from "../keys";
import { nameOf } from "../state/fleet";
import { choose, goTo, isZoomed, type Tile as Record, workspace } from "../state/place";
import { Terminal } from "../terminal/Terminal";
import { openMenu } from "../ui/menu";
import { IconButton, Lines, lazy, StateMark } from "../ui/parts";
import { baseName, exact, sentence } from "../words";
import type { Box } from "./arrange";

export const DRAGGED_TILE = "application/x-wherry-tile";

const CodePane = lazy(async () => (await import("../editor/CodePane")).CodePane);
const ChatPane = lazy(async () => (await import("../chat/ChatPane")).ChatPane);

interface Props extends Box {
  tile: Record;
  card: Card | undefined;
  position: number;
  isChosen: boolean;
  isHidden: boolean;
  isLive: boolean;
}

export function Tile({ tile, card, position, isChosen, isHidden, isLive, ...box }: Props) {
  const own = useRef<HTMLElement>(null);
  const [isDropTarget, setDropTarget] = useState(false);
  useEffect(() => {
    if (isChosen) own.current?.scrollIntoView({ block: "nearest" });
  }, [isChosen]);
  // If it is closed from elsewhere, the keyboard stays among the panes, but in none.
  useLayoutEffect(() => {
    const element = own.current;
    const stage = element?.parentElement;
    return () => void (element?.contains(document.activeElement) && stage?.focus());
  }, []);
  const name =
    card?.name ?? (tile.follows ? `Following ${nameOf(tile.follows)}` : baseName(tile.path ?? ""));
  const home = workspace.value?.id ?? "";
  const isWhole = isZoomed.value && isChosen;
  const zoom = () => {
    isZoomed.value = !isWhole;
    goTo(tile.id);
  };
  const menu = (event: MouseEvent) => card && openMenu(card.name, paneMenu(card), event);
  const pixels = Object.entries(box).map(([side, length]) => `${side}:${length}px`);
  return (
    <section
      ref={own}
      class={`tile ${isChosen ? "chosen" : ""} ${isDropTarget ? "drop" : ""} ${card?.state ?? ""}`}
      style={pixels.join(";")}
      hidden={isHidden}
      tabIndex={-1}
      aria-label={`Pane ${name}`}
      data-tile={tile.id}
      // Choosing can move the tile, so a press on one of its buttons must not.
      onFocusIn={(event) => (event.target as Element).closest(".tile-body") && choose(tile.id)}
      onDragOver={(event) => {
        if (!event.dataTransfer?.types.includes(DRAGGED_TILE)) return;
        event.preventDefault();
        setDropTarget(true);
      }}
      onDragLeave={() => setDropTarget(false)}
      onDrop={(event) => {
        const dragged = event.dataTransfer?.getData(DRAGGED_TILE);
        setDropTarget(false);
        if (dragged) movePane(dragged, home, position);
      }}
    >
      <div class="tile-head">
        <button
          type="button"
          class="tile-title"
          draggable
          onDragStart={(event) => event.dataTransfer?.setData(DRAGGED_TILE, tile.id)}
          onClick={() => goTo(tile.id)}
          onDblClick={zoom}
          onContextMenu={menu}
        >
          {card ? <StateMark card={card} /> : <FileCode />}
          <strong>{exact(name)}</strong>
          <span class="muted grow clip">{exact(card?.activity ?? "")}</span>
          {card?.branch && (
            <span class="muted branch clip">
              <GitBranch /> {exact(card.branch)}
            </span>
          )}
          {card && <Lines {...card} />}
        </button>
        <IconButton
          icon={isWhole ? Minimize2 : Maximize2}
          label={isWhole ? "Show every pane" : `Zoom ${name}`}
          keys={keysFor("zoom")}
          onClick={zoom}
        />
        {card ? (
          <IconButton
            icon={Ellipsis}
            label={`Menu of ${name}`}
            keys={keysFor("menu")}
            onClick={menu}
          />
        ) : (
          <IconButton
            icon={X}
            label={`Close ${name}`}
            onClick={() => run("workspace.code", { workspace: home, tile: tile.id })}
          />
        )}
      </div>
      <div class="tile-body">
        {isLive && !card && <CodePane tile={tile} />}
        {isLive &&
          card?.pid &&
          (card.chat && card.state !== "exited" ? (
            <ChatPane card={card} />
          ) : (
            <Terminal card={card} isChosen={isChosen} />
          ))}
      </div>
      {card?.state === "exited" && (
        <div class="tile-note">
          <span class="grow clip">{sentence(card.activity ?? "exited")}</span>
          {card.conversation && (
            <button type="button" class="button small" onClick={() => resumePane(card)}>
              Resume
            </button>
          )}
          <button type="button" class="button small" onClick={() => closePane(card)}>
            Close
          </button>
        </div>
      )}
    </section>
  );
}
