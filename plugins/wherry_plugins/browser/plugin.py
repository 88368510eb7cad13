"""Declares the browser. What drives it is imported when the first page is opened."""

from wherry.api import Call, Context, Failed, Plugin, hookimpl
from wherry_plugins.browser import acting, allowing, driving, going, looking, program, prying
from wherry_plugins.browser.permits import SCHEMA, Permits
from wherry_plugins.browser.records import ARGUMENTS, HOSTS, IDLE_SECONDS, PROGRAM, BrowserChanged
from wherry_plugins.browser.service import Browser
from wherry_plugins.browser.view import wherry_panels, wherry_views  # noqa: F401 - hooks
from wherry_plugins.doctor.api import Check, Finding, Health
from wherry_plugins.panes.api import Panes
from wherry_plugins.projects.api import Projects


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(
        summary="A browser for agents, which asks before it leaves the project's dev servers.",
        requires=[Panes, Projects],
        provides=[Browser],
        operations=[
            *(going.open_page, going.go, going.list_pages, going.close),
            *(acting.click, acting.type_text, acting.scroll),
            *(looking.snapshot, looking.screenshot, looking.console),
            *(prying.evaluate, prying.requests),
            *(allowing.allow, allowing.allowed, allowing.revoke),
            *(driving.watch, driving.take, driving.release, driving.give_input),
        ],
        settings=[PROGRAM, ARGUMENTS, HOSTS, IDLE_SECONDS],
        events=[BrowserChanged],
        migrations=[SCHEMA],
        start=_start,
        tasks=[lambda context: context.get(Browser).follow_panes()],
    )


async def _start(context: Context) -> None:
    context.provide(Browser, Browser(context, await Permits.load(context)))


@hookimpl
def wherry_doctor_check(context: Context) -> Check:
    async def check(call: Call) -> list[Finding]:
        try:
            return [Finding("browser", Health.OK, program.find(context))]
        except Failed as error:
            return [Finding("browser", Health.WARNING, str(error))]

    return check
