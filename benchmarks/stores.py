"""Stores to measure on."""

from pathlib import Path

from recaudit.data.examples.install import install_examples
from recaudit.data.store import Store


def example_store(folder: Path) -> Store:
    store = Store(folder / "examples.duckdb")
    install_examples(store)
    return store
