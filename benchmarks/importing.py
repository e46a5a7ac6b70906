"""`recaudit import` of a large CSV file, beside DuckDB's own load of it."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

AUDIT = "Simulated large"

_BASELINE = """
import sys, duckdb
with duckdb.connect(sys.argv[2]) as db:
    db.execute("SET enable_progress_bar = false")
    db.execute("CREATE TABLE picks AS SELECT * FROM read_csv(?)", [sys.argv[1]])
"""
_COMMAND = "from recaudit.cli.main import main; main()"
_SAMPLE_SECONDS = 0.01


def measure(csv: Path, store: Path) -> dict[str, float]:
    """Import `csv` into `store` as AUDIT. Both times are of a whole process, from its start to its exit."""
    with tempfile.TemporaryDirectory(dir=store.parent) as folder:
        baseline, _ = _run(_BASELINE, csv, Path(folder) / "baseline.duckdb")
    seconds, peak = _run(_COMMAND, "import", csv, "--audit", AUDIT, "--kind", "zips", "--store", store)
    return {"baseline_seconds": baseline, "import_seconds": seconds, "import_peak_bytes": peak}


def _run(program: str, *arguments: str | Path) -> tuple[float, int]:
    """The seconds that a Python program takes, and the most resident memory that it was seen to hold."""
    with tempfile.TemporaryFile() as output:
        start, peak = time.perf_counter(), 0
        process = psutil.Popen(
            [sys.executable, "-c", program, *map(str, arguments)], stdout=output, stderr=subprocess.STDOUT
        )
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(_SAMPLE_SECONDS)
        seconds = time.perf_counter() - start
        if process.returncode:
            output.seek(0)
            raise RuntimeError(output.read().decode(errors="replace"))
    return seconds, peak
