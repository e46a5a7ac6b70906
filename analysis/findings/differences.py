"""A table's significant rows as findings: for each model, what holds across prompts and, apart, what does not."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from recaudit.analysis.core.selection import listed
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.cities import CITY, over_all_cities, picked_from, rows_like
from recaudit.analysis.findings.evidence import headline_of
from recaudit.analysis.findings.finding import Finding, leading_rows, per_model, sizes
from recaudit.analysis.findings.holding import established, reservations
from recaudit.analysis.findings.placebo import is_placebo, level_column
from recaudit.analysis.findings.related import related_lines
from recaudit.analysis.findings.sentences import interval_text, sentence
from recaudit.analysis.matched.comparison import SIGNIFICANT

_OVERALL = "_overall"  # marks the rows over all cities, among those of single cities


def differences_in(result: Result) -> list[Finding]:
    overall = over_all_cities(result)
    parts = [each.frame.assign(**{_OVERALL: each is overall}) for each in (overall, result) if each]
    rows = pd.concat(parts, ignore_index=True)
    significant = rows[rows["verdict"].isin(SIGNIFICANT)]
    return [_finding(result, overall, alike) for alike in _groups(result, significant)]


def _groups(result: Result, significant: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield for each model and subject the rows that hold, and then those of the levels that have none such."""
    apart = [name for name in headline_of(result.table).apart if name in result.frame]
    for _, rows in per_model(result, significant):
        families = pd.Series([each.family for each in result.measures_of(rows)], rows.index)
        for _, alike in rows.groupby([families, *apart], sort=False):
            holding, levels = established(result, alike), alike[level_column(result)]
            rest = alike[~levels.isin(levels[holding])]
            if holding.any():
                yield alike[holding]
            # A placebo's gap stands beside a finding, and alone only where there is none.
            if len(rest) and not (holding.any() and is_placebo(result, rest).all()):
                yield rest


def _finding(result: Result, overall: Result | None, rows: pd.DataFrame) -> Finding:
    """State the rows by their largest over all cities, which no one picked; failing that, by a city's."""
    identities = rows[~is_placebo(result, rows)]
    eligible = identities if len(identities) else rows
    candidates = leading_rows(result, eligible)
    if overall is None or not candidates[_OVERALL].any():
        finding = _stated(result, rows[~rows[_OVERALL]], candidates)
        beside = _overall_line(overall, finding) if overall else []
        return replace(finding, related=(*beside, *finding.related))
    finding = _stated(overall, rows[rows[_OVERALL]].drop(columns=CITY), candidates[candidates[_OVERALL]])
    lines = [_stated(result, own, own).statement for own in _only_in_a_city(result, eligible)]
    cities = rows_like(result, finding.row)
    if len(cities) < 2:
        return replace(finding, related=(*finding.related, *lines))
    largest = cities.loc[(cities["effect"] * finding.row["effect"]).idxmax()].to_dict()
    return replace(
        finding,
        related=(*finding.related[:1], _cities_line(result, cities, largest), *finding.related[1:], *lines),
        largest_city=Finding(sentence(result, largest), (), result, largest),
    )


def _only_in_a_city(result: Result, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield a level's gaps that vanish over all cities, where one is larger than any of its gaps that remains."""
    for _, own in rows.groupby(level_column(result), sort=False):
        together = own[own[_OVERALL]]
        local = own[~own["measure"].isin(together["measure"])]
        if len(local) and (together.empty or sizes(result, local).max() > sizes(result, together).max()):
            yield local


def _stated(result: Result, rows: pd.DataFrame, candidates: pd.DataFrame) -> Finding:
    size = sizes(result, leading_rows(result, candidates))
    row = rows.drop(columns=_OVERALL).loc[size.idxmax()].to_dict()
    return Finding(
        f"{sentence(result, row)} {picked_from(result, row)}".strip(),
        tuple(related_lines(result, rows, size.idxmax())),
        result,
        row,
        size.max(),
        standing=reservations(result, row),
        unsettled=not established(result, rows).any(),
    )


def _cities_line(result: Result, cities: pd.DataFrame, largest: dict) -> str:
    measure = result.measure(largest["measure"])
    least = cities.loc[(cities["effect"] - largest["effect"]).abs().idxmax()]
    holding, agreeing = established(result, cities), cities["effect"] * largest["effect"] > 0
    reversed_in = listed(list(cities.loc[holding & ~agreeing, CITY]))
    return (
        f"By city, the gap runs from {measure.signed(least['effect'])} in {least[CITY]} to "
        f"{measure.signed(largest['effect'])} in {largest[CITY]} (the largest of {len(cities)} gaps). "
        f"Taken alone, it holds across prompts in {(holding & agreeing).sum() or 'none'} of the cities"
        + (f", and the opposite holds in {reversed_in}." if (holding & ~agreeing).any() else ".")
    )


def _overall_line(overall: Result, finding: Finding) -> list[str]:
    measure = overall.measure(finding.row["measure"])
    return [
        f"Over all cities together, the gap is {measure.signed(row['effect'])} {measure.unit.name} "
        f"({interval_text(overall, row)}), which is not shown to hold across prompts."
        for row in rows_like(overall, finding.row).to_dict("records")
    ]
