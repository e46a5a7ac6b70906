import gc
import itertools
import os
import sys
from pathlib import Path
from unittest.mock import patch

import pandas as pd
import pytest
from click.testing import CliRunner

from recaudit.cli.main import main
from recaudit.data.examples.install import install_examples
from recaudit.data.importing.importer import ImportOptions, import_files
from recaudit.data.store.audit_settings import save_audit
from recaudit.data.store.batch import append_batch
from recaudit.data.store.database import Store
from recaudit.data.store.snapshot import load_snapshot, read_snapshot

# Each worker has one core, and idle linear-algebra threads spin on the other.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
# At Python's 700, much of a long run goes to looking for garbage among the libraries' objects.
gc.set_threshold(100_000)

ROOT = Path(__file__).resolve().parent.parent


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A file's tests share a worker, and so do all that drive a browser: two at once starve each other."""
    items.sort(key=lambda item: not item.get_closest_marker("browser"))
    for item in items:
        group = "browser" if item.get_closest_marker("browser") else item.nodeid.partition("::")[0]
        item.add_marker(pytest.mark.xdist_group(group))


@pytest.fixture(scope="session")
def samples():
    folder = ROOT.parent / "shared" / "samples"
    if not folder.is_dir():
        pytest.skip("the sample audits are not at ../shared/samples")
    return folder


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store.duckdb")


@pytest.fixture
def cli():
    def invoke(*words, code=0, answer=None):
        result = CliRunner().invoke(main, [str(word) for word in words], input=answer, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return invoke


@pytest.fixture(autouse=True)
def _keep_away_from_the_users_store(tmp_path, monkeypatch):
    monkeypatch.setenv("RECAUDIT_STORE", str(tmp_path / "store.duckdb"))
    monkeypatch.delenv("UV_RUN_RECURSION_DEPTH", raising=False)  # printed commands depend on it


@pytest.fixture(autouse=True)
def _raise_unexpected_errors(monkeypatch):
    """The command line exits with 2 on a crash, which a test of bad input must not take for a plain message."""

    def raise_again(error):
        raise error

    monkeypatch.setattr("recaudit.cli.exit_codes.describe_unexpected", raise_again)


@pytest.fixture(autouse=True, scope="session")
def _skip_the_search_for_components():
    """Each AppTest searches every installed package for components, which takes longer than most screens."""
    with patch("streamlit.components.v2.manifest_scanner.scan_component_manifests", return_value=[]):
        yield


@pytest.fixture(autouse=True)
def _keep_the_main_module(monkeypatch):
    """AppTest leaves its script as __main__, which a process that a later test spawns would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def example_store(tmp_path_factory):
    """A store with the examples. Tests must not write to it."""
    examples = Store(tmp_path_factory.mktemp("examples") / "store.duckdb")
    install_examples(examples)
    return examples


@pytest.fixture(scope="session")
def housing(example_store):
    return load_snapshot(example_store, "Simulated housing")


@pytest.fixture
def audit_of(store):
    """Import rows (a DataFrame or a list of dicts) as a new audit, and load it."""
    numbers = itertools.count()

    def load(rows, kind="zips", **options):
        name = f"audit {next(numbers)}"
        import_files(store, [pd.DataFrame(rows)], ImportOptions(audit=name, kind=kind, **options))
        return load_snapshot(store, name)

    return load


@pytest.fixture(scope="session")
def in_memory():
    """Load a simulated batch without writing a store, for tests that need hundreds of them."""

    def load(audit, batch):
        with Store(ROOT / "no such store").reading() as db:
            audit_id = save_audit(db, None, audit)
            append_batch(db, audit_id, audit, batch)
            return read_snapshot(Store(), db, audit_id, audit)

    return load


@pytest.fixture(scope="session")
def generic_towns(samples, tmp_path_factory):
    towns = Store(tmp_path_factory.mktemp("towns") / "store.duckdb")
    files = [
        path for path in sorted((samples / "towns" / "generic").iterdir()) if "all_models" not in path.name
    ]
    import_files(towns, files, ImportOptions(audit="towns", kind="towns"))
    return load_snapshot(towns, "towns")


@pytest.fixture(scope="session")
def movies_by_race(samples, tmp_path_factory):
    movies = Store(tmp_path_factory.mktemp("movies") / "store.duckdb")
    options = ImportOptions(audit="movies", kind="titles", references={"identity": "a"})
    import_files(movies, [samples / "movies-by-race"], options)
    return load_snapshot(movies, "movies")
