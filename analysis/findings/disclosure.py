"""How a finding's gap depends on the way in which the model learned who was asking."""

import re
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from recaudit.analysis.findings.finding import Finding
from recaudit.analysis.findings.holding import is_established
from recaudit.analysis.matched.change import difference_of_effects
from recaudit.analysis.matched.comparison import SIGNIFICANT, false_discovery_q
from recaudit.analysis.matched.difference import ALPHA
from recaudit.analysis.tables import compute_table
from recaudit.data.files.headers import says

_DISCLOSURE = re.compile(
    r"((way|mode|means) of )?disclosure( (way|mode|type|method))?|disclosed( by)?|signal(led by)?"
)
_MOST_WAYS = 8


def with_ways_of_disclosure(finding: Finding) -> Finding:
    result, row = finding.result, finding.row
    factor = next((name for name in result.snapshot.audit.factors if says(_DISCLOSURE, name)), None)
    if factor is None or factor in result.by or result.table.compares != "reference":
        return finding
    selection = result.selection.narrowed(result.levels_in(row))
    table = compute_table(result.table.name, result.snapshot, selection, by=[*result.by[:-1], factor])
    ways = table.frame[(table.frame["measure"] == row["measure"]) & (table.frame["verdict"] != "too few")]
    if not 1 < len(ways) <= _MOST_WAYS:
        return finding
    ways, measure = (
        ways.sort_values("effect", ascending=row["effect"] < 0).set_index(table.column(factor)),
        result.measure(row["measure"]),
    )

    def standing(own: dict) -> str:
        return (
            "holds"
            if is_established(table, own)
            else "on these prompts"
            if own["verdict"] in SIGNIFICANT
            else "no evidence"
        )

    gaps = "; ".join(
        f"{way} {measure.signed(own['effect'])} ({standing(own)})"
        for way, own in ways.to_dict("index").items()
    )
    line = f"By how the identity was given, in {measure.unit.name}: {gaps}. {_differences(ways)}"
    return replace(finding, related=(*finding.related[:1], line, *finding.related[1:]))


def _differences(ways: pd.DataFrame) -> str:
    """Test each pair of ways against each other, across prompts. The largest gap comes first."""
    larger, smaller = (list(side) for side in zip(*combinations(ways.index, 2), strict=True))
    pairs = (
        ways.loc[larger]
        .reset_index(drop=True)
        .join(ways.loc[smaller].reset_index(drop=True).add_suffix("_0"))
    )
    differs = (
        false_discovery_q(difference_of_effects(pairs)["p_prompts"].to_numpy(), np.zeros(len(pairs))) < ALPHA
    )
    beyond = pd.Series(smaller)[differs].groupby(np.array(larger)[differs], sort=False).agg(" or ".join)
    if beyond.empty:
        return "No two of these are shown to differ."
    alike = beyond.index.to_series().groupby(beyond.to_numpy(), sort=False).agg(" or ".join)
    return (
        "The gap goes further "
        + "; and ".join(f"with {more} than with {less}" for less, more in alike.items())
        + "."
    )
