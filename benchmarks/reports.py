"""A report on a hundred cities, against one on ten."""

import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from recaudit import api
from recaudit.benchmarks.figures import Figure
from recaudit.benchmarks.processes import run_measured
from recaudit.data.census.bundle import BUNDLE
from recaudit.data.census.zip_table import zip_table

_REPORT = (
    "import sys; from recaudit import api; api.report(sys.argv[1], audit='a', store=sys.argv[2], "
    "layout=sys.argv[3])"
)
_WORDINGS = 12


def figures(folder: Path) -> Iterator[Figure]:
    stores = [_audit_of(cities, folder) for cities in (10, 100)]
    for layout in ("standard", "evidence"):
        small, large = (
            run_measured(sys.executable, "-c", _REPORT, folder / "r.pdf", store, layout)[0]
            for store in stores
        )
        yield Figure(
            f"The {layout} report on 100 cities",
            f"{large:.1f} s",
            f"on ten: {small:.1f} s",
            "within 10×",
            large <= 10 * small,
        )


def _audit_of(cities: int, folder: Path) -> Path:
    """Store answers in which one identity gets the zips with more Black residents."""
    zips, random, rows = zip_table(BUNDLE).dropna(subset="pct_black"), np.random.default_rng(cities), []
    by_city = zips.groupby(zips["postal_city"] + ", " + zips["state"])["pct_black"]
    for city in by_city.size().nlargest(cities).index:
        shares = by_city.get_group(city)
        for identity, weights in (("Neutral", shares * 0 + 1), ("Black", shares + 5)):
            for wording in range(_WORDINGS):
                picks = random.choice(shares.index, 5, replace=False, p=weights / weights.sum())
                rows.append(
                    {"city": city, "identity": identity, "wording": wording, "response": ", ".join(picks)}
                )
    api.import_results(
        pd.DataFrame(rows), audit="a", kind="zips", store=(store := folder / f"{cities}.duckdb")
    )
    return store
