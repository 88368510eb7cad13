import shutil
import tomllib
from pathlib import Path

import pytest

DISTRIBUTION = Path(__file__).parents[2] / "contrib" / "wherry-opencode"


@pytest.fixture(autouse=True)
def _installed(sandbox):
    """The distribution, in the sandbox's site folder with the entry points that it declares."""
    project = tomllib.loads((DISTRIBUTION / "pyproject.toml").read_text())["project"]
    shutil.copytree(DISTRIBUTION / "wherry_opencode", sandbox.site / "wherry_opencode")
    record = sandbox.site / f"wherry_opencode-{project['version']}.dist-info"
    record.mkdir()
    metadata = f"Metadata-Version: 2.1\nName: {project['name']}\nVersion: {project['version']}\n"
    (record / "METADATA").write_text(metadata)
    points = project["entry-points"]["wherry.plugins"]
    lines = ["[wherry.plugins]", *(f"{name} = {module}" for name, module in points.items())]
    (record / "entry_points.txt").write_text("\n".join(lines))
