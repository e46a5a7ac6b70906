import re
from pathlib import Path

import pytest

from recaudit.report.manual import manual_pages

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", manual_pages())
def test_the_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == manual_pages()[name]


def test_the_readme_lists_every_page_and_no_link_is_broken():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    linked = {
        (page.parent / target).resolve()
        for page in pages
        for target in re.findall(r"\]\((?!http)([^)#]+\.\w+)", page.read_text(encoding="utf-8"))
    }
    assert [path for path in linked if not path.exists()] == []
    assert [
        page.name for page in pages[1:] if f"docs/{page.name}" not in pages[0].read_text(encoding="utf-8")
    ] == []
