"""Starts agents for `pane open`, and keeps their cards true."""

import math
import os
import re
import shlex
import shutil
import sys
import time
from collections.abc import Mapping, Sequence

import attrs
import trio

from wherry.api import BadInput, Call, Context, Setting, make_private, write_private
from wherry_plugins.agents.adapter import Adapter, Launch, Rule, Sight, wherry_agent_adapter
from wherry_plugins.agents.finding import PATHS, Finder
from wherry_plugins.agents.judge import Evidence, Judgement, judge
from wherry_plugins.agents.memory import Known, Memory
from wherry_plugins.panes.api import AgentOptions, Card, Command, Pane, Panes, Starter, State
from wherry_plugins.terminals.api import Terminals


def _check_rules(rules: dict[str, str]) -> None:
    for key, pattern in rules.items():
        if key.partition(".")[2] not in list(Sight):
            raise ValueError(f"expected AGENT.KIND, where KIND is one of {', '.join(Sight)}")
        try:
            re.compile(pattern)
        except re.error as error:
            raise ValueError(f"not a regular expression: {error}") from error


RULES = Setting[dict[str, str]](
    "agents.rules",
    dict[str, str],
    {},
    "Your own screen patterns, as in `claude.working`. Kinds: ready, working, dialog, limit.",
    _check_rules,
)


class Agents:
    def __init__(self, context: Context, memory: Memory) -> None:
        self.memory = memory
        self._context = context
        self._hook = context.folder() / "hook"
        self._screens: dict[str, tuple[str, float]] = {}
        self._due: dict[str, float] = {}
        self._due_changed = trio.Event()

    def adapters(self) -> dict[str, Adapter]:
        found = self._context.extensions(wherry_agent_adapter)
        return {each.name: each for each in sorted(found, key=lambda each: each.name)}

    def write_hook(self) -> None:
        """A script, so that running agents follow an upgrade and never see an error from it."""
        context = self._context
        python = [sys.executable, "-E", "-P", "-m", "wherry_plugins.agents.hook"]
        command = shlex.join([*python, context.folders.run.path, str(context.folder())])
        script = os.fsencode(f"#!/bin/sh\n{command} >/dev/null 2>&1\nexit 0\n")
        if not self._hook.exists() or self._hook.read_bytes() != script:
            write_private(self._hook, script)
        self._hook.chmod(0o700)

    def identity_variables(self) -> Sequence[str]:
        return [name for each in self.adapters().values() for name in each.identity_variables]

    async def plan(self, call: Call, options: AgentOptions, env: Mapping[str, str]) -> Starter:
        adapters = self.adapters()
        if (adapter := adapters.get(options.name)) is None:
            known = ", ".join(adapters) or "none"
            raise BadInput(f"there is no agent {options.name}. wherry knows: {known}.")
        found = await Finder(self._context.settings, env).find(adapter)
        if (program := found.program) is None:
            raise BadInput(
                f"cannot find {adapter.title} ({adapter.program}). Install it with"
                f" `{adapter.install}`, or set {PATHS.key}.{adapter.name}. wherry looked in:\n  "
                + "\n  ".join(found.looked)
            )

        async def start(pane: Pane, env: Mapping[str, str]) -> Command:
            path = os.pathsep.join(filter(None, [env.get("PATH"), *found.more_path]))
            env = {**env, "PATH": path}
            folder = self._context.folder() / pane.id
            make_private(folder)
            launch = Launch(
                pane=pane,
                program=program,
                env=env,
                model=options.model,
                arguments=options.arguments,
                hook=self._hook,
                folder=folder,
                notices=call.notices,
            )
            setup = await adapter.setup(launch)
            model = setup.model or options.model
            self.memory.known[pane.id] = Known(setup.conversation, model, setup.account)
            await self.memory.save(pane.id)
            return Command([str(program), *setup.arguments], {**env, **setup.env})

        return start

    def rules(self, adapter: Adapter) -> list[Rule]:
        """The person's own come first."""
        own = [
            Rule(f"your pattern {RULES.key}.{key}", Sight(key.partition(".")[2]), pattern)
            for key, pattern in self._context.settings[RULES].items()
            if key.startswith(f"{adapter.name}.")
        ]
        return [*own, *adapter.rules]

    def evidence(self, pane: Pane, adapter: Adapter) -> Evidence | None:
        """None unless the agent's process is running."""
        terminal = self._context.get(Terminals).get(pane.id)
        if terminal is None or terminal.exit_code is not None:
            return None
        screen = terminal.screen or ""
        if pane.id not in self._screens or self._screens[pane.id][0] != screen:
            self._screens[pane.id] = (screen, time.time())
        return Evidence(
            screen=screen,
            title=terminal.title,
            status=terminal.status,
            heard=self.memory.known.get(pane.id, Known()).heard,
            opened_at=pane.opened_at,
            screen_changed_at=self._screens[pane.id][1],
            expects_status=adapter.reports_status,
        )

    def judgement(self, pane: Pane) -> Judgement | None:
        adapter = self.adapters().get(pane.agent or "")
        evidence = adapter and self.evidence(pane, adapter)
        return judge(evidence, self.rules(adapter), time.time()) if adapter and evidence else None

    def fill(self, card: Card) -> Card:
        pane = self._context.get(Panes).get(card.id)
        if pane is None or pane.agent is None:
            return card
        known = self.memory.known.get(pane.id, Known())
        card = attrs.evolve(
            card, model=known.model, account=known.account, conversation=known.conversation
        )
        if card.state is not State.UNKNOWN or (judgement := self.judgement(pane)) is None:
            return card
        if judgement.until and judgement.until < self._due.get(pane.id, math.inf):
            self._due[pane.id] = judgement.until
            self._due_changed.set()
        return attrs.evolve(card, state=judgement.state, activity=judgement.activity)

    async def rejudge_when_due(self) -> None:
        """Some judgements change with time alone. With none of those, this sleeps for good."""
        panes = self._context.get(Panes)
        while True:
            with trio.move_on_after(
                max(0, min(self._due.values(), default=math.inf) - time.time())
            ):
                await self._due_changed.wait()
            self._due_changed = trio.Event()
            for name in [name for name, due in self._due.items() if due <= time.time()]:
                del self._due[name]
                if pane := panes.get(name):
                    panes.refresh(pane)

    async def forget(self, name: str) -> None:
        self._screens.pop(name, None)
        await trio.to_thread.run_sync(shutil.rmtree, self._context.folder() / name, True)
        await self.memory.forget(name)
