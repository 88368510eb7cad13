// What the person can do to a pane.
import {
  ArrowRightLeft,
  Eye,
  GitFork,
  HelpCircle,
  OctagonPause,
  Pencil,
  Send,
  ShieldBan,
  X,
} from "lucide-preact";
import type { Card } from "../../panel";
import { attempt, report, run } from "../calls";
import { cards, dropCard, takeCard } from "../state/fleet";
import {
  chosenTile,
  goTo,
  settleKeyboard,
  takeWorkspace,
  workspace,
  workspaces,
} from "../state/place";
import { inTransit, leaveTerminal } from "../state/transit";
import { confirm, prompt, showText } from "../ui/dialogs";
import type { Entry } from "../ui/menu";
import { toast } from "../ui/toasts";
import { shortPath } from "../words";

export async function movePane(pane: string, to: string, position?: number): Promise<void> {
  const moved = await run("workspace.move", { pane, workspace: to, position });
  if (moved) takeWorkspace(moved);
}

/** Turns to the pane that `make` gives, in the workspace that the person was in. */
export function adopt(
  make: () => Promise<Card | undefined>,
  home = workspace.value,
): Promise<void> {
  return inTransit(async () => {
    const card = await make();
    if (!card) return false;
    if (!cards.value.has(card.id)) takeCard(card);
    if (home) await movePane(card.id, home.id);
    await goTo(card.id);
    return true;
  });
}

export async function closePane(card: Card): Promise<void> {
  const isBusy = card.state !== "exited" && (card.agent || card.state !== "idle");
  const text = "Its processes end. A worktree with any change is kept.";
  const question = { title: `Close ${card.name}?`, text, accept: "Close it", dangerous: true };
  if (isBusy && !(await confirm(question))) return;
  const wasChosen = chosenTile.value === card.id;
  const closed = await run("pane.close", { pane: card.id });
  if (!closed) return;
  dropCard(card.id);
  if (closed.kept) {
    const { dir, branch, reason } = closed.kept;
    toast({
      title: `${card.name}'s worktree is kept`,
      text: `${shortPath(dir)}, on \`${branch}\`: ${reason}`,
    });
  }
  if (closed.survivors.length) {
    toast({ text: `These processes would not end: ${closed.survivors.join(", ")}.`, tone: "bad" });
  }
  if (wasChosen) settleKeyboard();
}

export async function resumePane(card: Card): Promise<void> {
  const request = { id: card.conversation ?? "", profile: card.profile, chat: card.chat };
  await adopt(async () => {
    const resumed = await run("session.resume", request, { cwd: card.project });
    const isNameFree = resumed && (await run("pane.close", { pane: card.id }));
    return (
      (isNameFree && (await run("pane.rename", { pane: resumed.id, name: card.name }))) || resumed
    );
  });
}

export async function sendTurn(card: Card, text: string): Promise<void> {
  await attempt("pane.send", { pane: card.id, text });
  toast({ text: card.state === "idle" ? `Sent to ${card.name}.` : `Queued for ${card.name}.` });
}

export async function addCodePane(request: { path?: string; follow?: string }): Promise<void> {
  leaveTerminal();
  const changed = await run("workspace.code", { workspace: workspace.value?.id ?? "", ...request });
  if (!changed) return;
  takeWorkspace(changed);
  await goTo(changed.tiles.at(-1)?.id ?? "");
}

export function paneMenu(card: Card): Entry[] {
  const pane = card.id;
  const fork = (worktree: boolean) => adopt(() => run("pane.fork", { pane, worktree }));
  const forAgents: Entry[] = [
    {
      label: "Send a turn…",
      icon: Send,
      run: () =>
        prompt({
          title: `A turn for ${card.name}`,
          label: "It is typed once the agent is idle, with an empty input box.",
          accept: "Send",
          isLong: true,
          submit: (text) => sendTurn(card, text),
        }),
    },
    { label: "Interrupt", icon: OctagonPause, run: () => run("pane.interrupt", { pane }) },
    { label: "Fork", icon: GitFork, run: () => fork(false) },
    { label: "Fork into a worktree", icon: GitFork, run: () => fork(true) },
    { label: "Follow in a code pane", icon: Eye, run: () => addCodePane({ follow: pane }) },
    {
      label: "No turns from other agents",
      icon: ShieldBan,
      checked: !card.takes_turns,
      run: () => run("pane.set", { pane, agent_turns: !card.takes_turns }),
    },
  ];
  const elsewhere = (workspaces.value ?? []).filter(
    (each) => !each.tiles.some(({ id }) => id === pane),
  );
  return [
    ...(card.agent ? forAgents : []),
    {
      label: "Rename…",
      icon: Pencil,
      isApart: Boolean(card.agent),
      run: () =>
        prompt({
          title: `Rename ${card.name}`,
          label: "Name",
          accept: "Rename",
          value: card.name,
          submit: (name) => attempt("pane.rename", { pane, name }),
        }),
    },
    {
      label: "Explain its state",
      icon: HelpCircle,
      run: () =>
        attempt("pane.explain", { pane }, {}, true).then(
          ({ text = "" }) => showText(card.name, text),
          report,
        ),
    },
    ...elsewhere.map((each) => ({
      label: `Move to ${each.name}`,
      icon: ArrowRightLeft,
      run: () => movePane(pane, each.id),
    })),
    { label: "Close", icon: X, dangerous: true, isApart: true, run: () => closePane(card) },
  ];
}
