"""Starts agents for `pane open`."""

import os
import shlex
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from wherry.api import BadInput, Call, Context, make_private, write_private
from wherry_plugins.agents import terms
from wherry_plugins.agents.adapter import Launch, wherry_agent_launch
from wherry_plugins.agents.finding import PATHS, Finder
from wherry_plugins.agents.memory import Known
from wherry_plugins.agents.service import Agents
from wherry_plugins.panes.api import AgentOptions, Command, Pane, Starter


def write_hook(context: Context) -> None:
    """A script, so that running agents follow an upgrade and never see an error from it."""
    hook = context.get(Agents).hook
    python = [sys.executable, "-E", "-P", "-m", "wherry_plugins.agents.hook"]
    command = shlex.join([*python, context.folders.run.path, str(context.folder())])
    script = os.fsencode(f"#!/bin/sh\n{command} 2>/dev/null\nexit 0\n")
    if not hook.exists() or hook.read_bytes() != script:
        write_private(hook, script)
    hook.chmod(0o700)


class AgentLauncher:
    def __init__(self, context: Context, agents: Agents) -> None:
        self._context = context
        self._agents = agents
        self._memory = agents.memory
        self._adapters = agents.adapters()

    def identity_variables(self) -> Sequence[str]:
        return [name for each in self._adapters.values() for name in each.identity_variables]

    def undo_environment(self, env: Mapping[str, str]) -> Mapping[str, str]:
        for adapter in self._adapters.values():
            env = adapter.undo_environment(env)
        return env

    async def plan(self, call: Call, options: AgentOptions, env: Mapping[str, str]) -> Starter:
        if (adapter := self._adapters.get(options.name)) is None:
            known = ", ".join(self._adapters) or "none"
            raise BadInput(f"there is no agent {options.name}. wherry knows: {known}.")
        resume = options.resume
        terms.check(adapter, options)
        if is_chat := options.chat or bool(adapter.chat and adapter.chat.is_only):
            if (wrapped := self._agents.for_chat(adapter)) is None:
                others = ", ".join(name for name, each in self._adapters.items() if each.chat)
                why = (
                    "the chat plugin is not running" if adapter.chat else f"only these do: {others}"
                )
                raise BadInput(f"{adapter.title} does not run in a chat pane, as {why}.")
            adapter = wrapped
        for wanted, able, action in (
            (resume, adapter.resumes, "resume a conversation"),
            (resume and resume.fork, adapter.forks, "fork"),
            (options.headless, adapter.headless, "run headless"),
        ):
            if wanted and not able:
                raise BadInput(f"{adapter.title} cannot {action} under wherry.")
        found = await Finder(self._context.settings, env).find(adapter)
        if (program := found.program if adapter.program else Path(sys.executable)) is None:
            raise BadInput(
                f"cannot find {adapter.title} ({adapter.program}). Install it with"
                f" `{adapter.install}`, or set {PATHS.key}.{adapter.name}. wherry looked in:\n  "
                + "\n  ".join(found.looked)
            )

        async def start(pane: Pane, env: Mapping[str, str], task: str | None) -> Command:
            path = os.pathsep.join(filter(None, [env.get("PATH"), *found.more_path]))
            env = {**env, "PATH": path}
            folder = self._agents.folder(pane)
            self._memory.known[pane.id] = Known(
                is_chat=is_chat
            )  # so that the folder goes even if setup fails
            make_private(folder)
            launch = Launch(
                pane=pane,
                program=program,
                env=env,
                model=options.model,
                arguments=options.arguments,
                hook=self._agents.hook,
                folder=folder,
                notices=call.notices,
                resume=resume,
                task=task,
                account=options.account,
                base_url=options.base_url,
                api_key_env=options.api_key_env,
                is_chat=is_chat,
                role=options.role,
            )
            for step in self._context.extensions(wherry_agent_launch):
                launch = await step(call, adapter, launch)
            if options.account not in (None, launch.signed_in):
                raise BadInput(f"there is no account {options.account} for {adapter.title}.")
            launch = terms.applied(adapter, launch, self._adapters.values())
            setup = await adapter.setup(launch)
            model = setup.model or options.model
            self._memory.known[pane.id] = Known(
                setup.conversation,
                model,
                setup.account,
                signed_in=launch.signed_in,
                is_chat=is_chat,
            )
            await self._memory.save(pane.id)
            if not is_chat and not all(word.startswith("-") for word in options.arguments):
                self._agents.may_have_prompt.add(pane.id)
            return Command(
                [str(setup.program or program), *setup.arguments], {**launch.env, **setup.env}
            )

        return start
