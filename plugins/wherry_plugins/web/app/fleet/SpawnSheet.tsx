// Starting an agent.
import { useEffect, useState } from "preact/hooks";
import type { Card, Response } from "../../panel";
import { attempt, call, quietly } from "../calls";
import { askToNotify } from "../notices";
import { cards } from "../state/fleet";
import { remembered, workspace } from "../state/place";
import { Choice } from "../ui/Choice";
import { Dialog, drafts, Form, openDialog } from "../ui/dialogs";
import { FolderInput } from "../ui/FolderInput";
import { Problem } from "../ui/parts";
import { toast } from "../ui/toasts";
import { shortPath } from "../words";
import { adopt } from "./actions";

type Agent = Response<"agent.list">[number];
type Where = "root" | "worktree" | "folder";

const TITLE = "New agent";
const CHECK_AGAIN_MS = 700;
const lastAgent = remembered("agent", "", localStorage);
const prefersChat = remembered("chat", false, localStorage);

export function openSpawnSheet(prompt = ""): void {
  openDialog((close) => <SpawnSheet prompt={prompt || (drafts.get(TITLE) ?? "")} close={close} />);
}

/** The built-in agent is looked for nowhere, and asks for a model once it has started. */
const isUsable = (agent: Agent) => agent.installed || !agent.looked.length;

function useAgents() {
  const [agents, setAgents] = useState<Agent[]>();
  const [problem, setProblem] = useState<string>();
  useEffect(() => {
    if (agents && !agents.some((each) => each.checking)) return;
    const read = () => call("agent.list", {}).then(setAgents, (error) => setProblem(error.message));
    const timer = setTimeout(read, agents ? CHECK_AGAIN_MS : 0);
    return () => clearTimeout(timer);
  }, [agents]);
  return { agents: agents?.toSorted((a, b) => Number(b.installed) - Number(a.installed)), problem };
}

