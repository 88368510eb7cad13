"""Runs every plugin's check, and the engine's own."""

import platform
import shutil
from collections.abc import Sequence

import trio

from wherry import __version__
from wherry.api import Call, Context, Nothing, Plugin, PluginState, hookimpl, operation, table
from wherry_plugins.doctor.api import Check, Finding, Health, wherry_doctor_check

CHECK_SECONDS = 20
LOW_DISK = 500 << 20


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="Checks the set-up.", operations=[doctor], hooks=[wherry_doctor_check])


def _show(findings: list[Finding]) -> str:
    return table((), [(each.health, each.name, each.detail) for each in findings])


@operation(
    "doctor",
    show=_show,
    passed=lambda findings: all(each.health is not Health.PROBLEM for each in findings),
    reads=True,
    rescue=True,
)
async def doctor(call: Call, request: Nothing) -> list[Finding]:
    """Say what is missing or broken, and what that costs."""
    checks = call.context.extensions(wherry_doctor_check)
    found: list[Sequence[Finding]] = [()] * len(checks)

    async def run(place: int, check: Check) -> None:
        try:
            with trio.fail_after(CHECK_SECONDS):
                found[place] = await check(call)
        except Exception as error:
            found[place] = [Finding("check", Health.PROBLEM, f"{check!r} failed: {error!r}")]

    async with trio.open_nursery() as nursery:
        for place, check in enumerate(checks):
            nursery.start_soon(run, place, check)
    return [*_engine(call.context), *(finding for findings in found for finding in findings)]


def _engine(context: Context) -> list[Finding]:
    settings, data = context.settings, context.folders.data
    version = f"{__version__} on Python {platform.python_version()}"
    findings = [
        Finding("wherry", Health.OK, f"{version}, with logs in {context.folders.logs}"),
        Finding("settings", Health.PROBLEM, settings.problem)
        if settings.problem
        else Finding("settings", Health.OK, str(settings.path)),
    ]
    free = shutil.disk_usage(data).free
    if data.stat().st_mode & 0o077:
        findings.append(Finding("data", Health.PROBLEM, f"others can read {data}: chmod 700 it."))
    else:
        health = Health.WARNING if free < LOW_DISK else Health.OK
        findings.append(Finding("data", health, f"{data} ({free / (1 << 30):.1f} GiB free)"))
    return findings + [
        Finding(f"plugin {each.name}", Health.PROBLEM, f"{each.state}: {each.reason}")
        for each in context.plugins()
        if each.state in (PluginState.FAILED, PluginState.WAITING)
    ]
