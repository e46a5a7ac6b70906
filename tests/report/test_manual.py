from pathlib import Path

import pytest

from recaudit.report.manual import manual_pages

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("name", manual_pages())
def test_the_generated_pages_are_current(name):
    assert (ROOT / "docs" / name).read_text(encoding="utf-8") == manual_pages()[name]
