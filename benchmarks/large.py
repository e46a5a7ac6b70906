"""Ten million picks: importing them, and then changing filters."""

from collections.abc import Iterator
from pathlib import Path

from recaudit.benchmarks.browser import chromium, dashboard_command, serving
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.importing import measure
from recaudit.benchmarks.large_audit import write_large_audit
from recaudit.benchmarks.memory import peak_memory
from recaudit.benchmarks.screens import summary, time_screens
from recaudit.data.store import Store

RESPONSES = 2_000_000
_GB = 1e9


def figures(folder: Path) -> Iterator[Figure]:
    csv, store = folder / "large.csv", Store(folder / "large.duckdb")
    write_large_audit(csv, RESPONSES)
    found = measure(csv, store.path)
    ours, theirs, peak = found["import_seconds"], found["baseline_seconds"], found["import_peak_bytes"] / _GB
    yield Figure(
        "Import of 10 million picks",
        f"{ours:.1f} s ({ours / theirs:.1f}×), {peak:.2f} GB",
        f"DuckDB's `read_csv`: {theirs:.1f} s",
        "within 5×, under 2 GB",
        ours <= 5 * theirs and peak < 2,
    )
    with (
        chromium() as browser,
        serving(dashboard_command(store), folder) as (address, server),
        peak_memory(server) as highest,
    ):
        times = time_screens(browser, address, store.audits())
    yield summary("10 million picks", times, "", "within 2 s", 2)
    yield Figure(
        "The server's peak memory meanwhile",
        f"{highest() / _GB:.2f} GB",
        "",
        "under 2 GB",
        highest() < 2 * _GB,
    )
