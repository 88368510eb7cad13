"""What holds for the agents that agents start, under every preset."""

from wherry.api import Call, Refused, Setting
from wherry_plugins.panes.records import Profile, State
from wherry_plugins.panes.service import Panes


def check_count(count: int) -> None:
    if count < 0:
        raise ValueError(f"expected 0 or more, not {count}")


MOST_AGENTS = Setting(
    "autonomy.most_agents", int, 8, "How many agents that agents started may run.", check_count
)
MOST_DEPTH = Setting("autonomy.most_depth", int, 3, "How deep agents may start panes.", check_count)


def has_prompts(call: Call) -> bool:
    """Whether the caller works under Standard, so that a raw command is looser than it is."""
    own = call.context.get(Panes).get(call.caller.id)
    return own is None or own.profile is Profile.STANDARD


def depth_of_child(call: Call) -> int:
    own = call.context.get(Panes).get(call.caller.id)
    return 0 if call.caller.is_person else 1 + (own.depth if own else 0)


def check_room(call: Call, *, for_agent: bool, depth: int | None = None) -> None:
    """Raises `Refused`. Run it in the same step that adds the pane."""
    if call.caller.is_person:
        return
    panes, settings = call.context.get(Panes), call.context.settings
    if (depth or depth_of_child(call)) > settings[MOST_DEPTH]:
        raise Refused(
            f"agents may start panes only {settings[MOST_DEPTH]} deep ({MOST_DEPTH.key})."
            " Do this work yourself."
        )
    started = [pane for pane in panes if pane.agent and pane.opened_by]
    running = sum(panes.refresh(pane).state is not State.EXITED for pane in started)
    if for_agent and running >= settings[MOST_AGENTS]:
        raise Refused(
            f"{running} agents that agents started are running, which is the limit"
            f" ({MOST_AGENTS.key}). Close one first."
        )
