"""Ten million picks: importing them, and then changing filters."""

import sys
from collections.abc import Iterator
from pathlib import Path

from recaudit.benchmarks.browser import chromium, dashboard_command, serving
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.processes import peak_memory, run_measured
from recaudit.benchmarks.screens import summary, time_screens
from recaudit.benchmarks.stores import import_large_audit

RESPONSES = 2_000_000
_BASELINE = """
import sys, duckdb
with duckdb.connect(sys.argv[2]) as db:
    db.execute("CREATE TABLE picks AS SELECT * FROM read_csv(?)", [sys.argv[1]])
"""


def figures(folder: Path) -> Iterator[Figure]:
    csv, store, ours, peak = import_large_audit(folder, RESPONSES)
    theirs, _ = run_measured(sys.executable, "-c", _BASELINE, csv, folder / "baseline.duckdb")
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
    yield summary("10 million picks", times, 2)
    yield Figure("The server's peak memory meanwhile", f"{highest():.2f} GB", "", "under 2 GB", highest() < 2)
