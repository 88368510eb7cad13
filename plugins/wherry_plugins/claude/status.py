"""Claude Code's status line: the only place where it tells its usage windows and running cost."""

import json
import shlex
from pathlib import Path
from typing import Any

from wherry.api import Context, write_private
from wherry_plugins.accounts.api import json_object
from wherry_plugins.agents.api import Agents, Launch, text_at
from wherry_plugins.panes.api import Pane

_FILE = "status.json"


def status_line(launch: Launch) -> dict[str, Any]:
    """Settings that save each status, and then hand it to the user's own line. This blocks."""
    if launch.task or launch.is_chat or launch.values("--settings", "--setting-sources"):
        return {}  # which line is the user's own cannot be told
    home, project = Path(launch.env.get("HOME") or Path.home()), launch.pane.dir / ".claude"
    folder = launch.pane.dir / (launch.env.get("CLAUDE_CONFIG_DIR") or home / ".claude")
    files = (project / "settings.local.json", project / "settings.json", folder / "settings.json")
    lines = [each for file in files if isinstance(each := read(file).get("statusLine"), dict)]
    own = {key: value for line in reversed(lines) for key, value in line.items()}
    file = shlex.quote(str(launch.folder / _FILE))
    # Only the shell runs: a Python start for each redraw would be felt.
    save = f'{{ printf "%s\\n" "$told" >{file}.$$ && mv {file}.$$ {file}; }} 2>/dev/null'
    command = text_at(own, "command")
    show = f'printf "%s\\n" "$told" | (\n{command}\n)' if command else "true"
    return {"statusLine": own | {"type": "command", "command": f"told=$(cat); {save}; {show}"}}


def save_result(folder: Path, result: dict[str, Any]) -> None:
    """In a chat there is no status line, but each turn's result has the cost."""
    cost = {"total_cost_usd": result.get("total_cost_usd")}
    status = {"session_id": result.get("session_id"), "cost": cost}
    write_private(folder / _FILE, json.dumps(status).encode())


def latest_status(context: Context, pane: Pane) -> dict[str, Any]:
    """This blocks."""
    agents = context.find(Agents)
    return read(agents.folder(pane) / _FILE) if agents else {}


def read(file: Path) -> dict[str, Any]:
    try:
        return json_object(file.read_bytes())
    except OSError:
        return {}
