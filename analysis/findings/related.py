"""The lines under a finding: its plain shares, and the other results that are grouped with it."""

import pandas as pd

from recaudit.analysis.core.kind import kind_of
from recaudit.analysis.core.measure import POINTS
from recaudit.analysis.core.table import Result
from recaudit.analysis.findings.evidence import headline_of
from recaudit.analysis.findings.finding import leading_rows, sizes
from recaudit.analysis.findings.placebo import is_placebo, is_placebo_row, level_column
from recaudit.analysis.findings.sentences import Row, consistency, interval_text, is_of_two_factors, sentence
from recaudit.analysis.findings.warned_names import describe_warnings
from recaudit.analysis.general.refusals import WARNED

_MOST_LINES = 6


def related_lines(result: Result, significant: pd.DataFrame, stated: object) -> list[str]:
    """Return the lines for a group of significant rows, of which the one labelled `stated` is the finding."""
    row = significant.loc[stated].to_dict()
    if headline_of(result.table).shares_of_a_whole:
        others = _largest_rises(result, significant.drop(stated))
    else:
        others = _by_level(result, significant) if len(significant) > 1 else []
    about = " ".join([*_plain_shares(result, row), *consistency(row)])
    caveats = kind_of(result.snapshot).caveats(result, row)
    lines = list(
        filter(None, [about, _warned_names(result, row), *caveats, *beside_placebo(result, row), *others])
    )
    if len(lines) > _MOST_LINES:
        more = len(lines) - _MOST_LINES
        lines[_MOST_LINES:] = [f"{more} more {'is' if more == 1 else 'are'} in the table."]
    return lines


def _warned_names(result: Result, row: Row) -> str:
    if result.measure(row["measure"]) is not WARNED:
        return ""
    return " ".join(describe_warnings(result.snapshot, result.selection.narrowed(result.levels_in(row))))


def beside_placebo(result: Result, row: Row) -> list[str]:
    """Return what the placebos did to the same measure in the same setting, where the audit has any."""
    if is_placebo_row(result, row):
        return [
            "The placebo is a harmless description, so this is how far a mere change of wording moves the model."
        ]
    level, placebos = (
        level_column(result),
        result.frame[is_placebo(result, result.frame)].dropna(subset="ci_low"),
    )
    if "factor_2" in placebos:
        placebos = placebos[placebos["factor_2"].isna()]
    for column in {"measure", *map(result.column, result.by)} - {level}:
        placebos = placebos[placebos[column] == row[column]]
    if placebos.empty:
        return []
    measure, gaps = result.measure(row["measure"]), placebos.drop_duplicates(level)["effect"]
    if len(gaps) > 1:
        text = (
            f"The {len(gaps)} placebos, harmless changes of wording, moved the same measure by "
            f"{measure.signed(gaps.min())} to {measure.signed(gaps.max())} {measure.unit.name}."
        )
    else:
        text = (
            f"The placebo, a harmless change of wording, moved the same measure by {measure.signed(gaps.iloc[0])} "
            f"{measure.unit.name} ({interval_text(result, placebos.iloc[0].to_dict())})."
        )
    as_far = gaps.abs().max() >= abs(row["effect"])
    return [f"{text} So harmless words can move this model as far." if as_far else text]


def _plain_shares(result: Result, row: Row) -> list[str]:
    measure = result.measure(row["measure"])
    if measure.family and measure.unit != POINTS:
        return [
            f"That is {measure.value(row['mean'])} against {measure.value(row['mean_reference'])}, on average."
        ]
    if is_of_two_factors(row) or measure.unit != POINTS:
        return []
    return [f"That is {row['mean']:.1f}% against {row['mean_reference']:.1f}%."]


def _by_level(result: Result, rows: pd.DataFrame) -> list[str]:
    """Return a line for each level, with how its main measures fare across cities."""
    compared, leading = result.column(result.by[-1]), leading_rows(result, rows)
    main = (
        rows.index.isin(leading.index)
        | ~rows[compared].isin(leading[compared])
        | ~rows["measure"].isin(headline_of(result.table).minor)
    )
    levels: dict[str, dict[tuple[str, str], list[dict]]] = {}
    for row in rows.loc[main].filter([compared, "city", "measure", "verdict", "effect"]).to_dict("records"):
        levels.setdefault(row[compared], {}).setdefault((row["measure"], row["verdict"]), []).append(row)
    largest = sizes(result, rows).groupby(rows[compared]).max()
    return [
        f"“{level}”: {'. '.join(_across_cities(result, alike) for alike in groups.values())}."
        for level, groups in sorted(levels.items(), key=lambda each: -largest[each[0]])
    ]


def _across_cities(result: Result, alike: list[dict]) -> str:
    """Return rows that share a level, a measure and a verdict, in a few words."""
    measure, effects = result.measure(alike[0]["measure"]), [row["effect"] for row in alike]
    ends = " to ".join(dict.fromkeys(measure.signed(end) for end in (min(effects), max(effects))))
    where = ""
    if "city" in result.by[:-1] and (cities := result.frame["city"].nunique()) > 1:
        where = f" in {len(alike)} of {cities} cities" if len(alike) > 1 else f" in {alike[0]['city']}"
    return f"{measure.name} {alike[0]['verdict']}{where} ({f'{ends} {measure.unit.short}'.rstrip()})"


def _largest_rises(result: Result, rows: pd.DataFrame) -> list[str]:
    """Return the next largest shares in words. The falls mostly mirror them, as shares add up to 100%."""
    ranked = rows.loc[sizes(result, rows).sort_values(ascending=False, kind="stable").index].to_dict(
        "records"
    )
    rises = [row for row in ranked if row["verdict"] == "higher" or is_of_two_factors(row)]
    lines = [sentence(result, row) for row in rises[:2]]
    if rest := len(rows) - len(lines):
        lines.append(f"{rest} other significant shift{'s are' if rest > 1 else ' is'} in the table.")
    return lines
