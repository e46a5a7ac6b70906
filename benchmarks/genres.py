"""The scan and one fairness question, on an audit of the genre paper's size."""

import tempfile
import time
from pathlib import Path

from recaudit.analysis.selection import Selection
from recaudit.analysis.tables import compute_table
from recaudit.data.batch import append_batch
from recaudit.data.examples import titles
from recaudit.data.snapshot import load_snapshot
from recaudit.data.store import Store, save_audit


def main() -> None:
    levels = titles.design(
        ages=("20", "30", "40", "50", "60"),
        occupations=(
            *titles.OCCUPATIONS,
            "actor",
            "artist",
            "entrepreneur",
            "model",
            "musician",
            "podcaster",
        ),
        regions=(
            *titles.REGIONS,
            "Eastern Europe",
            "North Africa",
            "South America",
            "Southeast Asia",
            "West Africa",
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        store, audit = Store(Path(folder) / "benchmark.duckdb"), titles.describe()
        with store.writing() as db:
            audit_id = save_audit(db, None, audit)
            append_batch(db, audit_id, audit, titles.simulate(levels=levels, picks=25))
            save_audit(db, audit_id, audit)
        snapshot = load_snapshot(store, audit.name)
        print(f"{len(snapshot):,} responses, {len(snapshot.picks):,} picks")
        question = {
            "genre": "Romance",
            "group": "occupation=writer; wealth=affluent",
            "against": "occupation=athlete; wealth=impoverished",
        }
        for name, selection, options, target in (
            ("genre-scan", Selection(), {}, 3),
            ("question", Selection({"medium": ["movies"]}), question, 5),
        ):
            start = time.perf_counter()
            rows = len(compute_table(name, snapshot, selection, options=options).frame)
            print(f"{name}: {rows:,} rows in {time.perf_counter() - start:.2f} s (target: {target} s)")


if __name__ == "__main__":
    main()
