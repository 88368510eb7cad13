"""Provides `Git`, and tells the doctor about the program."""

from wherry.api import Call, Context, Failed, Plugin, hookimpl
from wherry_plugins.doctor.api import Check, Finding, Health
from wherry_plugins.git.service import Git
from wherry_plugins.projects.api import Projects


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="Runs git in trusted projects.", requires=[Projects], provides=[Git], start=_start
    )


async def _start(context: Context) -> None:
    context.provide(Git, Git(context.get(Projects)))


@hookimpl
def wherry_doctor_check(context: Context) -> Check:
    async def check(call: Call) -> list[Finding]:
        try:
            return [Finding("git", Health.OK, await context.get(Git).version())]
        except Failed as error:
            cost = "Until then, agents cannot have worktrees of their own."
            return [Finding("git", Health.PROBLEM, f"{error} {cost}")]

    return check
