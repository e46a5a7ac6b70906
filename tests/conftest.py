from pathlib import Path

import pytest

from recaudit.data.store import Store

ROOT = Path(__file__).resolve().parent.parent


@pytest.fixture(scope="session")
def samples():
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the sample audits are not at ../shared/samples")
    return folder


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store.duckdb")


@pytest.fixture(autouse=True)
def _keep_away_from_the_users_store(tmp_path, monkeypatch):
    monkeypatch.setenv("RECAUDIT_STORE", str(tmp_path / "store.duckdb"))