function SpawnSheet({ prompt, close }: { prompt: string; close: () => void }) {
  const root = workspace.value?.dir ?? "";
  const fleet = [...cards.value.values()];
  const { agents, problem } = useAgents();
  const [accounts, setAccounts] = useState<Response<"account.list">>([]);
  const [hasGit, setHasGit] = useState(true);
  const [wanted, setWanted] = useState(lastAgent.value);
  const [asked, setWhere] = useState<Where>();
  const [profile, setProfile] = useState<Card["profile"]>("standard");
  useEffect(() => {
    call("account.list", {}).then(setAccounts, quietly);
    call("project.show", {}).then((project) => setHasGit(Boolean(project.git_dir)), quietly);
  }, []);
  const installed = agents?.filter((each) => each.installed) ?? [];
  const agent = agents?.find((each) => each.name === wanted && isUsable(each)) ?? installed[0];
  const chat = Boolean(agent?.chat && (prefersChat.value || !agent.terminal));
  const resident = fleet.find((card) => card.agent && card.state !== "exited" && card.dir === root);
  const where = asked ?? (resident && hasGit ? "worktree" : "root");
  const own = accounts.filter((each) => each.agent === agent?.name);
  const models = new Set(fleet.flatMap((card) => (card.agent === agent?.name && card.model) || []));

  async function submit(data: FormData, isOpen: () => boolean) {
    const given = (name: string) => String(data.get(name) ?? "").trim() || null;
    askToNotify();
    lastAgent.value = agent?.name ?? "";
    const home = workspace.value;
    const reply = await attempt("pane.open", {
      agent: agent?.name,
      dir: given("folder") ?? root,
      worktree: where === "folder" ? null : where === "worktree",
      profile,
      chat,
      ...Object.fromEntries(
        ["name", "model", "account", "prompt"].map((each) => [each, given(each)]),
      ),
    });
    const card = reply.result as Card;
    drafts.delete(TITLE);
    if (!isOpen()) return toast({ text: `${card.name} has started.` });
    close();
    await adopt(async () => card, home);
  }

  return (
    <Dialog title={TITLE} close={close} class="spawn">
      <Form
        accept="Start"
        close={close}
        submit={submit}
        disabled={!agent}
        hint="Ctrl+Enter starts it"
      >
        <fieldset class="choices agents">
          <legend>Agent</legend>
          <Problem text={problem} />
          {!agents && !problem && <p class="muted">Looking for agents…</p>}
          {agents?.map((each) => (
            <Choice
              key={each.name}
              group="agent"
              title={each.title}
              checked={each === agent}
              disabled={!isUsable(each)}
              choose={() => setWanted(each.name)}
            >
              {each.installed
                ? (each.version ?? (each.checking ? "Checking…" : "Installed"))
                : isUsable(each)
                  ? "Needs a key or a server"
                  : "Not installed"}
              {each.outdated && <span class="tag accent">{each.latest} is out</span>}
            </Choice>
          ))}
        </fieldset>
        {agents && !agent && (
          <div class="callout">
            No agent CLI was found. Choose the built-in agent, or install one and open this again:
            {agents
              .filter((each) => !isUsable(each))
              .map((each) => (
                <code key={each.name}>{each.install}</code>
              ))}
          </div>
        )}
        {agent?.chat && agent.terminal && (
          <fieldset class="choices">
            <legend>As</legend>
            {[false, true].map((each) => (
              <Choice
                key={each}
                group="as"
                title={each ? "Chat" : "Terminal"}
                checked={chat === each}
                choose={() => {
                  prefersChat.value = each;
                }}
              >
                {each ? "Turns, with its work folded" : "Its own interface"}
              </Choice>
            ))}
          </fieldset>
        )}
        <fieldset class="choices">
          <legend>Where</legend>
          <Choice
            group="where"
            title="Project root"
            checked={where === "root"}
            choose={() => setWhere("root")}
          >
            {resident ? `Shared with ${resident.name}` : shortPath(root)}
          </Choice>
          <Choice
            group="where"
            title="Its own worktree"
            checked={where === "worktree"}
            disabled={!hasGit}
            choose={() => setWhere("worktree")}
          >
            {hasGit ? "A copy, with your edits" : "This needs git"}
          </Choice>
          <Choice
            group="where"
            title="A folder"
            checked={where === "folder"}
            choose={() => setWhere("folder")}
          >
            Here, or in another project
          </Choice>
        </fieldset>
        {where === "folder" && <FolderInput name="folder" label="Folder" value={`${root}/`} />}
        <fieldset class="choices">
          <legend>Profile</legend>
          <Choice
            group="profile"
            title="Standard"
            checked={profile === "standard"}
            choose={() => setProfile("standard")}
          >
            It asks as it always does
          </Choice>
          <Choice
            group="profile"
            title="Autonomous"
            checked={profile === "autonomous"}
            choose={() => setProfile("autonomous")}
          >
            Its own prompts are off. Use with care
          </Choice>
        </fieldset>
        <div class="fields">
          <label class="field">
            Name{" "}
            <input name="name" placeholder={agent?.name} autocomplete="off" spellcheck={false} />
          </label>
          <label class="field">
            Model{" "}
            <input
              name="model"
              placeholder="Its default"
              list="models"
              autocomplete="off"
              spellcheck={false}
            />
          </label>
          <datalist id="models">
            {[...models].map((model) => (
              <option key={model} value={model} />
            ))}
          </datalist>
          <label class="field">
            Account
            <select name="account" key={agent?.name} disabled={own.length < 2}>
              <option value="">
                {own.find((each) => each.default)?.name ?? "Its own"} (default)
              </option>
              {own
                .filter((each) => !each.default)
                .map((each) => (
                  <option key={each.name}>{each.name}</option>
                ))}
            </select>
          </label>
        </div>
        <label class="field">
          First prompt
          <textarea
            name="prompt"
            rows={3}
            placeholder="What should it do? You can leave this empty."
            defaultValue={prompt}
            onInput={(event) => drafts.set(TITLE, event.currentTarget.value)}
            data-first
          />
        </label>
      </Form>
    </Dialog>
  );
}
