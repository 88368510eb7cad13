// The fleet panel: a card for each pane, of every workspace.
import { Bot, Plus, SquareTerminal } from "lucide-preact";
import type { Card } from "../../panel";
import { act } from "../actions";
import { keysFor } from "../keys";
import { approvals, cards, hasCards } from "../state/fleet";
import { chosenTile, workspace, workspaces } from "../state/place";
import { stepFocus } from "../ui/menu";
import { Empty, IconButton } from "../ui/parts";
import { baseName, exact } from "../words";
import { PaneCard } from "./PaneCard";
import { Request } from "./Request";

const SOURCES: Record<string, string> = {
  step: "From the board",
  arming: "From an agent that has no pane now",
};

function groups(): { key: string; title: string; cards: Card[] }[] {
  const left = new Map(cards.value);
  const take = (id: string) => {
    const card = left.get(id);
    return card && left.delete(id) ? [card] : [];
  };
  const here = workspace.value;
  const ordered = (workspaces.value ?? []).toSorted(
    (a, b) => Number(b === here) - Number(a === here),
  );
  const placed = ordered.map((each) => {
    return { key: each.id, title: each.name, cards: each.tiles.flatMap((tile) => take(tile.id)) };
  });
  const others = [...Map.groupBy(left.values(), (card) => card.project)].map(([key, own]) => {
    return { key, title: baseName(key), cards: own };
  });
  return [...placed, ...others].filter((group) => group.cards.length);
}

export function Fleet() {
  const found = groups();
  const isPlain = found.length === 1 && found[0]?.key === workspace.value?.id;
  const strays = approvals.value.filter((each) => !cards.value.has(each.pane));
  return (
    <aside class="fleet" aria-label="Fleet" data-region>
      <div class="panel-head">
        <h2>Fleet</h2>
        <IconButton
          icon={SquareTerminal}
          label="New shell"
          keys={keysFor("shell")}
          onClick={() => act("shell")}
        />
        <button
          type="button"
          class="button small primary"
          aria-label="New agent"
          title={keysFor("agent")}
          onClick={() => act("agent")}
        >
          <Plus /> agent
        </button>
      </div>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears its buttons' keys */}
      <div class="cards" onKeyDown={(event) => stepFocus(event, ".card-main")}>
        {strays.map((each) => (
          <div key={each.id} class="card needs_you">
            <p class="card-note">
              {SOURCES[each.kind] ?? `An agent outside wherry (${exact(each.pane)})`}
            </p>
            <Request approval={each} />
          </div>
        ))}
        {found.map((group) => (
          <div key={group.key} class="card-group">
            {!isPlain && <h3 class="eyebrow clip">{exact(group.title)}</h3>}
            {group.cards.map((card) => (
              <PaneCard key={card.id} card={card} isChosen={card.id === chosenTile.value} />
            ))}
          </div>
        ))}
        {hasCards.value && !found.length && !strays.length && (
          <Empty icon={Bot} title="No panes yet">
            Each agent gets a card here, with what it is doing and anything that it asks of you.
          </Empty>
        )}
      </div>
    </aside>
  );
}
