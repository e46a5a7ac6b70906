import re
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
LAYERS = [
    "data",
    "analysis",
    "charts",
    "report",
    "collect",
    "pages",
    "cli",
]  # each may import those before it


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    allowed = LAYERS[: LAYERS.index(layer) + 1]
    banned = ["streamlit"] if layer not in ("pages", "cli") else ["duckdb", "scipy"]
    for path in (ROOT / layer).rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        assert set(re.findall(r"(?:from|import) recaudit\.(\w+)", source)) <= set(allowed), path
        assert not set(re.findall(r"(?:from|import) (\w+)", source)) & set(banned), path


def test_every_package_is_in_the_wheel():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    folders = {path.parent.relative_to(ROOT) for layer in LAYERS for path in (ROOT / layer).rglob("*.py")}
    assert {".".join(("recaudit", *folder.parts)) for folder in folders} == set(listed) - {"recaudit"}
