import re
import runpy
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_the_reference_is_current():
    generator = runpy.run_path(Path(__file__).with_name("reference.py"))
    current = generator["PAGE"].read_text(encoding="utf-8")
    assert current == generator["page"](), "run `python tests/docs/reference.py`"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.parent == ROOT or f"docs/{page.name}" in PAGES[0].read_text(encoding="utf-8")


def test_the_guides_plugin_works_as_printed(engine):
    guide = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
    engine.install_plugin("greeter", re.search(r"```python\n(.*?)```", guide, re.DOTALL)[1])
    assert engine.run("greeter", "greet", "fleet").stdout == "Hello, fleet\n"
