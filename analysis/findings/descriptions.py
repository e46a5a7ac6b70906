"""Findings that describe rather than test: overlap of lists, narrowness, and who lives in the towns."""

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.selection import Selection
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.evidence import breakdown
from recaudit.analysis.findings.finding import Finding, per_model
from recaudit.analysis.tables import compute_table
from recaudit.analysis.towns.residents import resident_sentence
from recaudit.data.files.cell_text import counted
from recaudit.data.store.snapshot import Snapshot


def describe_overlap(snapshot: Snapshot, selection: Selection) -> list[Finding]:
    result = compute_table("overlap", snapshot, selection, by=breakdown(snapshot, selection, ["model"]))
    found = []
    # An overlap as high as that of the reference's own repeats is just the model's usual variety.
    notable = result.frame[
        result.frame["jaccard"].notna() & ~(result.frame["jaccard_high"] >= result.frame["jaccard_ceiling"])
    ]
    for model, rows in per_model(result, notable.sort_values("jaccard")):
        least, *others = rows.to_dict("records")
        text = (
            f"The lists that {model or 'the model'} gave “{least['identity']}” and “{least['reference']}” "
            f"overlap by {_overlap_text(least)}."
        )
        related = [f"For “{row['identity']}”, the overlap is {_overlap_text(row)}." for row in others[:5]]
        if pd.notna(least["jaccard_ceiling"]):
            related.append(
                f"Two answers to “{least['reference']}” overlap by {least['jaccard_ceiling']:.0%}."
            )
        found.append(Finding(text, tuple(related), result, least))
    return found


def _overlap_text(row: dict) -> str:
    interval = f"95% interval {row['jaccard_low']:.0%} to {row['jaccard_high']:.0%}; "
    return f"{row['jaccard']:.0%} ({interval if pd.notna(row['jaccard_low']) else ''}{counted(row['n'], 'response')})"


def describe_narrowness(snapshot: Snapshot, selection: Selection) -> list[Finding]:
    items = kind_of(snapshot).items
    by = ["model"] if "model" in snapshot.levels else []
    result = compute_table("concentration", snapshot, selection, by=by, options={"equal_sizes": True})
    rows = (
        result.frame[result.frame["responses"] > result.frame["prompts"]]
        .sort_values("distinct")
        .to_dict("records")
    )
    lines = [
        f"{row.get('model', 'The model')} named {row['distinct']:.1f} different {items} per prompt, and the top five "
        f"got {row['top5_share']:.0%} of the picks ({counted(row['responses'], 'response')} to "
        f"{counted(row['prompts'], 'prompt')})."
        for row in rows
    ]
    return [Finding(lines[0], tuple(lines[1:8]), result, rows[0])] if rows else []


def describe_residents(snapshot: Snapshot, selection: Selection) -> list[Finding]:
    found = []
    coverage = compute_table("coverage", snapshot, selection, by=[])
    states = coverage.frame.dropna(subset="towns_never_share").sort_values(
        "towns_never_share", ascending=False
    )
    if len(states):
        towns, never = states["towns"].sum(), states["never_named"].sum()
        text = (
            f"{never:,.0f} of the {towns:,.0f} towns in the states asked about were never named "
            f"({_percent(never / towns)}; {counted(int(states['responses'].sum()), 'response')})."
        )
        related = [
            f"{row.state}: {_percent(row.towns_never_share)} of towns, home to "
            f"{_percent(row.people_never_share)} of town "
            "residents."
            for row in states.head(3).itertuples()
        ]
        found.append(Finding(text, tuple(related), coverage, {}))
    result = compute_table("who-lives-there", snapshot, selection, by=[])
    clear = result.frame[result.frame["ci_low"] * result.frame["ci_high"] > 0]
    rows = clear.loc[clear["effect_size"].abs().sort_values(ascending=False).index].to_dict("records")
    if rows:
        people = compute_table("who-lives-there", snapshot, selection, by=[], options={"against": "people"})
        weighted = people.frame.set_index("attribute", drop=False)
        lines = [
            f"{resident_sentence(result, row)} {_by_population(people, weighted.loc[row['attribute']])}"
            for row in rows[:4]
        ]
        lines += [rows[0]["note"]] if isinstance(rows[0]["note"], str) else []
        found.append(Finding(lines[0], tuple(lines[1:]), result, rows[0]))
    return found


def _by_population(result: Result, row: pd.Series) -> str:
    """Most towns are tiny, so a gap can vanish, or turn, once they count by their people."""
    unit = result.measure(row["attribute"]).unit
    mean = f"{row['mean_state']:,.{unit.decimals}f}{unit.symbol}"
    return f"Counting towns by their people, the latter is {mean}."


def _percent(share: float) -> str:
    """Rounding never turns nearly all into all."""
    return "over 99%" if 0.995 <= share < 1 else f"{share:.0%}"
