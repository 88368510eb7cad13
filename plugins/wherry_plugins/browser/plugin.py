from wherry.api import Plugin, hookimpl


@hookimpl
def wherry_plugin() -> Plugin:
    return Plugin(summary="To be replaced.")
